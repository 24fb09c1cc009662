"""Build a catalog from what a server says of itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from sorgu.database.hiding import ANYTHING, Reads
from sorgu.database.secrets import is_secret
from sorgu.retrievers.catalog import Catalog, Column, Key, Table
from sorgu.sql.names import physical_tables, stored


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


def build_catalog(described: Described, dialect: str) -> tuple[Catalog, Reads]:
    keys = defaultdict(list)
    for schema, table, *rest in described.keys:
        keys[schema, table].append(rest)
    tables = {
        place: _table(list(rows), keys[place], described.default_schema)
        for place, rows in groupby(described.columns, lambda row: (row[0], row[1]))
    }
    catalog = Catalog(
        tuple(replace(t, keys=tuple(_keys(t, keys[place], tables))) for place, t in tables.items())
    )
    definitions = {(schema, view): sql or "" for schema, view, sql in described.views}
    reads = {
        table.name: _reads(definitions.get(place, ""), table, catalog, dialect)
        for place, table in tables.items()
        if place in definitions
    }
    for own in reads.values():  # a view may read views
        while more := {read for name, _ in own for read in reads.get(name, ())} - own:
            own |= more
    return catalog, reads


def _table(rows: list[Sequence[Any]], keys: list[list[Any]], default_schema: str | None) -> Table:
    schema, local, view, comment = rows[0][:4]
    primary = [column for _, kind, column, *_ in keys if kind == "p"]
    indexed = {*primary[:1], *(column for _, kind, column, *_ in keys if kind == "i")}
    columns = tuple(
        Column(name, kind, name in primary, note or "", is_secret(name), indexed=name in indexed)
        for *_, name, kind, note in rows
    )
    qualified = schema != default_schema
    name = f"{schema}.{local}" if qualified else local
    return Table(name, columns, (), bool(view), comment or "", schema=schema, qualified=qualified)


def _keys(
    table: Table, keys: list[list[Any]], tables: dict[tuple[str, str], Table]
) -> Iterator[Key]:
    for _, group in groupby((key for key in keys if key[1] == "f"), lambda key: key[0]):
        *_, own, schemas, targets, other = zip(*group, strict=True)
        if target := tables.get((schemas[0], targets[0])):
            starts = tuple(column.name for name in own if (column := table.column(name)))
            ends = tuple(column.name for name in other if (column := target.column(name)))
            if len(starts) == len(ends) == len(own):
                yield Key(table.name, starts, target.name, ends)


def _reads(definition: str, view: Table, catalog: Catalog, dialect: str) -> set[tuple[str, str]]:
    """Every name in a view counts as a column of every table in it: too many, never too few."""
    try:
        tree = sqlglot.parse_one(definition, dialect)
    except SqlglotError:
        return {ANYTHING}
    if not (query := tree.find(exp.Query)):
        return {ANYTHING}
    names = {"", *(name.name for name in query.find_all(exp.Identifier))}
    bare = {column.name.lower() for column in query.find_all(exp.Column)}
    starred = any(
        not isinstance(s.parent, exp.Count) for s in query.find_all(exp.Star, exp.Columns)
    )
    reads = set()
    for node in physical_tables(query):
        # A name without a schema may be in the view's schema or in the default one.
        found = [stored(node, catalog), catalog.table(node.name, node.db or view.schema)]
        for table in filter(None, found):
            whole = starred or node.alias_or_name.lower() in bare or node.alias_column_names
            reads |= {(table.name, name) for name in (table.column_names if whole else names)}
        if not any(found):
            reads.add(ANYTHING)
    return reads
