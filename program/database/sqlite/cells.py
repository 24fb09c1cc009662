"""Bounded reads of SQLite's cells, whose types vary from row to row."""

import random
import sqlite3
from collections.abc import Sequence
from typing import Any

from sorgu.database.cells import (
    BINARY,
    FIRST_ROWS,
    KEY_VALUES,
    NEW_ROWS,
    POOL_LENGTH,
    POOL_ROWS,
    POOL_RUN,
    ROWS_SCANNED,
    SECONDS,
    VALUE_LENGTH,
    Mark,
    Row,
    pool_starts,
)
from sorgu.database.sqlite.limits import deadline, is_databases_fault
from sorgu.progress import checkpoint
from sorgu.retrievers.catalog import Column, Table
from sorgu.sql.names import quote

_MARKS_AT_ONCE = 500  # a result may have 2,000 columns


class SQLiteCells:
    reads_views = True

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def first_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        return self._fetch(f"SELECT {_shown(columns)} FROM {quote(table.name)} LIMIT {FIRST_ROWS}")

    def sample_rows(self, table: Table, columns: Sequence[Column], count: int) -> list[Row] | None:
        ids = self._row_ids(table)
        if not ids or ids[1] - ids[0] < FIRST_ROWS:
            return None
        # Seek to random row ids: ORDER BY random() would read the whole table.
        chance = random.Random(table.name)
        found = [self._seek(table, columns, chance.randint(*ids), count) for _ in range(count)]
        # Each seek's first row comes first; its neighbours fill in where two seeks met.
        nearest = [rows[step] for step in range(count) for rows in found if step < len(rows)]
        rows = [row[1:] for row in dict.fromkeys(nearest)]
        return rows[:count] if len(rows) >= count else None

    def spread_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        if not (ids := self._row_ids(table)):
            return None
        runs = [self._seek(table, columns, start, POOL_RUN) for start in pool_starts(*ids)]
        found = [row for run in runs for row in run]
        rows = [row[1:] for row in dict.fromkeys(found)]
        return rows if len(rows) > POOL_ROWS // 2 else None  # else the ids are bunched

    def newer_rows(self, table: Table, columns: Sequence[Column], mark: Mark) -> list[Row] | None:
        select = f"SELECT {_shown(columns)} FROM {quote(table.name)}"
        if mark.last_key is None:
            return self._fetch(f"{select} LIMIT {NEW_ROWS}")
        newest = f"{select} WHERE _rowid_ > ? ORDER BY _rowid_ DESC LIMIT {NEW_ROWS}"
        return self._fetch(newest, mark.last_key)

    def marks(self, tables: Sequence[Table]) -> dict[str, Mark]:
        tables = [table for table in tables if not table.view]
        marks: dict[str, Mark] = {}
        for start in range(0, len(tables), _MARKS_AT_ONCE):
            batch = tables[start : start + _MARKS_AT_ONCE]
            for row in self._fetch(f"SELECT {', '.join(map(_mark, batch))}") or ():
                names = [table.name for table in batch]
                marks |= zip(names, map(Mark, row[::2], row[1::2]), strict=True)
        return marks

    def row_count(self, table: Table) -> int | None:
        head = f"SELECT 1 FROM {quote(table.name)} LIMIT {ROWS_SCANNED + 1}"
        count = self._cell(f"SELECT count(*) FROM ({head})")
        if count is None or count <= ROWS_SCANNED:
            return count
        if table.view:
            return None
        # Row ids may be sparse, so their range serves only where counting takes too long.
        counted = self._cell(f"SELECT count(*) FROM {quote(table.name)}")
        ids = self._row_ids(table)
        return counted or (ids and ids[1] - ids[0] + 1)

    def bounds(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        names, source = [quote(column.name) for column in columns], quote(table.name)
        if table.row_count is not None and table.row_count <= ROWS_SCANNED:
            ends = ", ".join(f"min(nullif({name}, '')), max(nullif({name}, ''))" for name in names)
            found = self._fetch(f"SELECT {ends} FROM {source}")
        else:  # an index is used only for a minimum or a maximum that stands alone
            parts = [f"(SELECT {end}({n}) FROM {source})" for n in names for end in ("min", "max")]
            found = self._fetch(f"SELECT {', '.join(parts)}")
        return found and list(zip(found[0][::2], found[0][1::2], strict=True))

    def holds_text(self, column: Column) -> bool:
        return True

    def texts(self, table: Table, column: Column, count: int) -> list[str] | None:
        rows = self._fetch(
            f"SELECT DISTINCT cell COLLATE BINARY FROM "
            f"(SELECT {quote(column.name)} AS cell FROM {quote(table.name)} LIMIT {ROWS_SCANNED}) "
            f"WHERE typeof(cell) = 'text' AND length(cell) BETWEEN 1 AND {VALUE_LENGTH} "
            f"LIMIT {count}"
        )
        return rows and [text for (text,) in rows]

    def find(self, table: Table, column: Column, spellings: list[str]) -> list[str]:
        name, marks = quote(column.name), ", ".join("?" * len(spellings))
        sql = f"SELECT DISTINCT {name} FROM {quote(table.name)} WHERE {name} IN ({marks})"
        return [str(value) for (value,) in self._fetch(sql, *spellings) or ()]

    def containment(
        self, table: Table, column: Column, target: Table, other: Column
    ) -> float | None:
        head = f"SELECT {quote(column.name)} AS cell FROM {quote(table.name)} LIMIT {KEY_VALUES}"
        held = f"SELECT {quote(other.name)} FROM {quote(target.name)}"
        return self._cell(
            f"SELECT avg(coalesce(cell IN ({held}), 0)) FROM ({head}) WHERE cell IS NOT NULL"
        )

    def _row_ids(self, table: Table) -> tuple[int, int] | None:
        """The least and the greatest, if the table has any."""
        if table.view:
            return None
        ends = (f"(SELECT {end}(_rowid_) FROM {quote(table.name)})" for end in ("min", "max"))
        [(low, high)] = self._fetch(f"SELECT {', '.join(ends)}") or [(None, None)]
        return (low, high) if isinstance(low, int) and isinstance(high, int) else None

    def _seek(self, table: Table, columns: Sequence[Column], start: int, count: int) -> list[Row]:
        """Rows from a row id onwards, each with its id first."""
        select = f"SELECT _rowid_, {_shown(columns)} FROM {quote(table.name)}"
        return self._fetch(f"{select} WHERE _rowid_ >= ? LIMIT {count}", start) or []

    def _cell(self, sql: str) -> Any:
        rows = self._fetch(sql)
        return rows[0][0] if rows else None

    def _fetch(self, sql: str, *parameters: object) -> list[Any] | None:
        try:
            with deadline(self._connection, SECONDS):
                return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.OperationalError as error:
            checkpoint()
            if is_databases_fault(error):
                raise
            return None


def _shown(columns: Sequence[Column]) -> str:
    return ", ".join(
        f"CASE typeof({name}) WHEN 'blob' THEN '{BINARY}' "
        f"WHEN 'text' THEN substr({name}, 1, {POOL_LENGTH}) ELSE {name} END"
        for name in (quote(column.name) for column in columns)
    )


def _mark(table: Table) -> str:
    source = quote(table.name)
    # In a table without row ids, the inner name falls through to the outer NULL.
    last = f"(SELECT (SELECT _rowid_ FROM {source} ORDER BY 1 DESC) FROM (SELECT NULL _rowid_))"
    if table.row_count is not None and table.row_count <= FIRST_ROWS:
        return f"(SELECT count(*) FROM {source}), NULL"
    return f"NULL, {last}"
