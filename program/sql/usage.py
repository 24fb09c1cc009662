"""Which columns, values and operations a query uses."""

from dataclasses import dataclass

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.text import fold
from sorgu.sql.names import physical_tables, stands_for_text, stored

_OPERATIONS: dict[str, tuple[type[exp.Expr], ...]] = {
    "count": (exp.Count,),
    "avg": (exp.Avg,),
    "sum": (exp.Sum,),
    "max": (exp.Max,),
    "min": (exp.Min,),
    "distinct": (exp.Distinct,),
    "where": (exp.Where,),
    "group": (exp.Group,),
    "having": (exp.Having,),
    "order": (exp.Order,),
    "limit": (exp.Limit,),
    "greater": (exp.GT,),
    "at_least": (exp.GTE,),
    "less": (exp.LT, exp.LTE),
    "between": (exp.Between,),
    "like": (exp.Like,),
    "not": (exp.Not, exp.NEQ, exp.Except),
    "or": (exp.Or, exp.Union),
    "and": (exp.And,),
    "intersect": (exp.Intersect,),
    "subquery": (exp.Subquery, exp.Except),
}
OPERATIONS = (*_OPERATIONS, "desc", "asc", "star", "shows_count", "one", "two", "many")


@dataclass(frozen=True)
class Usage:
    tables: frozenset[str]
    columns: frozenset[tuple[str, str]]  # other than in join conditions
    selected: frozenset[tuple[str, str]]
    texts: frozenset[str]
    numbers: frozenset[float]
    operations: frozenset[str]


def sources(select: exp.Select) -> list[exp.Expr]:
    """What follows FROM and each JOIN."""
    parts = [select.args.get("from_"), *select.args.get("joins", [])]
    return [part.this for part in parts if part]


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
    texts = {text_of(node, catalog) for node in tree.find_all(exp.Literal, exp.Column)}
    for node in tree.find_all(exp.Column):
        if not (found := resolve(node, catalog)):
            continue
        clause: exp.Expr = node
        while clause.parent and not isinstance(clause.parent, exp.Select):
            clause = clause.parent
        pair = found[0].name, found[1].name
        if not isinstance(clause, exp.Join):
            columns.add(pair)
        if clause.arg_key == "expressions" and not clause.find_ancestor(exp.Subquery):
            selected.add(pair)
    return Usage(
        frozenset(t.name for node in physical_tables(tree) if (t := stored(node, catalog))),
        frozenset(columns),
        frozenset(selected),
        frozenset(text for text in texts if text is not None),
        frozenset(float(node.name) for node in tree.find_all(exp.Literal) if node.is_number),
        frozenset(operations(tree)),
    )


def operations(tree: exp.Expr) -> set[str]:
    """Those of OPERATIONS that a query has. The last three count its output columns."""
    kinds = {type(node) for node in tree.walk()}
    found = {name for name, types in _OPERATIONS.items() if kinds.intersection(types)}
    found |= {"desc" if key.args.get("desc") else "asc" for key in tree.find_all(exp.Ordered)}
    found |= {"not" for node in tree.find_all(exp.Like, exp.Is) if node.args.get("negate")}
    outputs = tree.selects if isinstance(tree, exp.Query) else []
    found |= {"shows_count" for output in outputs if output.find(exp.Count)}
    if any(output.is_star for output in outputs):
        return found | {"star"}
    return found | {{1: "one", 2: "two"}.get(len(outputs), "many")}


def text_of(node: exp.Expr, catalog: Catalog) -> str | None:
    """The text that `node` is, in single quotes or in SQLite's double ones."""
    if isinstance(node, exp.Column) and not node.table and node.this.args.get("quoted"):
        return node.name if stands_for_text(node) and not resolve(node, catalog) else None
    return node.name if node.is_string else None


def comparisons(tree: exp.Expr, catalog: Catalog) -> list[tuple[Table, Column, exp.Expr]]:
    """Each constant that is compared with a stored column. Its parent is the comparison."""
    found: list[tuple[Table, Column, exp.Expr]] = []
    for test in tree.find_all(exp.Predicate):
        if isinstance(test.this, exp.Column) and (place := resolve(test.this, catalog)):
            found += [
                (*place, side)
                for side in test.iter_expressions()
                if side.is_number or text_of(side, catalog) is not None
            ]
    return found
