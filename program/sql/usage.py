"""Which tables, columns and constants a query uses."""

from typing import NamedTuple

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.found import Pair
from sorgu.retrievers.language.text import fold
from sorgu.sql.lineage import sources, text_of
from sorgu.sql.names import physical_tables, stored


class Usage(NamedTuple):
    tables: frozenset[str]
    columns: frozenset[Pair]  # other than in join conditions
    selected: frozenset[Pair]
    texts: frozenset[str]
    numbers: frozenset[float]


def resolve(node: exp.Column, catalog: Catalog) -> tuple[Table, Column] | None:
    """The stored column that `node` reads, if it reads one directly."""
    select = node.find_ancestor(exp.Select)
    while select:
        for source in sources(select):
            if node.table and fold(source.alias_or_name) != fold(node.table):
                continue
            table = stored(source, catalog)
            if table and (column := table.column(node.name)):
                return table, column
        select = select.find_ancestor(exp.Select)
    return None


def usage(tree: exp.Expr, catalog: Catalog) -> Usage:
    columns, selected = set(), set()
    for node in tree.find_all(exp.Column):
        found = resolve(node, catalog)
        if not found:
            continue
        pair, clause = (found[0].name, found[1].name), _clause(node)
        if not isinstance(clause, exp.Join):
            columns.add(pair)
        if clause.arg_key == "expressions" and not clause.find_ancestor(exp.Subquery):
            selected.add(pair)
    tables = [stored(node, catalog) for node in physical_tables(tree)]
    texts = [text_of(node, catalog) for node in tree.find_all(exp.Literal, exp.Column)]
    return Usage(
        tables=frozenset(table.name for table in tables if table),
        columns=frozenset(columns),
        selected=frozenset(selected),
        texts=frozenset(text for text in texts if text is not None),
        numbers=frozenset(
            float(node.name) for node in tree.find_all(exp.Literal) if node.is_number
        ),
    )


def _clause(node: exp.Expr) -> exp.Expr:
    """The part of its SELECT that `node` stands in."""
    while node.parent and not isinstance(node.parent, exp.Select):
        node = node.parent
    return node
