"""What every database but SQLite does alike."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, ClassVar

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
_MISSING_COLUMN = re.compile(
    r"""column "?(.+?)"? does not exist|Unknown column '(.+?)' in"""
    r"""|Referenced column "(.+?)"|does not have a column named "(.+?)\""""
    r"|Column '(.+?)' cannot be resolved|Invalid column name '(.+?)'"
)


class StatementError(Exception):
    """The engine rejected a statement. The message may quote a cell, so it is not for users."""

    def __init__(self, cause: BaseException, message: str) -> None:
        super().__init__(message.strip().split("\n")[0])
        self.kind = type(cause).__name__


class Server(ABC):
    name: str
    dialect: str
    cells_class: ClassVar[type[ServerCells]] = ServerCells
    functions: ClassVar[frozenset[str]] = frozenset()  # the engine's own that only compute a value

    def __init__(self) -> None:
        self._estimates: dict[str, int] = {}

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

    def interrupt(self, connection: Any) -> None:  # noqa: B027
        """Stop the statement that `connection` is running. Called from another thread."""

    def stamp(self) -> Hashable:
        return self.schema_stamp(), self.data_stamp()

    def schema(self) -> tuple[Catalog, Reads]:
        with self._asking() as connection:
            described = self.describe(connection)
        catalog, reads = build_catalog(described, self.dialect)
        self._estimates = {
            table.name: int(rows)
            for schema, name, rows in described.row_counts
            if rows is not None and (table := catalog.table(name, schema))
        }
        return catalog, reads

    @contextmanager
    def cells(self) -> Iterator[ServerCells]:
        with self.connect() as connection:
            yield self.cells_class(partial(self._try, connection), self.dialect, self._estimates)

    def run(self, sql: str, tree: exp.Query, visible: Visibility, limits: Limits) -> Result:
        tree = guarded(sql, tree, visible, self.dialect, self.functions | visible.policy.functions)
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
