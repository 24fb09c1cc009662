"""Find the stored cells that a question's words name."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

import numpy as np
from rapidfuzz import fuzz, process

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.text import lower, name_words, tokens
from sorgu.retrievers.linker.reading import Reader, Reading, Word
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.stores import StoreFactory

# (table, column, spellings) -> those that the column holds
Probe = Callable[[str, str, list[str]], list[str]]
Cell = tuple[str, str, str]  # table, column, value

WAYS = ("exact", "suffixed", "misspelt", "inside", "meant", "meant_by_pair", "meant_in_context")
EMBEDDED_PER_COLUMN = 300  # a column with more holds names, which are not translated
EMBEDDED = 12_000
# Letters mean something only as a pair.
_CODES = ({"f": "female", "m": "male"}, {"k": "female", "e": "male"}, {"y": "yes", "n": "no"})
_SPAN = 10  # words in one value
_ENDING = 9  # letters that may follow a value in its last word
_POSTINGS = 20  # a word inside more values than this picks out none
_PROBED_COLUMNS = 8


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


@lru_cache(maxsize=50_000)
def squeeze(text: str) -> str:
    """What is left without case, accents, spaces and marks: `BILIM_KURGU` is `bilim kurgu`."""
    return "".join(tokens(text))


class ValueIndex:
    def __init__(
        self,
        catalog: Catalog,
        reader: Reader,
        cache: VectorCache,
        store: StoreFactory,
        probe: Probe,
    ) -> None:
        # A probe may scan a table, and a question may be searched again with its translation.
        self._probe = lru_cache(64)(lambda table, column, texts: probe(table, column, list(texts)))
        self._cells: dict[str, list[Cell]] = defaultdict(list)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        columns = [(table.name, c) for table in catalog.tables for c in table.columns if c.values]
        self._partial = [(table, column.name) for table, column in columns if column.partial]
        meanings: dict[str, str] = {}
        for table, column in sorted(columns, key=lambda pair: len(pair[1].values)):
            for value in column.values:
                if not (key := "".join(words := tokens(value))):
                    continue
                if key not in self._cells and not key.isdigit():
                    self._by_start[key[:2]].append(key)
                    for word in words if len(words) > 1 else ():
                        self._by_word[word].append(key)
                self._cells[key].append((table, column.name, value))
                few = len(column.values) <= EMBEDDED_PER_COLUMN and len(meanings) < EMBEDDED
                if few and key.isalpha() and len(key) > 1 and len(words) <= 4 and "@" not in value:
                    meanings.setdefault(key, " ".join(name_words(value)))
            for codes in _CODES:
                if len(column.values) <= 3 and codes.keys() <= set(map(squeeze, column.values)):
                    meanings |= codes
        self._embedded = list(meanings)
        vectors = reader.centre(cache.embed("values", texts := list(meanings.values()), "query"))
        self._store = store(cache.space("values", texts, vectors)) if texts else None

    def stored(self, text: str) -> list[Cell]:
        """Every cell that is `text` under some spelling."""
        return self._cells.get(squeeze(text), [])

    def match(self, reading: Reading) -> dict[str, Match]:
        """The matches by their squeezed value."""
        matches: dict[str, Match] = {}
        words = reading.words
        for way, key, first, last, score in (
            *self._spelt(words),
            *self._misspelt(words),
            *self._inside(words),
            *self._meant(reading),
        ):
            match = matches.setdefault(key, Match(self._cells[key], first, last))
            if score > max(match.ways.values(), default=0):
                match.first, match.last = first, last
            match.ways[way] = max(score, match.ways.get(way, 0))
        for cell, first, last in self._probed(words):
            match = matches.setdefault(squeeze(cell[2]), Match([], first, last))
            match.cells = list(dict.fromkeys([*match.cells, cell]))
            match.ways["exact"] = 1.0
        return matches

    def _spelt(self, words: list[Word]) -> Iterator[tuple[str, str, int, int, float]]:
        """Values spelt out, perhaps with a suffix on their last word."""
        bare = [squeeze(word.text) for word in words]
        whole = [squeeze(word.text + word.ending) for word in words]
        for first in range(len(words)):
            heads = ["", *accumulate(whole[first : first + _SPAN - 1])]
            for last, head in zip(range(first, len(words)), heads, strict=False):
                for length in range(1, len(whole[last]) + 1):
                    if (key := head + whole[last][:length]) not in self._cells:
                        continue
                    left = len(bare[last]) - length
                    if left <= 0:
                        yield "exact", key, first, last, 1.0
                    elif left <= _ENDING and len(key) >= 3 and not key[-1].isdigit():
                        yield "suffixed", key, first, last, len(key) / (len(key) + left / 2)

    def _misspelt(self, words: list[Word]) -> Iterator[tuple[str, str, int, int, float]]:
        for first in range(len(words)):
            for last in range(first, min(first + 4, len(words))):
                head = "".join(word.text for word in words[first:last])
                for text in {squeeze(head + end) for end in (words[last].text, words[last].stem)}:
                    keys = self._by_start.get(text[:2], []) if len(text) > 3 else []
                    near = process.extract(text, keys, scorer=fuzz.ratio, score_cutoff=76, limit=3)
                    for key, score, _ in near:
                        yield "misspelt", key, first, last, (score / 100) ** 2 * 0.95

    def _inside(self, words: list[Word]) -> Iterator[tuple[str, str, int, int, float]]:
        """Values of which a name in the question is one word, as a surname is of a full name."""
        for at, word in enumerate(words):
            keys = self._by_word.get(text := squeeze(word.text), [])
            if (word.capital or word.quoted) and len(text) > 2 and len(keys) <= _POSTINGS:
                for key in keys:
                    yield "inside", key, at, at, 0.4 + 0.4 * len(text) / len(key)

    def _meant(self, reading: Reading) -> Iterator[tuple[str, str, int, int, float]]:
        """Values in another language, or in other words."""
        if not self._store:
            return
        count = len(reading.words)
        forms = [reading.plain, reading.with_next, reading.in_context]
        cosines, rows = self._store.search(np.concatenate(forms), 4)
        for query, rank in np.argwhere((cosines > 0.4) & (rows >= 0)).tolist():
            form, first = divmod(query, count)
            last = min(first + (form == 1), count - 1)
            way = ("meant", "meant_by_pair", "meant_in_context")[form]
            yield way, self._embedded[rows[query, rank]], first, last, 0.9 * cosines[query, rank]

    def _probed(self, words: list[Word]) -> Iterator[tuple[Cell, int, int]]:
        """Ask the database about the columns that were too large to index."""
        if not self._partial:
            return
        spans: dict[str, tuple[int, int]] = {}
        for first in range(len(words)):
            for last in range(first, min(first + 4, len(words))):
                head = [word.text + word.ending for word in words[first:last]]
                for end in (words[last].text, words[last].text + words[last].ending):
                    for text in (" ".join([*head, end]), "-".join([*head, end])):
                        for spelling in (text, lower(text), text.upper(), text.title()):
                            spans.setdefault(spelling, (first, last))
        for table, column in self._partial[:_PROBED_COLUMNS]:
            for value in self._probe(table, column, tuple(spans)):
                yield (table, column, value), *spans.get(value, (0, 0))
