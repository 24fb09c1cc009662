"""A query under examination."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.retrievers.catalog import Catalog, Column
from sorgu.sql.compare import Rows
from sorgu.sql.lineage import by_position, stored_column
from sorgu.sql.parse import node_text, write_query

_RANGE_TESTS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)


@dataclass(frozen=True, kw_only=True)
class Examined:
    tree: exp.Query
    sql: str
    catalog: Catalog
    dialect: str
    question: str
    run: Callable[[str], Rows] | None = None
    today: date | None = None  # as of which the question is asked

    def column(self, node: exp.Expr) -> Column | None:
        return stored_column(node, self.catalog)

    def stored_columns(self) -> list[tuple[exp.Column, Column]]:
        """Each use of a stored column."""
        uses = [(node, self.column(node)) for node in self.tree.find_all(exp.Column, bfs=False)]
        return [(node, column) for node, column in uses if column]

    def data_rules_out(self, probe: exp.Select) -> bool:
        """Whether the database has no row that shows a suspected fault. False if it cannot say."""
        if not self.run:
            return False
        if self.tree.ctes and not probe.ctes:
            probe.set("with_", self.tree.args["with_"].copy())
        try:
            return not self.run(write_query(probe.limit(1), self.dialect))
        except QueryError:  # as for a subquery that refers to the query around it
            return False

    def text(self, node: exp.Expr) -> str:
        return node_text(node, self.dialect)


def rows_of(select: exp.Select, tests: Sequence[exp.Expr] = ()) -> exp.Select:
    """A query for the rows that `select` reads and keeps, if they pass `tests` too."""
    rows = select.copy()
    for clause in ("distinct", "group", "having", "qualify", "order", "limit", "offset"):
        rows.set(clause, None)
    return rows.select("1", append=False).where(*tests)


def compared_with(node: exp.Expr) -> list[exp.Expr]:
    """The other operands of the comparison that `node` is an operand of."""
    test = node.parent
    if not isinstance(test, (*_RANGE_TESTS, exp.EQ, exp.NEQ, exp.In)):
        return []
    return [side for side in test.iter_expressions() if side is not node]


def is_ordered(node: exp.Column) -> bool:
    """Whether the order of a column's cells matters: it is sorted, or tested against a bound."""
    if isinstance(node.parent, (exp.Ordered, exp.Min, exp.Max, *_RANGE_TESTS)):
        return True
    select = node.parent_select
    if not select or not select.args.get("order"):
        return False
    return any(by_position(key.this, select) is node for key in select.args["order"].expressions)
