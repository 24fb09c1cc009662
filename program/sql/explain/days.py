"""The days that a query's constants stand for."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from sqlglot import exp

from sorgu.retrievers.catalog import Column, Kind
from sorgu.retrievers.language.periods.date_ranges import DateRange, Unit, moved, start_of
from sorgu.sql.stored_forms import TICKS_PER_SECOND

_MONTHS = {
    True: "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık".split(),
    False: "January February March April May June July August September October November "
    "December".split(),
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


def whole(grain: str, day: date) -> Days:
    """The day, week, month, quarter or year that holds `day`."""
    dates = DateRange.around(day, Unit[grain.upper()])
    return Days(dates.start, dates.last_day)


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


def day_or_now(node: exp.Expr, today: date) -> date | None:
    """The same, for an argument whose time of day is dropped."""
    return today if is_now(node) else constant_day(node, today)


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
        day = day_or_now(start, today)
        for modifier in modifiers:
            day = _modified(day, modifier.name) if day else None
        return day
    if isinstance(node, exp.TimeToStr) and node.text("format") == "%Y-%m-%d":
        return day_or_now(node.this, today)
    if isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
        day = day_or_now(node.this, today)
        return start_of(Unit[node.text("unit").upper()], day) if day else None
    if isinstance(node, exp.Add | exp.Sub | exp.DateAdd | exp.DateSub):
        day, amount = constant_day(node.this, today), node.expression
        unit = Unit[unit_name(amount if amount.text("unit") else node).upper()]
        sign = -1 if isinstance(node, exp.Sub | exp.DateSub) else 1
        return moved(day, unit, sign * int(amount.name)) if day else None
    return None


def is_now(node: exp.Expr) -> bool:
    if isinstance(node, exp.AtTimeZone):  # how sqlglot reads SQLite's 'now'
        return node.text("zone") == "UTC" and is_now(node.this)
    is_named_now = isinstance(node, exp.Literal | exp.Anonymous) and node.name.lower() == "now"
    return is_named_now or isinstance(node, exp.CurrentTimestamp)


def _modified(day: date, modifier: str) -> date | None:
    """SQLite's 'start of month' and '-3 days'."""
    if modifier.startswith("start of "):
        return start_of(Unit[modifier.removeprefix("start of ").upper()], day)
    if modifier == "localtime":
        return day
    amount, unit = modifier.split()
    later = moved(day, Unit[unit.removesuffix("s").upper()], int(amount))
    if unit.startswith("day"):
        return later
    return later + timedelta(days=day.day - later.day)  # SQLite's 31 February is in March


def unit_name(node: exp.Expr) -> str:
    """The unit of an interval or of a date function, in the singular."""
    return (node.text("unit") or "day").lower().removesuffix("s")
