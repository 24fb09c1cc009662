"""The schema's vocabulary: every caption as a phrase and as single words, embedded once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.language.text import fold, local_name, name_words
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.reading import Reader, Reading
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.stores import StoreFactory

TABLE_ITSELF = -1

_GLUE = {"of", "the", "in", "and", "to", "for", "with", "ref", "tbl", "is", "has"}
_ENDINGS = {"id", "no", "name", "date", "type", "code", "number", "price", "year"}
_ABBREVIATIONS = dict(
    pair.split(":")
    for pair in "acct:account,addr:address,amt:amount,avg:average,cnt:count,cust:customer,"
    "dept:department,desc:description,dob:date of birth,emp:employee,fname:first name,"
    "lname:last name,max:maximum,mgr:manager,min:minimum,no:number,nr:number,num:number,"
    "org:organization,pct:percent,prod:product,qty:quantity,tel:phone".split(",")
)
_SHORT_HALF = 3  # letters; so short a half of a word must be known for the word to be parted


@dataclass(frozen=True)
class Captions:
    """The captions in some tables. Each array has a row for each caption."""

    table: np.ndarray
    column: np.ndarray  # a position in the table, or TABLE_ITSELF
    entries: np.ndarray  # the phrase, then its words, padded with repeats
    shares: np.ndarray  # how much of the caption each word is


class _TableCaptions(NamedTuple):
    column: np.ndarray
    entries: np.ndarray
    shares: np.ndarray


class Vocabulary:
    def __init__(
        self, catalog: Catalog, reader: Reader, cache: VectorCache, store: StoreFactory
    ) -> None:
        parts = [part for table in catalog.tables for part in table.parts]
        self._words = Counter(word for part in parts for word in name_words(part.name))
        self._entry_ids: dict[str, int] = {}
        self._captions = [self._captions_of(table) for table in catalog.tables]
        self._holders = self._index_holders()

        self.texts = list(self._entry_ids)
        self.folded = np.array([fold(text) for text in self.texts], dtype=object)
        layers = cache.embed_layers("terms", self.texts)
        self.vectors = reader.centre(layers.query)
        self.piece_vectors = reader.centre(layers.inner, reader.piece_role)
        self._entry_store = store(cache.space("terms", self.texts, self.vectors))

        outlines = [_outline(table) for table in catalog.tables]
        self.outlines = reader.centre(cache.embed("outlines", outlines, "query"))
        self._outline_store = store(cache.space("outlines", outlines, self.outlines))

    def captions(self, tables: Sequence[int]) -> Captions:
        """The captions of `tables`, with `Captions.table` counting along that list."""
        columns, entries, shares = zip(*(self._captions[table] for table in tables), strict=True)
        return Captions(
            table=np.repeat(np.arange(len(tables)), list(map(len, columns))),
            column=np.concatenate(columns),
            entries=np.concatenate(entries),
            shares=np.concatenate(shares),
        )

    def rough_scores(self, reading: Reading) -> np.ndarray:
        """A quick score for every table, from the entries that FAISS finds near each word."""
        cosines, entries = self._entry_store.search(reading.plain, thresholds.NEAREST_ENTRIES)
        strength = np.clip(cosines - thresholds.ENTRY_NEARNESS, 0, None) * (entries >= 0)
        strength *= np.clip(1 + cosines - reading.common[:, None], 0, 1) ** 2
        held = self._holders[entries.ravel()].tocoo()
        by_word = np.zeros((len(entries), len(self._captions)), dtype=np.float32)
        words = held.row // entries.shape[1]
        np.maximum.at(by_word, (words, held.col), held.data * strength.ravel()[held.row])
        scores = reading.weights @ by_word

        sentence = reading.sentence[None]
        [cosines], [tables] = self._outline_store.search(sentence, thresholds.NEAREST_OUTLINES)
        cosines, tables = cosines[tables >= 0], tables[tables >= 0]
        scores[tables] += thresholds.OUTLINE_WORTH * (cosines - cosines.min())
        return scores

    def phrases(self, caption: str) -> list[tuple[str, ...]]:
        """The ways in which a question might say `caption`."""
        written = name_words(caption)[: thresholds.PHRASE_WORDS]
        parts = [part for word in written for part in self._split(word)]
        words = tuple(word for part in parts for word in _ABBREVIATIONS.get(part, part).split())
        return [words, (*words[:-1], "number")] if words[-1] == "id" else [words]

    def _split(self, word: str) -> tuple[str, ...]:
        """Part `countryname` where the schema uses both halves, or one and a common ending."""
        for cut in range(_SHORT_HALF, len(word) - 1):
            head, tail = word[:cut], word[cut:]
            knows_head = head in self._words or f"{head}s" in self._words or head in _ABBREVIATIONS
            knows_tail = tail in _ENDINGS or (len(tail) > _SHORT_HALF and tail in self._words)
            are_long = min(len(head), len(tail)) > _SHORT_HALF
            if (knows_head and knows_tail) or (are_long and tail in _ENDINGS):
                return head, tail
        return (word,)

    def _captions_of(self, table: Table) -> _TableCaptions:
        table_words = set(name_words(local_name(table.name)))
        table_words |= {word.removesuffix("s") for word in table_words}
        columns, entries, shares = [], [], []
        for position, part in enumerate(table.parts, TABLE_ITSELF):
            repeated = table_words if part is not table else set()
            for phrase in (phrase for text in _texts(part) for phrase in self.phrases(text)):
                words = _telling_words(phrase)
                weights = [thresholds.OWN_TABLE_WORD if word in repeated else 1.0 for word in words]
                padding = thresholds.CAPTION_WORDS - len(words)
                texts = [" ".join(phrase), *words, *words[:1] * padding]
                columns.append(position)
                entries.append([self._entry_id(text) for text in texts])
                shares.append([weight / sum(weights) for weight in weights] + [0.0] * padding)
        return _TableCaptions(np.array(columns), np.array(entries), np.array(shares, np.float32))

    def _entry_id(self, text: str) -> int:
        return self._entry_ids.setdefault(text, len(self._entry_ids))

    def _index_holders(self) -> sparse.csr_array:
        """Entries by tables. A rare entry counts more, and a table's name more than a column's."""
        weights: dict[tuple[int, int], float] = {}
        for table, captions in enumerate(self._captions):
            of_table = captions.entries[captions.column == TABLE_ITSELF].ravel().tolist()
            weights |= {(entry, table): 1.0 for entry in captions.entries.ravel().tolist()}
            weights |= {(entry, table): thresholds.TABLE_NAME_WORTH for entry in of_table}
        entries, tables = np.array(list(weights)).T
        count = len(self._captions)
        rarity = np.log1p(count / np.bincount(entries)) / np.log1p(count)
        worths = np.array(list(weights.values())) * rarity[entries]
        return sparse.csr_array((worths, (entries, tables)))


def _texts(part: Table | Column) -> list[str]:
    if isinstance(part, Table):
        name = local_name(part.family.replace("*", "") or part.name)
        texts = [name, *part.synonyms, part.description]
    else:
        labels = [label for _, label in part.labels[: thresholds.LABELS_OF_A_COLUMN]]
        texts = [part.name or "_", *part.synonyms, part.description, *labels]
    return [text for text in texts if text]


def _telling_words(phrase: tuple[str, ...]) -> list[str]:
    words = [word for word in phrase if len(word) > thresholds.SHORT_ENTRY or word == "id"]
    words = [word for word in words if word not in _GLUE]
    return words[-thresholds.CAPTION_WORDS :] or [" ".join(phrase)]


def _outline(table: Table) -> str:
    """The table as one sentence. Where names are cryptic, a synonym says more."""
    columns = sorted(table.columns, key=lambda column: not column.synonyms)
    names = [column.synonyms[0] if column.synonyms else column.name for column in columns]
    listed = ", ".join(" ".join(name_words(name)) for name in names[: thresholds.OUTLINE_COLUMNS])
    title = [*name_words(table.name), *table.synonyms, *table.description.split()]
    return f"{' '.join(title)}: {listed}"
