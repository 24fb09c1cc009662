"""Open SQLite databases so that they cannot be written, and run guarded queries on them."""

import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sorgu.database.backend import Rows
from sorgu.database.hiding import Visibility
from sorgu.database.result import Limits
from sorgu.database.schema import Schema
from sorgu.database.sqlite.cells import SQLiteCells
from sorgu.database.sqlite.encoding import decode, register_decoder
from sorgu.database.sqlite.limits import (
    backtick_names,
    deadline,
    error_code,
    is_databases_fault,
    open_virtual_tables,
    reads_only,
    value_limit,
)
from sorgu.database.sqlite.schema import read_schema
from sorgu.database.stamps import file_stamp
from sorgu.database.statement import Statement
from sorgu.errors import DatabaseError, QueryError, RefusedError
from sorgu.progress import checkpoint
from sorgu.sql.parse import parse_query

if TYPE_CHECKING:
    from sqlalchemy import Engine

# How SQLite's messages begin for a query that compiles but fails on its rows.
_CAUSES = (
    "bad JSON path",
    "datatype mismatch",
    "integer overflow",
    "JSON path error",
    "malformed JSON",
)


class SQLite(ABC):
    name: str
    dialect = "sqlite"

    def __init__(self) -> None:
        self._stamps: tuple[Hashable, int] | None = None  # of the data, and of the schema then

    @abstractmethod
    def connect(self) -> AbstractContextManager[sqlite3.Connection]: ...

    @abstractmethod
    def data_stamp(self) -> Hashable: ...

    def schema_stamp(self) -> Hashable:
        """From the definitions themselves: another file may have the same `schema_version`."""
        data, stamps = self.data_stamp(), self._stamps
        if not stamps or stamps[0] != data:
            with self._reading() as connection:
                whole = connection.execute("SELECT group_concat(sql) FROM sqlite_master").fetchone()
            self._stamps = stamps = data, hash(whole)
        return stamps[1]

    def schema(self) -> Schema:
        with self._reading() as connection:
            return read_schema(connection)

    @contextmanager
    def cells(self) -> Iterator[SQLiteCells]:
        with self._reading() as connection:
            yield SQLiteCells(connection)

    def checked(self, sql: str, visible: Visibility) -> Statement:
        statement = Statement(sql, sql, parse_query(sql, self.dialect), self.dialect)
        backtick_names(statement)
        return statement

    @contextmanager
    def rows(self, statement: Statement, visible: Visibility, limits: Limits) -> Iterator[Rows]:
        text = statement.text
        with self._reading() as connection:
            open_virtual_tables(connection)
            with (
                reads_only(connection, visible.may_read),
                value_limit(connection, limits.value_bytes),
                deadline(connection, limits.seconds),
            ):
                try:
                    sent = text if limits.rows else f"EXPLAIN {text}"
                    with closing(connection.execute(sent)) as cursor:
                        yield [column[0] for column in cursor.description], cursor
                except (sqlite3.Error, UnicodeEncodeError) as error:
                    checkpoint()
                    raise _failure(error, connection, statement, limits) from None

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.connect() as connection:
                yield connection
        except sqlite3.Error as error:
            raise DatabaseError(f"Cannot read {self.name}: {error}.") from None


class SQLiteFile(SQLite):
    """Opens a new read-only connection for each use, so threads share nothing."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path.resolve()
        self.name = str(self._path)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        with closing(self._open()) as connection:
            connection.text_factory = decode
            register_decoder(connection)
            connection.execute("PRAGMA query_only = ON")
            yield connection

    def data_stamp(self) -> Hashable:
        return file_stamp(self._path, "-wal")

    def _open(self) -> sqlite3.Connection:
        address = f"{self._path.as_uri()}?mode=ro"
        connection = sqlite3.connect(address, uri=True)
        try:
            connection.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            connection.close()
            if error_code(error) not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise
            return self._open_in_read_only_folder(address)
        return connection

    def _open_in_read_only_folder(self, address: str) -> sqlite3.Connection:
        """A database in WAL mode needs a shared-memory file, which cannot be made there.

        With a writer that file would exist, so there is none to wait for.
        """
        if not any(Path(f"{self._path}{suffix}").exists() for suffix in ("-wal", "-journal")):
            return sqlite3.connect(f"{address}&immutable=1", uri=True)
        # `immutable` would miss the rows in the log. This keeps the log's index in memory instead.
        connection = sqlite3.connect(f"{address}&vfs=unix-none", uri=True)
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        return connection


class SQLiteMemory(SQLite):
    """Borrows the connection of an in-memory SQLAlchemy engine, which cannot be reopened."""

    name = ":memory:"

    def __init__(self, engine: "Engine") -> None:
        super().__init__()
        # Kept checked out: handing it back would roll back the owner's open transaction.
        self._borrowed = engine.raw_connection()
        self._lock = threading.RLock()

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        assert isinstance(self._borrowed.driver_connection, sqlite3.Connection)
        with self._lock:
            yield self._borrowed.driver_connection

    def data_stamp(self) -> Hashable:
        with self._reading() as connection:
            return connection.total_changes, connection.execute("PRAGMA schema_version").fetchone()


def _failure(
    error: Exception, connection: sqlite3.Connection, statement: Statement, limits: Limits
) -> Exception:
    sql, code = statement.sql, error_code(error)
    if code == sqlite3.SQLITE_INTERRUPT:
        return limits.too_slow(sql)
    if code == sqlite3.SQLITE_TOOBIG:
        return limits.too_large(sql)
    if code == sqlite3.SQLITE_AUTH or "not authorized" in str(error):
        return RefusedError("The query uses hidden data or does more than read.", sql)
    if is_databases_fault(error):
        return error
    # The message is shown to the model, and only one from compiling is sure to quote no cell.
    if limits.rows and _compiles(connection, statement):
        cause = next((cause for cause in _CAUSES if str(error).startswith(cause)), "an SQL error")
        return QueryError(f"The query failed on the data that it read ({cause}).", sql)
    return QueryError(str(error), sql)


def _compiles(connection: sqlite3.Connection, statement: Statement) -> bool:
    try:
        connection.execute(f"EXPLAIN {statement.text}").close()
    except (sqlite3.Error, UnicodeEncodeError):
        return False
    return True
