"""MySQL and MariaDB: the URL's database, or every one of the user's if it names none."""

from collections.abc import Hashable
from contextlib import closing
from math import ceil
from typing import Any

import sqlalchemy as sa

from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.schema import Described

_OURS = """table_schema = coalesce(database(), table_schema)
    AND table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"""
_TABLES = f"""
    SELECT table_schema, table_name, table_type = 'VIEW', IF(table_type = 'VIEW', '', table_comment)
    FROM information_schema.tables WHERE {_OURS} AND table_type != 'SEQUENCE'
"""
_COLUMNS = f"""
    SELECT table_schema, table_name, column_name, column_type, column_comment
    FROM information_schema.columns WHERE {_OURS} AND find_in_set('select', privileges)
    ORDER BY binary table_schema, binary table_name, ordinal_position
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
_COUNTERS = "SHOW GLOBAL STATUS WHERE variable_name REGEXP '^Com_({})' AND value > 0"
_SCHEMA_CHANGES = "alter|create_[^t]|create_table|drop_[^t]|drop_table|grant|rename|revoke"
_DATA_CHANGES = "commit|delete|insert|load|replace|truncate|update"


class MySQL(AlchemyServer):
    driver = "pymysql"

    def __init__(self, url: sa.URL, engine: sa.Engine | None, dialect: str) -> None:
        super().__init__(url, engine, dialect)
        sa.event.listen(self.engine, "connect", _read_quotes_as_sqlglot_does, insert=True)

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        if connection.dialect.is_mariadb:  # type: ignore[attr-defined]
            connection.exec_driver_sql(f"SET max_statement_time = {seconds:f}")
        else:
            connection.exec_driver_sql(f"SET max_execution_time = {ceil(seconds * 1000)}")
        connection.exec_driver_sql("START TRANSACTION READ ONLY")

    def describe(self, connection: sa.Connection) -> Described:
        default, tables, columns, foreign, indexes, views = (
            self.fetch(connection, sql)
            for sql in ("SELECT database()", _TABLES, _COLUMNS, _FOREIGN, _INDEXES, _VIEWS)
        )
        # Joined here, because information_schema takes quadratic time to join.
        about = {row[:2]: row for row in tables}
        columns = [(*about[row[:2]], *row[2:]) for row in columns if row[:2] in about]
        return Described(default[0][0], columns, foreign + indexes, views)

    def schema_stamp(self) -> Hashable:
        return self.ask(_COUNTERS.format(_SCHEMA_CHANGES))

    def data_stamp(self) -> Hashable:
        return self.ask(_COUNTERS.format(_DATA_CHANGES))


def _read_quotes_as_sqlglot_does(connection: Any, _: Any) -> None:
    """Under other modes, the server would end a text or a name where the guard did not."""
    with closing(connection.cursor()) as cursor:
        cursor.execute(
            "SET sql_mode = "
            "IF(find_in_set('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', '')"
        )
