"""Where a query's columns come from, through aliases, subqueries and CTEs."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.names import cte_named, stands_for_text, stored

_MAX_STEPS = 12  # CTEs that refer to each other in a circle would be followed for ever


@dataclass(frozen=True, kw_only=True)
class Origin:
    """What a name stands for: a stored column, or an output that the query defines."""

    source: exp.Expr | None = None  # the item after FROM or JOIN; None for the query's own alias
    table: Table | None = None
    column: Column | None = None
    definition: exp.Expr | None = None


def sources(select: exp.Select) -> list[exp.Expr]:
    """What follows FROM and each JOIN."""
    parts = [select.args.get("from_"), *select.args.get("joins", [])]
    return [part.this for part in parts if part]


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    """The tests that a condition joins by AND."""
    if condition is None:
        return []
    if isinstance(condition, exp.Where | exp.Having | exp.Qualify | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return [test for part in condition.flatten(unnest=False) for test in conjuncts(part)]
    return [condition]


def row_tests(select: exp.Select) -> list[exp.Expr]:
    """The tests of every ON, and of WHERE."""
    conditions = [join.args.get("on") for join in select.args.get("joins", [])]
    return [test for part in (*conditions, select.args.get("where")) for test in conjuncts(part)]


def group_keys(select: exp.Select) -> list[exp.Expr]:
    group = select.args.get("group")
    if not group:
        return []
    if group.args.get("all") and not group.expressions:
        return [output.unalias() for output in select.selects if not output.find(exp.AggFunc)]
    keys = [key for key in group.expressions if not isinstance(key, exp.Rollup)]
    keys += [key for rollup in group.find_all(exp.Rollup) for key in rollup.expressions]
    return [by_position(key, select) for key in keys]


def by_position(key: exp.Expr, query: exp.Query) -> exp.Expr:
    """The output that a number in GROUP BY or ORDER BY stands for; any other key as it is."""
    if isinstance(key, exp.Literal) and key.is_int and 0 < int(key.name) <= len(query.selects):
        return query.selects[int(key.name) - 1].unalias()
    return key


def source_table(source: exp.Expr, catalog: Catalog) -> Table | None:
    """The stored table that an item after FROM or JOIN reads, unless a CTE hides it."""
    if isinstance(source, exp.Table) and not cte_named(source):
        return stored(source, catalog)
    return None


def source_query(source: exp.Expr) -> exp.Query | None:
    """The subquery or CTE that an item after FROM or JOIN reads."""
    holder = cte_named(source) if isinstance(source, exp.Table) else source
    if isinstance(holder, exp.CTE | exp.Subquery | exp.Lateral):
        query = holder.this.unnest()
        return query if isinstance(query, exp.Query) else None
    return None


def enclosing_selects(node: exp.Expr) -> Iterator[exp.Select]:
    """The queries whose sources `node` can see, the nearest first."""
    parent = node.parent
    while parent and not isinstance(parent, exp.CTE):
        if isinstance(parent, exp.Select):
            yield parent
        parent = parent.parent


def origin(node: exp.Expr, catalog: Catalog) -> Origin | None:
    """What a column stands for, one step back."""
    if not isinstance(node, exp.Column):
        return None
    alias = _own_alias(node)
    if alias and isinstance(node.parent, exp.Ordered):  # there, an alias hides a column
        return alias
    for select in enclosing_selects(node):
        for source in sources(select):
            if node.table and fold(source.alias_or_name) != fold(node.table):
                continue
            if found := _offered(source, node.name, catalog, _MAX_STEPS):
                return found
    return alias


def traced(node: exp.Expr, catalog: Catalog) -> exp.Expr:
    """`node` without brackets, or what it is defined as if it only names an output."""
    for _ in range(_MAX_STEPS):
        node = node.unnest() if isinstance(node, exp.Paren) else node
        found = origin(node, catalog)
        if not found or not found.definition:
            break
        node = found.definition
    return node


def stored_column(node: exp.Expr, catalog: Catalog) -> Column | None:
    """The stored column whose cells `node` passes on unchanged."""
    found = origin(traced(node, catalog), catalog)
    return found.column if found else None


def text_of(node: exp.Expr, catalog: Catalog) -> str | None:
    """The text that `node` is, in single quotes or in SQLite's double ones."""
    if isinstance(node, exp.Column) and not node.table and node.this.args.get("quoted"):
        return node.name if stands_for_text(node) and not origin(node, catalog) else None
    return node.name if node.is_string else None


def _own_alias(node: exp.Column) -> Origin | None:
    query = node.find_ancestor(exp.Select, exp.SetOperation)
    if node.table or not query:
        return None
    for output in query.selects:
        if isinstance(output, exp.Alias) and fold(output.alias) == fold(node.name):
            inside = node.find_ancestor(exp.Alias) is output
            return None if inside else Origin(definition=output.this)
    return None


def _offered(source: exp.Expr, name: str, catalog: Catalog, steps: int) -> Origin | None:
    if table := source_table(source, catalog):
        column = table.column(name)
        return Origin(source=source, table=table, column=column) if column else None
    query = source_query(source)
    if not query or not steps:
        return None
    holder = cte_named(source) if isinstance(source, exp.Table) else None
    renamed = source.alias_column_names or (holder and holder.alias_column_names)
    names = renamed or [output.output_name for output in query.selects]
    for output_name, output in zip(names, query.selects, strict=False):
        if fold(output_name) == fold(name):
            return Origin(source=source, definition=output.unalias())
    for inner in _starred_sources(query):
        if found := _offered(inner, name, catalog, steps - 1):
            return Origin(
                source=source, table=found.table, column=found.column, definition=found.definition
            )
    return None


def _starred_sources(query: exp.Expr) -> list[exp.Expr]:
    """The sources whose columns a `SELECT *` passes on."""
    if isinstance(query, exp.SetOperation):
        return _starred_sources(query.left.unnest())
    return sources(query) if isinstance(query, exp.Select) and query.is_star else []
