"""Find the columns behind each view, so that a view over a hidden column is hidden too."""

import re
from functools import cache

from sqlglot import exp

from sorgu.database.schema import Place, Schema
from sorgu.database.server.calls import unknown_calls
from sorgu.database.statement import Statement
from sorgu.retrievers.catalog import Table

ANYTHING = ("*", "*")  # what a view reads whose definition is unknown

_JOINS_BY_NAME = re.compile(r"(?i)\b(natural|using)\b")
_FILE = re.compile(r".+\.\w+|.+/\*+")
_FILE_READERS = frozenset(
    "parquet_scan read_csv read_csv_auto read_json read_json_auto read_ndjson read_parquet".split()
)


def view_reads(schema: Schema, functions: frozenset[str]) -> dict[str, set[Place]]:
    """By view, what it reads through any depth of other views: too much, never too little."""

    @cache
    def direct(name: str) -> set[Place]:
        reported = schema.reads.get(name)
        # SQLite reports each column that a view reads, except those that USING compares.
        if reported is not None and not _JOINS_BY_NAME.search(schema.definitions[name]):
            return reported
        definition = schema.definition(name)
        if not definition:
            return {ANYTHING}
        reads = _named(definition, schema.catalog[name], schema)
        if reported is not None:
            return reads | reported
        # A function may read any table.
        safe = functions | _FILE_READERS | {schema.catalog[name].local.lower()}
        return reads | {ANYTHING} if unknown_calls(definition, safe, is_view=True) else reads

    found = {}
    for view in schema.definitions:
        reads = set(direct(view))
        while True:
            inner = {table for table, _ in reads if table in schema.definitions}
            if not (more := set().union(*map(direct, inner)) - reads):
                break
            reads |= more
        found[view] = reads
    return found


def _named(definition: Statement, view: Table, schema: Schema) -> set[Place]:
    """Every name in a view counts as a column of every table in it."""
    query = definition.tree
    names = {"", *(name.name for name in query.find_all(exp.Identifier))}
    bare = {column.name.lower() for column in query.find_all(exp.Column)}
    reads_all = _reads_unnamed_columns(query)
    reads: set[Place] = set()
    for node in definition.tables:
        tables = schema.sources(node, view)
        if not tables and not _FILE.fullmatch(node.name):
            reads.add(ANYTHING)
        for table in tables:
            is_whole = reads_all or node.alias_or_name.lower() in bare or node.alias_column_names
            reads |= {(table.name, name) for name in (table.column_names if is_whole else names)}
    return reads


def _reads_unnamed_columns(query: exp.Query) -> bool:
    stars = query.find_all(exp.Star, exp.Columns, exp.PositionalColumn, exp.Pivot)
    is_natural = any(join.method == "NATURAL" for join in query.find_all(exp.Join))
    return is_natural or any(not isinstance(star.parent, exp.Count) for star in stars)
