"""Fill a catalog with cells: sample rows, a pool, bounds and the texts that questions name."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence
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
    by_column,
)
from sorgu.database.secrets.keeper import Reading
from sorgu.database.secrets.verdicts import Verdict
from sorgu.retrievers.catalog import Column, Table

CELL_LENGTH = 40  # characters kept of a cell in a sample row
VALUES_PER_COLUMN = 10_000
VALUES_PER_DATABASE = 300_000
_SHARES = 10  # most columns use little of their share of the values, so one may take ten

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:[\d:.+ Z-]{2,24}(?:UTC)?)?")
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

    def fill(self, table: Table, reading: Reading) -> Table:
        """The table with its secret columns marked, and with the cells of the others."""
        verdict = reading.examined.verdict
        table = marked(table, verdict)
        if reading.first is None:
            return self._unread(table)
        if self._sample_rows and reading.first:
            table = replace(table, samples=self._samples(table, reading))
        if not self._values:
            return table
        is_short = len(reading.first) < FIRST_ROWS
        table = replace(
            table, row_count=len(reading.first) if is_short else self._cells.row_count(table)
        )
        rows = reading.spread or reading.first
        stored = by_column(reading.columns, rows)
        shown = verdict.screened(reading.columns, rows)
        places = _pooled_places(table, len(rows))
        bounds = {} if is_short else self._long_bounds(table, stored)
        columns = []
        for column in table.columns:
            if not column.secret:
                cells = shown[column.name]
                ends = cells if is_short else bounds.get(column.name, ())
                has_bounds = _bounds(cells) and not verdict.is_setting(column.name)
                column = replace(
                    column,
                    pool=tuple(cells[place] for place in places),
                    bounds=_bounds(ends) if has_bounds else None,
                )
                column = self._with_texts(table, column, verdict, stored[column.name], cells)
            columns.append(column)
        return replace(table, columns=tuple(columns))

    def _unread(self, table: Table) -> Table:
        """Its texts must be sought when they are named."""
        is_sought = self._values and not table.view
        columns = [
            replace(c, partial=is_sought and not c.secret and self._cells.holds_text(c))
            for c in table.columns
        ]
        return replace(table, columns=tuple(columns))

    def _samples(self, table: Table, reading: Reading) -> tuple[dict[str, object], ...]:
        count, columns = self._sample_rows, reading.columns
        rows = self._cells.sample_rows(table, columns, count) or reading.first or []
        drawn = random.Random(table.name).sample(rows, min(count, len(rows)))
        shown = reading.examined.verdict.screened(columns, drawn)
        names = [column.name for column in table.columns if not column.secret]
        if not names:
            return ()
        return tuple({name: _cut(shown[name][row]) for name in names} for row in range(len(drawn)))

    def _long_bounds(self, table: Table, cells: Mapping[str, Sequence[object]]) -> dict[str, Row]:
        ordered = [
            column
            for column in table.columns
            if not column.secret
            and (_is_scannable(table) or column.indexed)
            and _bounds(cells[column.name])
        ]
        found = self._cells.bounds(table, ordered) if ordered else None
        return {column.name: ends for column, ends in zip(ordered, found or (), strict=False)}

    def _with_texts(
        self,
        table: Table,
        column: Column,
        verdict: Verdict,
        stored: Sequence[object],
        shown: Sequence[object],
    ) -> Column:
        """A text that a model may not see as it is stored is left out, and sought when named."""
        if not self._cells.holds_text(column) or _only_numbers(stored):
            return self._with_values(column, [], complete=True)
        complete = table.row_count == len(stored)
        is_setting = verdict.is_setting(column.name)
        if not complete and not is_setting:
            texts = self._cells.texts(table, column, self._value_limit() + 1)
            if texts is not None:
                stored, shown = texts, verdict.shown_to_model(column.name, texts)
                complete = _is_scannable(table)
        texts = unchanged_texts(stored, shown)
        column = self._with_values(column, texts, complete=complete)
        is_screened = not is_setting and len(texts) < len(short_texts(stored))
        return replace(column, partial=True) if is_screened else column

    def _with_values(self, column: Column, texts: list[str], *, complete: bool) -> Column:
        if column.type.lower().startswith("enum"):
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


def marked(table: Table, verdict: Verdict) -> Table:
    columns = [replace(c, secret=True) if verdict.hides(c.name) else c for c in table.columns]
    return replace(table, columns=tuple(columns))


def unchanged_texts(stored: Sequence[object], shown: Sequence[object]) -> list[str]:
    return short_texts(cell for cell, form in zip(stored, shown, strict=True) if cell == form)


def short_texts(cells: Iterable[object]) -> list[str]:
    """The distinct cells that a question might name."""
    texts = dict.fromkeys(cell for cell in cells if isinstance(cell, str))
    return [text for text in texts if 0 < len(text) <= VALUE_LENGTH and text != BINARY]


def _pooled_places(table: Table, count: int) -> Sequence[int]:
    if count <= POOL_ROWS:
        return range(count)
    return sorted(random.Random(table.name).sample(range(count), POOL_ROWS))


def _is_scannable(table: Table) -> bool:
    return table.row_count is not None and table.row_count <= ROWS_SCANNED


def _only_numbers(cells: Sequence[object]) -> bool:
    kinds = set(map(type, cells)) - {type(None)}
    return bool(kinds) and kinds <= {int, float, Decimal}


def _bounds(cells: Sequence[object]) -> tuple[object, object] | None:
    """Only numbers and ISO dates have an order that says something."""
    known: list = [cell for cell in cells if cell not in (None, "") and cell == cell]  # no NaN
    is_dates = all(isinstance(cell, str) and _ISO_DATE.fullmatch(cell) for cell in known)
    if known and (is_dates or _only_numbers(known)):
        return min(known), max(known)
    return None


def _cut(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    start = cell[:CELL_LENGTH].replace("\n", " ")
    return f"{start}…" if len(cell) > CELL_LENGTH else start
