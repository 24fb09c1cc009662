"""The taint of what a query reads out of JSON by a path."""

import re
from dataclasses import replace

from sqlglot import exp

from sorgu.database.secrets.names import Hint, hint, is_secret
from sorgu.database.secrets.taint import CLEAR, Level, Taint, computed
from sorgu.retrievers.language.text import fold

_EXTRACTIONS = (
    exp.JSONBExtract,
    exp.JSONBExtractScalar,
    exp.JSONExtract,
    exp.JSONExtractScalar,
    exp.JSONValue,
)
_PATH_KEY = re.compile(r"[^\W\d][\w -]*")


def extraction(node: exp.Expr) -> tuple[exp.Expr, list[str]] | None:
    """A document, and the keys of the one path that is read from it."""
    if isinstance(node, exp.Lambda) and len(node.expressions) == 1:  # sqlglot's f(doc -> 'key')
        document, steps = node.expressions[0], [node.this]
    elif isinstance(node, exp.Anonymous) and node.name.lower().startswith("jsonb_extract_path"):
        document, steps = next(iter(node.expressions), node), node.expressions[1:]
    elif isinstance(node, (*_EXTRACTIONS, exp.Bracket)):
        document, *steps = node.iter_expressions()
    else:
        return None
    is_one_path = len(steps) == 1 or isinstance(node, exp.Anonymous)
    if not steps or not is_one_path:
        return None
    keys = []
    for step in steps:
        if not isinstance(step, exp.Literal | exp.JSONPath):
            return None
        path = step.name if isinstance(step, exp.Literal) else step.sql()
        if "*" in path or ".." in path or "?" in path or "\\" in path:
            return None
        keys += _PATH_KEY.findall(path)
    if isinstance(node, exp.Bracket) and not keys:  # a letter of a text, or an item of a list
        return None
    return document, keys


def extracted(taint: Taint, keys: list[str]) -> Taint:
    if taint.level == Level.REVEALED:
        return computed([taint])
    if taint.level == Level.CLEAR:
        # The rows that were judged may not have had this key.
        is_named = any(hint(name) in (Hint.SURE, Hint.IBAN) for name in keys)
        if not is_named:
            return CLEAR
        return replace(taint, level=Level.WHOLE, is_mixed=not taint.sources)  # it may be a literal
    if taint.level != Level.DOCUMENT:
        return computed([taint])
    names = {fold(name) for name in keys}
    if any(is_secret(name) for name in keys) or any(
        not path or set(_PATH_KEY.findall(path[-1])) <= names for path in taint.paths
    ):
        return taint.at(Level.WHOLE)
    inside = frozenset(p for p in taint.paths if names <= set(_PATH_KEY.findall("/".join(p))))
    return replace(taint, paths=inside) if inside else CLEAR
