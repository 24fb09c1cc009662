"""The index of a database: its catalog, glossary, stored values and retriever."""

import threading
from collections.abc import Callable
from typing import TypeAlias

from sorgu.database import Database
from sorgu.database.snapshot import Snapshot
from sorgu.knowledge.glossary import Glossary
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.linker.linker import Linker
from sorgu.retrievers.linker.weights import Weights
from sorgu.retrievers.published import ClusterRetriever
from sorgu.retrievers.stored_values import StoredValues
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.services import service_errors

Retriever: TypeAlias = Linker | ClusterRetriever


class Index:
    """What is known about one database at one moment."""

    def __init__(
        self,
        *,
        database: Database,
        snapshot: Snapshot,
        catalog: Catalog,
        glossary: Glossary,
        weights: Weights,
        vectors: VectorCache,
        build_retriever: Callable[["Index"], Retriever],
    ) -> None:
        self.database = database
        self.snapshot = snapshot
        self.catalog = catalog
        self.glossary = glossary
        self.weights = weights
        self.vectors = vectors
        self.values = StoredValues(catalog, database.find_values)
        self.warm = False  # the embedder and its tables have been loaded
        self._build_retriever = build_retriever
        self._retriever: Retriever | None = None
        self._lock = threading.Lock()

    @property
    def retriever(self) -> Retriever:
        """Built on first use, because it loads the embedder."""
        with self._lock, service_errors():
            if self._retriever is None:
                self._retriever = self._build_retriever(self)
            return self._retriever

    def take_over_from(self, earlier: "Index") -> None:
        """Build what the earlier index had built, so that no question has to."""
        if earlier._retriever is not None:
            self._retriever, self.warm = self.retriever, earlier.warm
