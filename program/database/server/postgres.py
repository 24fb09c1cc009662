"""PostgreSQL. Its own catalog is read, since only that says which columns a role may select."""

from collections.abc import Hashable
from math import ceil
from typing import Any, ClassVar

import sqlalchemy as sa

from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.base import SCHEMA_SECONDS
from sorgu.database.server.postgres_cells import PostgresCells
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
        CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY k(start, other, place)
        JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = start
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
_INHERITS = f"""{_TABLES}
    SELECT c.nspname, c.relname, p.nspname, p.relname
    FROM pg_inherits JOIN t c ON c.oid = inhrelid JOIN t p ON p.oid = inhparent
"""
# Only a generated column's expression can refer to a column, which its stored tree calls a VAR.
_FORMULAS = f"""{_TABLES}
    SELECT nspname, relname, attname, pg_get_expr(adbin, adrelid)
    FROM t JOIN pg_attrdef ON adrelid = t.oid
    JOIN pg_attribute ON attrelid = t.oid AND attnum = adnum
    WHERE strpos(adbin::text, 'VAR :') > 0
"""
_ROW_COUNTS = f"""{_TABLES}
    SELECT nspname, t.relname, c.reltuples FROM t JOIN pg_class c ON c.oid = t.oid
"""
# Objects from this id on were made by users. A name that is also built in could reach either.
_FIRST_USER_ID = 16384
_FUNCTIONS = f"""
    SELECT proname, CASE
        WHEN provolatile = 'i' AND NOT prosecdef AND proconfig IS NULL AND prokind = 'f'
            AND lanname IN ('sql', 'plpgsql')
        THEN pg_get_function_arguments(p.oid) || ' ' || coalesce(
            nullif(prosrc, ''),
            substring(pg_get_functiondef(p.oid) FROM '\\n((?:RETURN|BEGIN ATOMIC).*)'))
        END
    FROM pg_proc p JOIN pg_language l ON l.oid = prolang
    WHERE p.oid >= {_FIRST_USER_ID}
        AND NOT EXISTS (SELECT FROM pg_proc WHERE proname = p.proname AND oid < {_FIRST_USER_ID})
"""
_LASTING = f"SELECT oid FROM pg_class WHERE oid >= {_FIRST_USER_ID} AND relpersistence != 't'"
# Each change to a user's objects rewrites one of these rows, and so its transaction id.
_SCHEMA_STAMP = " UNION ALL ".join(
    f"SELECT count(*), sum(xmin::text::bigint) FROM {table} WHERE {condition}"
    for table, condition in [
        ("pg_class", f"oid >= {_FIRST_USER_ID} AND relpersistence != 't'"),
        ("pg_namespace", "nspname !~ '^pg_'"),
        ("pg_attribute", f"attnum > 0 AND attrelid IN ({_LASTING})"),
        ("pg_constraint", f"conrelid IN ({_LASTING})"),
        ("pg_description", f"objoid >= {_FIRST_USER_ID}"),
        ("pg_enum", "true"),
        ("pg_inherits", "true"),
        ("pg_proc", f"oid >= {_FIRST_USER_ID}"),
        ("pg_rewrite", f"oid >= {_FIRST_USER_ID}"),
    ]
)
_TIME_TYPES = ("date", "interval", "time", "timestamp", "timestamptz", "timetz")


class Postgres(AlchemyServer):
    driver = "psycopg"
    cells_class = PostgresCells
    # An owner's engine may be set to autocommit, which has no transaction to make read-only.
    engine_options: ClassVar[dict[str, Any]] = {"isolation_level": "READ COMMITTED"}

    def __init__(self, url: sa.URL, engine: sa.Engine | None, dialect: str) -> None:
        super().__init__(url, engine, dialect)
        if self.engine.driver == "psycopg":
            sa.event.listen(self.engine, "connect", _read_any_date)

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        connection.exec_driver_sql(
            f"SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = {ceil(seconds * 1000)}; "
            "SET LOCAL standard_conforming_strings = on"
        )

    def fetch(self, connection: Any, sql: str, seconds: float = SCHEMA_SECONDS) -> list[Any]:
        """With no cursor on the server, which would cost a round trip for each batch."""
        with self._execute(connection, sql, seconds, streams=False) as (_, rows):
            return list(map(tuple, rows))

    def interrupt(self, connection: sa.Connection) -> None:
        connection.connection.cancel()

    def describe(self, connection: sa.Connection) -> Described:
        [(default,)] = self.fetch(connection, "SELECT current_schema()")
        return Described(
            default_schema=default,
            columns=self.fetch(connection, _COLUMNS),
            keys=self.fetch(connection, _KEYS),
            views=self.fetch(connection, _VIEWS),
            row_counts=self.fetch(connection, _ROW_COUNTS),
            functions=self.fetch(connection, _FUNCTIONS),
            inherits=self.fetch(connection, _INHERITS),
            formulas=self.fetch(connection, _FORMULAS),
        )

    def schema_stamp(self) -> Hashable:
        return self.ask(_SCHEMA_STAMP)

    def data_stamp(self) -> Hashable:
        return self.ask("SELECT txid_current_snapshot()::text")


def _read_any_date(connection: Any, _: Any) -> None:
    """Python has no date for 'infinity' or for a year BC, so those stay text."""
    from psycopg import DataError, pq
    from psycopg.adapt import Loader

    adapters = connection.adapters
    oids = [adapters.types[name].oid for name in _TIME_TYPES]
    usual = {oid: adapters.get_loader(oid, pq.Format.TEXT) for oid in oids}

    class Lenient(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self._usual = usual[oid](oid, context)

        def load(self, data: Any) -> Any:
            try:
                return self._usual.load(data)
            except DataError:
                return bytes(data).decode()

    for oid in oids:
        adapters.register_loader(oid, Lenient)
