"""What every database but SQLite does alike."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from sqlglot import exp

from sorgu.database.hiding import Reads, Visibility
from sorgu.database.result import Limits, Result
from sorgu.database.server.cells import ServerCells
from sorgu.database.server.schema import Described, build_catalog
from sorgu.database.server.statement import guarded, limited
from sorgu.errors import DatabaseError, QueryError
from sorgu.retrievers.catalog import Catalog

Rows = tuple[list[str], Iterable[Sequence[Any]]]

_SCHEMA_SECONDS = 120.0
_QUICK = 2.0  # seconds; cells that took longer to read are kept for ten times as long
_MISSING_COLUMN = re.compile(
    r"""column "?(.+?)"? does not exist|Unknown column '(.+?)' in"""
    r"""|Referenced column "(.+?)"|does not have a column named "(.+?)\""""
)


class StatementError(Exception):
    """The engine rejected a statement. The message may quote a cell, so it is not for users."""

    def __init__(self, cause: BaseException, message: str) -> None:
        super().__init__(message.strip().split("\n")[0])
        self.kind = type(cause).__name__


class Server(ABC):
    name: str
    dialect: str

    def __init__(self) -> None:
        self._mark: Hashable = None
        self._marked = self._took = 0.0
        self._lengths: dict[tuple[str, int], bool] = {}

    @abstractmethod
    def connect(self) -> AbstractContextManager[Any]:
        """Raises DatabaseError if the connection fails, now or later."""

    @abstractmethod
    def read(self, connection: Any, sql: str, seconds: float) -> AbstractContextManager[Rows]:
        """Stream a query's rows in a read-only transaction, then roll it back."""

    @abstractmethod
    def describe(self, connection: Any) -> Described: ...

    def schema_stamp(self) -> Hashable:
        """Where an engine has no quick sign of change, one is assumed now and then."""
        return time.monotonic() // 600

    def data_stamp(self) -> Hashable:
        return self.schema_stamp()

    def stamp(self) -> Hashable:
        # A busy database changes all the time, and must not be indexed again for each question.
        due = self._took < _QUICK or time.monotonic() > self._marked + 10 * self._took
        if due and (mark := self.data_stamp()) != self._mark:
            self._mark, self._marked, self._took, self._lengths = mark, time.monotonic(), 0, {}
        return self.schema_stamp(), self._mark

    def schema(self) -> tuple[Catalog, Reads]:
        with self._asking() as connection:
            return build_catalog(self.describe(connection), self.dialect)

    @contextmanager
    def cells(self) -> Iterator[ServerCells]:
        start = time.monotonic()
        with self.connect() as connection:
            yield ServerCells(partial(self._try, connection), self.dialect, self._lengths)
        self._took = max(self._took, time.monotonic() - start)

    def run(self, sql: str, tree: exp.Query, visible: Visibility, limits: Limits) -> Result:
        tree = guarded(sql, tree, visible, self.dialect)
        text = limited(tree, limits.rows and limits.rows + 1, self.dialect)
        with self.connect() as connection:
            start = time.monotonic()
            try:
                with self.read(connection, text, limits.seconds) as (columns, rows):
                    return limits.collect(columns, rows, sql)
            except StatementError as error:
                if time.monotonic() - start >= limits.seconds * 0.99:
                    raise limits.too_slow(sql) from None
                problem = f"The query failed on the data that it read ({error.kind})."
            try:  # only a statement that reads no row gives a message with no cell in it
                self.fetch(connection, limited(tree, 0, self.dialect), limits.seconds)
            except StatementError as error:
                missing = _MISSING_COLUMN.search(problem := str(error))
                problem = f"no such column: {max(missing.groups(''))}" if missing else problem
        raise QueryError(problem, sql)

    def fetch(self, connection: Any, sql: str, seconds: float = _SCHEMA_SECONDS) -> list[Any]:
        """All the rows of a statement of our own."""
        with self.read(connection, sql, seconds) as (_, rows):
            return list(map(tuple, rows))

    def ask(self, sql: str) -> Hashable:
        with self._asking() as connection:
            return tuple(self.fetch(connection, sql))

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        try:
            with self.connect() as connection:
                yield connection
        except StatementError as error:
            raise DatabaseError(f"Cannot read the schema of {self.name}: {error}.") from None

    def _try(self, connection: Any, sql: str, seconds: float) -> list[Any] | None:
        try:
            return self.fetch(connection, sql, seconds)
        except StatementError:
            return None
