"""Change parts of a query's text, and leave the rest as its author wrote it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokens import TokenType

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
    tokens = sqlglot.tokenize(sql, dialect)
    starts = [token.start for token in reversed(tokens) if token.start <= leaves.start]
    stops = [token.end + 1 for token in tokens if token.end + 1 >= leaves.stop]
    for start, stop in product(starts[:_MAX_UNPLACED_TOKENS], stops[:_MAX_UNPLACED_TOKENS]):
        kinds = [token.token_type for token in tokens if start <= token.start < stop]
        if kinds.count(TokenType.L_PAREN) != kinds.count(TokenType.R_PAREN):
            continue  # the parser forgives some missing brackets
        try:
            if sqlglot.parse_one(sql[start:stop], dialect) == node:
                return slice(start, stop)
        except SqlglotError:
            continue
    return None
