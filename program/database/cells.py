"""Read bounded samples of a database's cells. Secret columns are never touched."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from sorgu.retrievers.catalog import Catalog, Column, Table

CELL_LENGTH = 40  # characters kept of a sampled cell
VALUE_LENGTH = 80  # longer texts are prose, not values that a question names
ROWS_SCANNED = 100_000
VALUES_PER_COLUMN = 10_000
VALUES_PER_DATABASE = 300_000
SECONDS = 2.0  # for each read; a slow view is left without cells
POOL = 1000  # rows from which a sample is drawn
TESTED = 200  # values of a column that may be a key


class Cells(Protocol):
    """A read that fails or takes too long gives nothing."""

    def rows(self, table: Table, columns: Sequence[Column], count: int) -> list[Any]:
        """At least `count` rows to sample from, with texts cut and no binary cells."""

    def texts(self, table: Table, column: Column, count: int) -> list[str]:
        """Distinct short texts from a column's first rows."""

    def has_more(self, table: Table, rows: int) -> bool: ...

    def find(self, table: Table, column: Column, spellings: list[str]) -> list[str]:
        """Those of `spellings` that a column holds."""

    def containment(
        self, table: Table, column: Column, target: Table, other: Column
    ) -> float | None:
        """The share of a column's first values that another column holds; None if unknown."""


def with_samples(cells: Cells, catalog: Catalog, count: int) -> Catalog:
    tables = []
    for table in catalog.tables:
        columns = [column for column in table.columns if not column.secret]
        rows = cells.rows(table, columns, count) if columns else []
        drawn = random.Random(table.name).sample(rows, min(count, len(rows)))
        samples = [{c.name: _cut(x) for c, x in zip(columns, row, strict=True)} for row in drawn]
        tables.append(replace(table, samples=tuple(samples)))
    return Catalog(tuple(tables))


def with_values(cells: Cells, catalog: Catalog) -> Catalog:
    """Add each column's distinct texts, within a budget shared by the whole database."""
    left = VALUES_PER_DATABASE
    waiting = sum(len(table.columns) for table in catalog.tables)
    tables = []
    for table in catalog.tables:
        columns, is_long = [], cells.has_more(table, ROWS_SCANNED)
        for column in table.columns:
            # Most columns use little of their share, so one may take ten.
            limit = min(VALUES_PER_COLUMN, left, 10 * left // waiting)
            texts = [] if column.secret else cells.texts(table, column, limit + 1)
            partial = bool(texts) and (is_long or len(texts) > limit)
            columns.append(replace(column, values=tuple(texts[:limit]), partial=partial))
            left -= len(columns[-1].values)
            waiting -= 1
        tables.append(replace(table, columns=tuple(columns)))
    return Catalog(tuple(tables))


def _cut(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return cell[:CELL_LENGTH].replace("\n", " ") + "…" * (len(cell) > CELL_LENGTH)
