"""A query under examination."""

from dataclasses import dataclass

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Column
from sorgu.sql.lineage import stored_column
from sorgu.sql.parse import node_text

RANGE_TESTS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)


@dataclass(frozen=True, kw_only=True)
class Examined:
    tree: exp.Query
    sql: str
    catalog: Catalog
    dialect: str
    question: str

    def column(self, node: exp.Expr) -> Column | None:
        return stored_column(node, self.catalog)

    def stored_columns(self) -> list[tuple[exp.Column, Column]]:
        """Each use of a stored column."""
        uses = [(node, self.column(node)) for node in self.tree.find_all(exp.Column, bfs=False)]
        return [(node, column) for node, column in uses if column]

    def text(self, node: exp.Expr) -> str:
        return node_text(node, self.dialect)


def compared_with(node: exp.Expr) -> list[exp.Expr]:
    """The other operands of the comparison that `node` is an operand of."""
    test = node.parent
    if not isinstance(test, (*RANGE_TESTS, exp.EQ, exp.NEQ, exp.In)):
        return []
    return [side for side in test.iter_expressions() if side is not node]
