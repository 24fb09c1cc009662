"""Bounded reads of a server's cells. No statement here scans or sorts a huge table."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlglot import exp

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
from sorgu.database.engines import rules_for
from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.keys import is_numeric
from sorgu.sql.names import identifier, identifier_node, table_identifier, table_node

HUGE = 1_000_000  # rows; in a longer table, only an indexed column is searched
_MARKS_AT_ONCE = 100  # each table is locked until the statement ends
_MARK_SECONDS = 0.25  # a question waits for the marks, so a locked table must not hold it

_TEXT = re.compile(r"(?i)(\w*char|\w*text|string|n?clob|enum)(?!.*\[\]$)")
_BINARY = re.compile(r"(?i)\w*(blob|binary|bytea)|image|raw|geo|vector")
_COMPOSITE = re.compile(r"(?i)range|point|^set|^union")  # though their names have "int" in them
_WHOLE = re.compile(r"(?i)u?(tiny|small|medium|big|huge)?int(eger|\d)?\b(?!\[)")

Fetch = Callable[[str, float], list[Any] | None]


class ServerCells:
    """An engine with other types or cheaper reads overrides the methods that differ."""

    reads_views = False  # even a view's first row may need a whole table to be read

    def __init__(self, fetch: Fetch, dialect: str, estimates: Mapping[str, int]) -> None:
        self._run = fetch
        self.dialect = dialect
        self.estimates = estimates  # of each table's rows, from the engine's statistics

    def first_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        return self.fetch(self.select(table, *map(self.shown, columns)).limit(FIRST_ROWS))

    def sample_rows(self, table: Table, columns: Sequence[Column], count: int) -> list[Row] | None:
        return None

    def spread_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        """Runs of rows at even steps of a whole-number key."""
        key = _counter(table) or self._row_number(table)
        ends = key and self.bounds(table, [key])
        if not key or not ends or None in ends[0]:
            return None
        select = self.select(table, self.column(key), *map(self.shown, columns))
        select = select.order_by(self._ordered(key)).limit(POOL_RUN)
        rows: dict[object, Row] = {}
        for start in pool_starts(*ends[0]):
            if (found := self.fetch(select.where(self.column(key) >= start))) is None:
                return None
            rows |= {row[0]: row[1:] for row in found}
        return list(rows.values()) if len(rows) > POOL_ROWS // 2 else None  # else they are bunched

    def newer_rows(self, table: Table, columns: Sequence[Column], mark: Mark) -> list[Row] | None:
        select = self.select(table, *map(self.shown, columns)).limit(NEW_ROWS)
        if mark.last_key is not None and (key := _counter(table)):
            select = select.where(self.column(key) > mark.last_key)
            select = select.order_by(self._ordered(key, descending=True))
        return self.fetch(select)

    def marks(self, tables: Sequence[Table]) -> dict[str, Mark]:
        asked = [(table.name, sql) for table in tables if (sql := self._mark(table))]
        marks: dict[str, Mark] = {}
        for start in range(0, len(asked), _MARKS_AT_ONCE):
            names, parts = zip(*asked[start : start + _MARKS_AT_ONCE], strict=True)
            for row in self._run(f"SELECT {', '.join(parts)}", _MARK_SECONDS) or ():
                marks |= zip(names, map(Mark, row[::2], row[1::2]), strict=True)
        return marks

    def row_count(self, table: Table) -> int | None:
        count = self._count_up_to(table, ROWS_SCANNED + 1)
        if count is not None and count <= ROWS_SCANNED:
            return count
        estimate = self.estimates.get(table.name, 0)
        return estimate if estimate > ROWS_SCANNED else None

    def bounds(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        ends = []
        for column in columns:
            for end in (exp.Min(this=self.column(column)), exp.Max(this=self.column(column))):
                ends.append(end if is_numeric(column) else self.as_text(end, VALUE_LENGTH))
        found = self.fetch(self.select(table, *ends))
        return found and list(zip(found[0][::2], found[0][1::2], strict=True))

    def holds_text(self, column: Column) -> bool:
        return bool(_TEXT.match(column.type))

    def texts(self, table: Table, column: Column, count: int) -> list[str] | None:
        cell = exp.alias_(self.as_text(self.column(column), VALUE_LENGTH + 1), "cell")
        head = self.select(table, cell).limit(ROWS_SCANNED).subquery("head")
        short = exp.Length(this=exp.column("cell")).between(1, VALUE_LENGTH)
        select = exp.select(*self.distinguishing(exp.column("cell"))).distinct()
        rows = self.fetch(select.from_(head).where(short).limit(count))
        return rows and sorted(row[0] for row in rows)

    def find(self, table: Table, column: Column, spellings: list[str]) -> list[str]:
        return [str(value) for value in self._held(table, column, spellings) or []]

    def containment(
        self, table: Table, column: Column, target: Table, other: Column
    ) -> float | None:
        if is_numeric(column) != is_numeric(other):
            return 0.0  # a server would refuse the join
        rows = self.fetch(self.select(table, self.column(column)).limit(KEY_VALUES)) or []
        values = [cell for (cell,) in rows if cell is not None]
        held = self._held(target, other, values) if values else None
        return None if held is None else sum(value in held for value in values) / len(values)

    def last_key(self, table: Table) -> str | None:
        """SQL for a value that grows when a row is added, if an index gives one."""
        if not (key := _counter(table)):
            return None
        return f"(SELECT max({identifier(key.name, self.dialect)}) FROM {self.source(table)})"

    def is_huge(self, table: Table) -> bool:
        """Whether a filter without an index would read too much."""
        if table.view:
            return True
        if self.estimates.get(table.name, 0) > HUGE:
            return True
        count = self._count_up_to(table, HUGE + 1)  # statistics may be missing or old
        return count is None or count > HUGE

    def shown(self, column: Column) -> exp.Expr:
        """A column as it is sampled: a number, or the start of its text."""
        if _BINARY.match(column.type):
            return exp.Literal.string(BINARY)
        if is_numeric(column) and not _COMPOSITE.search(column.type):
            return self.column(column)
        return self.as_text(self.column(column), POOL_LENGTH)

    def as_text(self, cell: exp.Expr, length: int) -> exp.Expr:
        number = exp.Literal.number
        return exp.Substring(this=exp.cast(cell, "VARCHAR"), start=number(1), length=number(length))

    def literal(self, value: object) -> exp.Expr:
        return exp.Literal.string(value)

    def distinguishing(self, cell: exp.Expr) -> list[exp.Expr]:
        """`cell`, and whatever else DISTINCT needs to keep its spellings apart."""
        return [cell]

    def column(self, column: Column) -> exp.Column:
        return exp.column(identifier_node(column.name, self.dialect))

    def source(self, table: Table) -> str:
        return table_identifier(table, self.dialect)

    def select(self, table: Table, *cells: exp.Expr) -> exp.Select:
        return exp.select(*cells).from_(table_node(table, self.dialect))

    def fetch(self, query: exp.Select) -> list[Any] | None:
        return self._run(query.sql(self.dialect), SECONDS)

    def _held(self, table: Table, column: Column, values: list[Any]) -> list[Any] | None:
        if not column.indexed and self.is_huge(table):
            return None
        among = self.column(column).isin(*map(self.literal, values))
        query = self.select(table, self.column(column)).where(among).limit(ROWS_SCANNED // 10)
        rows = self.fetch(query)
        return rows and list(dict.fromkeys(cell for (cell,) in rows))

    def _row_number(self, table: Table) -> Column | None:
        name = rules_for(self.dialect).row_number
        return (
            Column(name, "BIGINT") if name and not table.view and not table.column(name) else None
        )

    def _count_up_to(self, table: Table, most: int) -> int | None:
        head = self.select(table, exp.alias_(exp.Literal.number(1), "one")).limit(most)
        rows = self.fetch(exp.select(exp.Count(this=exp.Star())).from_(head.subquery("head")))
        return rows[0][0] if rows else None

    def _ordered(self, key: Column, *, descending: bool = False) -> exp.Expr:
        # Parsed, so that NULLs sort as the engine's index has them.
        text = f"{identifier(key.name, self.dialect)} {'DESC' if descending else 'ASC'}"
        return exp.maybe_parse(text, into=exp.Ordered, dialect=self.dialect)

    def _mark(self, table: Table) -> str | None:
        """As text, since a question waits while this is written for every table."""
        if table.view:
            return None
        rows = NEW_ROWS + 1 if table.row_count is None else table.row_count
        if rows > FIRST_ROWS and (last_key := self.last_key(table)):
            return f"NULL, {last_key}"
        return f"(SELECT count(*) FROM {self.source(table)}), NULL" if rows <= NEW_ROWS else None


def _counter(table: Table) -> Column | None:
    """The primary key, if it is one whole number."""
    primary = [column for column in table.columns if column.primary]
    return primary[0] if len(primary) == 1 and _WHOLE.match(primary[0].type) else None
