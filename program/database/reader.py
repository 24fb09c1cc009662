"""Read cells for an index, over one connection. Nothing that comes out of here is secret."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from sorgu.database.cells import Cells, Mark, by_column
from sorgu.database.sampling import Sampler, unchanged_texts
from sorgu.database.secrets.keeper import Keeper
from sorgu.retrievers.catalog import Catalog, Column, Table


class Reader:
    def __init__(
        self, *, schema: Catalog, cells: Cells, keeper: Keeper, stamp: Hashable, is_curated: bool
    ) -> None:
        self._is_curated = is_curated  # the owner has chosen the views, so they are worth a read
        self.schema = schema
        self.stamp = stamp  # of the data, from before any read
        self._cells = cells
        self._keeper = keeper

    def catalog(
        self,
        sample_rows: int,
        *,
        values: bool,
        earlier: Catalog | None = None,
        keep: Collection[str] = (),
    ) -> Catalog:
        """The tables in `keep` are taken from `earlier`, as is any that is locked just now."""
        if not sample_rows and not values:
            return self.schema
        before = {table.name: table for table in earlier.tables} if earlier else {}
        sampler = Sampler(self._cells, self.schema.tables, sample_rows, values)
        reads_view = self._cells.reads_views or self._is_curated
        tables = []
        for table in self.schema.tables:
            if table.name in keep:
                tables.append(before[table.name])
                continue
            reading = self._keeper.examine(
                table, lambda: self._cells, self.stamp, reads_view=reads_view
            )
            if table.view and not reads_view:
                reading = replace(reading, first=None)
            kept = before.get(table.name)
            if reading.first is None and kept and kept.column_names == table.column_names:
                tables.append(kept)
            else:
                tables.append(sampler.fill(table, reading))
        return Catalog(tuple(tables))

    def find(self, table: str, column: str, spellings: list[str]) -> list[str]:
        """Those of `spellings` that a column holds."""
        found = self._open_column(table, column)
        return self._cells.find(*found, spellings) if found and spellings else []

    def containment(self, table: str, column: str, target: str, target_column: str) -> float | None:
        """The share of one column's values that another holds; None if unknown."""
        start, end = self._open_column(table, column), self._open_column(target, target_column)
        return self._cells.containment(*start, *end) if start and end else None

    def marks(self, tables: Sequence[Table]) -> dict[str, Mark]:
        return self._cells.marks(tables)

    def newer_texts(self, table: Table, mark: Mark) -> dict[str, list[str]]:
        """By column, texts among which are those that were added since `mark`."""
        verdict = self._keeper.examined(table, lambda: self._cells, self.stamp).verdict
        shown = [column for column in table.columns if not verdict.hides(column.name)]
        columns = [column for column in shown if self._cells.holds_text(column)]
        rows = self._cells.newer_rows(table, columns, mark) if columns else None
        stored, screened = by_column(columns, rows or []), verdict.screened(columns, rows or [])
        return {name: unchanged_texts(stored[name], screened[name]) for name in stored}

    def _open_column(self, table_name: str, name: str) -> tuple[Table, Column] | None:
        """A column that is visible and holds no secret of its own."""
        table = self.schema.table(table_name)
        column = table and table.column(name)
        if not table or not column:
            return None
        verdict = self._keeper.examined(table, lambda: self._cells, self.stamp).verdict
        is_secret = verdict.hides(column.name) or verdict.is_setting(column.name)
        return None if is_secret else (table, column)
