"""The values and numbers of a remembered question that may be swapped for others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sorgu.knowledge.remembered.dates import DoubtError
from sorgu.knowledge.remembered.literals import Constant, Edit
from sorgu.knowledge.remembered.wording import Part, case_of
from sorgu.knowledge.scopes import Origin, column_of
from sorgu.retrievers.keys import is_identifier
from sorgu.retrievers.language.suffixes import is_ending
from sorgu.retrievers.language.text import fold, tokens
from sorgu.sql.names import literal

# (table, column, text) -> the column's cells that the text spells, whatever their case or accents
Spellings = Callable[[str, str, str], list[str]]

MAX_VALUE_PARTS = 8
SMALLEST_FREE_NUMBER = 100  # a smaller one that a column must equal may be a code, by coincidence


@dataclass(frozen=True, kw_only=True)
class ValueSlot:
    first: int  # among the question's parts
    stop: int
    typed: str  # without its ending
    case: str
    constants: tuple[Constant, ...]
    table: str
    column: str
    is_swappable: bool
    companions: tuple[Constant, ...]  # what the same table's other columns must equal

    def edits(self, text: str, spellings: Spellings, dialect: str) -> list[Edit]:
        """Fill the slot with the one stored value that `text` names, in the same case."""
        stems = [stem for stem, ending in cuts(text) if case_of(ending) == self.case]
        if self.typed in stems:
            return []
        cells = {cell for stem in stems for cell in spellings(self.table, self.column, stem)}
        current = {constant.text for constant in self.constants}
        if fold(self.typed) in map(fold, stems) and cells <= current:
            return []
        if len(cells) != 1 or not self.is_swappable:
            raise DoubtError
        cell = cells.pop()
        if not all(self._occurs_with(cell, other) for other in self.companions):
            raise DoubtError
        return [(constant.span, literal(cell, dialect)) for constant in self.constants]

    def _occurs_with(self, cell: str, other: Constant) -> bool:
        """Whether a test that went with the old value, such as its region, suits the new one."""
        if not (other.column and self.constants[0].column):
            return True
        pools = column_of(self.constants[0].column).pool, column_of(other.column).pool
        rows = [(str(one), str(two)) for one, two in zip(*pools, strict=False)]
        beside_old = {two for one, two in rows if one == self.constants[0].text}
        beside_new = {two for one, two in rows if one == cell}
        return beside_old != {other.text} or not beside_new or other.text in beside_new


def value_slots(
    question: str,
    parts: Sequence[Part],
    query: exp.Query,
    constants: Sequence[Constant],
    spellings: Spellings,
) -> list[ValueSlot]:
    """The runs of words that name a text which the query compares with a column, longest first."""
    compared = [c for c in constants if c.is_string and c.column and c.comparison in ("=", "<>")]
    slots: list[ValueSlot] = []
    for first, stop in _runs(parts):
        if any(first < slot.stop and slot.first < stop for slot in slots):
            continue
        for stem, ending in cuts(question[parts[first].span[0] : parts[stop - 1].span[1]]):
            named = [c for c in compared if _is_named(c, stem, spellings)]
            if named and named[0].column:
                texts = {constant.text for constant in named}
                uses = tuple(c for c in constants if c.is_string and c.text in texts)
                slots.append(
                    ValueSlot(
                        first=first,
                        stop=stop,
                        typed=stem,
                        case=case_of(ending),
                        constants=uses,
                        table=named[0].column[0].table.name,
                        column=named[0].column[1],
                        is_swappable=_is_swappable(uses, constants, query),
                        companions=_companions(named[0].column, constants),
                    )
                )
                break
    return slots


def number_constant(part: Part, parts: Sequence[Part], constants: Sequence[Constant]) -> Constant:
    """The one constant that stands for a number of the question, as a bound or a row limit."""
    value = part.quantity.value if part.quantity else None
    said = [other for other in parts if other.quantity and other.quantity.value == value]
    equal = [c for c in constants if c.node.is_number and float(c.text) == value]
    if len(said) != 1 or len(equal) != 1 or value in (0, 1):
        raise DoubtError
    constant = equal[0]
    if constant.comparison == "limit":
        query = constant.node.find_ancestor(exp.Query)
        is_free = query is not None and not query.args.get("offset")
    elif constant.comparison in ("=", "<>"):
        is_free = float(constant.text) >= SMALLEST_FREE_NUMBER or _is_row_id(constant.column)
    else:
        is_free = constant.comparison in ("<", "<=", ">", ">=")
    if not is_free:
        raise DoubtError
    return constant


def cuts(text: str) -> Iterator[tuple[str, str]]:
    """Each way to read `text` as a name and a folded ending, the shortest ending first."""
    yield text, ""
    marked = fold(text[-12:]).replace("`", "'").replace("´", "'")
    if "'" in marked and " " not in marked.rpartition("'")[2]:
        ending = marked.rpartition("'")[2]
        yield text[: -len(ending) - 1], ending
        return
    last_word = text.rpartition(" ")[2]
    for length in range(1, len(last_word) - 1):
        if is_ending(fold(text[-length:])):
            yield text[:-length], fold(text[-length:])


def _runs(parts: Sequence[Part]) -> Iterator[tuple[int, int]]:
    for length in range(min(len(parts), MAX_VALUE_PARTS), 0, -1):
        for first in range(len(parts) - length + 1):
            run = parts[first : first + length]
            if any(part.is_word for part in run) and not any(part.period for part in run):
                yield first, first + length


def _is_named(constant: Constant, text: str, spellings: Spellings) -> bool:
    typed, stored = tokens(text), tokens(constant.text)
    if not typed or typed != stored[: len(typed)] or not constant.column:
        return False
    read, column = constant.column
    return typed == stored or constant.text in spellings(read.table.name, column, text)


def _is_swappable(
    uses: Sequence[Constant], constants: Sequence[Constant], query: exp.Query
) -> bool:
    """Whether nothing else in the query speaks of the value: no alias, pattern or other test."""
    places = {(use.column[0].table.name, use.column[1]) if use.column else None for use in uses}
    if len(places) != 1 or len({use.text for use in uses}) != 1:
        return False
    for use in uses:
        if use.comparison not in ("=", "<>") or use.node.find_ancestor(exp.Or):
            return False
    words = set(tokens(uses[0].text))
    others = [c.text for c in constants if c.is_string and c.text != uses[0].text]
    names = [node.name for node in query.find_all(exp.Identifier)]
    return not any(words <= set(tokens(text)) for text in others + names)


def _companions(place: Origin, constants: Sequence[Constant]) -> tuple[Constant, ...]:
    equal = [constant for constant in constants if constant.comparison == "="]
    return tuple(c for c in equal if c.column and c.column[0] == place[0] and c.column != place)


def _is_row_id(found: Origin | None) -> bool:
    column = column_of(found) if found else None
    return column is not None and not column.labels and (column.primary or is_identifier(column))
