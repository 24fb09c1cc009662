"""Read bounded samples of a database's cells. Secret columns are never touched."""

import random
import sqlite3
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sorgu.database.sqlite import deadline
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.sql.names import quote

CELL_LENGTH = 40  # characters kept of a sampled cell
VALUE_LENGTH = 80  # longer texts are prose, not values that a question names
ROWS_SCANNED = 100_000
VALUES_PER_COLUMN = 10_000
VALUES_PER_DATABASE = 300_000
SECONDS = 2.0  # for each read; a slow view is left without cells
_POOL = 1000


def with_samples(connection: sqlite3.Connection, catalog: Catalog, rows: int) -> Catalog:
    return Catalog(tuple(replace(t, samples=_sample(connection, t, rows)) for t in catalog.tables))


def with_values(connection: sqlite3.Connection, catalog: Catalog) -> Catalog:
    """Add each column's distinct texts, within a budget shared by the whole database."""
    left = VALUES_PER_DATABASE
    waiting = sum(len(table.columns) for table in catalog.tables)
    tables = []
    for table in catalog.tables:
        columns = []
        for column in table.columns:
            # Most columns use little of their share, so one may take ten.
            limit = min(VALUES_PER_COLUMN, left, 10 * left // waiting)
            columns.append(column if column.secret else _values(connection, table, column, limit))
            left -= len(columns[-1].values)
            waiting -= 1
        tables.append(replace(table, columns=tuple(columns)))
    return Catalog(tuple(tables))


def _fetch(connection: sqlite3.Connection, sql: str, *parameters: object) -> list[Any] | None:
    with suppress(sqlite3.OperationalError), deadline(connection, SECONDS):
        return connection.execute(sql, parameters).fetchall()
    return None


def _sample(
    connection: sqlite3.Connection, table: Table, count: int
) -> tuple[dict[str, object], ...]:
    names = [column.name for column in table.columns if not column.secret]
    if not names:
        return ()
    cells = ", ".join(
        f"CASE typeof({name}) WHEN 'blob' THEN '(binary)' "
        f"WHEN 'text' THEN substr({name}, 1, {CELL_LENGTH + 1}) ELSE {name} END"
        for name in map(quote, names)
    )
    source, chance = quote(table.name), random.Random(table.name)
    ends = f"SELECT (SELECT min(_rowid_) FROM {source}), (SELECT max(_rowid_) FROM {source})"
    [(low, high)] = (not table.view and _fetch(connection, ends)) or [(None, None)]
    if isinstance(low, int) and isinstance(high, int) and high - low >= _POOL:
        # Seek to random row ids: ORDER BY random() would read the whole table.
        seek = f"SELECT _rowid_, {cells} FROM {source} WHERE _rowid_ >= ? LIMIT {count}"
        found = [_fetch(connection, seek, chance.randint(low, high)) or [] for _ in range(count)]
        # Each seek's first row comes first; its neighbours fill in where two seeks met.
        nearest = [rows[step] for step in range(count) for rows in found if step < len(rows)]
        rows = [row[1:] for row in dict.fromkeys(nearest or [])][:count]
        rows = rows if len(rows) == count else _first_rows(connection, cells, source, count, chance)
    else:
        rows = _first_rows(connection, cells, source, count, chance)
    return tuple(dict(zip(names, map(_cut, row), strict=True)) for row in rows)


def _first_rows(
    connection: sqlite3.Connection, cells: str, source: str, count: int, chance: random.Random
) -> list[Any]:
    rows = _fetch(connection, f"SELECT {cells} FROM {source} LIMIT {_POOL}") or []
    return chance.sample(rows, min(count, len(rows)))


def _cut(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return cell[:CELL_LENGTH].replace("\n", " ") + "…" * (len(cell) > CELL_LENGTH)


def _values(connection: sqlite3.Connection, table: Table, column: Column, limit: int) -> Column:
    source = quote(table.name)
    rows = _fetch(
        connection,
        f"SELECT DISTINCT cell COLLATE BINARY FROM "
        f"(SELECT {quote(column.name)} AS cell FROM {source} LIMIT {ROWS_SCANNED}) "
        f"WHERE typeof(cell) = 'text' AND length(cell) BETWEEN 1 AND {VALUE_LENGTH} "
        f"LIMIT {limit + 1}",
    )
    if not rows:
        return column
    more = _fetch(connection, f"SELECT 1 FROM {source} LIMIT 1 OFFSET {ROWS_SCANNED}") != []
    values = tuple(value for (value,) in rows[:limit])
    return replace(column, values=values, partial=more or len(rows) > limit)


def find_values(
    connection: sqlite3.Connection, table: str, column: str, spellings: list[str]
) -> list[str]:
    """Those of `spellings` that a column holds; quick where the column has an index."""
    marks = ", ".join("?" * len(spellings))
    name = quote(column)
    sql = f"SELECT DISTINCT {name} FROM {quote(table)} WHERE {name} IN ({marks})"
    return [str(value) for (value,) in _fetch(connection, sql, *spellings) or []]


def containment(
    connection: sqlite3.Connection, table: str, column: str, target: str, target_column: str
) -> float | None:
    """The share of a column's first values that another column holds; None if unknown."""
    own = f"SELECT {quote(column)} AS cell FROM {quote(table)} LIMIT 200"
    other = f"SELECT {quote(target_column)} FROM {quote(target)}"
    sql = f"SELECT avg(coalesce(cell IN ({other}), 0)) FROM ({own}) WHERE cell IS NOT NULL"
    return (_fetch(connection, sql) or [(None,)])[0][0]
