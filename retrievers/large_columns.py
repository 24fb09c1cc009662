"""Ask the database about the columns that hold too many texts to index."""

import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from cachetools import TTLCache

from sorgu.retrievers.catalog import Catalog, Column, Kind, Table
from sorgu.retrievers.found import Cell
from sorgu.retrievers.language.text import local_name, lower, name_words, tokens
from sorgu.retrievers.language.words import Word, likeness, split_words

# (table, column, spellings) -> those that the column holds
Probe = Callable[[str, str, list[str]], list[str]]

_COLUMNS_ASKED = 8  # for one question; each may cost a scan
_WORDS_IN_A_VALUE = 4
_SPELLINGS = 900  # Oracle takes 1,000 items in a list
_LEGAL_FORMS = ("A.Ş.", "Ltd. Şti.")
_VALUES_SEEN = 2000  # of a column, to learn what its values look like
_SHORTEST_WORD = 3
_REMEMBERED_SECONDS = 10  # one question is searched several times
_STRONG_SIGN = 2  # against 1 for a word of the column's name
_COPY_WORTH = 0.1
_CONTACT = re.compile(r"\w@\w|\d[\d ()-]{6,}\d")
_CODE = re.compile(r"[^\W_]+(?:[-/.][^\W_]+)*")


@dataclass(frozen=True)
class _Large:
    table: Table
    column: Column

    @property
    def is_contacts(self) -> bool:
        """Of e-mail addresses and phone numbers, a catalog holds only their forms."""
        return not self.column.values and any(self.column.pool)

    @cached_property
    def names(self) -> set[str]:
        texts = [local_name(self.table.name), self.column.name]
        texts += [*self.table.synonyms, *self.column.synonyms]
        return {word for text in texts for word in name_words(text) if len(word) >= _SHORTEST_WORD}

    @cached_property
    def vocabulary(self) -> set[str]:
        """The words in its values, and the shapes of its codes."""
        values = self.column.values[:_VALUES_SEEN]
        words = {word for value in values for word in tokens(value) if word.isalpha()}
        return {word for word in words if len(word) >= _SHORTEST_WORD} | set(map(_shape, values))


class LargeColumns:
    def __init__(self, catalog: Catalog, probe: Probe) -> None:
        self._columns = {
            (table.name, column.name): _Large(table, column)
            for table in catalog.tables
            for column in table.columns
            if column.partial and column.profile.kind not in (Kind.DATE, Kind.TIMESTAMP, Kind.JSON)
        }
        self._probe = probe
        self._answers: TTLCache[object, list[str]] = TTLCache(64, _REMEMBERED_SECONDS)
        self._lock = threading.Lock()

    def forget(self) -> None:
        with self._lock:
            self._answers.clear()

    def spellings(self, text: str, table: str, column: str) -> list[Cell]:
        if (table, column) not in self._columns:
            return []
        held = self._ask(table, column, tuple(dict.fromkeys(_cases(text))))
        return [(table, column, value) for value in held]

    def sought(
        self, question: str, tables: Collection[str] = (), *, only_if_likely: bool = False
    ) -> Iterator[tuple[Cell, int, int]]:
        """The cells that runs of the question's words are, each with its first and last word.

        With `only_if_likely`, a column that nothing in the question points to is asked only if
        the question seems to hold a name.
        """
        if not self._columns:
            return
        words = split_words(question)
        signs = {word.folded for word in words} | set(map(_shape, _CODE.findall(question)))
        scores = {
            pair: _score(large, words, signs, tables) for pair, large in self._columns.items()
        }
        if not _CONTACT.search(question):
            scores = {pair: n for pair, n in scores.items() if not self._columns[pair].is_contacts}
        if only_if_likely and not any(_seems_a_name(words, n) for n in range(len(words))):
            scores = {pair: score for pair, score in scores.items() if score > 0}
        runs = _runs(words, question)
        for table, column in sorted(scores, key=lambda pair: -scores[pair])[:_COLUMNS_ASKED]:
            for value in self._ask(table, column, tuple(runs)):
                # A column that ignores case may hold a spelling that was not sent.
                run = runs.get(value) or runs.get(lower(value))
                if run:
                    yield (table, column, value), *run

    def _ask(self, table: str, column: str, spellings: tuple[str, ...]) -> list[str]:
        with self._lock:
            held = self._answers.get((table, column, spellings))
        if held is None:
            held = self._probe(table, column, list(spellings)) if spellings else []
            with self._lock:
                self._answers[table, column, spellings] = held
        return held


def _score(large: _Large, words: Sequence[Word], signs: set[str], tables: Collection[str]) -> float:
    named = sum(any(likeness(word.folded, name) for word in words) for name in large.names)
    looks_held = len((signs - {""}) & large.vocabulary)
    score = named + _STRONG_SIGN * (looks_held + (large.table.name in tables) + large.is_contacts)
    return score * _COPY_WORTH if large.table.copy_of else score


def _shape(text: str) -> str:
    """`INV-2026-0312` has the shape `inv-0000-0000`. A text with no digit has none."""
    shape, digits = re.subn(r"\d", "0", text.lower())
    return shape if digits else ""


def _seems_a_name(words: Sequence[Word], position: int) -> bool:
    word = words[position]
    is_capital = word.text[0].isupper() and position > 0
    return is_capital or (bool(word.ending) and word.text.isalpha())


def _runs(words: Sequence[Word], question: str) -> dict[str, tuple[int, int]]:
    """Every spelling to ask for, with its run of words. Runs that seem names come first."""
    spans = [
        (first, last)
        for first in range(len(words))
        for last in range(first, min(first + _WORDS_IN_A_VALUE, len(words)))
    ]
    spans.sort(key=lambda span: not _seems_a_name(words, span[1]))
    runs: dict[str, tuple[int, int]] = {}
    for first, last in spans:
        start, last_start = words[first].span[0], words[last].span[0]
        bare = question[start : last_start + len(words[last].text)]
        texts = [bare, question[start : words[last].span[1]]]
        if _seems_a_name(words, last):
            texts += [f"{bare} {form}" for form in _LEGAL_FORMS]
        for spelling in (spelling for text in texts for spelling in _cases(text)):
            if len(runs) < _SPELLINGS:
                runs.setdefault(spelling, (first, last))
    return runs


def _cases(text: str) -> list[str]:
    """In Turkish the capital of i is İ, and that of ı is I."""
    turkish_title = re.sub(r"\bi", "İ", lower(text)).title()
    return [
        text,
        lower(text),
        text.upper(),
        text.title(),
        text.replace("i", "İ").upper(),
        turkish_title,
    ]
