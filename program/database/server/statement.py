"""Turn a query that the parser has passed into the statement that a server may run."""

import re

from sqlglot import exp
from sqlglot.errors import ErrorLevel

from sorgu.database.hiding import Visibility
from sorgu.database.server.functions import check_calls
from sorgu.errors import QueryError, RefusedError
from sorgu.retrievers.language.text import fold
from sorgu.sql.names import physical_tables, stored
from sorgu.sql.parse import parse_query, write_query

# Variables, hints and catalog commands, which can set things, take locks or show hidden names.
_BARRED = (
    exp.Describe,
    exp.Hint,
    exp.NextValueFor,
    exp.Parameter,
    exp.Placeholder,
    exp.SessionParameter,
    exp.Show,
    exp.Summarize,
    exp.WithTableHint,
)
_NAME_PLACES = (exp.Select, exp.Alias, exp.Ordered, exp.Group, exp.Distinct, exp.AggFunc)


def guarded(
    sql: str, tree: exp.Query, visible: Visibility, dialect: str, functions: frozenset[str]
) -> exp.Query:
    """The server is sent sqlglot's own rendering, so that no comment or odd quoting hides code."""
    if dialect == "mysql":
        _check_quotes(sql, tree)
    tree = parse_query(text := _render(tree, dialect, sql), dialect)
    if _render(tree, dialect, sql) != text:
        raise QueryError("The query uses syntax that cannot be checked: write it more simply.", sql)
    if tree.find(*_BARRED) or any(fold(c.name) == "nextval" for c in tree.find_all(exp.Column)):
        raise RefusedError("Variables, sequences, hints and commands are not allowed.", sql)
    check_calls(text, tree, dialect, sql, functions)
    tables = physical_tables(tree)
    for node in tables:  # system tables, and files named as tables, are in no catalog
        if node.catalog or not stored(node, visible.catalog):
            raise QueryError(f"no such table: {'.'.join(part.name for part in node.parts)}", sql)
    _rename_ctes(tree, {id(node) for node in tables})
    visible.narrow(tree, sql, dialect)
    return tree


def limited(tree: exp.Query, rows: int, dialect: str) -> str:
    """A server that knows the row limit can plan for it, and MySQL sends every row otherwise."""
    limit = tree.args.get("limit")
    own = limit and not limit.args.get("limit_options") and limit.expression
    if not rows or not limit or (own and own.is_int and own.to_py() > rows):
        tree = tree.limit(rows)
    return write_query(tree, dialect, comments=False)


def _render(tree: exp.Query, dialect: str, sql: str) -> str:
    try:
        return write_query(tree, dialect, comments=False, unsupported_level=ErrorLevel.RAISE)
    except QueryError:
        raise QueryError("The query uses syntax that this database does not have.", sql) from None


def _rename_ctes(tree: exp.Query, physical: set[int]) -> None:
    """A name that we take for a CTE, and the server does not, must then find no table at all."""

    def renamed(name: exp.Identifier) -> exp.Identifier:
        return exp.to_identifier("sorgu_" + re.sub(r"\W", "_", fold(name.name)), quoted=True)

    for node in list(tree.find_all(exp.Table)):
        if id(node) not in physical and isinstance(node.this, exp.Identifier):
            node.set("alias", node.args.get("alias") or exp.TableAlias(this=node.this.copy()))
            node.set("this", renamed(node.this))
    for cte in tree.find_all(exp.CTE):
        cte.args["alias"].set("this", renamed(cte.args["alias"].this))


def _check_quotes(sql: str, tree: exp.Query) -> None:
    """MySQL reads "name" as text, and would return a column full of that word."""
    for node in tree.find_all(exp.Literal):
        subject = isinstance(node.parent, exp.Predicate) and node.arg_key == "this"
        quoted = sql[node.meta.get("start", 0)] == '"'
        if quoted and (subject or isinstance(node.parent, _NAME_PLACES)):
            raise QueryError(f'"{node.name}" is text here: write a name in backticks.', sql)
