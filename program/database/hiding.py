"""Apply `exclude=`: hide tables and columns from the catalog and from queries."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from sqlglot import exp

from sorgu.database.schema import Reads
from sorgu.errors import InputError, QueryError
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.text import fold
from sorgu.sql.names import identifier_node, physical_tables


class Visibility:
    """What is left of a schema once `table` and `table.column` patterns are hidden."""

    def __init__(self, schema: Catalog, reads: Reads, exclude: Iterable[str]) -> None:
        self._schema = schema
        self._patterns = [_pattern(name) for name in exclude]
        tables = [
            self._strip(table)
            for table in schema.tables
            if all(self.may_read(*read) for read in [(table.name, ""), *reads.get(table.name, ())])
        ]
        kept = Catalog(tuple(table for table in tables if table.columns))
        self.catalog = Catalog(
            tuple(
                replace(table, keys=tuple(key for key in table.keys if kept.table(key.target)))
                for table in kept.tables
            )
        )

    def may_read(self, table: str, column: str) -> bool:
        if not self._patterns:
            return True
        # SQLite's own tables would give away the hidden names.
        return not table.lower().startswith("sqlite_") and not any(
            _hides(pattern, table, column) for pattern in self._patterns
        )

    def check(self, exclude: Iterable[str]) -> None:
        """Refuse a name that hides nothing: its typo would otherwise be a leak."""
        for name in exclude:
            pattern = _pattern(name)
            columns = ((t.name, c.name) for t in self._schema.tables for c in t.columns)
            if "*" not in name and not any(_hides(pattern, *column) for column in columns):
                raise InputError(f"Cannot exclude {name!r}: there is no such table or column.")

    def narrow(self, tree: exp.Query, sql: str, dialect: str) -> str:
        """Rewrite `sql` to read each partly hidden table through its visible columns alone."""
        narrowed = False
        for node in physical_tables(tree) if self._patterns else []:
            table = self.catalog.table(node.name)
            if not table or not self.may_read(node.name, ""):
                raise QueryError(f"no such table: {node.name}", sql)
            if len(table.columns) < len(self._schema[table.name].columns):
                columns = [exp.column(identifier_node(column.name)) for column in table.columns]
                # Qualified, so that a CTE of the same name cannot capture it.
                source = exp.table_(identifier_node(table.name), db="main")
                alias = identifier_node(node.alias_or_name)
                visible = exp.select(*columns).from_(source).subquery(alias)
                visible.set("joins", node.args.get("joins"))
                node.replace(visible)
                narrowed = True
        return tree.sql(dialect) if narrowed else sql

    def _strip(self, table: Table) -> Table:
        if not self._patterns:
            return table
        keys = tuple(
            key
            for key in table.keys
            if all(
                self.may_read(key.table, a) and self.may_read(key.target, b) for a, b in key.pairs
            )
        )
        columns = tuple(c for c in table.columns if self.may_read(table.name, c.name))
        return replace(table, columns=columns, keys=keys)


def _pattern(name: str) -> str:
    return fold(name.strip()).replace("[", "[[]").replace("?", "[?]")


def _hides(pattern: str, table: str, column: str) -> bool:
    if fnmatchcase(fold(table), pattern):
        return True
    return "." in pattern and bool(column) and fnmatchcase(fold(f"{table}.{column}"), pattern)
