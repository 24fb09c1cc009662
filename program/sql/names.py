"""Names and literals in SQL."""

import re
from functools import lru_cache

from sqlglot import Dialect, exp

from sorgu.retrievers.text import fold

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
def identifier(name: str) -> str:
    """`name` as it must be written in SQL: bare where that is safe."""
    return name if _is_bare(name) else quote(name)


def identifier_node(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=not _is_bare(name))


def _is_bare(name: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d]\w*", name)) and name.lower() not in _RESERVED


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
    node = table.parent
    while node:
        if isinstance(node, exp.Query) and any(
            ascii_lower(cte.alias) == ascii_lower(table.name) for cte in node.ctes
        ):
            return True
        node = node.parent
    return False


def ascii_lower(name: str) -> str:
    """SQLite ignores the case of ASCII letters alone when it compares names."""
    return name.encode(errors="replace").lower().decode()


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
