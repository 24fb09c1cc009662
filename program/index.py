"""Keep a retriever for each database, and rebuild it when the database changes."""

import os
import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from cachetools import LRUCache

from sorgu.database import Database, Source
from sorgu.database.database import as_names
from sorgu.errors import InputError
from sorgu.knowledge.glossary import Glossary
from sorgu.paths import cache_folder
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.keys import with_inferred_keys
from sorgu.retrievers.linker.linker import Linker
from sorgu.retrievers.linker.weights import Weights
from sorgu.retrievers.published import ClusterRetriever
from sorgu.retrievers.shared import Shared
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.embedders import Embedder
from sorgu.retrievers.vectors.stores import StoreFactory
from sorgu.services import choose_reader, choose_store, service_errors
from sorgu.settings import Settings

AnyDatabase: TypeAlias = "Source | Database"
_OPEN_DATABASES = 128


@dataclass
class Index:
    database: Database
    retriever: Linker | ClusterRetriever
    stamp: Hashable
    warm: bool = False  # the embedder and its tables have been loaded

    @property
    def catalog(self) -> Catalog:
        return self.retriever.catalog


class Indexes(Shared):
    def __init__(
        self,
        database: "AnyDatabase | None",
        embedder: Embedder | str | None,
        store: StoreFactory | str | None,
        exclude: str | Iterable[str] | None,
        glossary: Glossary,
        weights: Weights,
    ) -> None:
        self.reader, self._store = choose_reader(embedder), choose_store(store)
        self.embedder = self.reader.embedder
        self.glossary, self._weights = glossary, weights
        self._exclude = as_names(exclude)
        self._databases: LRUCache[Hashable, Database] = LRUCache(_OPEN_DATABASES)
        self._indexes: LRUCache[Hashable, Index] = LRUCache(_OPEN_DATABASES)
        self._lock = threading.RLock()
        self._own: Database | None = None
        if database is not None:
            whole = database if isinstance(database, Database) else Database(database)
            glossary.check(whole.schema)
            self._own = whole.without(self._exclude)

    def database(self, source: "AnyDatabase | None") -> Database:
        if source is None:
            if not self._own:
                raise InputError("No database was given: pass one to TextToSQL or as database=.")
            return self._own
        key = os.fspath(source) if isinstance(source, os.PathLike) else source
        with self._lock:
            if key not in self._databases:
                whole = source if isinstance(source, Database) else Database(source)
                # Names already checked against the program's own database may be absent here.
                self._databases[key] = whole.without(self._exclude, strict=not self._own)
            return self._databases[key]

    def open(self, source: "AnyDatabase | None", settings: Settings) -> Index:
        database = self.database(source)
        key = database, settings.link_words, settings.sample_rows
        with self._lock, service_errors():
            stamp, index = database.stamp(), self._indexes.get(key)
            if not index or index.stamp != stamp:
                index = self._indexes[key] = Index(database, self._build(database, settings), stamp)
            return index

    def _build(self, database: Database, settings: Settings) -> Linker | ClusterRetriever:
        rows = settings.sample_rows
        owner = repr((database.name, database.exclude, rows))
        vectors = VectorCache(self.embedder, cache_folder() / "indexes", owner)
        if not settings.link_words:
            return ClusterRetriever(database.catalog(rows), self.embedder, vectors, self._store)
        catalog = self.glossary.describe(database.catalog(rows, values=rows > 0))
        if "inferred_keys" not in self._weights.get("without", {}):
            catalog = with_inferred_keys(catalog, database.containment)
        return Linker(
            catalog, self.reader, vectors, self._store, database.find_values, self._weights
        )
