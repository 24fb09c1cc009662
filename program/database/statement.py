"""A query's own text, with the few edits that the guard makes before it is sent."""

from dataclasses import dataclass, field
from functools import cached_property

from sqlglot import Dialect, exp
from sqlglot.tokens import Token

from sorgu.database.engines import Rules, rules_for
from sorgu.errors import QueryError
from sorgu.sql.names import cte_named

UNCHECKED = "The query uses syntax that cannot be checked: write it more simply."


@dataclass
class Statement:
    """The text is never rendered from the tree, since sqlglot would change what it means."""

    sql: str  # as it was given
    source: str  # what the positions in `tree` count in: `sql`, perhaps with comments blanked
    tree: exp.Query
    dialect: str
    _edits: dict[tuple[int, int], str] = field(default_factory=dict)

    @property
    def rules(self) -> Rules:
        return rules_for(self.dialect)

    @property
    def text(self) -> str:
        """What to send."""
        return self.text_with({})

    def text_with(self, edits: dict[tuple[int, int], str]) -> str:
        text = self.source
        for (start, end), new in sorted((self._edits | edits).items(), reverse=True):
            text = f"{text[:start]}{new}{text[end:]}"
        return text

    @cached_property
    def tokens(self) -> list[Token]:
        return Dialect.get_or_raise(self.dialect).tokenize(self.source)

    @cached_property
    def parsed_positions(self) -> set[int]:
        """Where the tree's names and literals start. sqlglot drops arguments it does not expect."""
        return {node.meta["start"] for node in self.tree.walk() if "start" in node.meta}

    @cached_property
    def tables(self) -> list[exp.Table]:
        """The references to stored tables and views."""
        return [table for table in named_tables(self.tree) if not self.cte(table)]

    def cte(self, table: exp.Table) -> exp.CTE | None:
        """The CTE that this engine takes `table` for."""
        cte = cte_named(table)
        if not cte or not self.rules.recursion_needs_keyword:
            return cte
        clause = cte.parent
        assert isinstance(clause, exp.With)
        if clause.args.get("recursive"):
            return cte
        ancestor = table.parent
        while ancestor and ancestor.parent is not clause:
            ancestor = ancestor.parent
        is_defined_before = ancestor is None or (cte.index or 0) < (ancestor.index or 0)
        return cte if is_defined_before else None

    def span(self, first: exp.Expr, last: exp.Expr | None = None) -> tuple[int, int]:
        """Where a name or literal stands, or a run of them."""
        try:
            return first.meta["start"], (last or first).meta["end"] + 1
        except KeyError:
            raise QueryError(UNCHECKED, self.sql) from None

    def written(self, name: exp.Expr) -> str:
        start, end = self.span(name)
        return self.source[start:end]

    def replace(self, span: tuple[int, int], new: str) -> None:
        self._edits[span] = new

    def replace_table(self, table: exp.Table, source: str) -> None:
        """Read `source` in place of a table, under the name that the query knows it by."""
        alias = "" if table.alias else f" {self.written(table.this)}"
        self.replace(self.span(table.parts[0], table.this), f"{source}{alias}")


def named_tables(tree: exp.Expr) -> list[exp.Table]:
    """Tables, views and CTEs, but no table functions."""
    tables = tree.find_all(exp.Table, bfs=False)
    return [table for table in tables if isinstance(table.this, exp.Identifier)]
