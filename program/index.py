"""Keep a retriever for each database, and rebuild it when the database changes."""

import os
import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeAlias

from cachetools import LRUCache

from sorgu.database import Database, Source
from sorgu.database.database import Names, as_names
from sorgu.errors import InputError
from sorgu.knowledge.glossary import Glossary
from sorgu.paths import cache_folder
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.keys import with_inferred_keys
from sorgu.retrievers.linker.linker import Linker
from sorgu.retrievers.linker.weights import Weights
from sorgu.retrievers.profiles import profiled
from sorgu.retrievers.published import ClusterRetriever
from sorgu.retrievers.shared import Shared
from sorgu.retrievers.stored_values import StoredValues
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.embedders import Embedder
from sorgu.retrievers.vectors.stores import StoreFactory
from sorgu.services import choose_reader, choose_store, service_errors
from sorgu.settings import Settings

AnyDatabase: TypeAlias = "Source | Database"
_OPEN_DATABASES = 128


Retriever: TypeAlias = Linker | ClusterRetriever


class Index:
    """What is known about one database at one moment."""

    def __init__(
        self,
        database: Database,
        catalog: Catalog,
        glossary: Glossary,
        build_retriever: Callable[["Index"], Retriever],
    ) -> None:
        self.database = database
        self.catalog = catalog
        self.glossary = glossary
        self.values = StoredValues(catalog, database.find_values)
        self.stamp: Hashable = None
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


class Indexes(Shared):
    def __init__(
        self,
        database: "AnyDatabase | None",
        embedder: Embedder | str | None,
        store: StoreFactory | str | None,
        exclude: Names,
        glossary: Glossary,
        weights: Weights,
        *,
        include: Names = (),
        reveal: Names = (),
        functions: Names = (),
    ) -> None:
        self.reader, self._store = choose_reader(embedder), choose_store(store)
        self.embedder = self.reader.embedder
        self.glossary, self._weights = glossary, weights
        self._options = {
            "exclude": as_names(exclude),
            "include": as_names(include),
            "reveal": as_names(reveal),
            "functions": as_names(functions),
        }
        self._databases: LRUCache[Hashable, Database] = LRUCache(_OPEN_DATABASES)
        self._indexes: LRUCache[Hashable, Index] = LRUCache(_OPEN_DATABASES)
        self._lock = threading.RLock()
        self._default: Database | None = None
        if database is not None:
            whole = database if isinstance(database, Database) else Database(database)
            glossary.check(whole.schema, whole.dialect, whole.compile_error)
            self._default = whole.adjusted(**self._options, strict=True)

    def database(self, source: "AnyDatabase | None") -> Database:
        if source is None:
            if not self._default:
                raise InputError("No database was given: pass one to TextToSQL or as database=.")
            return self._default
        key = _key(source)
        with self._lock:
            if key not in self._databases:
                whole = source if isinstance(source, Database) else Database(source)
                # Names already checked against the program's own database may be absent here.
                self._databases[key] = whole.adjusted(**self._options, strict=not self._default)
            return self._databases[key]

    def open(self, source: "AnyDatabase | None", settings: Settings) -> Index:
        database = self.database(source)
        key = database, settings.link_words, settings.sample_rows
        with self._lock:
            stamp, index = database.stamp(), self._indexes.get(key)
            if not index or index.stamp != stamp:
                index = self._indexes[key] = self._build(database, settings)
                index.stamp = stamp
            return index

    def _build(self, database: Database, settings: Settings) -> Index:
        rows = settings.sample_rows
        if settings.link_words:
            catalog = self.glossary.describe(profiled(database.catalog(rows, values=rows > 0)))
            if "inferred_keys" not in self._weights.get("without", {}):
                catalog = with_inferred_keys(catalog, database.containment)
        else:
            catalog = database.catalog(rows)
        glossary = self.glossary.within(catalog, database.dialect)
        return Index(database, catalog, glossary, partial(self._retriever, settings))

    def _retriever(self, settings: Settings, index: Index) -> Retriever:
        database = index.database
        owner = repr((database.name, database.exclude, settings.sample_rows))
        vectors = VectorCache(self.embedder, cache_folder() / "indexes", owner)
        if not settings.link_words:
            return ClusterRetriever(index.catalog, self.embedder, vectors, self._store)
        return Linker(
            index.catalog, self.reader, vectors, self._store, database.find_values, self._weights
        )


def _key(source: object) -> Hashable:
    if isinstance(source, list | tuple):  # several files
        return tuple(map(_key, source))
    return os.fspath(source) if isinstance(source, os.PathLike) else source
