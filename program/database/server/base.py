"""What every database but SQLite does alike."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, ClassVar

from sqlglot import exp

from sorgu.database.backend import Rows
from sorgu.database.cancel import on_cancel
from sorgu.database.hiding import Visibility
from sorgu.database.result import Limits
from sorgu.database.schema import Schema
from sorgu.database.server.cells import ServerCells
from sorgu.database.server.checks import check, parsed
from sorgu.database.server.schema import Described, build_schema
from sorgu.database.statement import Statement
from sorgu.errors import DatabaseError, QueryError
from sorgu.progress import checkpoint
from sorgu.sql.parse import parse_query, write_query

_UNWATCHED_SECONDS = 600  # where an engine has no quick sign of change, one is assumed this often
_NEARLY = 0.99  # of the time limit: a server's clock and ours differ a little
SCHEMA_SECONDS = 120.0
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
        return time.monotonic() // _UNWATCHED_SECONDS

    def data_stamp(self) -> Hashable:
        return self.schema_stamp()

    def interrupt(self, connection: Any) -> None:  # noqa: B027
        """Stop the statement that `connection` is running. Called from another thread."""

    def limited(self, statement: Statement, rows: int) -> str:
        """The text to send for at most `rows` rows; for none, it must read no cell.

        A server that knows the limit can plan for it, and MySQL sends every row otherwise.
        """
        if not statement.rules.has_limit_clause:
            if rows:
                return statement.text
            tree = parse_query(statement.text, self.dialect)
            return write_query(tree.limit(0), self.dialect)
        limit = statement.tree.args.get("limit")
        if not limit and not isinstance(statement.tree, exp.Subquery):
            return f"{statement.text} LIMIT {rows}"
        count = limit and (limit.args.get("expression") or limit.args.get("count"))
        options = limit and limit.args.get("limit_options")
        is_share = options and options.args.get("percent")
        if isinstance(count, exp.Literal) and count.is_int and not is_share:
            lowered = str(min(rows, int(count.name)))
            return statement.text_with({statement.span(count): lowered})
        return statement.text if rows else f"SELECT * FROM ({statement.text}) sorgu_all LIMIT 0"

    def schema(self) -> Schema:
        with self._asking() as connection:
            described = self.describe(connection)
        schema = build_schema(described, self.dialect)
        self._estimates = {
            table.name: int(rows)
            for namespace, name, rows in described.row_counts
            if rows is not None and (table := schema.catalog.table(name, namespace))
        }
        return schema

    @contextmanager
    def cells(self) -> Iterator[ServerCells]:
        with self.connect() as connection:
            yield self.cells_class(partial(self._try, connection), self.dialect, self._estimates)

    def checked(self, sql: str, visible: Visibility) -> Statement:
        statement = parsed(sql, self.dialect)
        check(statement, visible.catalog, visible.functions)
        return statement

    @contextmanager
    def rows(self, statement: Statement, visible: Visibility, limits: Limits) -> Iterator[Rows]:
        text = self.limited(statement, limits.rows and limits.rows + 1)
        with self.connect() as connection, on_cancel(partial(self.interrupt, connection)):
            start = time.monotonic()
            try:
                with self.read(connection, text, limits.seconds) as rows:
                    yield rows
            except StatementError as error:
                checkpoint()
                if time.monotonic() - start >= limits.seconds * _NEARLY:
                    raise limits.too_slow(statement.sql) from None
                problem = self._problem(connection, statement, error, limits)
                raise QueryError(problem, statement.sql) from None

    def fetch(self, connection: Any, sql: str, seconds: float = SCHEMA_SECONDS) -> list[Any]:
        """All the rows of a statement of our own."""
        with self.read(connection, sql, seconds) as (_, rows):
            return list(map(tuple, rows))

    def ask(self, sql: str) -> Hashable:
        with self._asking() as connection:
            return tuple(self.fetch(connection, sql))

    def _problem(
        self, connection: Any, statement: Statement, error: StatementError, limits: Limits
    ) -> str:
        """Only a statement that reads no row gives a message with no cell in it."""
        try:
            if limits.rows:
                with self.read(connection, self.limited(statement, 0), limits.seconds) as (_, rows):
                    list(rows)
                return f"The query failed on the data that it read ({error.kind})."
        except StatementError as compile_error:
            error = compile_error
        missing = _MISSING_COLUMN.search(str(error))
        return f"no such column: {max(missing.groups(''))}" if missing else str(error)

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        try:
            with self.connect() as connection:
                yield connection
        except StatementError as error:
            raise DatabaseError(f"Cannot read the schema of {self.name}: {error}.") from None

    def _try(self, connection: Any, sql: str, seconds: float) -> list[Any] | None:
        checkpoint()
        try:
            return self.fetch(connection, sql, seconds)
        except StatementError:
            return None
