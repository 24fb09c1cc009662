"""A remembered query as a pattern, whose values, numbers and periods another question may fill.

Every other word must be the same. Whatever is in doubt raises `DoubtError`, since an answer from a
pattern is given as certain.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sorgu.errors import QueryError
from sorgu.knowledge.fragments import as_of
from sorgu.knowledge.remembered.date_filters import ONE_DAY
from sorgu.knowledge.remembered.dates import (
    DoubtError,
    Move,
    date_edits,
    is_tied_to_a_period,
    period_bounds,
)
from sorgu.knowledge.remembered.literals import Constant, Edit, constants, edited
from sorgu.knowledge.remembered.slots import (
    MAX_VALUE_PARTS,
    Spellings,
    ValueSlot,
    number_constant,
    value_slots,
)
from sorgu.knowledge.remembered.store import Entry
from sorgu.knowledge.remembered.ties import has_period_ties, has_ties
from sorgu.knowledge.remembered.wording import Part, case_of, may_follow_up, parts, same_sql
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.text import fold, tokens
from sorgu.sql.clock import clock_in
from sorgu.sql.parse import parse_query

# An entry of version 1 has no day. Read as of a later year, only its absolute periods fit its SQL.
# That year must be near, or the "2025" of a question would be read as a mere number.
UNKNOWN_DAY = date(date.today().year + 1, 6, 1)

Pairing = list[tuple[Part | ValueSlot, Sequence[Part]]]


@dataclass(frozen=True, kw_only=True)
class Asked:
    text: str
    today: date
    earlier_sql: str | None = None  # of the turn before; None at the start of a conversation


class Pattern:
    def __init__(self, entry: Entry, catalog: Catalog, dialect: str, spellings: Spellings) -> None:
        self._entry, self._catalog = entry, catalog
        self._dialect, self._spellings = dialect, spellings
        self._then = entry.today or UNKNOWN_DAY
        self._parts = parts(entry.question, self._then)
        self._query = query = parse_query(entry.sql, dialect)
        self._constants = constants(query, catalog)
        self._is_tied = is_tied_to_a_period(query, catalog)
        self._slots = value_slots(entry.question, self._parts, query, self._constants, spellings)

    def sql_for(self, asked: Asked) -> str | None:
        """The query that answers `asked`; None if it is another question, or may be."""
        if not self._fits_conversation(asked):
            return None
        queries = set()
        for pairing in self._pairings(0, parts(asked.text, asked.today)):
            try:
                queries.add(self._filled(pairing, asked))
            except DoubtError:
                continue
        return queries.pop() if len(queries) == 1 else None

    def _fits_conversation(self, asked: Asked) -> bool:
        if self._entry.history:
            return same_sql(self._entry.history[-1][1], asked.earlier_sql or "")
        if asked.earlier_sql is None:
            return True
        # A month without a year takes the conversation's.
        leans = any(part.period and not part.period.sure for part in parts(asked.text, asked.today))
        return not (leans or may_follow_up(asked.text) or self._contradicts(asked.earlier_sql))

    def _contradicts(self, earlier_sql: str) -> bool:
        """Whether the query has a value that its question does not name, and the conversation has
        another in that column. It was then remembered from a conversation, without its history."""
        try:
            earlier = constants(parse_query(earlier_sql, self._dialect), self._catalog)
        except QueryError:
            return False
        named = {id(constant) for slot in self._slots for constant in slot.constants}
        unnamed = _texts_by_column([c for c in self._constants if id(c) not in named])
        return any(
            place in unnamed and unnamed[place] != texts
            for place, texts in _texts_by_column(earlier).items()
        )

    def _pairings(self, position: int, rest: Sequence[Part]) -> Iterator[Pairing]:
        """Each way to pair the pattern's parts from `position` on with the question's `rest`."""
        if position == len(self._parts) or not rest:
            if position == len(self._parts) and not rest:
                yield []
            return
        part = self._parts[position]
        slot = next((slot for slot in self._slots if slot.first == position), None)
        if slot:
            for length in range(1, min(len(rest), MAX_VALUE_PARTS) + 1):
                for later in self._pairings(slot.stop, rest[length:]):
                    yield [(slot, rest[:length]), *later]
        elif _are_alike(part, rest[0]):
            for later in self._pairings(position + 1, rest[1:]):
                yield [(part, rest[:1]), *later]

    def _filled(self, pairing: Pairing, asked: Asked) -> str:
        edits: list[Edit] = []
        moves, said = [], set()
        for old, run in pairing:
            new = run[0]
            if isinstance(old, ValueSlot):
                text = asked.text[new.span[0] : run[-1].span[1]]
                edits += old.edits(text, self._spellings, self._dialect)
                said |= {id(constant) for constant in old.constants}
            elif old.period and new.period:
                move = Move(
                    old=old.period,
                    new=new.period,
                    was_to_date=old.period.end == self._then + ONE_DAY,
                    is_to_date=new.period.end == asked.today + ONE_DAY,
                )
                moves.append(move)
            elif old.quantity:
                edits += self._number_edits(old, new, asked.text)
                said |= {id(c) for c in self._constants if c.text == old.quantity.standard}
            elif self._may_name_another(old, asked.text[slice(*new.span)]):
                raise DoubtError
        if len(dict(edits)) < len(edits):  # two slots claim one constant
            raise DoubtError
        unsaid = [constant for constant in self._constants if id(constant) not in said]
        return self._dated(edits, unsaid, moves, asked.today)

    def _may_name_another(self, part: Part, typed: str) -> bool:
        """Whether a word that the SQL searches for has other accents now: Gülsen, for Gülşen."""
        remembered = self._entry.question[slice(*part.span)]
        if typed.isascii() or _accents(typed) == _accents(remembered):
            return False
        texts = [constant.text for constant in self._constants if constant.is_string]
        return any(part.text.startswith(word) for text in texts for word in tokens(text))

    def _dated(
        self, edits: list[Edit], unsaid: list[Constant], moves: list[Move], today: date
    ) -> str:
        reads_clock = bool(clock_in(self._entry.sql))
        if reads_clock and all(fold(m.old.words) == fold(m.new.words) for m in moves):
            # The query moves by itself, but any date written beside the clock would not.
            moves = [move for move in moves if not move.changes]
        elif reads_clock:
            raise DoubtError
        if self._is_tied and any(move.changes for move in moves):
            raise DoubtError
        dates = date_edits(unsaid, moves, self._then, today, self._dialect)
        self._check_ties(edits + dates, unsaid, moves, today)
        sql = edited(self._entry.sql, edits + dates)
        if reads_clock and today != date.today():
            sql = as_of(sql, today, self._dialect)
            if clock_in(sql):
                raise DoubtError
        return sql

    def _check_ties(
        self, edits: list[Edit], unsaid: list[Constant], moves: list[Move], today: date
    ) -> None:
        spans = dict(edits)
        swapped = [constant for constant in self._constants if constant.span in spans]
        # The bounds of a period that stays are accounted for, though they are not edited.
        placed = {id(bound) for bound in period_bounds(unsaid, moves)}
        rest = [c for c in unsaid if c.span not in spans and id(c) not in placed]
        if swapped and has_ties(self._query, swapped, rest):
            raise DoubtError
        if any(move.changes for move in moves) and has_period_ties(self._query, moves, rest, today):
            raise DoubtError

    def _number_edits(self, old: Part, new: Part, question: str) -> list[Edit]:
        if not old.quantity or not new.quantity or old.quantity.value == new.quantity.value:
            return []
        constant = number_constant(old, self._parts, self._constants)
        written = new.quantity.standard
        # "3. sıradaki" is a place in a list, and not a count of rows.
        is_ordinal = (
            re.match(r"\.\s*\w", question[new.span[1] :]) or case_of(new.ending) == "ordinal"
        )
        is_count = written.isdecimal() and written != "0"
        if is_ordinal or (constant.comparison == "limit" and not is_count):
            raise DoubtError
        return [(constant.span, written)]


def _accents(word: str) -> list[str]:
    """Dots on an i are left aside, since capitals change them."""
    letters = unicodedata.normalize("NFC", word).replace("İ", "i").lower().replace("ı", "i")
    return [letter for letter in letters if letter.isalpha() and not letter.isascii()]


def _are_alike(old: Part, new: Part) -> bool:
    if old.period or new.period:
        return bool(old.period and new.period)
    if old.quantity and new.quantity:
        same_case = case_of(old.ending) == case_of(new.ending)
        return same_case and old.quantity.percent == new.quantity.percent
    return old.text == new.text


def _texts_by_column(found: Sequence[Constant]) -> dict[tuple[str, str], set[str]]:
    texts: dict[tuple[str, str], set[str]] = {}
    for constant in found:
        if constant.column and constant.is_string and constant.comparison == "=":
            read, column = constant.column
            texts.setdefault((read.table.name, column), set()).add(constant.text)
    return texts
