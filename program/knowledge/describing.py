"""Write a glossary's words, labels, dates and joins into a catalog."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sorgu.knowledge.entries import ColumnEntry, TableEntry
from sorgu.knowledge.fragments import Join, matching
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.keys import is_numeric


def entries_by_table(
    entries: Mapping[str, TableEntry], catalog: Catalog
) -> dict[str, list[TableEntry]]:
    """Each table's entries. Wildcards come first, so that an exact name has the last word."""
    found: dict[str, list[TableEntry]] = {}
    for pattern in _wildcards_first(entries):
        for name in tables_named(pattern, catalog):
            found.setdefault(name, []).append(entries[pattern])
    return found


def tables_named(pattern: str, catalog: Catalog) -> list[str]:
    if table := catalog.table(pattern):
        return [table.name]
    return matching(pattern, (table.name for table in catalog.tables)) if "*" in pattern else []


def columns_named(pattern: str, table: Table) -> list[str]:
    if column := table.column(pattern):
        return [column.name]
    return matching(pattern, table.column_names)


def is_ignored(entries: Sequence[TableEntry]) -> bool:
    stated = [entry.ignore for entry in entries if "ignore" in entry.model_fields_set]
    return bool(stated) and stated[-1]


def described(table: Table, entries: Sequence[TableEntry], joins: Sequence[Join]) -> Table:
    columns = {column.name: column for column in table.columns}
    for entry in entries:
        main_date = table.column(entry.main_date) if entry.main_date else None
        table = replace(
            table,
            description=entry.description or table.description,
            synonyms=_merged(table.synonyms, entry.synonyms),
            main_date=main_date.name if main_date else table.main_date,
        )
        for pattern in _wildcards_first(entry.columns):
            for name in columns_named(pattern, table):
                columns[name] = _described_column(columns[name], entry.columns[pattern])
    # The glossary outranks a guess about the same columns.
    stated = {join.key.columns for join in joins}
    keys = [key for key in table.keys if not (key.inferred and key.columns in stated)]
    keys += [join.key for join in joins]
    return replace(table, columns=tuple(columns.values()), keys=tuple(dict.fromkeys(keys)))


def _described_column(column: Column, entry: ColumnEntry) -> Column:
    labels = dict(column.labels)
    if not column.secret:
        labels |= {_stored_code(code, column): label for code, label in entry.labels.items()}
    return replace(
        column,
        description=entry.description or column.description,
        synonyms=_merged(column.synonyms, entry.synonyms),
        labels=tuple(labels.items()),
        short_labels=_short_labels(labels, column),
        unit=entry.unit or column.unit,
    )


def _short_labels(labels: Mapping[object, str], column: Column) -> tuple[tuple[object, str], ...]:
    """The first wording of each label that has several, unless another code has the same.

    A label that the column had already is shown as before: a dictionary table's commas are its own.
    """
    known = dict(column.labels)
    shown = known | dict(column.short_labels)
    firsts = {
        code: shown[code] if label == known.get(code) else label.partition(", ")[0]
        for code, label in labels.items()
    }
    counts = Counter(firsts.values())
    return tuple(
        (code, first)
        for code, first in firsts.items()
        if first != labels[code] and counts[first] == 1
    )


def _stored_code(code: str, column: Column) -> object:
    """TOML's keys are always text, though the column may hold numbers."""
    holds_numbers = is_numeric(column) or any(isinstance(cell, int) for cell in column.pool)
    is_whole = code.removeprefix("-").isdecimal()
    may_hold_numbers = not column.type and code not in column.pool
    return int(code) if is_whole and (holds_numbers or may_hold_numbers) else code


def _wildcards_first(patterns: Iterable[str]) -> list[str]:
    return sorted(patterns, key=lambda pattern: "*" not in pattern)


def _merged(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))
