"""Open the databases that a program is asked about, and build the index of each."""

import os
import threading
from collections.abc import Hashable
from functools import partial
from typing import Any, TypeAlias

from cachetools import LRUCache

from sorgu.database import Database, Source
from sorgu.database.policy import Names, as_names
from sorgu.database.snapshot import Snapshot
from sorgu.errors import InputError
from sorgu.index import Index, Retriever
from sorgu.knowledge.glossary import Glossary
from sorgu.live_index import LiveIndex
from sorgu.paths import cache_folder
from sorgu.retrievers.keys import with_inferred_keys
from sorgu.retrievers.linker.linker import Linker
from sorgu.retrievers.linker.weights import Weights
from sorgu.retrievers.profiles import profiled
from sorgu.retrievers.published import ClusterRetriever
from sorgu.retrievers.shared import Shared
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.embedders import Embedder
from sorgu.retrievers.vectors.stores import StoreFactory
from sorgu.services import choose_reader, choose_store
from sorgu.settings import Settings

AnyDatabase: TypeAlias = "Source | Database"

_OPEN_DATABASES = 128


class Indexes(Shared):
    """`timeout` and `max_rows` apply to the databases that are given as a path or a URL."""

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
        timeout: float | None = None,
        max_rows: int | None = None,
    ) -> None:
        self.reader, self._store = choose_reader(embedder), choose_store(store)
        self.embedder = self.reader.embedder
        self.glossary, self._weights = glossary, weights
        names = {"exclude": exclude, "include": include, "reveal": reveal, "functions": functions}
        self._policy = {option: as_names(given) for option, given in names.items()}
        limits = {"timeout": timeout, "max_rows": max_rows}
        self._limits: dict[str, Any] = {
            name: limit for name, limit in limits.items() if limit is not None
        }
        self._databases: LRUCache[Hashable, Database] = LRUCache(_OPEN_DATABASES)
        self._indexes: LRUCache[Hashable, LiveIndex] = LRUCache(_OPEN_DATABASES)
        self._lock = threading.RLock()
        self._default: Database | None = None
        if database is not None:
            whole = self._opened(database)
            glossary.check(whole.schema, whole.dialect, whole.compile_error)
            self._default = whole.adjusted(**self._policy, strict=True)

    def database(self, source: "AnyDatabase | None") -> Database:
        if source is None:
            if not self._default:
                raise InputError("No database was given: pass one to TextToSQL or as database=.")
            return self._default
        key = _key(source)
        with self._lock:
            if key not in self._databases:
                # Names already checked against the program's own database may be absent here.
                strict = not self._default
                self._databases[key] = self._opened(source).adjusted(**self._policy, strict=strict)
            return self._databases[key]

    def open(self, source: "AnyDatabase | None", settings: Settings) -> Index:
        database = self.database(source)
        key = database, settings.link_words, settings.sample_rows
        with self._lock:
            if key not in self._indexes:
                build = partial(self._build, database, settings)
                self._indexes[key] = LiveIndex(database, build, settings.sample_rows > 0)
            live = self._indexes[key]
        return live.current()

    def _opened(self, source: AnyDatabase) -> Database:
        return source if isinstance(source, Database) else Database(source, **self._limits)

    def _build(
        self, database: Database, settings: Settings, earlier: Index | None, *, reread: bool = True
    ) -> Index:
        rows = settings.sample_rows
        with database.reader() as reader:
            snapshot = Snapshot(
                reader,
                rows,
                values=settings.link_words and rows > 0,
                earlier=earlier.snapshot if earlier else None,
                reread=reread,
            )
            if earlier and snapshot.is_like(earlier.snapshot):  # the write was elsewhere
                earlier.snapshot = snapshot
                return earlier
            catalog = snapshot.catalog
            if settings.link_words:
                catalog = self.glossary.describe(profiled(catalog))
                if "inferred_keys" not in self._weights.get("without", {}):
                    catalog = with_inferred_keys(catalog, partial(snapshot.containment, reader))
        visible = (*database.exclude, *database.policy.includes)
        owner = repr((database.name, visible, rows))
        return Index(
            database=database,
            snapshot=snapshot,
            catalog=catalog,
            glossary=self.glossary.within(catalog, database.dialect),
            weights=self._weights,
            vectors=VectorCache(self.embedder, cache_folder() / "indexes", owner),
            build_retriever=partial(self._retriever, settings),
        )

    def _retriever(self, settings: Settings, index: Index) -> Retriever:
        vectors = index.vectors
        if not settings.link_words:
            return ClusterRetriever(index.catalog, self.embedder, vectors, self._store)
        return Linker(index.catalog, self.reader, vectors, self._store, index.values, self._weights)


def _key(source: object) -> Hashable:
    if isinstance(source, list | tuple):  # several files
        return tuple(map(_key, source))
    return os.fspath(source) if isinstance(source, os.PathLike) else source
