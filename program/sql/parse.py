"""The parser's half of the guard: one read-only statement, of bounded size."""

import re
from itertools import accumulate
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError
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
    reader = Dialect.get_or_raise(dialect)
    try:
        tokens = reader.tokenize(sql)
        _check_tokens(tokens, sql)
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
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if any(tree.find(exp.DML, exp.DDL, exp.Into, exp.Lock, exp.Command) for tree in statements):
        raise RefusedError(_WRITE, sql)
    if len(statements) != 1 or not isinstance(statements[0], exp.Query):
        raise QueryError("Exactly one SELECT statement is expected.", sql)
    # A server's functions are checked against a list, wherever they stand.
    for table in statements[0].find_all(exp.Table) if dialect == "sqlite" else ():
        if isinstance(table.this, exp.Func) and table.this.name.lower() not in _TABLE_FUNCTIONS:
            raise RefusedError("Only tables and views may be read, not files or functions.", sql)
    if dialect != "sqlite" and all(token.token_type != TokenType.CROSS for token in tokens):
        # sqlglot reads a JOIN that lacks its ON as a CROSS JOIN, which would look intended.
        for join in (join for join in statements[0].find_all(exp.Join) if join.kind == "CROSS"):
            join.set("kind", None)
            join.set("on", exp.true())
    return statements[0]


def write_query(tree: exp.Expr, dialect: str, **options: Any) -> str:
    try:
        return tree.sql(dialect, **options)
    except (SqlglotError, *_TRIPPED):
        raise QueryError(_MALFORMED, "") from None


def _check_tokens(tokens: list[Token], sql: str) -> None:
    kinds = [token.token_type for token in tokens]
    for before, token in zip([TokenType.SEMICOLON, *kinds], tokens, strict=False):
        opens = before == TokenType.SEMICOLON and re.split(r"\s", token.text.upper())[0]
        if opens in WRITE_WORDS or token.token_type == TokenType.INTO:
            raise RefusedError(_WRITE, sql)
    steps = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
    if max(accumulate(steps.get(kind, 0) for kind in kinds), default=0) > MAX_DEPTH:
        raise LimitError(f"The query is nested more than {MAX_DEPTH} levels deep.", sql)
    bare = 0
    for kind in kinds:
        bare = max(0, bare + (kind == TokenType.JOIN) - (kind in (TokenType.ON, TokenType.USING)))
        if bare > MAX_BARE_JOINS:
            raise LimitError(f"The query has over {MAX_BARE_JOINS} joins with no condition.", sql)
