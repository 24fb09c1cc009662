"""Keep an index of each database, fresh enough for the next question without making it wait."""

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeAlias

from cachetools import LRUCache

from sorgu.database import Database, Source
from sorgu.database.engines import rules_for
from sorgu.database.policy import Names, as_names
from sorgu.database.snapshot import Snapshot
from sorgu.errors import InputError, SorguError
from sorgu.knowledge.glossary import Glossary
from sorgu.paths import cache_folder
from sorgu.progress import watching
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
Retriever: TypeAlias = Linker | ClusterRetriever

_OPEN_DATABASES = 128
# A database this small and this quick is simply read again after a write.
_FEW_TABLES = 20
_QUICK_SECONDS = 0.25
_REST = 100  # times as long as a build took, before the next one starts in the background

log = logging.getLogger("sorgu")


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


class _LiveIndex:
    """After a write, a question waits only while the newly inserted rows are read.

    Everything else is read again in the background. After a change to the schema, it waits for
    the tables that changed.
    """

    def __init__(self, database: Database, build: Callable[..., Index], has_cells: bool) -> None:
        self._database, self._build, self._has_cells = database, build, has_cells
        self._index: Index | None = None
        self._due = 0.0  # when a build may next start in the background
        self._lock = threading.Lock()

    def current(self) -> Index:
        with self._lock:
            index = self._index
            if not index:
                start = time.monotonic()
                index = self._build(None)
                self._rest_after(start)
            elif self._database.schema is not index.snapshot.schema:
                index = self._build(index, reread=self._is_small(index))
            if self._has_cells:
                index = self._with_new_data(index)
            self._index = index
            return index

    def _with_new_data(self, index: Index) -> Index:
        stamp = self._database.data_stamp()
        if stamp == index.snapshot.stamp:
            return index
        if self._is_small(index):
            return self._build(index)
        if stamp != index.snapshot.caught_up:
            with self._database.reader(stamp) as reader:
                for table, column, texts in index.snapshot.new_texts(reader):
                    if (shown := index.catalog.table(table)) and shown.column(column):
                        index.values.add(table, column, texts)
        if time.monotonic() >= self._due:
            self._due = float("inf")
            _in_background(partial(self._refresh, index))
        return index

    def _is_small(self, index: Index) -> bool:
        if rules_for(self._database.dialect).readers_block_writers:
            return True  # so no read may outlast its question
        snapshot = index.snapshot
        return len(snapshot.schema.tables) <= _FEW_TABLES and snapshot.seconds < _QUICK_SECONDS

    def _refresh(self, earlier: Index) -> None:
        start = time.monotonic()
        try:
            index = self._build(earlier)
            index.take_over_from(earlier)
            with self._lock:
                if self._index is earlier:
                    self._index = index
        except SorguError as error:
            log.info("The index of %s was not refreshed: %s", self._database.name, error)
        finally:
            self._rest_after(start)

    def _rest_after(self, start: float) -> None:
        now = time.monotonic()
        self._due = now + _REST * (now - start)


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
        self._indexes: LRUCache[Hashable, _LiveIndex] = LRUCache(_OPEN_DATABASES)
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
                self._indexes[key] = _LiveIndex(database, build, settings.sample_rows > 0)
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


def _in_background(work: Callable[[], None]) -> None:
    """At exit the work is cancelled and awaited: a thread that is killed in native code aborts."""
    stop = threading.Event()

    def finish() -> None:
        stop.set()
        thread.join()

    def run() -> None:
        with watching(lambda _: None, stop):
            work()
        atexit.unregister(finish)

    thread = threading.Thread(target=run, name="sorgu-index", daemon=True)
    atexit.register(finish)
    thread.start()


def _key(source: object) -> Hashable:
    if isinstance(source, list | tuple):  # several files
        return tuple(map(_key, source))
    return os.fspath(source) if isinstance(source, os.PathLike) else source
