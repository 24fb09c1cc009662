"""Bounded reads of cells in a Trino cluster."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlglot import exp

from sorgu.database.cells import FIRST_ROWS, POOL_LENGTH, ROWS_SCANNED, Mark, Row
from sorgu.database.server.cells import Fetch, ServerCells
from sorgu.retrievers.catalog import Column, Table

_CELL_SECONDS = 10.0  # a cluster may take seconds to start the smallest read
_ROW_COUNT = 4  # its place among the columns of SHOW STATS


class TrinoCells(ServerCells):
    """Trino has no indexes, so a long table is only ever read under a LIMIT, and never filtered."""

    def __init__(self, fetch: Fetch, dialect: str, estimates: Mapping[str, int]) -> None:
        super().__init__(fetch, dialect, estimates)
        self._counts: dict[str, int | None] = {}

    def first_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        """Workers race, so a short table's rows are put in an order: a prompt must not vary."""
        rows = super().first_rows(table, columns)
        if rows is None or len(rows) < FIRST_ROWS or self.is_huge(table):
            return rows and sorted(rows, key=repr)
        cells = list(map(self.shown, columns))
        listed = ", ".join(cell.sql(self.dialect) for cell in cells)
        order = f"xxhash64(to_utf8(json_format(CAST(ROW({listed}) AS JSON))))"
        select = self.select(table, *cells).sql(self.dialect)
        return self._run(f"{select} ORDER BY {order} LIMIT {FIRST_ROWS}", _CELL_SECONDS) or rows

    def marks(self, tables: Sequence[Table]) -> dict[str, Mark]:
        return {}  # to count a table that was once short could be to scan a long one

    def row_count(self, table: Table) -> int | None:
        if table.name not in self._counts:
            self._counts[table.name] = self._count(table)
        return self._counts[table.name]

    def is_huge(self, table: Table) -> bool:
        return table.view or _is_long(self.row_count(table))

    def texts(self, table: Table, column: Column, count: int) -> list[str] | None:
        if _is_long(table.row_count):
            return None  # those of the first rows will do
        return super().texts(table, column, count)

    def shown(self, column: Column) -> exp.Expr:
        if column.type.startswith(("array", "map", "row", "json")):  # these cast only to JSON
            as_json = exp.Anonymous(
                this="json_format", expressions=[exp.cast(self.column(column), "JSON")]
            )
            return self.as_text(as_json, POOL_LENGTH)
        return super().shown(column)

    def literal(self, value: object) -> exp.Expr:
        return exp.convert(value)  # Trino compares no number or date with a text

    def fetch(self, query: exp.Select) -> list[Any] | None:
        return self._run(query.sql(self.dialect), _CELL_SECONDS)

    def _count(self, table: Table) -> int | None:
        statistics = self._run(f"SHOW STATS FOR {self.source(table)}", _CELL_SECONDS)
        # The row that is of no column has the table's count, where the connector keeps one.
        estimates = [row[_ROW_COUNT] or 0 for row in statistics or () if row[0] is None]
        if estimates and estimates[0] > ROWS_SCANNED:
            return int(estimates[0])
        # A column is counted too: asked for none, a connector may run through a whole split.
        column = self.column(table.columns[0])
        head = self.select(table, column).limit(ROWS_SCANNED + 1).subquery("head")
        counts = self.fetch(exp.select("count(*)", exp.Count(this=column)).from_(head))
        return counts[0][0] if counts and counts[0][0] <= ROWS_SCANNED else None


def _is_long(row_count: int | None) -> bool:
    return row_count is None or row_count > ROWS_SCANNED
