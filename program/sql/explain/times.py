"""Words for a part of a date, a date that is moved, and the time between two dates."""

import re

from sqlglot import exp

from sorgu.sql.explain.days import unit_name
from sorgu.sql.explain.idioms import date_part
from sorgu.sql.explain.wording import Wording

_DATE_PARTS = {
    "year": ("year", "yıl"),
    "quarter": ("quarter", "çeyrek"),
    "month": ("month", "ay"),
    "week": ("week", "hafta"),
    "day": ("day", "gün"),
    "hour": ("hour", "saat"),
    "minute": ("minute", "dakika"),
    "second": ("second", "saniye"),
    "quarter of year": ("quarter of the year", "yılın çeyreği"),
    "month of year": ("month of the year", "yılın ayı"),
    "week of year": ("week of the year", "yılın haftası"),
    "day of month": ("day of the month", "ayın günü"),
    "weekday": ("day of the week", "haftanın günü"),
}
_UNITS_BY_SECONDS = {60: "minute", 3600: "hour", 86_400: "day"}

_Gap = tuple[str, exp.Expr, exp.Expr]  # the unit that it is counted in, its start and its end


def word_time(node: exp.Expr, words: Wording) -> str:
    """Empty if `node` is no such value."""
    if part := date_part(node, words.catalog, words.dialect):
        name, dated = words.say(*_DATE_PARTS[part[0]]), words.value(part[1])
        return words.say(f"{name} of {dated}", f"{name} ({dated})")
    if gap := _gap(node, words):
        return _between(*gap, words)
    if isinstance(node, exp.Anonymous) and node.name.lower() in ("date", "datetime"):
        return _modified(node.expressions, words)
    unit = unit_name(node)
    if unit not in _DATE_PARTS:
        return ""
    if isinstance(node, exp.Interval) and isinstance(node.this, exp.Literal) and node.unit:
        return _duration(node.name, unit, words)
    if isinstance(node, exp.DateAdd | exp.DateSub) and isinstance(node.expression, exp.Literal):
        sign = "+" if isinstance(node, exp.DateAdd) else "−"
        return f"{words.value(node.this)} {sign} {_duration(node.expression.name, unit, words)}"
    return ""


def _gap(node: exp.Expr, words: Wording) -> _Gap | None:
    """The time between two dates, as the engines write it."""
    if isinstance(node, exp.DateDiff | exp.TimestampDiff) and unit_name(node) in _DATE_PARTS:
        return unit_name(node), node.expression, node.this
    if isinstance(node, exp.Extract) and node.name.lower() == "epoch":
        inner = node.expression.unnest()
        return ("second", inner.right, inner.left) if isinstance(inner, exp.Sub) else None
    if isinstance(node, exp.Div) and node.right.is_number:
        seconds = _gap(words.plain(node.left), words)
        unit = _UNITS_BY_SECONDS.get(node.right.to_py())
        return (unit, *seconds[1:]) if unit and seconds and seconds[0] == "second" else None
    if not isinstance(node, exp.Sub):
        return None
    if _is_day_number(node.left) and _is_day_number(node.right):
        return "day", node.right, node.left
    start, end = words.plain(node.right), words.plain(node.left)
    if _is_epoch(start) and _is_epoch(end):
        return "second", start.this, end.this
    return None


def _is_day_number(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == "julianday"


def _is_epoch(node: exp.Expr) -> bool:
    return isinstance(node, exp.TimeToStr) and node.text("format") == "%s"


def _between(unit: str, start: exp.Expr, end: exp.Expr, words: Wording) -> str:
    english, turkish = _DATE_PARTS[unit]
    first, last = words.value(start), words.value(end)
    return words.say(
        f"{english}s from {first} to {last}", f"{first} ile {last} arasındaki {turkish} sayısı"
    )


def _modified(arguments: list[exp.Expr], words: Wording) -> str:
    """SQLite's DATE(day, '-3 days')."""
    shifts = [_shift(modifier.name, words) for modifier in arguments[1:]]
    return " ".join([words.value(arguments[0]), *shifts]) if arguments and all(shifts) else ""


def _shift(modifier: str, words: Wording) -> str:
    shift = re.fullmatch(r"([+-]?)(\d+) (\w+?)s?", modifier)
    if not shift or shift[3] not in _DATE_PARTS:
        return ""
    return f"{'−' if shift[1] == '-' else '+'} {_duration(shift[2], shift[3], words)}"


def _duration(amount: str, unit: str, words: Wording) -> str:
    english, turkish = _DATE_PARTS[unit]
    return f"{amount} {words.say(english if amount == '1' else english + 's', turkish)}"
