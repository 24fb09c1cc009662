"""Fill a catalog with cells: sample rows, a pool, bounds and the texts that questions name."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from sorgu.database.cells import (
    BINARY,
    FIRST_ROWS,
    POOL_ROWS,
    ROWS_SCANNED,
    VALUE_LENGTH,
    Cells,
    Row,
)
from sorgu.retrievers.catalog import Column, Table

CELL_LENGTH = 40  # characters kept of a cell in a sample row
VALUES_PER_COLUMN = 10_000
VALUES_PER_DATABASE = 300_000
_SHARES = 10  # most columns use little of their share of the values, so one may take ten

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ENUM_LABEL = re.compile(r"'((?:[^']|'')*)'")


class Sampler:
    """Reads one table after another, within a budget of values that they all share."""

    def __init__(
        self, cells: Cells, tables: Iterable[Table], sample_rows: int, values: bool
    ) -> None:
        self._cells = cells
        self._sample_rows = sample_rows
        self._values = values
        self._values_left = VALUES_PER_DATABASE
        self._columns_left = sum(len(table.columns) for table in tables)

    def read(self, table: Table) -> Table | None:
        """The table with its cells; None if it cannot be read just now."""
        columns = [column for column in table.columns if not column.secret]
        first = self._cells.first_rows(table, columns) if columns else []
        if first is None:
            return None
        if self._sample_rows and first:
            table = replace(table, samples=self._samples(table, columns, first))
        if not self._values or not columns:
            return table
        if len(first) < FIRST_ROWS:
            return self._short(table, columns, first)
        return self._long(table, columns, first)

    def unread(self, table: Table) -> Table:
        """A table without cells, whose texts must therefore be sought when they are named."""
        columns = [
            replace(column, partial=self._values and self._may_index(column))
            for column in table.columns
        ]
        return replace(table, columns=tuple(columns))

    def _samples(
        self, table: Table, columns: Sequence[Column], first: list[Row]
    ) -> tuple[dict[str, object], ...]:
        rows = self._cells.sample_rows(table, columns, self._sample_rows) or first
        names = [column.name for column in columns]
        drawn = random.Random(table.name).sample(rows, min(self._sample_rows, len(rows)))
        return tuple(dict(zip(names, map(_cut, row), strict=True)) for row in drawn)

    def _short(self, table: Table, columns: Sequence[Column], rows: list[Row]) -> Table:
        """Everything comes from the rows at hand."""
        whole, pools = by_column(columns, rows), by_column(columns, _drawn(table, rows))
        filled = []
        for column in table.columns:
            cells = whole.get(column.name, ())
            column = replace(column, pool=pools.get(column.name, ()), bounds=_bounds(cells))
            texts = short_texts(cells) if self._may_index(column) else []
            filled.append(self._with_values(column, texts, complete=True))
        return replace(table, columns=tuple(filled), row_count=len(rows))

    def _long(self, table: Table, columns: Sequence[Column], first: list[Row]) -> Table:
        table = replace(table, row_count=self._cells.row_count(table))
        scannable = table.row_count is not None and table.row_count <= ROWS_SCANNED
        pools = by_column(columns, _drawn(table, self._cells.spread_rows(table, columns) or first))
        ordered = [c for c in columns if (scannable or c.indexed) and _bounds(pools[c.name])]
        found = self._cells.bounds(table, ordered) if ordered else None
        bounds = {column.name: pair for column, pair in zip(ordered, found or (), strict=False)}
        filled = []
        for column in table.columns:
            pool = pools.get(column.name, ())
            column = replace(column, pool=pool, bounds=_bounds(bounds.get(column.name, ())))
            texts: list[str] | None = []
            if self._may_index(column) and not _only_numbers(pool):
                texts = self._cells.texts(table, column, self._value_limit() + 1)
            complete = scannable and texts is not None
            texts = short_texts(pool) if texts is None else texts
            filled.append(self._with_values(column, texts, complete=complete))
        return replace(table, columns=tuple(filled))

    def _with_values(self, column: Column, texts: list[str], *, complete: bool) -> Column:
        if column.type.lower().startswith("enum") and not column.secret:
            texts = [label.replace("''", "'") for label in _ENUM_LABEL.findall(column.type)]
            complete = True
        values = tuple(texts[: self._value_limit()])
        self._values_left -= len(values)
        self._columns_left -= 1
        partial = bool(texts) and (not complete or len(values) < len(texts))
        return replace(column, values=values, partial=partial)

    def _value_limit(self) -> int:
        share = _SHARES * self._values_left // max(1, self._columns_left)
        return min(VALUES_PER_COLUMN, self._values_left, share)

    def _may_index(self, column: Column) -> bool:
        return not column.secret and self._cells.holds_text(column)


def by_column(columns: Sequence[Column], rows: Sequence[Row]) -> dict[str, tuple[object, ...]]:
    if not rows:
        return {column.name: () for column in columns}
    return dict(zip((column.name for column in columns), zip(*rows, strict=True), strict=True))


def short_texts(cells: Iterable[object]) -> list[str]:
    """The distinct cells that a question might name."""
    texts = dict.fromkeys(cell for cell in cells if isinstance(cell, str))
    return [text for text in texts if 0 < len(text) <= VALUE_LENGTH and text != BINARY]


def _drawn(table: Table, rows: list[Row]) -> list[Row]:
    if len(rows) <= POOL_ROWS:
        return rows
    places = random.Random(table.name).sample(range(len(rows)), POOL_ROWS)
    return [rows[place] for place in sorted(places)]


def _only_numbers(cells: Sequence[object]) -> bool:
    kinds = set(map(type, cells)) - {type(None)}
    return bool(kinds) and kinds <= {int, float, Decimal}


def _bounds(cells: Sequence[object]) -> tuple[object, object] | None:
    """Only numbers and ISO dates have an order that says something."""
    known: list = [cell for cell in cells if cell not in (None, "") and cell == cell]  # no NaN
    is_dates = all(isinstance(cell, str) and _ISO_DATE.match(cell) for cell in known)
    if known and (is_dates or _only_numbers(known)):
        return min(known), max(known)
    return None


def _cut(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    start = cell[:CELL_LENGTH].replace("\n", " ")
    return f"{start}…" if len(cell) > CELL_LENGTH else start
