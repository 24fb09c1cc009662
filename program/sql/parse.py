"""The parser's half of the guard: one read-only statement, of bounded size."""

import re
from itertools import pairwise
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError
from sqlglot.tokens import Token, TokenType

from sorgu.errors import LimitError, QueryError, RefusedError

MAX_LENGTH = 20_000
MAX_DEPTH = 24
MAX_BARE_JOINS = 8  # sqlglot's time doubles with each JOIN that has no condition

WRITE_WORDS = frozenset(
    "ALTER ANALYZE ATTACH BEGIN CALL COMMIT COPY CREATE DELETE DETACH DROP EXEC EXECUTE GRANT "
    "INSERT INSTALL LOAD LOCK MERGE PRAGMA REINDEX RELEASE RENAME REPLACE REVOKE ROLLBACK "
    "SAVEPOINT SET TRUNCATE UPDATE VACUUM".split()
)
_TABLE_FUNCTIONS = {"json_each", "json_tree"}
_TRIPPED = (AttributeError, IndexError, TypeError, ValueError)  # sqlglot, on a call like YEAR()
_MALFORMED = "The SQL calls a function with arguments that it does not take."
_WRITE = "Only a query that reads is allowed; this one would change data, files or settings."


def parse_query(sql: str, dialect: str) -> exp.Query:
    """Return the syntax tree of `sql` if it is exactly one query that only reads."""
    if len(sql) > MAX_LENGTH:
        raise LimitError(f"The query is longer than {MAX_LENGTH:,} characters.", sql)
    tokens, statements = _parse(sql, dialect)
    if any(tree.find(exp.DML, exp.DDL, exp.Into, exp.Lock, exp.Command) for tree in statements):
        raise RefusedError(_WRITE, sql)
    tree = statements[0] if len(statements) == 1 else None
    if isinstance(tree, exp.Pivot):  # DuckDB's PIVOT is a statement too
        tree = exp.Select(expressions=[exp.Star()], from_=exp.From(this=exp.Subquery(this=tree)))
    if not isinstance(tree, exp.Query):
        raise QueryError("Exactly one SELECT statement is expected.", sql)
    if dialect == "sqlite":  # a server's functions are checked against a list, wherever they stand
        _check_table_functions(tree, sql)
    _keep_joins_bare(tree, tokens)
    return tree


def write_query(tree: exp.Expr, dialect: str, **options: Any) -> str:
    try:
        return tree.sql(dialect, **options)
    except (SqlglotError, *_TRIPPED):
        raise QueryError(_MALFORMED, "") from None


def node_text(node: exp.Expr, dialect: str) -> str:
    """A part of a query, to quote in a message."""
    return node.sql(dialect, comments=False, unsupported_level=ErrorLevel.IGNORE).strip()


def _parse(sql: str, dialect: str) -> tuple[list[Token], list[exp.Expr]]:
    reader = Dialect.get_or_raise(dialect)
    try:
        tokens = reader.tokenize(sql)
        _refuse_writes(tokens, sql)
        _check_size(tokens, sql)
        trees = reader.parser().parse(tokens, sql)
    except ParseError as error:
        near = error.errors[0]["highlight"] if error.errors else ""
        raise QueryError(f'The SQL has a syntax error near "{near}".', sql) from None
    except SqlglotError:
        raise QueryError("The SQL has an unclosed quote or comment.", sql) from None
    except RecursionError:
        raise LimitError("The query is nested too deeply.", sql) from None
    except _TRIPPED:
        raise QueryError(_MALFORMED, sql) from None
    return tokens, [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]


def _refuse_writes(tokens: list[Token], sql: str) -> None:
    opens_statement, unpivots = True, False
    for position, token in enumerate(tokens):
        if opens_statement and re.split(r"\s", token.text.upper())[0] in WRITE_WORDS:
            raise RefusedError(_WRITE, sql)
        if token.token_type == TokenType.INTO:
            following = [later.text.upper() for later in tokens[position + 1 : position + 2]]
            if not unpivots or following != ["NAME"]:  # DuckDB's UNPIVOT … INTO NAME only reads
                raise RefusedError(_WRITE, sql)
        opens_statement = token.token_type == TokenType.SEMICOLON
        unpivots = unpivots or token.token_type == TokenType.UNPIVOT


def _check_size(tokens: list[Token], sql: str) -> None:
    depth = bare_joins = 0
    for token in tokens:
        if token.token_type == TokenType.L_PAREN:
            depth += 1
        elif token.token_type == TokenType.R_PAREN:
            depth -= 1
        elif token.token_type == TokenType.JOIN:
            bare_joins += 1
        elif token.token_type in (TokenType.ON, TokenType.USING):
            bare_joins = max(0, bare_joins - 1)
        if depth > MAX_DEPTH:
            raise LimitError(f"The query is nested more than {MAX_DEPTH} levels deep.", sql)
        if bare_joins > MAX_BARE_JOINS:
            raise LimitError(f"The query has over {MAX_BARE_JOINS} joins with no condition.", sql)


def _check_table_functions(tree: exp.Query, sql: str) -> None:
    for table in tree.find_all(exp.Table):
        if isinstance(table.this, exp.Func) and table.this.name.lower() not in _TABLE_FUNCTIONS:
            raise RefusedError("Only tables and views may be read, not files or functions.", sql)


def _keep_joins_bare(tree: exp.Query, tokens: list[Token]) -> None:
    """sqlglot reads a JOIN that lacks its ON as CROSS JOIN or ON TRUE, which look intended.

    Written back so, a query that an engine refuses would run, and pair every row with every other.
    """
    pairs = list(pairwise(token.token_type for token in tokens))
    says_on_true = (TokenType.ON, TokenType.TRUE) in pairs
    after_plain_join = {
        tokens[position + 2].start
        for position, (before, kind) in enumerate(pairs[:-1])
        if kind == TokenType.JOIN and before != TokenType.CROSS
    }
    for join in tree.find_all(exp.Join):
        if not isinstance(join.this, exp.Table) or join.method or join.args.get("using"):
            continue
        condition = join.args.get("on")
        is_bare = condition is None or (condition == exp.true() and not says_on_true)
        if is_bare and any(part.meta.get("start") in after_plain_join for part in join.this.parts):
            join.set("on", None)
            join.set("kind", None if join.side else "INNER")
