"""The one door to a user's database."""

import copy
import os
import sqlite3
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from sorgu.database import cells, guard, sqlite
from sorgu.database.hiding import Visibility
from sorgu.database.result import Result
from sorgu.database.schema import read_schema
from sorgu.errors import DatabaseError, InputError, LimitError, QueryError, RefusedError
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.shared import Shared

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

Source: TypeAlias = "str | os.PathLike[str] | URL | Engine"

MAX_RESULT_BYTES = 256_000_000


class Database(Shared):
    """A SQLite database that can only be read.

    `source` is a path, a SQLAlchemy URL or an Engine. `exclude` names what to hide, as `table`
    or `table.column`, where `*` matches any text. A query may take `timeout` seconds, return
    `max_rows` rows and handle values of `max_value_bytes`.
    """

    dialect = "sqlite"

    def __init__(
        self,
        source: Source,
        *,
        exclude: str | Iterable[str] = (),
        timeout: float = 10.0,
        max_rows: int = 10_000,
        max_value_bytes: int = 1_000_000,
    ) -> None:
        if min(timeout, max_rows, max_value_bytes) <= 0:
            raise InputError("timeout, max_rows and max_value_bytes must be greater than zero.")
        self.timeout, self.max_rows, self.max_value_bytes = timeout, max_rows, max_value_bytes
        self.exclude = as_names(exclude)
        self._backend = _open(source)
        self._seen: tuple[Hashable, Visibility] | None = None
        self._check(self.exclude)

    def __repr__(self) -> str:
        return f"Database({self.name!r})"

    @property
    def name(self) -> str:
        return self._backend.name

    @property
    def schema(self) -> Catalog:
        """The visible tables, columns and keys, with no cells."""
        return self._visibility().catalog

    def without(self, exclude: Iterable[str], *, strict: bool = True) -> Self:
        """The same database with more hidden. Unless `strict`, unknown names are passed over."""
        if not (names := as_names(exclude)):
            return self
        other = copy.copy(self)
        other.exclude, other._seen = self.exclude + names, None
        other._check(names if strict else ())
        return other

    def stamp(self) -> Hashable:
        """A value that changes whenever the schema or the data does."""
        with self._reading():
            return self._backend.stamp()

    def run(self, sql: str, *, max_rows: int | None = None) -> Result:
        """Run one read-only statement. Rows past the limit are cut, and the result says so."""
        return self._execute(sql, max_rows or self.max_rows)

    def fault(self, sql: str) -> QueryError | None:
        """Why `sql` cannot run, as far as compiling it shows."""
        try:
            self._execute(sql, 1, prefix="EXPLAIN ")
        except QueryError as error:
            return error
        return None

    def _execute(self, sql: str, max_rows: int, prefix: str = "") -> Result:
        visibility = self._visibility()
        tree = guard.parse(sql, self.dialect)
        text = visibility.narrow(tree, sql, self.dialect)
        text = sqlite.strict_quotes(text, tree if text == sql else guard.parse(text, self.dialect))
        with (
            self._connect() as connection,
            sqlite.reads_only(connection, visibility.may_read),
            sqlite.value_limit(connection, self.max_value_bytes),
            sqlite.deadline(connection, self.timeout),
        ):
            try:
                return _collect(connection.execute(prefix + text), max_rows)
            except (sqlite3.Error, UnicodeEncodeError) as error:
                raise self._failure(error, sql) from None

    def catalog(self, sample_rows: int = 0, *, values: bool = False) -> Catalog:
        """The schema with seeded sample rows and, if asked, each column's distinct texts."""
        catalog = self.schema
        with self._connect() as connection:
            if sample_rows:
                catalog = cells.with_samples(connection, catalog, sample_rows)
            return cells.with_values(connection, catalog) if values else catalog

    def find_values(self, table: str, column: str, spellings: list[str]) -> list[str]:
        """Those of `spellings` that a column holds. For columns too large to index."""
        found = self.schema[table].column(column)
        if not found or found.secret:
            return []
        with self._connect() as connection:
            return cells.find_values(connection, table, found.name, spellings)

    def containment(self, table: str, column: str, target: str, target_column: str) -> float | None:
        """The share of one column's values that another holds; None if unknown."""
        with self._connect() as connection:
            return cells.containment(connection, table, column, target, target_column)

    def _check(self, exclude: Iterable[str]) -> None:
        self._visibility().check(exclude)
        if not self.schema.tables:
            left = " left after the exclusions" if self.exclude else ""
            raise DatabaseError(f"The database {self.name} has no tables{left}.")

    def _visibility(self) -> Visibility:
        stamp = self.stamp()
        if not self._seen or self._seen[0] != stamp:
            with self._connect() as connection:
                self._seen = stamp, Visibility(*read_schema(connection), self.exclude)
        return self._seen[1]

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with self._reading(), self._backend.connect() as connection:
            yield connection

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise DatabaseError(f"Cannot read {self.name}: {error}.") from None

    def _failure(self, error: Exception, sql: str) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            return LimitError(f"The query ran for more than {self.timeout:g} seconds.", sql)
        if code == sqlite3.SQLITE_TOOBIG:
            return LimitError(f"A value is larger than {self.max_value_bytes:,} bytes.", sql)
        if code == sqlite3.SQLITE_AUTH or "not authorized" in str(error):
            return RefusedError("The query uses hidden data or does more than read.", sql)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_IOERR):
            return error  # the database's fault, which no other query would cure
        return QueryError(sqlite.explain(error), sql)


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def _open(source: Source) -> sqlite.SQLiteFile | sqlite.SQLiteMemory:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and "://" not in source):
        return sqlite.SQLiteFile(Path(source).expanduser())
    import sqlalchemy  # slow to import, and a path does not need it

    try:
        url = source.url if isinstance(source, sqlalchemy.Engine) else sqlalchemy.make_url(source)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        # The text is not repeated: it may hold a password.
        raise InputError("The database must be a path, a SQLAlchemy URL or an Engine.") from None
    if url.get_backend_name() != "sqlite":
        raise DatabaseError(f"Only SQLite databases are supported, not {url.get_backend_name()}.")
    path = (url.database or "").removeprefix("file:" if url.query.get("uri") else "")
    if path not in ("", ":memory:") and url.query.get("mode") != "memory":
        return sqlite.SQLiteFile(Path(path))
    if not isinstance(source, sqlalchemy.Engine):
        raise DatabaseError("A new in-memory database has no tables: pass its Engine instead.")
    return sqlite.SQLiteMemory(source)


def _collect(cursor: sqlite3.Cursor, max_rows: int) -> Result:
    columns = [column[0] for column in cursor.description]
    records: list[tuple[Any, ...]] = []
    size = 0
    for record in cursor:
        size += sum(50 + len(cell) if isinstance(cell, str | bytes) else 32 for cell in record)
        if len(records) == max_rows or size > MAX_RESULT_BYTES:
            cursor.close()
            return Result(columns, records, truncated=True)
        records.append(record)
    return Result(columns, records)
