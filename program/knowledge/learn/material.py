"""What a model is shown when it writes a glossary."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from sorgu.database.secrets import screened_text
from sorgu.retrievers.catalog import Catalog, Column, Kind, Table
from sorgu.sql.names import literal

MAX_CATEGORIES = 30
MAX_LOOKUP_COLUMNS = 4  # a table this narrow with few rows is a list of kinds, which need labels
MAX_CODES = 14  # of a column that is not text
SAMPLE_CELLS = 2
MAX_CELL = 32

T = TypeVar("T")


def table_text(table: Table) -> str:
    """One line for each column. Those that never vary share a line, as they say little."""
    size = "" if table.row_count is None else f", {table.row_count} rows"
    lines = [f"TABLE {table.name}{size} {table.description}".rstrip()]
    constant = []
    for column in table.columns:
        if _is_constant(column):
            constant.append(column.name)
            continue
        targets = [
            f"{'probably ' if key.inferred else ''}refers to {key.target}.{other}"
            for key in table.keys
            for name, other in key.pairs
            if name == column.name
        ]
        key = "primary key" if column.primary else ""
        cells = "" if targets or column.primary else _cells(column, table)
        facts = [column.name, column.type, key, *targets, cells, column.description]
        lines.append(" " + " ".join(filter(None, facts)))
    if constant:
        lines.append(f" always empty or 0: {' '.join(constant)}")
    return "\n".join(lines)


def outline(catalog: Catalog, detailed: str, room: int) -> str:
    """The names of the tables that `detailed` leaves out, other than empty ones."""
    shown = set(re.findall(r"^TABLE ([^,\n]+)", detailed, re.MULTILINE))
    rest = [t.name for t in catalog.tables if t.name not in shown and t.row_count != 0]
    return f"Other tables: {within(rest, room, ' ')}" if rest else ""


def within(texts: Iterable[str], room: int, separator: str = "\n\n") -> str:
    """As many of the texts as fit, in order. The first is cut if it must be."""
    first = next(batches(list(texts), lambda text: len(text) + len(separator), room), [])
    return separator.join(first)[: max(room, 0)]


def batches(items: Sequence[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Runs of items whose sizes add up to at most `limit`. A larger item is a run by itself."""
    batch: list[T] = []
    total = 0
    for item in items:
        if batch and total + size(item) > limit:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch


def _is_constant(column: Column) -> bool:
    if column.secret or column.primary:
        return False
    return bool(column.pool) and all(cell in (None, "", 0) for cell in column.pool)


def _cells(column: Column, table: Table) -> str:
    if column.secret:
        return "(secret)"
    counts = Counter(_short(cell) for cell in column.pool if cell is not None)
    categories = [_short(cell) for cell in column.profile.categories] or list(counts)
    stored_as = ""
    if column.profile.kind in (Kind.NUMBER_AS_TEXT, Kind.DATE_AS_TEXT):
        stored_as = f" ({column.profile.kind}, {column.profile.format})"
    has_repeats = len(counts) < counts.total()
    is_text = column.profile.kind == Kind.TEXT
    is_lookup = is_text and len(table.columns) <= MAX_LOOKUP_COLUMNS
    if (has_repeats or is_lookup) and len(categories) <= (MAX_CATEGORIES if is_text else MAX_CODES):
        nulls = ["NULL"] if None in column.pool else []
        return f"in ({', '.join(categories + nulls)}){stored_as}"
    return f"e.g. {', '.join(list(counts)[:SAMPLE_CELLS])}{stored_as}" if counts else ""


def _short(cell: object) -> str:
    if isinstance(cell, bytes):
        return "(bytes)"
    return literal(
        " ".join(screened_text(cell).split())[:MAX_CELL] if isinstance(cell, str) else cell
    )
