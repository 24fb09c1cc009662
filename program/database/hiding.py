"""Apply `exclude=`: hide tables and columns from the catalog and from queries."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from sqlglot import exp

from sorgu.errors import InputError, QueryError
from sorgu.retrievers.catalog import Catalog, Key, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.names import identifier_node, physical_tables, stored, table_node

Reads = dict[str, set[tuple[str, str]]]  # the (table, column) pairs behind each view
ANYTHING = ("*", "*")  # what a view reads whose definition is unknown


@dataclass(frozen=True)
class Policy:
    """What the owner of a database has chosen to hide, show and allow."""

    exclude: tuple[str, ...] = ()
    includes: tuple[tuple[str, ...], ...] = ()  # a name must be in every one of these lists
    reveal: tuple[str, ...] = ()
    functions: frozenset[str] = frozenset()
    masks: bool = True


class Visibility:
    """What is left of a schema once `table` and `table.column` patterns are hidden."""

    def __init__(self, schema: Catalog, reads: Reads, policy: Policy) -> None:
        self._schema, self.policy = schema, policy
        self._patterns = [_pattern(name) for name in policy.exclude]
        tables = [
            replace(table, columns=tuple(c for c in table.columns if self._shows(table, c.name)))
            for table in schema.tables
            if all(self.may_read(*read) for read in reads.get(table.name, ()))
        ]
        kept = Catalog(tuple(table for table in tables if table.columns))
        self.catalog = Catalog(
            tuple(replace(t, keys=tuple(k for k in t.keys if _joins(k, kept))) for t in kept.tables)
        )

    def may_read(self, table: str, column: str) -> bool:
        if not self._patterns:
            return True
        # SQLite's own tables would give away the hidden names.
        if table.lower().startswith("sqlite_") or (table, column) == ANYTHING:
            return False
        return self._shows(self._schema.table(table) or Table(table, ()), column)

    def check(self, exclude: Iterable[str]) -> None:
        """Refuse a name that hides nothing: its typo would otherwise be a leak."""
        for name in exclude:
            pattern = _pattern(name)
            columns = ((table, c.name) for table in self._schema.tables for c in table.columns)
            if "*" not in name and not any(_hides(pattern, *column) for column in columns):
                raise InputError(f"Cannot exclude {name!r}: there is no such table or column.")

    def narrow(self, tree: exp.Query, sql: str, dialect: str) -> bool:
        """Make `tree` read each partly hidden table through its visible columns alone.

        Returns whether it changed.
        """
        narrowed = False
        for node in physical_tables(tree) if self._patterns else []:
            whole = stored(node, self._schema)
            table = self.catalog.table(whole.name) if whole else None
            if not whole or not table or table.name != whole.name:
                raise QueryError(f"no such table: {node.name}", sql)
            if len(table.columns) < len(whole.columns):
                columns = [exp.column(identifier_node(c.name, dialect)) for c in table.columns]
                # Qualified, so that a CTE of the same name cannot capture it.
                source = table_node(replace(table, qualified=True), dialect)
                visible = exp.select(*columns).from_(source).subquery()
                visible.set("alias", node.args.get("alias") or exp.TableAlias(this=node.this))
                visible.set("joins", node.args.get("joins"))
                node.replace(visible)
                narrowed = True
        for column in tree.find_all(exp.Column) if narrowed else ():
            column.set("db", None)  # a subquery is in no schema
        return narrowed

    def _shows(self, table: Table, column: str) -> bool:
        return not any(_hides(pattern, table, column) for pattern in self._patterns)


def _pattern(name: str) -> str:
    return fold(name.strip()).replace("[", "[[]").replace("?", "[?]")


def _hides(pattern: str, table: Table, column: str) -> bool:
    """A name without a schema hides that table in every schema."""
    names = {table.name, table.local}
    if "." in pattern and not pattern.startswith("*"):
        names.add(f"{table.schema}.{table.local}")
    names |= {f"{name}.{column}" for name in names if column and "." in pattern}
    return any(fnmatchcase(fold(name), pattern) for name in names)


def _joins(key: Key, catalog: Catalog) -> bool:
    own, target = catalog.table(key.table), catalog.table(key.target)
    return bool(own and target and all(own.column(a) and target.column(b) for a, b in key.pairs))
