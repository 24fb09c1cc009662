"""Put every table in order, for a prompt that is filled until its budget runs out."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit

from sorgu.retrievers.catalog import Table
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.schema import Schema
from sorgu.retrievers.linker.search import Search


class Ranking:
    """A table is needed for its own sake, or as the partner in a join of one that is."""

    def __init__(self, schema: Schema) -> None:
        tables = schema.catalog.tables
        self._names = [table.name for table in tables]
        self._position = schema.position
        self._is_empty = np.array([schema.is_empty(table) for table in tables])
        self._is_described = np.array([_is_described(table) for table in tables])
        keys = {
            (schema.position[key.table], schema.position[key.target])
            for table in tables
            for key in table.keys
            if key.table != key.target
        }
        children, parents = np.array(sorted(keys), dtype=int).reshape(-1, 2).T
        shape = len(tables), len(tables)
        refers = sparse.csr_array((np.ones(len(keys)), (children, parents)), shape=shape)
        # A table that many others refer to says little about any one of them.
        siblings = np.sqrt(np.maximum(refers.sum(axis=0), 1))
        self._passes = thresholds.TO_PARENT * refers.T + thresholds.TO_CHILD * (refers / siblings)

    def order(self, search: Search, sure: Sequence[str], worded: np.ndarray) -> list[str]:
        """`sure` tables come first, and `worded` is how much of the glossary's wording each has."""
        need = np.zeros(len(self._names))
        by_itself = thresholds.SCORE_WORTH * expit(search.table_scores)
        need[search.candidates.positions] = search.table_chances + by_itself
        valued = search.covers["value"].max(axis=1)
        need[search.candidates.positions] += thresholds.CELL_WORTH * valued
        need += thresholds.WORDING_WORTH * worded
        need[[self._position[name] for name in sure]] = 1.0
        passed = need
        for _ in range(thresholds.KEY_HOPS):
            passed = self._passes @ passed
            need = need + passed
        need += thresholds.DESCRIBED_WORTH * self._is_described
        order = np.lexsort((-need, self._is_empty))
        return list(dict.fromkeys([*sure, *(self._names[position] for position in order)]))

    def described(self, names: Sequence[str]) -> list[str]:
        """Those of `names` that have rows, and that a glossary has words for."""
        is_kept = self._is_described & ~self._is_empty
        return [name for name in names if is_kept[self._position[name]]]


def _is_described(table: Table) -> bool:
    return any(part.synonyms for part in table.parts)
