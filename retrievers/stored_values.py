"""The texts that a database stores, by their letters alone. Nothing here needs an embedder."""

import re
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import accumulate

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.found import Cell, Value
from sorgu.retrievers.language.periods import periods
from sorgu.retrievers.language.suffixes import hardened
from sorgu.retrievers.language.text import squeeze, tokens
from sorgu.retrievers.language.words import Word, split_words
from sorgu.retrievers.large_columns import LargeColumns, Probe
from sorgu.retrievers.mentions import (
    Mention,
    leading_words,
    may_name,
    without_legal_form,
)

_WORDS_IN_A_VALUE = 10
_SHARED_BEGINNING = 5  # words that begin more values than this name none of them
_SHARED_OPENING = 200  # values with the same two first words; more are codes, not names
_BEGINNING_SCORE = 0.8
_TELLING_MARKS = re.compile(r"\d+|[+#%<>]|^-|-$")  # 1.5 is not 15, and A+ is not A-


class StoredValues:
    """A value's key is what `squeeze` leaves of it, so that its spellings share one.

    `probe` asks the database which of some spellings a column holds. It is used for the columns
    that are too large to index.
    """

    def __init__(self, catalog: Catalog, probe: Probe) -> None:
        self.cells: dict[str, list[Cell]] = {}  # by key
        self.by_start: dict[str, list[str]] = defaultdict(list)  # keys by their first two letters
        self.by_word: dict[str, list[str]] = defaultdict(list)  # keys of several words, by each
        self.large = LargeColumns(catalog, probe)
        self._by_opening: dict[tuple[str, ...], list[str]] = defaultdict(list)  # one word, or two
        self._copies = {table.name for table in catalog.tables if table.copy_of}
        self._catalog = catalog
        self._lock = threading.Lock()
        columns = [(table.name, column) for table in catalog.tables for column in table.columns]
        for table, column in sorted(columns, key=lambda pair: len(pair[1].values)):
            for value in column.values:
                self._index((table, column.name, value))

    def add(self, table: str, column: str, texts: Iterable[str]) -> None:
        """Take in texts that were stored since. Other threads may be reading meanwhile."""
        with self._lock:
            for text in texts:
                if (table, column, text) not in self.cells.get(squeeze(text), ()):
                    self._index((table, column, text))
            self.large.forget()

    def spellings(self, text: str, table: str = "", column: str = "") -> list[Cell]:
        """Every cell that is `text` but for case, accents, spacing, or else a legal form.

        Given a column, only its cells; and if it is too large to index, the database is asked.
        """
        cells = self._same(text) or self._same_company(text)
        if not column:
            return cells
        cells = [cell for cell in cells if cell[:2] == (table, column)]
        return list(dict.fromkeys([*cells, *self.large.spellings(text, table, column)]))

    def named_in(self, question: str, tables: Collection[str] = ()) -> list[Value]:
        """Every stored spelling of what the question's words spell out, in the question's order.

        Suffixes, case, accents and a company's legal form are passed over. The score is 1, or
        less where the words are only how the value begins. Of the columns that are too large to
        index, those of `tables` are asked first.
        """
        words = split_words(question)
        mentions = [*self._whole(words), *self._begun(words)]
        for cell, first, last in self.large.sought(question, tables, only_if_likely=True):
            mentions.append(Mention((cell,), first, last))
        mentions = [mention for mention in mentions if may_name(mention, words, question)]
        mentions = self._outside_periods(mentions, words, question)
        values: dict[Cell, Value] = {}
        for mention in sorted(mentions, key=lambda m: (m.first, not m.is_whole)):
            if any(other.outweighs(mention) for other in mentions):
                continue
            said = question[words[mention.first].span[0] : words[mention.last].span[1]]
            live = [cell for cell in mention.cells if cell[0] not in self._copies]
            score = 1.0 if mention.is_whole else _BEGINNING_SCORE
            for cell in live or mention.cells:
                values.setdefault(cell, Value(*cell, words=said, score=score))
        return list(values.values())

    def spelt_out(self, words: Sequence[str]) -> Iterator[tuple[str, int, int, int]]:
        """Each key that a run of squeezed words spells, up to some letter of its last word.

        With it come the run's first and last positions, and the letters taken of the last word.
        """
        for first in range(len(words)):
            heads = ["", *accumulate(words[first : first + _WORDS_IN_A_VALUE - 1])]
            for last, head in zip(range(first, len(words)), heads, strict=False):
                for length in range(1, len(words[last]) + 1):
                    if (key := head + words[last][:length]) in self.cells:
                        yield key, first, last, length

    def _outside_periods(
        self, mentions: list[Mention], words: Sequence[Word], question: str
    ) -> list[Mention]:
        """In "Eylül tahsilatı" no one means the student Eylül, though a column of months counts."""
        spans = [period.span for period in periods(question, date.today())] if mentions else []
        kept = []
        for mention in mentions:
            start, end = words[mention.first].span[0], words[mention.last].span[1]
            cells = mention.cells
            if any(first <= start and end <= last for first, last in spans):
                is_one_word = mention.first == mention.last and mention.is_whole
                cells = tuple(cell for cell in cells if is_one_word and self._is_category(cell))
            if cells:
                kept.append(replace(mention, cells=cells))
        return kept

    def _is_category(self, cell: Cell) -> bool:
        column = self._catalog[cell[0]].column(cell[1])
        return bool(column and column.profile.categories and len(column.pool) > len(column.values))

    def _index(self, cell: Cell) -> None:
        words = tokens(cell[2])
        if not (key := "".join(words)):
            return
        is_new = key not in self.cells
        self.cells.setdefault(key, []).append(cell)
        if is_new and not key.isdigit():
            self.by_start[key[:2]].append(key)
            if len(words) > 1:
                for word in words:
                    self.by_word[word].append(key)
                name = without_legal_form(words)
                self._by_opening[(words[0],)].append(key)
                self._by_opening[words[0], name[1] if len(name) > 1 else ""].append(key)

    def _same(self, text: str) -> list[Cell]:
        marks = _TELLING_MARKS.findall(text)
        cells = self.cells.get(squeeze(text), [])
        return [cell for cell in cells if _TELLING_MARKS.findall(cell[2]) == marks]

    def _same_company(self, text: str) -> list[Cell]:
        """One legal form is not another, so `text` must have none."""
        words = tokens(text)
        keys = self._by_opening.get((words[0],), []) if words else []
        start = "".join(words)
        cells = [cell for key in keys if key.startswith(start) for cell in self.cells[key]]
        return [cell for cell in cells if without_legal_form(tokens(cell[2])) == words]

    def _whole(self, words: Sequence[Word]) -> Iterator[Mention]:
        spelt = [squeeze(word.text) + word.ending for word in words]
        runs = list(self.spelt_out(spelt))
        for position, word in enumerate(spelt):  # "matkabı" holds the value "matkap"
            for stem in hardened(word):
                found = self.spelt_out([*spelt[:position], stem])
                runs += [run for run in found if run[2:] == (position, len(stem))]
        for key, first, last, length in runs:
            said = " ".join(word.text for word in words[first : last + 1])
            digits = re.findall(r"\d+", said)
            cells = [cell for cell in self.cells[key] if re.findall(r"\d+", cell[2]) == digits]
            if cells:
                yield Mention(tuple(cells), first, last, letters_of_last=length)

    def _begun(self, words: Sequence[Word]) -> Iterator[Mention]:
        """Values that the words begin: a company without its legal form, a product's short name."""
        for first in range(len(words)):
            keys = self._opening_with(words[first : first + 2])
            found = [leading_words(tuple(self.cells[key]), words, first) for key in keys]
            mentions = [mention for mention in found if mention]
            furthest = max((mention.last for mention in mentions), default=first)
            longest = [mention for mention in mentions if mention.last == furthest]
            yield from (m for m in longest if m.is_whole or len(longest) <= _SHARED_BEGINNING)

    def _opening_with(self, words: Sequence[Word]) -> list[str]:
        """The keys that open with the first word; if they are many, with the second too."""
        first = words[0].folded
        keys = self._by_opening.get((first,), [])
        if len(keys) <= _SHARED_BEGINNING:
            return keys
        second = words[1].folded if len(words) > 1 else ""
        seconds = [second[:length] for length in range(len(second) + 1)] + hardened(second)
        groups = [self._by_opening.get((first, stem), []) for stem in seconds]
        return [key for group in groups if len(group) <= _SHARED_OPENING for key in group]
