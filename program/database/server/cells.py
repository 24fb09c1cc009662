"""Bounded reads of a server's cells. No statement here scans or sorts a huge table."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from sorgu.database.cells import CELL_LENGTH, POOL, ROWS_SCANNED, SECONDS, TESTED, VALUE_LENGTH
from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.keys import is_numeric
from sorgu.sql.names import identifier_node, table_node

HUGE = 1_000_000  # rows; in a longer table, only an indexed column is searched

_TEXT = re.compile(r"(?i)(\w*char|\w*text|string|n?clob|enum)(?!.*\[\]$)")
_BINARY = re.compile(r"(?i)\w*(blob|binary|bytea)|image|raw|geo|vector")
_LABEL = re.compile(r"'((?:[^']|'')*)'")


class ServerCells:
    """Views get no cells: even their first row may need a whole table to be read."""

    def __init__(
        self,
        fetch: Callable[[str, float], list[Any] | None],
        dialect: str,
        lengths: dict[tuple[str, int], bool],
    ) -> None:
        self._run, self._dialect, self._lengths = fetch, dialect, lengths

    def rows(self, table: Table, columns: Sequence[Column], count: int) -> list[Any]:
        cells = [self._shown(column) for column in columns]
        return [] if table.view else self._fetch(self._select(table, *cells).limit(POOL)) or []

    def texts(self, table: Table, column: Column, count: int) -> list[str]:
        if table.view or not _TEXT.match(column.type):
            return []
        if column.type.lower().startswith("enum"):
            return [label.replace("''", "'") for label in _LABEL.findall(column.type)][:count]
        cell = exp.alias_(self._start(column, VALUE_LENGTH + 1), "cell")
        first = self._select(table, cell).limit(ROWS_SCANNED).subquery("head")
        short = exp.Length(this=exp.column("cell")).between(1, VALUE_LENGTH)
        rows = self._fetch(exp.select("cell").distinct().from_(first).where(short).limit(count))
        return sorted(text for (text,) in rows or [])

    def has_more(self, table: Table, rows: int) -> bool:
        if table.view:
            return True
        if (table.name, rows) not in self._lengths:
            found = self._fetch(self._select(table, exp.Literal.number(1)).limit(1).offset(rows))
            self._lengths[table.name, rows] = found != []
        return self._lengths[table.name, rows]

    def find(self, table: Table, column: Column, spellings: list[str]) -> list[str]:
        return [str(value) for value in self._held(table, column, spellings) or []]

    def containment(
        self, table: Table, column: Column, target: Table, other: Column
    ) -> float | None:
        if is_numeric(column) != is_numeric(other):
            return 0.0  # a server would refuse the join
        rows = self._fetch(self._select(table, self._column(column)).limit(TESTED)) or []
        values = [cell for (cell,) in rows if cell is not None]
        held = self._held(target, other, values) if values else None
        return None if held is None else sum(value in held for value in values) / len(values)

    def _held(self, table: Table, column: Column, values: list[Any]) -> list[Any] | None:
        if not column.indexed and self.has_more(table, HUGE):
            return None
        among = self._column(column).isin(*(exp.Literal.string(value) for value in values))
        query = self._select(table, self._column(column)).where(among).limit(ROWS_SCANNED // 10)
        rows = self._fetch(query)
        return rows and list(dict.fromkeys(cell for (cell,) in rows))

    def _shown(self, column: Column) -> exp.Expr:
        if _BINARY.match(column.type):
            return exp.Literal.string("(binary)")
        return self._column(column) if is_numeric(column) else self._start(column, CELL_LENGTH + 1)

    def _start(self, column: Column, length: int) -> exp.Expr:
        text, number = exp.cast(self._column(column), "VARCHAR"), exp.Literal.number
        return exp.Substring(this=text, start=number(1), length=number(length))

    def _column(self, column: Column) -> exp.Column:
        return exp.column(identifier_node(column.name, self._dialect))

    def _select(self, table: Table, *cells: exp.Expr) -> exp.Select:
        return exp.select(*cells).from_(table_node(table, self._dialect))

    def _fetch(self, query: exp.Select) -> list[Any] | None:
        return self._run(query.sql(self._dialect), SECONDS)
