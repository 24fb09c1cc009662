"""Change parts of a query's text, and leave the rest as its author wrote it."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokens import Token, TokenType

from sorgu.message import Message

_MAX_UNPLACED_TOKENS = 6  # before or after an expression's names and literals, as in `AS TEXT))`


@dataclass(frozen=True, kw_only=True)
class Edit:
    span: slice
    text: str
    change: Message | None = None  # None for an edit that only follows from another


def apply_edits(sql: str, edits: Iterable[Edit]) -> tuple[str, list[Message]]:
    """The edited text, and each change once. Of two edits that overlap, the first is made."""
    pieces, changes, done = [], [], 0
    for edit in sorted(edits, key=lambda edit: edit.span.start):
        if edit.span.start < done or sql[edit.span] == edit.text:
            continue
        pieces += [sql[done : edit.span.start], edit.text]
        done = edit.span.stop
        if edit.change and edit.change not in changes:
            changes.append(edit.change)
    return "".join(pieces) + sql[done:], changes


def leaf_span(node: exp.Expr) -> slice | None:
    """Where the names and literals of `node` stand, from the first to the last."""
    places = [part.meta for part in node.walk() if "start" in part.meta]
    if not places:
        return None
    return slice(min(p["start"] for p in places), max(p["end"] for p in places) + 1)


def find_span(node: exp.Expr, sql: str, dialect: str) -> slice | None:
    """Where a whole expression stands.

    sqlglot records no place for keywords and brackets, so the span of the names and literals is
    widened until its text reads as the same expression.
    """
    leaves = leaf_span(node)
    if not leaves or isinstance(node, exp.Column | exp.Literal | exp.Identifier):
        return leaves
    tokens = _tokens(sql, dialect)
    first = bisect_left(tokens, leaves.start, key=lambda token: token.start)
    last = bisect_left(tokens, leaves.stop - 1, key=lambda token: token.end)
    for before, after in product(range(_MAX_UNPLACED_TOKENS), repeat=2):
        widened = tokens[max(first - before, 0) : last + after + 1]
        span = slice(widened[0].start, widened[-1].end + 1)
        if _is_balanced(widened) and _reads_as(sql[span], node, dialect):
            return span
    return None


@lru_cache(maxsize=1)
def _tokens(sql: str, dialect: str) -> list[Token]:
    return sqlglot.tokenize(sql, dialect)


def _is_balanced(tokens: list[Token]) -> bool:
    """The parser forgives some missing brackets."""
    kinds = [token.token_type for token in tokens]
    return kinds.count(TokenType.L_PAREN) == kinds.count(TokenType.R_PAREN)


def _reads_as(text: str, node: exp.Expr, dialect: str) -> bool:
    try:
        return sqlglot.parse_one(text, dialect) == node
    except SqlglotError:
        return False
