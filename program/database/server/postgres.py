"""PostgreSQL. Its own catalog is read, since only that says which columns a role may select."""

from collections.abc import Hashable
from math import ceil
from typing import Any, ClassVar

import sqlalchemy as sa

from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.schema import Described

_TABLES = """
    WITH t AS (
        SELECT c.oid, n.nspname, c.relname, c.relkind
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
          AND n.nspname !~ '^pg_|^information_schema$' AND has_schema_privilege(n.oid, 'USAGE')
    )
"""
_COLUMNS = f"""{_TABLES}
    SELECT nspname, relname, relkind IN ('v', 'f'), obj_description(t.oid, 'pg_class'), attname,
        coalesce(
            (SELECT 'ENUM(' || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
                || ')' FROM pg_enum WHERE enumtypid = atttypid),
            format_type(coalesce(nullif(typbasetype, 0), atttypid), atttypmod)),
        col_description(t.oid, attnum)
    FROM t JOIN pg_attribute ON attrelid = t.oid JOIN pg_type y ON y.oid = atttypid
    WHERE attnum > 0 AND NOT attisdropped AND has_column_privilege(t.oid, attnum, 'SELECT')
    ORDER BY 1, 2, attnum
"""
_KEYS = f"""{_TABLES}
    SELECT * FROM (
        SELECT t.nspname, t.relname, conname, contype::text, a.attname,
            f.nspname, f.relname, b.attname
        FROM t JOIN pg_constraint ON conrelid = t.oid AND contype IN ('p', 'f')
        CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY k(own, other, place)
        JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = own
        LEFT JOIN t f ON f.oid = confrelid
        LEFT JOIN pg_attribute b ON b.attrelid = confrelid AND b.attnum = other
        ORDER BY 1, 2, 3, place) constraints
    UNION ALL
    SELECT nspname, relname, '', 'i', attname, '', '', ''
    FROM t JOIN pg_index ON indrelid = t.oid AND indisvalid AND indpred IS NULL
    JOIN pg_attribute ON attrelid = t.oid AND attnum = indkey[0]
"""
_VIEWS = f"""{_TABLES}
    SELECT nspname, relname, pg_get_viewdef(oid) FROM t WHERE relkind IN ('v', 'm')
"""
# Each change to a user's objects rewrites one of these rows, and so its transaction id.
_SCHEMA_STAMP = " UNION ALL ".join(
    f"SELECT count(*), sum(xmin::text::bigint) FROM {table} WHERE {column} >= 16384"
    for table, column in [
        ("pg_class", "oid"),
        ("pg_namespace", "oid"),
        ("pg_attribute", "attrelid"),
        ("pg_constraint", "oid"),
        ("pg_description", "objoid"),
        ("pg_enum", "oid"),
        ("pg_rewrite", "oid"),
    ]
)


class Postgres(AlchemyServer):
    driver = "psycopg"
    # An owner's engine may be set to autocommit, which has no transaction to make read-only.
    engine_options: ClassVar[dict[str, Any]] = {"isolation_level": "READ COMMITTED"}

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        connection.exec_driver_sql(
            f"SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = {ceil(seconds * 1000)}; "
            "SET LOCAL standard_conforming_strings = on"
        )

    def describe(self, connection: sa.Connection) -> Described:
        [(default,)] = self.fetch(connection, "SELECT current_schema()")
        return Described(default, *(self.fetch(connection, s) for s in (_COLUMNS, _KEYS, _VIEWS)))

    def schema_stamp(self) -> Hashable:
        return self.ask(_SCHEMA_STAMP)

    def data_stamp(self) -> Hashable:
        return self.ask("SELECT txid_current_snapshot()::text")
