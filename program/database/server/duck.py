"""DuckDB, through its own client: SQLAlchemy cannot read its catalog."""

import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from sorgu.database.server.base import Rows, Server, StatementError
from sorgu.database.server.schema import Described
from sorgu.database.stamps import file_stamp
from sorgu.errors import DatabaseError

if TYPE_CHECKING:
    from sqlalchemy import Engine

_SETTINGS: dict[str, Any] = {
    "max_temp_directory_size": "0B",  # it would spill into the database's folder
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "lock_configuration": True,
}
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
_VIEWS = f"SELECT schema_name, view_name, sql FROM duckdb_views() WHERE {_OURS} AND NOT internal"


class DuckDB(Server):
    """A file is opened for each use, since an open one keeps every writer out."""

    dialect = "duckdb"

    def __init__(self, path: Path | None, engine: "Engine | None") -> None:
        super().__init__()
        self._path = path and path.resolve()
        self.name = str(self._path or ":memory:")
        # One process cannot open a file twice with different settings, so an Engine's is shared.
        self._borrowed: Any = engine and engine.raw_connection()

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            if self._borrowed:
                connection = self._borrowed.duplicate()
            else:
                connection = duckdb.connect(self.name, read_only=True, config=_SETTINGS)
        except duckdb.Error as error:
            cause = str(error).split("\n")[0].rstrip(".")
            raise DatabaseError(f"Cannot open {self.name}: {cause}.") from None
        with closing(connection):
            yield connection

    @contextmanager
    def read(self, connection: Any, sql: str, seconds: float) -> Iterator[Rows]:
        timer = threading.Timer(seconds, connection.interrupt)  # DuckDB has no timeout setting
        connection.execute("BEGIN TRANSACTION READ ONLY")
        timer.start()
        try:
            columns = [column[0] for column in connection.execute(sql).description]
            yield columns, chain.from_iterable(iter(lambda: connection.fetchmany(500), []))
        except (duckdb.Error, TypeError) as error:  # the latter for text that is not Unicode
            raise StatementError(error, str(error)) from None
        finally:
            timer.cancel()
            timer.join()
            connection.rollback()

    def describe(self, connection: Any) -> Described:
        return Described("main", *(self.fetch(connection, s) for s in (_COLUMNS, _KEYS, _VIEWS)))

    def schema_stamp(self) -> Hashable:
        return file_stamp(self._path, ".wal") if self._path else self.ask(_COLUMNS)

    def data_stamp(self) -> Hashable:
        return self.schema_stamp() if self._path else time.monotonic() // 10
