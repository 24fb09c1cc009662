"""Find the stored cells that a question's words may name, by spelling or by meaning.

`StoredValues` holds the cells and gives the sure matches. These are guesses too, to be weighed.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.found import Cell
from sorgu.retrievers.language.text import name_words, squeeze, tokens
from sorgu.retrievers.language.words import split_words
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.reading import Reader, Reading, Word
from sorgu.retrievers.stored_values import StoredValues
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.stores import StoreFactory

_WAYS_BY_MEANING = ("meant", "meant_by_pair", "meant_in_context")
WAYS = ("exact", "suffixed", "misspelt", "inside", *_WAYS_BY_MEANING)
# Letters mean something only as a pair.
_CODES = ({"f": "female", "m": "male"}, {"k": "female", "e": "male"}, {"y": "yes", "n": "no"})


@dataclass
class Match:
    """Some words that may name a value, and how well they do by each way of matching."""

    cells: list[Cell]
    first: int
    last: int
    ways: dict[str, float] = field(default_factory=dict)

    @property
    def strength(self) -> float:
        return max(self.ways.values())

    @property
    def words(self) -> slice:
        return slice(self.first, self.last + 1)


class _Hit(NamedTuple):
    way: str
    key: str  # the value, squeezed
    first: int
    last: int
    score: float


class ValueIndex:
    def __init__(
        self,
        catalog: Catalog,
        reader: Reader,
        cache: VectorCache,
        store: StoreFactory,
        values: StoredValues,
    ) -> None:
        self._values = values
        meanings = _meanings(catalog)
        self._embedded_keys, texts = list(meanings), list(meanings.values())
        vectors = reader.centre(cache.embed("values", texts, "query"))
        self._store = store(cache.space("values", texts, vectors)) if texts else None

    def match(self, reading: Reading) -> list[Match]:
        words = reading.words
        hits = [*self._spelt(words), *self._misspelt(words), *self._inside(words)]
        matches: dict[str, Match] = {}
        for way, key, first, last, score in [*hits, *self._meant(reading)]:
            if not (cells := self._values.cells.get(key)):
                continue
            match = matches.setdefault(key, Match(list(cells), first, last))
            if score > max(match.ways.values(), default=0):
                match.first, match.last = first, last
            match.ways[way] = max(score, match.ways.get(way, 0))
        for cell, first, last in self._sought(reading):
            match = matches.setdefault(squeeze(cell[2]), Match([], first, last))
            match.cells = list(dict.fromkeys([*match.cells, cell]))
            match.ways["exact"] = 1.0
        return list(matches.values())

    def _spelt(self, words: list[Word]) -> Iterator[_Hit]:
        """Values spelt out, perhaps with a suffix on their last word."""
        whole = [squeeze(word.text + word.ending) for word in words]
        for key, first, last, letters in self._values.spelt_out(whole):
            left = len(squeeze(words[last].text)) - letters
            may_take_suffix = len(key) >= thresholds.SHORTEST_SUFFIXED and not key[-1].isdigit()
            if left <= 0:
                yield _Hit("exact", key, first, last, 1.0)
            elif left <= thresholds.SUFFIX_LETTERS and may_take_suffix:
                yield _Hit("suffixed", key, first, last, len(key) / (len(key) + left / 2))

    def _misspelt(self, words: list[Word]) -> Iterator[_Hit]:
        for first in range(len(words)):
            for last in range(first, min(first + thresholds.MISSPELT_WORDS, len(words))):
                head = "".join(word.text for word in words[first:last])
                endings = words[last].text, words[last].stem
                for text in dict.fromkeys(squeeze(head + ending) for ending in endings):
                    for key, ratio in self._near_keys(text):
                        score = (ratio / 100) ** 2 * thresholds.MISSPELT_WORTH
                        yield _Hit("misspelt", key, first, last, score)

    def _near_keys(self, text: str) -> list[tuple[str, float]]:
        if len(text) < thresholds.SHORTEST_MISSPELT:
            return []
        near = process.extract(
            text,
            self._values.by_start.get(text[:2], []),
            scorer=fuzz.ratio,
            score_cutoff=thresholds.MISSPELT_RATIO,
            limit=thresholds.MISSPELT_MATCHES,
        )
        return [(key, ratio) for key, ratio, _ in near]

    def _inside(self, words: list[Word]) -> Iterator[_Hit]:
        """Values of which a name in the question is one word, as a surname is of a full name."""
        for position, word in enumerate(words):
            text = squeeze(word.text)
            keys = self._values.by_word.get(text, [])
            is_name = (word.capital or word.quoted) and len(text) >= thresholds.SHORTEST_INSIDE
            if is_name and len(keys) <= thresholds.VALUES_AROUND_A_WORD:
                for key in keys:
                    score = thresholds.INSIDE_WORTH * (1 + len(text) / len(key))
                    yield _Hit("inside", key, position, position, score)

    def _meant(self, reading: Reading) -> Iterator[_Hit]:
        """Values in another language, or in other words."""
        if not self._store:
            return
        count = len(reading.words)
        forms = np.concatenate([reading.plain, reading.with_next, reading.in_context])
        cosines, rows = self._store.search(forms, thresholds.MEANT_MATCHES)
        is_near = (cosines > thresholds.MEANT_NEARNESS) & (rows >= 0)
        for query, rank in np.argwhere(is_near).tolist():
            form, first = divmod(query, count)
            way, key = _WAYS_BY_MEANING[form], self._embedded_keys[rows[query, rank]]
            last = min(first + 1, count - 1) if way == "meant_by_pair" else first
            yield _Hit(way, key, first, last, thresholds.MEANT_WORTH * cosines[query, rank])

    def _sought(self, reading: Reading) -> Iterator[tuple[Cell, int, int]]:
        """The cells in columns too large to index, by their positions among `reading.words`."""
        starts = [word.start for word in reading.words[: reading.asked]]
        words = split_words(reading.question)
        positions = [max(bisect_right(starts, word.span[0]) - 1, 0) for word in words]
        for cell, first, last in self._values.large.sought(reading.question):
            yield cell, positions[first], positions[last]


def _meanings(catalog: Catalog) -> dict[str, str]:
    """What to embed for each value that is an ordinary word or phrase, by the value's key."""
    columns = [column for table in catalog.tables for column in table.columns]
    meanings: dict[str, str] = {}
    for column in sorted(columns, key=lambda column: len(column.values)):
        if len(column.values) > thresholds.EMBEDDED_PER_COLUMN:
            break
        for value in column.values:
            words = tokens(value)
            key = "".join(words)
            is_words = key.isalpha() and len(key) > 1 and "@" not in value
            has_room = len(meanings) < thresholds.EMBEDDED_VALUES
            if is_words and has_room and len(words) <= thresholds.EMBEDDED_WORDS:
                meanings.setdefault(key, " ".join(name_words(value)))
        if len(column.values) <= thresholds.LETTER_CODES:
            for codes in _CODES:
                if codes.keys() <= set(map(squeeze, column.values)):
                    meanings |= codes
    return meanings
