"""Build a catalog from what a server says of itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

from sorgu.database.engines import rules_for
from sorgu.database.schema import Schema
from sorgu.database.server.calls import own_names, pure_functions
from sorgu.retrievers.catalog import Catalog, Column, Key, Table

Tables = dict[tuple[str, str], Table]  # by schema and name


@dataclass(frozen=True)
class Described:
    default_schema: str | None
    # schema, table, is a view, table comment, column, type, column comment; only readable ones
    columns: Sequence[Sequence[Any]]
    # schema, table, key name, 'p'rimary or 'f'oreign or 'i'ndex, column, target schema, table and
    # column; a key's columns in order, and of an index only the first
    keys: Sequence[Sequence[Any]]
    views: Sequence[Sequence[Any]]  # schema, view, definition
    row_counts: Sequence[Sequence[Any]] = ()  # schema, table, an estimate of its rows
    functions: Sequence[Sequence[Any]] = ()  # the owner's: name, and body if it claims to be pure
    inherits: Sequence[Sequence[Any]] = ()  # schema, table, and its parent's schema and name
    formulas: Sequence[Sequence[Any]] = ()  # schema, table, a generated column, its SQL if known


def build_schema(described: Described, dialect: str) -> Schema:
    keys = defaultdict(list)
    for schema, table, *rest in described.keys:
        keys[schema, table].append(_KeyColumn(*rest))
    tables = {
        place: _table(list(rows), keys[place], described.default_schema)
        for place, rows in groupby(described.columns, lambda row: (row[0], row[1]))
    }
    keyed = [replace(t, keys=tuple(_keys(t, keys[place], tables))) for place, t in tables.items()]
    views = {(schema, view): sql or "" for schema, view, sql in described.views}
    families = [(tuple(row[:2]), tuple(row[2:])) for row in described.inherits]
    formulas: dict[str, dict[str, str]] = {}
    for schema, table, column, sql in described.formulas:
        if (schema, table) in tables:
            formulas.setdefault(tables[schema, table].name, {})[column] = sql or ""
    rules = rules_for(dialect)
    return Schema(
        catalog=Catalog(tuple(keyed)),
        dialect=dialect,
        definitions={tables[place].name: sql for place, sql in views.items() if place in tables},
        formulas=formulas,
        inherits=[
            (tables[child].name, tables[parent].name)
            for child, parent in families
            if child in tables and parent in tables
        ],
        functions=rules.functions | own_names(pure_functions(described.functions, rules)),
    )


class _KeyColumn(NamedTuple):
    key: str
    kind: str
    column: str
    target_schema: str
    target: str
    target_column: str


def _table(rows: list[Sequence[Any]], keys: list[_KeyColumn], default_schema: str | None) -> Table:
    schema, local, is_view, comment = rows[0][:4]
    primary = [part.column for part in keys if part.kind == "p"]
    indexed = {*primary[:1], *(part.column for part in keys if part.kind == "i")}
    columns = tuple(
        Column(name, kind, primary=name in primary, description=note or "", indexed=name in indexed)
        for *_, name, kind, note in rows
    )
    qualified = schema != default_schema
    return Table(
        f"{schema}.{local}" if qualified else local,
        columns,
        view=bool(is_view),
        description=comment or "",
        schema=schema,
        qualified=qualified,
    )


def _keys(table: Table, keys: list[_KeyColumn], tables: Tables) -> Iterator[Key]:
    """The foreign keys of which the role may read every column."""
    foreign = [part for part in keys if part.kind == "f"]
    for _, group in groupby(foreign, lambda part: part.key):
        parts = list(group)
        if target := tables.get((parts[0].target_schema, parts[0].target)):
            starts = tuple(c.name for part in parts if (c := table.column(part.column)))
            ends = tuple(c.name for part in parts if (c := target.column(part.target_column)))
            if len(starts) == len(ends) == len(parts):
                yield Key(table.name, starts, target.name, ends)
