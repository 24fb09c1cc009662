"""MySQL and MariaDB: the URL's database, or every one of the user's if it names none."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from math import ceil
from typing import Any

import sqlalchemy as sa
from sqlglot import exp

from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.cells import ServerCells
from sorgu.database.server.schema import Described
from sorgu.retrievers.catalog import Column

_OURS = """table_schema = coalesce(database(), table_schema)
    AND table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"""
_TABLES = f"""
    SELECT table_schema, table_name, table_type = 'VIEW',
        IF(table_type = 'VIEW', '', table_comment), table_rows
    FROM information_schema.tables WHERE {_OURS} AND table_type != 'SEQUENCE'
"""
_COLUMNS = f"""
    SELECT table_schema, table_name, column_name, column_type, column_comment
    FROM information_schema.columns WHERE {_OURS} AND find_in_set('select', privileges)
    ORDER BY binary table_schema, binary table_name, ordinal_position
"""
_FORMULAS = f"""
    SELECT table_schema, table_name, column_name, generation_expression
    FROM information_schema.columns WHERE {_OURS} AND generation_expression != ''
"""
_FOREIGN = f"""
    SELECT table_schema, table_name, constraint_name, 'f', column_name,
        referenced_table_schema, referenced_table_name, referenced_column_name
    FROM information_schema.key_column_usage WHERE {_OURS} AND referenced_table_name IS NOT NULL
    ORDER BY 1, 2, 3, ordinal_position
"""
_INDEXES = f"""
    SELECT table_schema, table_name, '', IF(index_name = 'PRIMARY', 'p', 'i'), column_name,
        '', '', ''
    FROM information_schema.statistics WHERE {_OURS} AND index_type = 'BTREE'
        AND (index_name = 'PRIMARY' OR seq_in_index = 1)
    ORDER BY seq_in_index
"""
_VIEWS = f"""
    SELECT table_schema, table_name, view_definition FROM information_schema.views WHERE {_OURS}
"""
_FUNCTIONS = """
    SELECT routine_name, IF(is_deterministic = 'YES', routine_definition, NULL)
    FROM information_schema.routines WHERE routine_schema = database() AND routine_type = 'FUNCTION'
"""
# A stored function may be named like a built-in one, which its bare name would then call.
_UNSAFE_BUILT_INS = frozenset(
    "benchmark extractvalue get_lock last_insert_id lastval load_file master_gtid_wait "
    "master_pos_wait release_all_locks release_lock setval sleep source_pos_wait updatexml "
    "wait_for_executed_gtid_set".split()
)
_BIT = 16  # the protocol's number for the type
_COUNTERS = "SHOW GLOBAL STATUS WHERE variable_name REGEXP '^Com_({})' AND value > 0"
_SCHEMA_CHANGES = "alter|create_[^t]|create_table|drop_[^t]|drop_table|grant|rename|revoke"
_DATA_CHANGES = "commit|delete|insert|load|replace|truncate|update"


class MySQLCells(ServerCells):
    def shown(self, column: Column) -> exp.Expr:
        return self.column(column) + 0 if column.type.startswith("bit") else super().shown(column)

    def distinguishing(self, cell: exp.Expr) -> list[exp.Expr]:
        """The usual collations take Gülşen and GULSEN for one text."""
        return [cell, exp.func("HEX", cell.copy(), dialect=self.dialect)]


class MySQL(AlchemyServer):
    driver = "pymysql"
    cells_class = MySQLCells

    def __init__(self, url: sa.URL, engine: sa.Engine | None, dialect: str) -> None:
        super().__init__(url, engine, dialect)
        sa.event.listen(self.engine, "connect", _read_quotes_as_sqlglot_does, insert=True)

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        if connection.dialect.is_mariadb:  # type: ignore[attr-defined]
            connection.exec_driver_sql(f"SET max_statement_time = {seconds:f}")
        else:
            connection.exec_driver_sql(f"SET max_execution_time = {ceil(seconds * 1000)}")
        connection.exec_driver_sql("START TRANSACTION READ ONLY")

    def interrupt(self, connection: sa.Connection) -> None:
        with self.engine.connect() as other:
            other.exec_driver_sql(f"KILL QUERY {connection.connection.thread_id():d}")

    def decoded(self, result: sa.CursorResult[Any]) -> Iterable[Sequence[Any]]:
        """A BIT comes as bytes, and is a number."""
        described = result.cursor.description if result.cursor else ()
        bits = {position: c[3] or 1 for position, c in enumerate(described or ()) if c[1] == _BIT}
        if not bits:
            return result
        return (
            [_bits(cell, bits[p]) if p in bits else cell for p, cell in enumerate(row)]
            for row in result
        )

    def describe(self, connection: sa.Connection) -> Described:
        [(default,)] = self.fetch(connection, "SELECT database()")
        tables = self.fetch(connection, _TABLES)
        # Joined here, because information_schema takes quadratic time to join.
        about = {row[:2]: row[:4] for row in tables}
        columns = [row for row in self.fetch(connection, _COLUMNS) if row[:2] in about]
        functions = self.fetch(connection, _FUNCTIONS)
        return Described(
            default_schema=default,
            columns=[(*about[row[:2]], *row[2:]) for row in columns],
            keys=self.fetch(connection, _FOREIGN) + self.fetch(connection, _INDEXES),
            views=self.fetch(connection, _VIEWS),
            formulas=self.fetch(connection, _FORMULAS),
            row_counts=[(schema, table, rows) for schema, table, *_, rows in tables],
            functions=[row for row in functions if row[0].lower() not in _UNSAFE_BUILT_INS],
        )

    def schema_stamp(self) -> Hashable:
        return self.ask(_COUNTERS.format(_SCHEMA_CHANGES))

    def data_stamp(self) -> Hashable:
        return self.ask(_COUNTERS.format(_DATA_CHANGES))


def _bits(cell: object, width: int) -> object:
    if not isinstance(cell, bytes):
        return cell
    # MariaDB gives an expression over a BIT, such as its MAX, in digits.
    is_digits = cell.isdigit() and int.from_bytes(cell) >= 2**width
    return int(cell) if is_digits else int.from_bytes(cell)


def _read_quotes_as_sqlglot_does(connection: Any, _: Any) -> None:
    """Under other modes, the server would end a text or a name where the guard did not."""
    with closing(connection.cursor()) as cursor:
        cursor.execute(
            "SET sql_mode = "
            "IF(find_in_set('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', '')"
        )
