"""The constants of a query, where they stand in its text, and what they are compared with."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from sorgu.knowledge.scopes import Origin, origin, scopes
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.words import Span

Comparison = Literal["=", "<>", "<", "<=", ">", ">=", "like", "limit", ""]
Edit = tuple[Span, str]

_COMPARISONS: dict[type[exp.Expr], Comparison] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.In: "=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.Like: "like",
}
_MIRRORED: dict[Comparison, Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# These give a constant its type and leave its value alone.
_TYPING = (exp.Cast, exp.Paren, exp.Date, exp.TsOrDsToDate, exp.DateStrToDate)


@dataclass(frozen=True, kw_only=True)
class Constant:
    text: str
    is_string: bool
    span: Span
    node: exp.Expr
    comparison: Comparison = ""  # read as: the subject is … the constant
    subject: exp.Expr | None = None
    predicate: exp.Expr | None = None
    column: Origin | None = None  # the subject, if that is a stored column


def constants(query: exp.Query, catalog: Catalog) -> list[Constant]:
    origins = {
        id(column): origin(column, scope, catalog)
        for scope in scopes(query)
        for column in scope.find_all(exp.Column)
    }
    found = []
    for node in query.find_all(exp.Literal, exp.National, bfs=False):
        if "start" not in node.meta:  # sqlglot made it, as it does for a date's format
            continue
        comparison, subject, predicate = _comparison(node)
        found.append(
            Constant(
                text=node.name,
                is_string=node.is_string or isinstance(node, exp.National),
                span=(node.meta["start"], node.meta["end"] + 1),
                node=node,
                comparison=comparison,
                subject=subject,
                predicate=predicate,
                column=origins.get(id(subject)),
            )
        )
    return found


def edited(sql: str, edits: Iterable[Edit]) -> str:
    """Changing the text, and not the tree, leaves the rest exactly as its author wrote it."""
    for (start, end), text in sorted(edits, reverse=True):
        sql = sql[:start] + text + sql[end:]
    return sql


def _comparison(node: exp.Expr) -> tuple[Comparison, exp.Expr | None, exp.Expr | None]:
    while isinstance(node.parent, _TYPING) and _is_only_argument(node):
        node = node.parent
    parent = node.parent
    if isinstance(parent, exp.Limit | exp.Fetch):
        return "limit", None, parent
    if isinstance(parent, exp.Between) and node.arg_key != "this":
        return ">=" if node.arg_key == "low" else "<=", parent.this, parent
    if parent is None or type(parent) not in _COMPARISONS:
        return "", None, None
    comparison = _COMPARISONS[type(parent)]
    if node.arg_key == "this":
        return _MIRRORED.get(comparison, comparison), parent.args.get("expression"), parent
    return comparison, parent.this, parent


def _is_only_argument(node: exp.Expr) -> bool:
    siblings = node.parent.iter_expressions() if node.parent else ()
    return all(other is node or isinstance(other, exp.DataType) for other in siblings)
