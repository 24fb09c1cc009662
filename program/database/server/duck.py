"""DuckDB, through its own client: SQLAlchemy cannot read its catalog."""

import glob
import os
import re
import threading
import time
from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from sorgu.database.backend import Rows
from sorgu.database.cancel import on_timeout
from sorgu.database.server.base import Server, StatementError
from sorgu.database.server.schema import Described
from sorgu.database.stamps import file_stamp
from sorgu.errors import DatabaseError

SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
# DuckDB reads 2,048 rows at a time however large they are, so only it can bound their memory.
_FILE_SETTINGS: dict[str, Any] = SETTINGS | {
    "memory_limit": "1GB",
    "max_temp_directory_size": "20GB",
    "threads": min(os.cpu_count() or 1, 8),  # each needs an eighth of that memory
}
_UNWATCHED_SECONDS = 10  # a database in memory gives no sign of a change to its rows
_FILE_IN_VIEW = re.compile(
    r"""(?:'|FROM "|JOIN ")([^'"]+\.(?:parquet|pq|csv|tsv|jsonl?|ndjson)(?:\.gz|\.zst)?"""
    r"""|[^'"]+/\*+)['"]""",
    re.IGNORECASE,
)
_SEALING = threading.Lock()  # a process's connections to one file share their settings

_OURS = "database_name = current_database()"
_COLUMNS = f"""
    SELECT c.schema_name, c.table_name, t.table_oid IS NULL, coalesce(t.comment, v.comment),
        column_name, data_type, c.comment
    FROM duckdb_columns() c LEFT JOIN duckdb_tables() t ON t.table_oid = c.table_oid
    LEFT JOIN duckdb_views() v ON v.view_oid = c.table_oid
    WHERE c.{_OURS} AND NOT c.internal ORDER BY 1, 2, column_index
"""
_KEYS = f"""
    SELECT schema_name, table_name, constraint_index, lower(constraint_type[1]),
        unnest(constraint_column_names), schema_name, referenced_table,
        unnest(referenced_column_names)
    FROM duckdb_constraints() WHERE {_OURS} AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')
"""
# DuckDB lists a generated column's formula as its default, and always under a cast.
_FORMULAS = f"""
    SELECT schema_name, table_name, column_name, column_default FROM duckdb_columns()
    WHERE {_OURS} AND NOT internal AND column_default LIKE 'CAST(%'
"""
_VIEWS = f"SELECT schema_name, view_name, sql FROM duckdb_views() WHERE {_OURS} AND NOT internal"


class DuckDB(Server):
    dialect = "duckdb"

    @abstractmethod
    def open(self) -> DuckDBPyConnection:
        """A connection for one thread, which the caller closes."""

    @contextmanager
    def connect(self) -> Iterator[DuckDBPyConnection]:
        try:
            connection = self.open()
        except duckdb.Error as error:
            raise DatabaseError(f"Cannot open {self.name}: {first_line(error)}.") from None
        with closing(connection):
            yield connection

    @contextmanager
    def read(self, connection: DuckDBPyConnection, sql: str, seconds: float) -> Iterator[Rows]:
        connection.execute("BEGIN TRANSACTION READ ONLY")
        try:
            with on_timeout(seconds, connection.interrupt):  # DuckDB has no timeout setting
                columns = [column[0] for column in connection.execute(sql).description]
                # Row by row, since a batch of large cells would pass the limit on size unseen.
                yield columns, iter(connection.fetchone, None)
        except (duckdb.Error, TypeError) as error:  # the latter for text that is not Unicode
            raise StatementError(error, str(error)) from None
        finally:
            connection.rollback()

    def interrupt(self, connection: DuckDBPyConnection) -> None:
        connection.interrupt()

    def describe(self, connection: DuckDBPyConnection) -> Described:
        columns, keys, views = (self.fetch(connection, sql) for sql in (_COLUMNS, _KEYS, _VIEWS))
        # A view over files stands for a table, and would not be sampled as a view.
        over_files = {(schema, view) for schema, view, sql in views if _FILE_IN_VIEW.search(sql)}
        columns = [
            (schema, table, is_view and (schema, table) not in over_files, *rest)
            for schema, table, is_view, *rest in columns
        ]
        return Described("main", columns, keys, views, formulas=self.fetch(connection, _FORMULAS))


class DuckDBFile(DuckDB):
    """The file is opened for each use, since an open one keeps every writer out."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path.resolve()
        self.name = str(self._path)
        self._patterns: list[str] = []  # of the files that its views read

    def open(self) -> DuckDBPyConnection:
        with _SEALING:
            try:
                settings = _FILE_SETTINGS | {"temp_directory": _spill_folder(self.name).name}
                connection = duckdb.connect(self.name, read_only=True, config=settings)
            except duckdb.ConnectionException:
                return self._join_owner()
            views = connection.execute(_VIEWS).fetchall()
            self._patterns = [found for *_, sql in views for found in _FILE_IN_VIEW.findall(sql)]
            if not _is_sealed(connection):
                seal(connection, [*self._patterns, *self._viewed_files()])
            return connection

    def schema_stamp(self) -> Hashable:
        return file_stamp(self._path, ".wal")

    def data_stamp(self) -> Hashable:
        viewed = tuple(file_stamp(Path(file), ".wal") for file in self._viewed_files())
        return self.schema_stamp(), viewed

    def _viewed_files(self) -> list[str]:
        # `Path.glob` takes no absolute pattern.
        matches = (glob.glob(pattern, recursive=True) for pattern in self._patterns)  # noqa: PTH207
        return sorted(file for files in matches for file in files)

    def _join_owner(self) -> DuckDBPyConnection:
        """This process has the file open, and can open it again only with the same settings."""
        for read_only in (True, False):
            with suppress(duckdb.ConnectionException):
                return duckdb.connect(self.name, read_only=read_only)
        raise DatabaseError(
            f"This process has {self.name} open with settings of its own: pass that connection "
            "or its Engine instead of the path."
        )


class DuckDBConnection(DuckDB):
    """A database that its owner keeps open, and whose settings stay the owner's."""

    def __init__(self, connection: Any) -> None:
        super().__init__()
        self._borrowed, self.name = connection, ":memory:"
        with self.connect() as duplicate:
            [(path,)] = self.fetch(duplicate, f"SELECT path FROM duckdb_databases() WHERE {_OURS}")
        self._path = Path(path).resolve() if path else None
        self.name = str(self._path or self.name)

    def open(self) -> DuckDBPyConnection:
        return self._borrowed.duplicate()

    def schema_stamp(self) -> Hashable:
        return file_stamp(self._path, ".wal") if self._path else self.ask(_COLUMNS)

    def data_stamp(self) -> Hashable:
        return self.schema_stamp() if self._path else time.monotonic() // _UNWATCHED_SECONDS


def seal(connection: DuckDBPyConnection, readable: Sequence[str]) -> None:
    """From now on, the database reaches no file but those named, and no setting can change."""
    connection.execute("SET allowed_paths = ?", [list(readable)])
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def first_line(error: duckdb.Error) -> str:
    return str(error).split("\n")[0].rstrip(".")


@cache
def _spill_folder(database: str) -> TemporaryDirectory[str]:
    """Private, and removed at exit. By default, a large query spills into the database's folder."""
    return TemporaryDirectory(prefix="sorgu-", ignore_cleanup_errors=True)


def _is_sealed(connection: DuckDBPyConnection) -> bool:
    [(is_locked,)] = connection.execute("SELECT current_setting('lock_configuration')").fetchall()
    return is_locked
