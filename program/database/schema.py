"""What a database says of itself, before anything is hidden."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError

from sorgu.database.statement import Statement
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.sql.names import stored

Place = tuple[str, str]  # a table and one of its columns


@dataclass(frozen=True, kw_only=True)
class Schema:
    catalog: Catalog
    dialect: str
    definitions: Mapping[str, str]  # each view's SQL; empty where the role may not read it
    reads: Mapping[str, set[Place]] = field(default_factory=dict)  # of views, if the engine tells
    # By table and generated column; empty where the role may not read it.
    formulas: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    inherits: Sequence[tuple[str, str]] = ()  # a table, and the parent that also shows its rows
    functions: frozenset[str] = frozenset()  # those known only to compute a value

    def definition(self, view: str) -> Statement | None:
        """The query behind a view; None if it cannot be read."""
        return self.query(self.definitions[view])

    def query(self, sql: str) -> Statement | None:
        """The query in some of the database's own SQL; None if it cannot be read."""
        try:
            trees = Dialect.get_or_raise(self.dialect).parse(sql)
        except (SqlglotError, RecursionError, AttributeError, IndexError, TypeError, ValueError):
            return None
        query = trees[0].find(exp.Query) if trees and trees[0] else None
        return Statement(sql, sql, query, self.dialect) if query else None

    def sources(self, node: exp.Table, view: Table) -> list[Table]:
        """What a name in a view may mean: a table in the view's schema or in the default one."""
        found = stored(node, self.catalog), self.catalog.table(node.name, node.db or view.schema)
        return list({table.name: table for table in found if table}.values())
