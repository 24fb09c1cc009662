"""Make dates that are stored as day-first text compare and sort as dates."""

import re

import sqlglot
from sqlglot import exp

from sorgu.retrievers.catalog import Column
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.numbers import read_date
from sorgu.sql.usage import comparisons, resolve, text_of
from sorgu.task import Task

_DAY_FIRST = re.compile(r"(\d\d)([./-])(?:0\d|1[0-2])\2\d{4}")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_RANGES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_DATE_FUNCTIONS = (exp.TimeToStr, exp.Date, exp.TsOrDsToTimestamp, exp.TsOrDsToDate)


def mend_dates(tree: exp.Query, task: Task) -> None:
    day_first = language(task.question) != "en"
    ranged = set()
    for _, column, node in comparisons(tree, task.catalog):
        text, mark = text_of(node, task.catalog) or "", _separator(column)
        if not (day := read_date(text, day_first=day_first or bool(mark))):
            continue
        if mark and not isinstance(node.parent, _RANGES):
            node.replace(exp.Literal.string(day.strftime(f"%d{mark}%m{mark}%Y")))
        elif mark or _is_iso(column):
            ranged.add(id(node.parent))
            if text != day.isoformat():
                node.replace(exp.Literal.string(day.isoformat()))
    for node in list(tree.find_all(exp.Column)):
        found, parent = resolve(node, task.catalog), node.parent
        if not found or not (mark := _separator(found[1])) or not parent:
            continue
        if isinstance(parent, (exp.Ordered, *_DATE_FUNCTIONS)) or id(parent) in ranged:
            node.replace(_rearranged(node, _TO_ISO, "-"))
        elif isinstance(parent, exp.Max | exp.Min):
            node.replace(_rearranged(node, _TO_ISO, "-"))
            parent.replace(_rearranged(parent, _FROM_ISO, mark))


_TO_ISO = ((7, 4), (4, 2), (1, 2))
_FROM_ISO = ((9, 2), (6, 2), (1, 4))


def _is_iso(column: Column) -> bool:
    """A server's own dates count: it may read `03.02.2024` as the second of March."""
    if column.values:
        return all(map(_ISO.match, column.values[:50]))
    return column.type.lower().startswith(("date", "timestamp"))


def _separator(column: Column) -> str:
    """The mark between day, month and year, if the cells are surely in that order."""
    matches = [_DAY_FIRST.fullmatch(value) for value in column.values[:200]]
    found = [match for match in matches if match]
    if not found or len(found) < len(matches):
        return ""
    return found[0][2] if any(match[2] == "." or int(match[1]) > 12 for match in found) else ""


def _rearranged(node: exp.Expr, parts: tuple[tuple[int, int], ...], mark: str) -> exp.Expr:
    text = f" || '{mark}' || ".join(f"SUBSTR(?, {start}, {length})" for start, length in parts)
    return exp.replace_placeholders(sqlglot.parse_one(text), *[node.copy() for _ in parts])
