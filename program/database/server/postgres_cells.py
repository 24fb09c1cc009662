"""Reads of PostgreSQL's cells that need no key, because its rows have physical addresses."""

from collections.abc import Sequence

from sqlglot import exp

from sorgu.database.cells import NEW_ROWS, POOL_PLACES, POOL_ROWS, Mark, Row
from sorgu.database.server.cells import ServerCells
from sorgu.retrievers.catalog import Column, Table
from sorgu.sql.names import literal, table_identifier

_ROWS_A_PAGE = 100  # roughly; TABLESAMPLE SYSTEM takes or leaves whole pages


class PostgresCells(ServerCells):
    def spread_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        rows = super().spread_rows(table, columns)
        count = table.row_count or self.estimates.get(table.name)
        if rows or table.view or not count or count < POOL_ROWS:
            return rows
        wanted = POOL_PLACES * _ROWS_A_PAGE
        select = self.select(table, *map(self.shown, columns)).limit(2 * wanted)
        sample = exp.TableSample(
            method=exp.var("SYSTEM"),
            percent=exp.Literal.number(f"{min(100, 100 * wanted / count):.9f}"),
            seed=exp.Literal.number(0),
        )
        select.args["from_"].this.set("sample", sample)
        return self.fetch(select)

    def newer_rows(self, table: Table, columns: Sequence[Column], mark: Mark) -> list[Row] | None:
        if not isinstance(mark.last_key, str):
            return super().newer_rows(table, columns, mark)
        select = self.select(table, *map(self.shown, columns)).limit(NEW_ROWS)
        return self.fetch(select.where(exp.column("ctid") > exp.Literal.string(mark.last_key)))

    def last_key(self, table: Table) -> str | None:
        """Without a key, the address of the last row, which is sought in the last pages alone."""
        if by_key := super().last_key(table):
            return by_key
        source = table_identifier(table, self.dialect)
        pages = f"pg_relation_size({literal(source)}) / current_setting('block_size')::int"
        near_end = f"(SELECT format('(%s,0)', greatest({pages} - 2, 0))::tid)"
        has_pages = f"(SELECT {pages} > 0)"  # a partitioned table has none, and would be scanned
        return f"(SELECT max(ctid)::text FROM {source} WHERE ctid >= {near_end} AND {has_pages})"
