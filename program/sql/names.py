"""Names and literals in SQL."""

import re
from functools import cache, lru_cache

from sqlglot import Dialect, exp

from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.dialects import engine

# SQLite's keywords that can never be a bare name.
_RESERVED = frozenset(
    "add all alter and as autoincrement between case check collate commit constraint create "
    "cross current_date current_time current_timestamp default deferrable delete distinct drop "
    "else escape except exists false foreign from full group having in index inner insert "
    "intersect into is isnull join left like limit natural not nothing notnull null on or order "
    "outer primary references returning right select set table then to transaction true union "
    "unique update using values when where with".split()
)


@lru_cache(maxsize=100_000)
def identifier(name: str, dialect: str = "sqlite") -> str:
    """`name` as it must be written in SQL: bare where that is safe."""
    return identifier_node(name, dialect).sql(dialect)


def identifier_node(name: str, dialect: str = "sqlite") -> exp.Identifier:
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in _reserved(dialect)
    changes_case = engine(dialect).quotes_capitals and name != name.lower()
    unreadable = engine(dialect).quotes_non_ascii and not name.isascii()
    return exp.Identifier(this=name, quoted=changes_case or unreadable or not plain)


def table_identifier(table: Table, dialect: str) -> str:
    return ".".join(identifier(name, dialect) for name in _path(table, dialect))


def table_node(table: Table, dialect: str = "sqlite") -> exp.Table:
    nodes = [identifier_node(name, dialect) for name in reversed(_path(table, dialect))]
    return exp.Table(**dict(zip(("this", "db", "catalog"), nodes, strict=False)))


def _path(table: Table, dialect: str) -> list[str]:
    if not (table.qualified and table.schema):
        return [table.local]
    schemas = table.schema.split(".", 1) if engine(dialect).has_catalogs else [table.schema]
    return [*schemas, table.local]


def stored(node: exp.Expr, catalog: Catalog) -> Table | None:
    """The catalog's table that `node` names."""
    if not isinstance(node, exp.Table):
        return None
    in_catalog = catalog.table(node.name, f"{node.catalog}.{node.db}") if node.catalog else None
    return in_catalog or catalog.table(node.name, node.db)


@cache
def _reserved(dialect: str) -> frozenset[str]:
    if dialect == "sqlite":
        return _RESERVED
    from sqlalchemy.dialects.postgresql.base import RESERVED_WORDS

    return _RESERVED | RESERVED_WORDS | Dialect.get_or_raise(dialect).generator().RESERVED_KEYWORDS


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(cell: object, dialect: str = "sqlite") -> str:
    if isinstance(cell, str):
        prefix = "" if cell.isascii() else engine(dialect).unicode_prefix
        return prefix + exp.Literal.string(cell).sql(dialect)
    return "NULL" if cell is None else str(cell)


def physical_tables(tree: exp.Expr) -> list[exp.Table]:
    """The references to stored tables and views: no CTEs, subqueries or table functions."""
    tables = [t for t in tree.find_all(exp.Table, bfs=False) if isinstance(t.this, exp.Identifier)]
    return [table for table in tables if not cte_named(table)]


def cte_named(table: exp.Table) -> exp.CTE | None:
    """The CTE that `table` refers to, if it does."""
    if table.db:
        return None
    # Walking up by hand, because sqlglot's scopes miss recursion without the word RECURSIVE.
    node, inside = table.parent, []
    while node:
        inside.append(id(node))
        for cte in node.ctes if isinstance(node, exp.Query) else ():
            # Only a union can refer to itself; in another CTE, its name is still the table's.
            visible = id(cte) not in inside or isinstance(cte.this, exp.SetOperation)
            if visible and ascii_lower(cte.alias) == ascii_lower(table.name):
                return cte
        node = node.parent
    return None


def ascii_lower(name: str) -> str:
    """SQLite ignores the case of ASCII letters alone when it compares names."""
    return name.encode(errors="replace").lower().decode()


def dialect_title(dialect: str) -> str:
    return engine(dialect).title


def table_names(sql: str, dialect: str = "sqlite") -> list[str]:
    """The tables that `sql` reads, each once, in order of appearance."""
    trees = [tree for tree in Dialect.get_or_raise(dialect).parse(sql) if tree]
    tables = [table for tree in trees for table in physical_tables(tree)]
    return list({fold(table.name): table.name for table in tables}.values())


def stands_for_text(column: exp.Column) -> bool:
    """Whether a double-quoted word sits where SQL is often written with "text" for 'text'."""
    parent, role = column.parent, column.arg_key
    if isinstance(parent, exp.Predicate):
        return role != "this"
    if isinstance(parent, exp.If | exp.Case):
        return role in ("true", "false", "default")
    return not re.fullmatch(r"[^\W\d].*", column.name)
