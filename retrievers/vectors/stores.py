"""Nearest-neighbour search by cosine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import faiss
import numpy as np

_NEIGHBOURS = 32  # of each vector in the graph
_SEARCH_BREADTH = 256  # FAISS's default, 16, is fewer than a search asks for


@dataclass(frozen=True)
class Space:
    """Unit vectors to search. By `name` and `keys`, a store can tell which it already has."""

    name: str
    keys: Sequence[str]  # a hash of each vector's text
    vectors: np.ndarray


class Store(Protocol):
    def search(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The cosines and row numbers of each query's `count` nearest vectors, best first.

        The row number -1 pads a short result.
        """


StoreFactory = Callable[[Space], Store]


class FaissStore:
    """Exact search. The vectors have unit length, so their inner product is their cosine."""

    def __init__(self, space: Space) -> None:
        self._index = self._new_index(space.vectors.shape[1])
        self._index.add(space.vectors)

    def _new_index(self, size: int) -> faiss.Index:
        return faiss.IndexFlatIP(size)

    def search(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        return self._index.search(queries, min(count, self._index.ntotal))


class FaissGraphStore(FaissStore):
    """Approximate search, whose time barely grows with the catalog."""

    def _new_index(self, size: int) -> faiss.Index:
        index = faiss.IndexHNSWFlat(size, _NEIGHBOURS, faiss.METRIC_INNER_PRODUCT)
        index.hnsw.efSearch = _SEARCH_BREADTH
        return index


STORES: dict[str, StoreFactory] = {"faiss": FaissStore, "faiss-hnsw": FaissGraphStore}
