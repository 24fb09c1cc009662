"""Rewrite the syntax of other databases that sqlglot leaves as it is for SQLite."""

import sqlglot
from sqlglot import exp

_DATE_PARTS = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M"}
_RENAMED = {"len": "LENGTH", "nvl": "COALESCE", "getdate": "DATETIME", "now": "DATETIME"}


def rewrite_for_sqlite(tree: exp.Query) -> None:
    for node in list(tree.find_all(exp.All, exp.Any)):
        if isinstance(node.parent, exp.Binary) and isinstance(node.this.unnest(), exp.Query):
            _quantified(node.parent, node)
    for call in list(tree.find_all(exp.Year, exp.Month, exp.Day, exp.Extract)):
        extracts = isinstance(call, exp.Extract)
        part, value = (call.name, call.expression) if extracts else (call.key, call.this)
        if isinstance(value, exp.TsOrDsToDate):
            value = value.this
        if code := _DATE_PARTS.get(part.lower()):
            text = exp.Anonymous(this="STRFTIME", expressions=[exp.Literal.string(code), value])
            call.replace(exp.cast(text, "INTEGER"))
    for function in tree.find_all(exp.Anonymous):
        function.set("this", _RENAMED.get(function.name.lower(), function.name))


def _quantified(comparison: exp.Binary, quantifier: exp.Expr) -> None:
    """`x > ALL (q)` and its kin, with their meaning for no rows and for NULLs."""
    value, query = comparison.this, quantifier.this.unnest()
    every = isinstance(quantifier, exp.All)
    if isinstance(comparison, exp.NEQ if every else exp.EQ):
        among = value.isin(query=query)
        comparison.replace(exp.not_(among) if every else among)
    elif isinstance(comparison, exp.GT | exp.GTE | exp.LT | exp.LTE):
        end = "MAX" if isinstance(comparison, exp.GT | exp.GTE) == every else "MIN"
        bound = f"CASE WHEN COUNT(v) = COUNT(*) THEN {end}(v) END" if every else f"{end}(v)"
        limit = sqlglot.parse_one(f"(WITH _all(v) AS (SELECT 1) SELECT {bound} FROM _all)")
        limit.this.ctes[0].set("this", query.copy())
        test: exp.Expr = type(comparison)(this=value.copy(), expression=limit)
        if every:
            test = exp.paren(exp.or_(test, exp.not_(exp.Exists(this=query.copy()))))
        comparison.replace(test)
