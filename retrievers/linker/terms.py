"""The schema's vocabulary: every name as a phrase and as single words, embedded once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.language.text import fold, local_name, name_words
from sorgu.retrievers.linker.reading import Reader, Reading
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.stores import StoreFactory

WORDS = 5  # of one label; the rest of a long description counts through its phrase
_NEAREST = 24
_GLUE = {"of", "the", "in", "and", "to", "for", "with", "ref", "tbl", "is", "has"}
_ENDINGS = {"id", "no", "name", "date", "type", "code", "number", "price", "year"}
_SHORT = dict(
    pair.split(":")
    for pair in "acct:account,addr:address,amt:amount,avg:average,cnt:count,cust:customer,"
    "dept:department,desc:description,dob:date of birth,emp:employee,fname:first name,"
    "lname:last name,max:maximum,mgr:manager,min:minimum,no:number,nr:number,num:number,"
    "org:organization,pct:percent,prod:product,qty:quantity,tel:phone".split(",")
)
TABLE_ITSELF = -1


@dataclass(frozen=True)
class Labels:
    """The names, synonyms and descriptions in some tables. Each array has a row for each label."""

    table: np.ndarray
    column: np.ndarray  # a position in the table, or TABLE_ITSELF
    terms: np.ndarray  # the phrase, then its words, padded with repeats
    shares: np.ndarray  # how much of the label each word is


class Terms:
    def __init__(
        self, catalog: Catalog, reader: Reader, cache: VectorCache, store: StoreFactory
    ) -> None:
        self._vocabulary = Counter(
            word
            for table in catalog.tables
            for part in table.parts
            for word in name_words(part.name)
        )
        self._ids: dict[str, int] = {}
        self._labels = [self._label(table) for table in catalog.tables]
        self.texts = list(self._ids)
        self.folded = np.array([fold(text) for text in self.texts], dtype=object)
        self.vectors = reader.centre(cache.embed("terms", self.texts, "query"))
        self.for_pieces = self.vectors
        if (role := reader.piece_role) != "query":
            self.for_pieces = reader.centre(cache.embed("inner terms", self.texts, role), role)
        outlines = [_outline(table) for table in catalog.tables]
        self.outlines = reader.centre(cache.embed("outlines", outlines, "query"))
        self._store = store(cache.space("terms", self.texts, self.vectors))
        self._outline_store = store(cache.space("outlines", outlines, self.outlines))
        self._holders = self._index_holders()

    def labels(self, tables: Sequence[int]) -> Labels:
        """The labels of `tables`, with `Labels.table` counting along that list."""
        columns, terms, shares = zip(*(self._labels[table] for table in tables), strict=True)
        owners = np.repeat(np.arange(len(tables)), list(map(len, columns)))
        return Labels(owners, *map(np.concatenate, (columns, terms, shares)))

    def rough_scores(self, reading: Reading) -> np.ndarray:
        """A quick score for every table, from the terms that FAISS finds near each word."""
        cosines, terms = self._store.search(reading.plain, _NEAREST)
        strength = np.clip(cosines - 0.3, 0, None) * (terms >= 0)
        strength *= np.clip(1 + cosines - reading.common[:, None], 0, 1) ** 2
        held = self._holders[terms.ravel()].tocoo()
        best = np.zeros((len(terms), len(self._labels)), dtype=np.float32)
        np.maximum.at(
            best, (held.row // terms.shape[1], held.col), held.data * strength.ravel()[held.row]
        )
        scores = reading.weights @ best
        [cosines], [tables] = self._outline_store.search(reading.sentence[None], 100)
        scores[tables[tables >= 0]] += 2 * (cosines[tables >= 0] - cosines[tables >= 0].min())
        return scores

    def phrases(self, name: str) -> list[tuple[str, ...]]:
        """The ways in which a question might say `name`."""
        parts = [part for word in name_words(name)[:24] for part in self._split(word)]
        words = tuple(word for part in parts for word in _SHORT.get(part, part).split())
        return [words, (*words[:-1], "number")] if words[-1] == "id" else [words]

    def _split(self, word: str) -> tuple[str, ...]:
        """Part `countryname` where the schema uses both halves, or one and a common ending."""
        for at in range(3, len(word) - 1):
            head, tail = word[:at], word[at:]
            known = head in self._vocabulary or f"{head}s" in self._vocabulary or head in _SHORT
            if (known and (tail in _ENDINGS or (len(tail) > 3 and tail in self._vocabulary))) or (
                at > 3 and tail in _ENDINGS and len(tail) > 3
            ):
                return head, tail
        return (word,)

    def _label(self, table: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        own = set(name_words(local_name(table.name)))
        own |= {word.removesuffix("s") for word in own}
        columns, terms, shares = [], [], []
        for position, part in enumerate(table.parts, TABLE_ITSELF):
            for phrase in (phrase for text in _texts(part) for phrase in self.phrases(text)):
                words = [
                    word for word in phrase if word not in _GLUE and (len(word) > 2 or word == "id")
                ][-WORDS:] or [" ".join(phrase)]
                # In `customer.customer_name`, a question need not repeat "customer".
                weights = [0.3 if word in own and part is not table else 1.0 for word in words]
                padding = WORDS - len(words)
                spelt = [" ".join(phrase), *words, *words[:1] * padding]
                columns.append(position)
                terms.append([self._ids.setdefault(term, len(self._ids)) for term in spelt])
                shares.append([weight / sum(weights) for weight in weights] + [0.0] * padding)
        return np.array(columns), np.array(terms), np.array(shares, dtype=np.float32)

    def _index_holders(self) -> sparse.csr_array:
        """Terms by tables. A rare term counts more, and a table's name more than a column's."""
        weights: dict[tuple[int, int], float] = {}
        for table, (columns, terms, _) in enumerate(self._labels):
            weights |= {(term, table): 1.0 for term in terms.ravel().tolist()}
            weights |= {(term, table): 1.5 for term in terms[columns < 0].ravel().tolist()}
        rows, tables = np.array(list(weights)).T
        rarity = np.log1p(len(self._labels) / np.bincount(rows)) / np.log1p(len(self._labels))
        return sparse.csr_array((np.array(list(weights.values())) * rarity[rows], (rows, tables)))


def _texts(part: Table | Column) -> list[str]:
    name = local_name(part.name) if isinstance(part, Table) else part.name
    return [text for text in (name, *part.synonyms, part.description) if text]


def _outline(table: Table) -> str:
    names = ", ".join(" ".join(name_words(column.name)) for column in table.columns[:16])
    return f"{' '.join([*name_words(table.name), *table.description.split()])}: {names}"
