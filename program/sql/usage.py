"""Which columns, values and operations a query uses."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.found import Pair
from sorgu.retrievers.language.text import fold
from sorgu.sql.lineage import sources, text_of
from sorgu.sql.names import physical_tables, stored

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
OPERATIONS = (
    *_OPERATIONS,
    *("desc", "asc", "sorts_groups", "shows_count", "shows_plain", "star", "one", "two", "many"),
)
_CLAUSE_ROLES = {"where": "filtered", "order": "sorted", "group": "grouped"}


class Term(NamedTuple):
    """A stored column, or an aggregate of one. With no column it is COUNT(*) or an expression."""

    column: Pair | None
    function: str = ""
    distinct: bool = False


class Test(NamedTuple):
    term: Term
    operator: str  # sqlglot's name for it, after "or " and "not " where those govern it
    constant: str | float


class Usage(NamedTuple):
    tables: frozenset[str]
    columns: frozenset[Pair]  # other than in join conditions
    selected: frozenset[Pair]
    roles: frozenset[tuple[str, Pair]]  # each one of found.ROLES, and a column
    outputs: tuple[Term, ...]
    tests: tuple[Test, ...]  # a LIMIT is one too
    texts: frozenset[str]
    numbers: frozenset[float]
    operations: frozenset[str]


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
    columns, selected, roles = set(), set(), set()
    for node in tree.find_all(exp.Column):
        found = resolve(node, catalog)
        if not found:
            continue
        pair, clause = (found[0].name, found[1].name), _clause(node)
        if not isinstance(clause, exp.Join):
            columns.add(pair)
        if clause.arg_key == "expressions" and not clause.find_ancestor(exp.Subquery):
            selected.add(pair)
        if isinstance(node.parent, exp.AggFunc | exp.Distinct):
            roles.add(("counted" if node.find_ancestor(exp.Count) else "aggregated", pair))
        elif clause.arg_key in _CLAUSE_ROLES and not _links_queries(node):
            roles.add((_CLAUSE_ROLES[clause.arg_key], pair))
    tables = [stored(node, catalog) for node in physical_tables(tree)]
    texts = [text_of(node, catalog) for node in tree.find_all(exp.Literal, exp.Column)]
    return Usage(
        tables=frozenset(table.name for table in tables if table),
        columns=frozenset(columns),
        selected=frozenset(selected),
        roles=frozenset(roles),
        outputs=tuple(term(output, catalog) for output in getattr(tree, "selects", ())),
        tests=tuple(_tests(tree, catalog)),
        texts=frozenset(text for text in texts if text is not None),
        numbers=frozenset(
            float(node.name) for node in tree.find_all(exp.Literal) if node.is_number
        ),
        operations=frozenset(operations(tree)),
    )


def _clause(node: exp.Expr) -> exp.Expr:
    """The part of its SELECT that `node` stands in."""
    while node.parent and not isinstance(node.parent, exp.Select):
        node = node.parent
    return node


def term(node: exp.Expr, catalog: Catalog) -> Term:
    node, function, distinct = node.unalias(), "", False
    if isinstance(node, exp.AggFunc):
        node, function = node.this, node.key
    if isinstance(node, exp.Distinct):
        node, distinct = node.expressions[0], True
    found = isinstance(node, exp.Column) and resolve(node, catalog)
    return Term((found[0].name, found[1].name) if found else None, function, distinct)


def _tests(tree: exp.Expr, catalog: Catalog) -> Iterator[Test]:
    for test in tree.find_all(exp.Predicate, exp.Limit, bfs=False):
        operator = "eq" if isinstance(test, exp.In) else test.key
        if isinstance(test.parent, exp.Not) or test.args.get("negate"):
            operator = f"not {operator}"
        if test.find_ancestor(exp.Or):
            operator = f"or {operator}"
        tested = term(test.this, catalog) if test.this else Term(None)
        for side in test.iter_expressions():
            constant = float(side.to_py()) if side.is_number else text_of(side, catalog)
            if constant is not None:
                yield Test(tested, operator, constant)


def _links_queries(node: exp.Column) -> bool:
    return isinstance(node.parent, exp.In) and bool(node.parent.args.get("query"))


def operations(tree: exp.Expr) -> set[str]:
    """Those of OPERATIONS that a query has. The last three count its output columns."""
    kinds = {type(node) for node in tree.walk()}
    found = {name for name, types in _OPERATIONS.items() if kinds.intersection(types)}
    found |= {"desc" if key.args.get("desc") else "asc" for key in tree.find_all(exp.Ordered)}
    outputs = tree.selects if isinstance(tree, exp.Query) else []
    if any(node.args.get("negate") for node in tree.find_all(exp.Like, exp.Is)):
        found.add("not")
    if any(output.find(exp.Count) for output in outputs):
        found.add("shows_count")
    if any(not output.find(exp.AggFunc) for output in outputs):
        found.add("shows_plain")
    if any(key.find(exp.AggFunc) for key in tree.find_all(exp.Ordered)):
        found.add("sorts_groups")
    if any(output.is_star for output in outputs):
        return found | {"star"}
    return found | {{1: "one", 2: "two"}.get(len(outputs), "many")}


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
