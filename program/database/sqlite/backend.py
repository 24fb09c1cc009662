"""Open SQLite databases so that they cannot be written, and run guarded queries on them."""

import re
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlglot import exp

from sorgu.database.hiding import Reads, Visibility
from sorgu.database.result import Limits, Result
from sorgu.database.sqlite.cells import SQLiteCells
from sorgu.database.sqlite.limits import deadline, reads_only, strict_quotes, value_limit
from sorgu.database.sqlite.schema import read_schema
from sorgu.database.stamps import file_stamp
from sorgu.errors import DatabaseError, QueryError, RefusedError
from sorgu.retrievers.catalog import Catalog
from sorgu.sql.parse import parse_query, write_query

if TYPE_CHECKING:
    from sqlalchemy import Engine


class SQLite(ABC):
    name: str
    dialect = "sqlite"

    @abstractmethod
    def connect(self) -> AbstractContextManager[sqlite3.Connection]: ...

    @abstractmethod
    def stamp(self) -> Hashable: ...

    def schema_stamp(self) -> Hashable:
        return self.stamp()

    def schema(self) -> tuple[Catalog, Reads]:
        with self._reading() as connection:
            return read_schema(connection)

    @contextmanager
    def cells(self) -> Iterator[SQLiteCells]:
        with self._reading() as connection:
            yield SQLiteCells(connection)

    def run(self, sql: str, tree: exp.Query, visible: Visibility, limits: Limits) -> Result:
        text = sql
        if visible.narrow(tree, sql, self.dialect):
            tree = parse_query(text := write_query(tree, self.dialect), self.dialect)
        text = "EXPLAIN " * (not limits.rows) + strict_quotes(text, tree)
        with (
            self._reading() as connection,
            reads_only(connection, visible.may_read),
            value_limit(connection, limits.value_bytes),
            deadline(connection, limits.seconds),
        ):
            try:
                with closing(connection.execute(text)) as cursor:
                    return limits.collect([each[0] for each in cursor.description], cursor, sql)
            except (sqlite3.Error, UnicodeEncodeError) as error:
                raise _failure(error, sql, limits) from None

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.connect() as connection:
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise DatabaseError(f"Cannot read {self.name}: {error}.") from None


class SQLiteFile(SQLite):
    """Opens a new read-only connection for each use, so threads share nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.name = str(self._path)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("PRAGMA query_only = ON")
            yield connection

    def stamp(self) -> Hashable:
        return file_stamp(self._path, "-wal")


class SQLiteMemory(SQLite):
    """Borrows the connection of an in-memory SQLAlchemy engine, which cannot be reopened."""

    name = ":memory:"

    def __init__(self, engine: "Engine") -> None:
        # Kept checked out: handing it back would roll back the owner's open transaction.
        self._borrowed = engine.raw_connection()
        self._lock = threading.RLock()

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        assert isinstance(self._borrowed.driver_connection, sqlite3.Connection)
        with self._lock:
            yield self._borrowed.driver_connection

    def stamp(self) -> Hashable:
        with self._reading() as connection:
            return connection.total_changes, connection.execute("PRAGMA schema_version").fetchone()


def _failure(error: Exception, sql: str, limits: Limits) -> Exception:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_INTERRUPT:
        return limits.too_slow(sql)
    if code == sqlite3.SQLITE_TOOBIG:
        return limits.too_large(sql)
    if code == sqlite3.SQLITE_AUTH or "not authorized" in str(error):
        return RefusedError("The query uses hidden data or does more than read.", sql)
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_IOERR):
        return error  # the database's fault, which no other query would cure
    # The message is shown to the model, so the cells that it quotes are left out.
    return QueryError(re.sub(r"'.*'", "'…'", str(error), flags=re.DOTALL), sql)
