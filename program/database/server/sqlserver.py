"""SQL Server, written from Microsoft's documentation. Its own catalog views are read.

Names of system objects are in lower case throughout: under a Turkish collation, I is not i.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import ceil
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlglot import exp

from sorgu.database.backend import Rows
from sorgu.database.cancel import on_timeout
from sorgu.database.cells import BINARY
from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.cells import ServerCells
from sorgu.database.server.schema import Described
from sorgu.database.statement import Statement
from sorgu.retrievers.catalog import Column

ODBC_DRIVER = "ODBC Driver 18 for SQL Server"  # used where the URL names none
_ISO_STYLE = 121  # of CONVERT; by default, a datetime becomes "Feb  3 2026 12:00AM"
_DATA_SECONDS = 600  # row counts show an insert at once, but not an update

_TABLES = """
    WITH t AS (
        SELECT o.object_id, s.name AS schema_name, o.name, o.type
        FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id
        WHERE o.type IN ('U', 'V') AND o.is_ms_shipped = 0 AND o.name <> 'sysdiagrams'
    )
"""
_COMMENT = """(
    SELECT CAST(p.value AS nvarchar(4000)) FROM sys.extended_properties p
    WHERE p.class = 1 AND p.name = 'MS_Description' AND p.major_id = t.object_id AND p.minor_id = {}
)"""
_COLUMNS = f"""{_TABLES}
    SELECT t.schema_name, t.name, CASE t.type WHEN 'V' THEN 1 ELSE 0 END, {_COMMENT.format(0)},
        c.name, COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)),
        {_COMMENT.format("c.column_id")}
    FROM t JOIN sys.columns c ON c.object_id = t.object_id
    WHERE HAS_PERMS_BY_NAME(
        QUOTENAME(t.schema_name) + '.' + QUOTENAME(t.name), 'OBJECT', 'SELECT', c.name, 'COLUMN'
    ) = 1
    ORDER BY t.schema_name, t.name, c.column_id
"""
_FOREIGN = f"""{_TABLES}
    SELECT t.schema_name, t.name, k.constraint_object_id, 'f',
        COL_NAME(t.object_id, k.parent_column_id), target.schema_name, target.name,
        COL_NAME(target.object_id, k.referenced_column_id)
    FROM sys.foreign_key_columns k JOIN t ON t.object_id = k.parent_object_id
    JOIN t target ON target.object_id = k.referenced_object_id
    ORDER BY k.constraint_object_id, k.constraint_column_id
"""
_INDEXES = f"""{_TABLES}
    SELECT t.schema_name, t.name, '', CASE x.is_primary_key WHEN 1 THEN 'p' ELSE 'i' END,
        COL_NAME(t.object_id, c.column_id), '', '', ''
    FROM t JOIN sys.indexes x ON x.object_id = t.object_id
    JOIN sys.index_columns c ON c.object_id = x.object_id AND c.index_id = x.index_id
    WHERE x.type IN (1, 2) AND x.is_disabled = 0 AND x.is_hypothetical = 0 AND x.has_filter = 0
        AND (c.key_ordinal = 1 OR (x.is_primary_key = 1 AND c.key_ordinal > 0))
    ORDER BY c.key_ordinal
"""
_VIEWS = f"""{_TABLES}
    SELECT t.schema_name, t.name, OBJECT_DEFINITION(t.object_id) FROM t WHERE t.type = 'V'
"""
# A definition is NULL for a login that lacks VIEW DEFINITION.
_FORMULAS = f"""{_TABLES}
    SELECT t.schema_name, t.name, c.name, c.definition
    FROM t JOIN sys.computed_columns c ON c.object_id = t.object_id
"""
_PARTITIONS = "t JOIN sys.partitions p ON p.object_id = t.object_id AND p.index_id IN (0, 1)"
_ROW_COUNTS = f"""{_TABLES}
    SELECT t.schema_name, t.name, SUM(p.rows) FROM {_PARTITIONS} GROUP BY t.schema_name, t.name
"""
_SCHEMA_STAMP = """
    SELECT COUNT(*), MAX(modify_date), (
        SELECT CHECKSUM_AGG(CHECKSUM(major_id, minor_id, CAST(value AS nvarchar(4000))))
        FROM sys.extended_properties)
    FROM sys.objects WHERE is_ms_shipped = 0
"""
_DATA_STAMP = f"{_TABLES} SELECT SUM(p.rows) FROM {_PARTITIONS}"
# A Turkish login would read '2026-02-03' as the second of March, if the column is a datetime.
_BEGIN = (
    "SET ROWCOUNT 0; SET QUOTED_IDENTIFIER ON; SET DATEFORMAT ymd; SET DEADLOCK_PRIORITY LOW; "
    "SET LOCK_TIMEOUT {milliseconds}"
)

_OPAQUE_TYPES = ("hierarchyid", "rowversion", "sql_variant", "timestamp", "xml")


class SQLServerCells(ServerCells):
    def as_text(self, cell: exp.Expr, length: int) -> exp.Expr:
        """A bare VARCHAR would be cut at 30 characters, and may have no Turkish letters."""
        kind = exp.DataType.build(f"NVARCHAR({length})", dialect="tsql")
        return exp.Convert(this=kind, expression=cell, style=exp.Literal.number(_ISO_STYLE))

    def shown(self, column: Column) -> exp.Expr:
        if column.type in _OPAQUE_TYPES:
            return exp.Literal.string(BINARY)
        if column.type in ("bit", "money", "smallmoney"):
            return self.column(column)
        return super().shown(column)

    def literal(self, value: object) -> exp.Expr:
        # N'…' can keep the server from seeking in a varchar's index, so only where it is needed.
        return super().literal(value) if str(value).isascii() else exp.National(this=str(value))


class SQLServer(AlchemyServer):
    """It has no read-only transaction: each one is rolled back."""

    cells_class = SQLServerCells
    # An owner's engine may be set to autocommit, which has no transaction to roll back.
    engine_options: ClassVar[dict[str, Any]] = {"isolation_level": "READ COMMITTED"}

    def __init__(self, url: sa.URL, engine: sa.Engine | None, dialect: str) -> None:
        if url.drivername == "mssql":
            url = url.set(drivername="mssql+pyodbc")
            if url.database:  # without one, the host is the name of an ODBC data source
                url = url.set(query={"driver": ODBC_DRIVER, **url.query})
        super().__init__(url, engine, dialect)
        sa.event.listen(self.engine, "before_cursor_execute", _keep_cursor)

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        connection.exec_driver_sql(_BEGIN.format(milliseconds=ceil(seconds * 1000)))

    @contextmanager
    def read(self, connection: sa.Connection, sql: str, seconds: float) -> Iterator[Rows]:
        # The server has no time limit, and SQLAlchemy takes the driver's for a lost connection.
        interrupt = partial(self.interrupt, connection)
        with on_timeout(seconds, interrupt), super().read(connection, sql, seconds) as rows:
            yield rows

    def interrupt(self, connection: sa.Connection) -> None:
        cursor: Any = connection.info.get("cursor")
        if hasattr(cursor, "cancel"):  # pyodbc's has, and pymssql's has not
            with suppress(self.engine.dialect.loaded_dbapi.Error):  # it has just been closed
                cursor.cancel()

    def limited(self, statement: Statement, rows: int) -> str:
        """TOP cannot limit a UNION, and a subquery can have no WITH or ORDER BY."""
        if rows:
            return f"SET ROWCOUNT {rows}; {statement.text}"
        text = statement.text.replace("'", "''")
        return f"EXEC sys.sp_describe_first_result_set N'{text}'"

    def describe(self, connection: sa.Connection) -> Described:
        [(default,)] = self.fetch(connection, "SELECT SCHEMA_NAME()")
        return Described(
            default_schema=default,
            columns=self.fetch(connection, _COLUMNS),
            keys=self.fetch(connection, _FOREIGN) + self.fetch(connection, _INDEXES),
            views=self.fetch(connection, _VIEWS),
            row_counts=self.fetch(connection, _ROW_COUNTS),
            formulas=self.fetch(connection, _FORMULAS),
        )

    def schema_stamp(self) -> Hashable:
        return self.ask(_SCHEMA_STAMP)

    def data_stamp(self) -> Hashable:
        return self.ask(_DATA_STAMP), time.monotonic() // _DATA_SECONDS


def _keep_cursor(connection: sa.Connection, cursor: Any, *_: Any) -> None:
    connection.info["cursor"] = cursor
