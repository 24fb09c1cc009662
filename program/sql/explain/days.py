"""The days that a query's constants stand for."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from dateutil.relativedelta import relativedelta
from sqlglot import exp

from sorgu.retrievers.catalog import Column, Kind
from sorgu.sql.stored_forms import TICKS_PER_SECOND

_MONTHS = {
    True: "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık".split(),
    False: "January February March April May June July August September October November "
    "December".split(),
}
_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]00:00(?::00)?)?")
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included. None is an open end."""

    first: date | None
    last: date | None


def day_text(day: date, turkish: bool) -> str:
    return f"{day.day} {_MONTHS[turkish][day.month - 1]} {day.year}"


def whole(grain: str, first: date) -> Days:
    """The day, month or year that starts on `first`."""
    return Days(first, first + _STEPS[grain] - timedelta(days=1))


def stored_day(node: exp.Expr, column: Column) -> date | None:
    """A constant in the column's own form, such as 20260203 or an epoch."""
    kind = column.profile.kind
    try:
        if kind == Kind.DATE_AS_TEXT and re.match("%Y.?%m", column.profile.format):
            moment = datetime.strptime(node.name, column.profile.format)
            return moment.date() if moment.time() == datetime.min.time() else None
        if kind in TICKS_PER_SECOND and node.is_int:
            seconds = int(node.to_py()) / TICKS_PER_SECOND[kind]
            return None if seconds % _SECONDS_A_DAY else datetime.fromtimestamp(seconds, UTC).date()
    except (ValueError, OverflowError, OSError):
        return None
    return None


def constant_day(node: exp.Expr, today: date) -> date | None:
    """The day that an expression with no column gives, such as `CURRENT_DATE - 30`."""
    try:
        return _evaluate(node.unnest(), today)
    except (ValueError, OverflowError, KeyError):
        return None


def _evaluate(node: exp.Expr, today: date) -> date | None:
    if node.is_string:
        written = _MIDNIGHT.fullmatch(node.name)
        return date.fromisoformat(written[1]) if written else None
    if isinstance(node, exp.CurrentDate):
        return today
    if isinstance(node, exp.Cast | exp.Date | exp.TsOrDsToDate):
        drops_time = not isinstance(node, exp.Cast) or node.to.is_type("date")
        return today if drops_time and is_now(node.this) else constant_day(node.this, today)
    if isinstance(node, exp.Anonymous) and node.name.lower() == "date" and node.expressions:
        start, *modifiers = node.expressions
        day = today if is_now(start) else constant_day(start, today)
        for modifier in modifiers:
            day = _modified(day, modifier.name) if day else None
        return day
    if isinstance(node, exp.TimeToStr) and node.text("format") == "%Y-%m-%d":
        return today if is_now(node.this) else constant_day(node.this, today)
    if isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
        day = today if is_now(node.this) else constant_day(node.this, today)
        return start_of(node.text("unit").lower(), day) if day else None
    if isinstance(node, exp.Add | exp.Sub | exp.DateAdd | exp.DateSub):
        day, amount = constant_day(node.this, today), node.expression
        unit = (amount.text("unit") or node.text("unit") or "day").lower().removesuffix("s")
        sign = -1 if isinstance(node, exp.Sub | exp.DateSub) else 1
        return day + _STEPS[unit] * (sign * int(amount.name)) if day else None
    return None


def is_now(node: exp.Expr) -> bool:
    if isinstance(node, exp.AtTimeZone):  # how sqlglot reads SQLite's 'now'
        return node.text("zone") == "UTC" and is_now(node.this)
    is_named_now = isinstance(node, exp.Literal | exp.Anonymous) and node.name.lower() == "now"
    return is_named_now or isinstance(node, exp.CurrentTimestamp)


def _modified(day: date, modifier: str) -> date | None:
    """SQLite's 'start of month' and '-3 days'."""
    if modifier.startswith("start of "):
        return start_of(modifier.removeprefix("start of "), day)
    if modifier == "localtime":
        return day
    amount, unit = modifier.split()
    moved = day + _STEPS[unit.removesuffix("s")] * int(amount)
    if unit.startswith("day"):
        return moved
    return moved + timedelta(days=day.day - moved.day)  # SQLite's 31 February is in March


def start_of(grain: str, day: date) -> date:
    return {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1),
        "year": day.replace(month=1, day=1),
    }[grain]
