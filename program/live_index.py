"""Keep an index fresh enough for the next question, without making it wait."""

import atexit
import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from sorgu.database import Database
from sorgu.database.engines import rules_for
from sorgu.errors import SorguError
from sorgu.index import Index
from sorgu.progress import watching

# A database this small and this quick is simply read again after a write.
_FEW_TABLES = 20
_QUICK_SECONDS = 0.25
_REST = 100  # times as long as a build took, before the next one starts in the background

log = logging.getLogger("sorgu")


class LiveIndex:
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
