"""Names and literals in SQL."""

import re
from functools import cache, lru_cache

from sqlglot import Dialect, exp

from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.language.text import fold

# SQLite's keywords that can never be a bare name.
_RESERVED = frozenset(
    "add all alter and as autoincrement between case check collate commit constraint create "
    "cross current_date current_time current_timestamp default deferrable delete distinct drop "
    "else escape except exists false foreign from full group having in index inner insert "
    "intersect into is isnull join left like limit natural not nothing notnull null on or order "
    "outer primary references returning right select set table then to transaction true union "
    "unique update using values when where with".split()
)


_TITLES = {
    "sqlite": "SQLite",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "duckdb": "DuckDB",
    "tsql": "SQL Server",
}


@lru_cache(maxsize=100_000)
def identifier(name: str, dialect: str = "sqlite") -> str:
    """`name` as it must be written in SQL: bare where that is safe."""
    return identifier_node(name, dialect).sql(dialect)


def identifier_node(name: str, dialect: str = "sqlite") -> exp.Identifier:
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in _reserved(dialect)
    folded = dialect in ("postgres", "oracle") and name != name.lower()
    return exp.Identifier(this=name, quoted=folded or not plain)


def table_identifier(table: Table, dialect: str) -> str:
    return table_node(table, dialect).sql(dialect)


def table_node(table: Table, dialect: str = "sqlite") -> exp.Table:
    schema = identifier_node(table.schema, dialect) if table.qualified and table.schema else None
    return exp.Table(this=identifier_node(table.local, dialect), db=schema)


def stored(node: exp.Expr, catalog: Catalog) -> Table | None:
    """The catalog's table that `node` names."""
    return catalog.table(node.name, node.db) if isinstance(node, exp.Table) else None


@cache
def _reserved(dialect: str) -> frozenset[str]:
    if dialect == "sqlite":
        return _RESERVED
    from sqlalchemy.dialects.postgresql.base import RESERVED_WORDS

    return _RESERVED | RESERVED_WORDS | Dialect.get_or_raise(dialect).generator().RESERVED_KEYWORDS


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(cell: object) -> str:
    if isinstance(cell, str):
        return "'" + cell.replace("'", "''") + "'"
    return "NULL" if cell is None else str(cell)


def physical_tables(tree: exp.Expr) -> list[exp.Table]:
    """The references to stored tables and views: no CTEs, subqueries or table functions."""
    tables = [t for t in tree.find_all(exp.Table, bfs=False) if isinstance(t.this, exp.Identifier)]
    return [table for table in tables if table.db or not _is_cte(table)]


def _is_cte(table: exp.Table) -> bool:
    # Walking up by hand, because sqlglot's scopes miss recursion without the word RECURSIVE.
    node, inside = table.parent, []
    while node:
        inside.append(id(node))
        for cte in node.ctes if isinstance(node, exp.Query) else ():
            # Only a union can refer to itself; in another CTE, its name is still the table's.
            visible = id(cte) not in inside or isinstance(cte.this, exp.SetOperation)
            if visible and ascii_lower(cte.alias) == ascii_lower(table.name):
                return True
        node = node.parent
    return False


def ascii_lower(name: str) -> str:
    """SQLite ignores the case of ASCII letters alone when it compares names."""
    return name.encode(errors="replace").lower().decode()


def dialect_title(dialect: str) -> str:
    return _TITLES.get(dialect, dialect.title())


def table_names(sql: str, dialect: str = "sqlite") -> list[str]:
    """The tables that `sql` reads, each once, in order of appearance."""
    trees = [tree for tree in Dialect.get_or_raise(dialect).parse(sql) if tree]
    return list({fold(t.name): t.name for tree in trees for t in physical_tables(tree)}.values())


def stands_for_text(column: exp.Column) -> bool:
    """Whether a double-quoted word sits where SQL is often written with "text" for 'text'."""
    parent, role = column.parent, column.arg_key
    if isinstance(parent, exp.Predicate):
        return role != "this"
    if isinstance(parent, exp.If | exp.Case):
        return role in ("true", "false", "default")
    return not re.fullmatch(r"[^\W\d].*", column.name)
