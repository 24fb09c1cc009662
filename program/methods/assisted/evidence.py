"""Tell the model what the question's words were linked to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sorgu.prompts.definitions import remark
from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.keys import is_identifier
from sorgu.sql.names import identifier, literal, table_identifier
from sorgu.task import Task

_UNLIKELY = 0.15
_SPELT = {
    "count": "COUNT",
    "avg": "AVG",
    "sum": "SUM",
    "max": "MAX",
    "min": "MIN",
    "distinct": "DISTINCT",
    "where": "WHERE",
    "not": "NOT",
    "greater": ">",
    "at_least": ">=",
    "less": "<",
    "between": "BETWEEN",
    "like": "LIKE",
    "or": "OR",
    "intersect": "INTERSECT",
    "group": "GROUP BY",
    "having": "HAVING",
    "order": "ORDER BY",
    "desc": "DESC",
    "limit": "LIMIT",
}


def as_outline(tables: Sequence[Table], task: Task, dialect: str) -> str:
    """A line for each table, then the joins. A wanted column shows how its cells look."""
    names = {table.name for table in tables}
    lines, joins = [], []
    for table in tables:
        columns = [_column(task, table, column, dialect) for column in table.columns]
        name = table_identifier(table, dialect)
        lines.append(f"{name}({', '.join(columns)}){remark(table.description)}")
        joins += [
            " AND ".join(
                f"{_qualified(table, own, dialect)} = "
                f"{_qualified(task.catalog[key.target], other, dialect)}"
                for own, other in key.pairs
            )
            for key in table.keys
            if key.target in names
        ]
    return "\n".join(lines + [f"Joins: {', '.join(joins)}"] * bool(joins))


def likely_tables(tables: Sequence[Table], task: Task) -> list[Table]:
    """Leave out what a slow, small model would only be distracted by."""
    best, chances = task.found.tables, task.table_chances
    return [t for t in tables if t.name in best or chances.get(t.name, 1) >= _UNLIKELY]


def likely_columns(tables: Sequence[Table], task: Task) -> list[Table]:
    kept = []
    for table in tables:
        keyed = {name for key in table.keys for name in key.columns}
        ranked = sorted(
            table.columns, key=lambda c: -task.links.columns.get((table.name, c.name), 1)
        )
        shown = {c.name for c in ranked[:7]} | keyed | {c.name for c in table.columns if c.primary}
        kept.append(replace(table, columns=tuple(c for c in table.columns if c.name in shown)))
    return kept


def linked(task: Task, dialect: str) -> list[str]:
    """The values, numbers, columns and operations that the query will likely hold."""
    links, spelt = task.links, partial(_name, task, dialect)
    values: dict[str, list[str]] = {}
    for value in task.values(0.2)[:4]:
        values.setdefault(spelt(value.table, value.column), []).append(literal(value.value))
    ranked = sorted(links.columns, key=lambda pair: -links.selected[pair] - links.columns[pair])[:6]
    shown = [spelt(*pair) for pair in ranked if links.selected[pair] > 0.35]
    used = [spelt(*pair) for pair in ranked if links.columns[pair] > 0.3]
    used = [name for name in used if name not in shown and name not in values]
    used += [f"{name} = {' or '.join(cells)}" for name, cells in values.items()]
    used += [word for name, word in _SPELT.items() if links.operations[name] > 0.4]
    shown += ["COUNT(*)"] * (links.operations["shows_count"] > 0.5)
    parts = [
        f"{verb} {', '.join(items)}" for verb, items in (("shows", shown), ("uses", used)) if items
    ]
    lines = [f"{q.written} is {q.standard}" for q in task.quantities if q.written != q.standard]
    return lines + [f"Likely {'; '.join(parts)}"] * bool(parts)


def _column(task: Task, table: Table, column: Column, dialect: str) -> str:
    text = identifier(column.name, dialect)
    cell = next((row[column.name] for row in table.samples if row.get(column.name)), None)
    wanted = task.links.columns.get((table.name, column.name), 0) > 0.3
    # Dates and codes are written in many ways; names and numbers need no example.
    coded = isinstance(cell, str) and (cell[0].isdigit() or len(cell) <= 2)
    if wanted and coded and not is_identifier(column):
        text += f" e.g. {literal(cell)}"
    return text + remark(column.description)


def _name(task: Task, dialect: str, table: str, column: str) -> str:
    if sum(bool(task.catalog[name].column(column)) for name in task.found.tables) > 1:
        return _qualified(task.catalog[table], column, dialect)
    return identifier(column, dialect)


def _qualified(table: Table, column: str, dialect: str) -> str:
    return f"{identifier(table.local, dialect)}.{identifier(column, dialect)}"
