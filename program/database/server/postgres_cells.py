"""Reads of PostgreSQL's cells that need no key, because its rows have physical addresses."""

from collections.abc import Sequence

from sqlglot import exp

from sorgu.database.cells import NEW_ROWS, POOL_PLACES, POOL_ROWS, SECONDS, Mark, Row
from sorgu.database.server.cells import ServerCells
from sorgu.retrievers.catalog import Column, Table
from sorgu.sql.names import literal

_ROWS_A_PAGE = 100  # roughly
_SAMPLED_ROWS = 10_000


class PostgresCells(ServerCells):
    def spread_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        rows = super().spread_rows(table, columns)
        if rows or table.view:
            return rows
        # A partitioned table has no pages of its own.
        [(pages,)] = self._run(f"SELECT {self._pages(table)}", SECONDS) or [(0,)]
        pages = pages or self.estimates.get(table.name, 0) // _ROWS_A_PAGE
        if pages <= 0:
            return None
        sample = exp.TableSample(
            method=exp.var("SYSTEM"),  # takes or leaves whole pages
            percent=exp.Literal.number(f"{min(100, 100 * POOL_PLACES / pages):.9f}"),
            seed=exp.Literal.number(0),
        )
        select = self.select(table, *map(self.shown, columns)).limit(_SAMPLED_ROWS)
        select.args["from_"].this.set("sample", sample)
        rows = self.fetch(select) or []
        return rows[:: max(1, len(rows) // POOL_ROWS)] if len(rows) > POOL_ROWS // 2 else None

    def newer_rows(self, table: Table, columns: Sequence[Column], mark: Mark) -> list[Row] | None:
        if not isinstance(mark.last_key, str):
            return super().newer_rows(table, columns, mark)
        select = self.select(table, *map(self.shown, columns)).limit(NEW_ROWS)
        return self.fetch(select.where(exp.column("ctid") > exp.Literal.string(mark.last_key)))

    def last_key(self, table: Table) -> str | None:
        """Without a key, the address of the last row, which is sought in the last pages alone."""
        if by_key := super().last_key(table):
            return by_key
        source, pages = self.source(table), self._pages(table)
        near_end = f"(SELECT format('(%s,0)', greatest({pages} - 2, 0))::tid)"
        has_pages = f"(SELECT {pages} > 0)"  # a partitioned table has none, and would be scanned
        return f"(SELECT max(ctid)::text FROM {source} WHERE ctid >= {near_end} AND {has_pages})"

    def _pages(self, table: Table) -> str:
        name = literal(self.source(table))
        return f"pg_relation_size({name}) / current_setting('block_size')::int"
