"""Bounded reads of SQLite's cells, whose types vary from row to row."""

import random
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sorgu.database.cells import CELL_LENGTH, POOL, ROWS_SCANNED, SECONDS, TESTED, VALUE_LENGTH
from sorgu.database.sqlite.limits import deadline
from sorgu.retrievers.catalog import Column, Table
from sorgu.sql.names import quote


class SQLiteCells:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def rows(self, table: Table, columns: Sequence[Column], count: int) -> list[Any]:
        cells = ", ".join(
            f"CASE typeof({name}) WHEN 'blob' THEN '(binary)' "
            f"WHEN 'text' THEN substr({name}, 1, {CELL_LENGTH + 1}) ELSE {name} END"
            for name in (quote(column.name) for column in columns)
        )
        source, chance = quote(table.name), random.Random(table.name)
        ends = f"SELECT (SELECT min(_rowid_) FROM {source}), (SELECT max(_rowid_) FROM {source})"
        [(low, high)] = (not table.view and self._fetch(ends)) or [(None, None)]
        if isinstance(low, int) and isinstance(high, int) and high - low >= POOL:
            # Seek to random row ids: ORDER BY random() would read the whole table.
            seek = f"SELECT _rowid_, {cells} FROM {source} WHERE _rowid_ >= ? LIMIT {count}"
            found = [self._fetch(seek, chance.randint(low, high)) for _ in range(count)]
            # Each seek's first row comes first; its neighbours fill in where two seeks met.
            nearest = [rows[step] for step in range(count) for rows in found if step < len(rows)]
            if len(rows := [row[1:] for row in dict.fromkeys(nearest)]) >= count:
                return rows[:count]
        return self._fetch(f"SELECT {cells} FROM {source} LIMIT {POOL}")

    def texts(self, table: Table, column: Column, count: int) -> list[str]:
        rows = self._fetch(
            f"SELECT DISTINCT cell COLLATE BINARY FROM "
            f"(SELECT {quote(column.name)} AS cell FROM {quote(table.name)} LIMIT {ROWS_SCANNED}) "
            f"WHERE typeof(cell) = 'text' AND length(cell) BETWEEN 1 AND {VALUE_LENGTH} "
            f"LIMIT {count}"
        )
        return [text for (text,) in rows]

    def has_more(self, table: Table, rows: int) -> bool:
        return bool(self._fetch(f"SELECT 1 FROM {quote(table.name)} LIMIT 1 OFFSET {rows}"))

    def find(self, table: Table, column: Column, spellings: list[str]) -> list[str]:
        name, marks = quote(column.name), ", ".join("?" * len(spellings))
        sql = f"SELECT DISTINCT {name} FROM {quote(table.name)} WHERE {name} IN ({marks})"
        return [str(value) for (value,) in self._fetch(sql, *spellings)]

    def containment(
        self, table: Table, column: Column, target: Table, other: Column
    ) -> float | None:
        own = f"SELECT {quote(column.name)} AS cell FROM {quote(table.name)} LIMIT {TESTED}"
        held = f"SELECT {quote(other.name)} FROM {quote(target.name)}"
        sql = f"SELECT avg(coalesce(cell IN ({held}), 0)) FROM ({own}) WHERE cell IS NOT NULL"
        return (self._fetch(sql) or [(None,)])[0][0]

    def _fetch(self, sql: str, *parameters: object) -> list[Any]:
        with suppress(sqlite3.OperationalError), deadline(self._connection, SECONDS):
            return self._connection.execute(sql, parameters).fetchall()
        return []
