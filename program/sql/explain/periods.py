"""Tests of a date, as the days that they let through."""

import re
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from sorgu.retrievers.catalog import Kind
from sorgu.retrievers.language.periods.date_ranges import ONE_DAY
from sorgu.sql.explain.days import Days, constant_day, day_or_now, day_text, stored_day, whole
from sorgu.sql.explain.idioms import date_part
from sorgu.sql.explain.wording import Wording
from sorgu.sql.lineage import stored_column

_GRAINS = ("day", "week", "month", "quarter", "year")
_YEAR_OR_MONTH = {"year": re.compile(r"(\d{4})()"), "month": re.compile(r"(\d{4})-?(\d\d)")}
_END_OF_DAY = re.compile(r"(\d{4}-\d\d-\d\d)[ T]23:59:59(\.9+)?")


@dataclass(frozen=True)
class Period:
    subject: str
    days: Days


def period_of(test: exp.Expr, words: Wording) -> Period | None:
    """The whole days that a test lets through; None if it is no such test, or splits a day."""
    if not isinstance(test, exp.Between | exp.EQ | exp.GT | exp.GTE | exp.LT | exp.LTE):
        return None
    dated, grain = words.plain(test.this), "day"
    if part := date_part(dated, words.catalog, words.dialect):
        grain, dated = part
    is_between = isinstance(test, exp.Between)
    low = _days(test.args["low" if is_between else "expression"], dated, grain, words)
    high = _days(test.args["high" if is_between else "expression"], dated, grain, words)
    if not low or not high or not low.first or not high.last:
        return None
    if not isinstance(test, exp.GTE | exp.LT) and splits_day(test, words):
        return None
    days = Days(low.first, high.last)
    if isinstance(test, exp.GT | exp.GTE):
        days = Days(low.first if isinstance(test, exp.GTE) else high.last + ONE_DAY, None)
    elif isinstance(test, exp.LT | exp.LTE):
        days = Days(None, high.last if isinstance(test, exp.LTE) else low.first - ONE_DAY)
    return Period(words.value(dated), days)


def splits_day(test: exp.Expr, words: Wording) -> bool:
    """Whether a column with times of day is compared with the first instant of a day."""
    column = stored_column(test.this, words.catalog)
    bound = test.args.get("high") or test.expression
    has_times = column is not None and column.profile.kind == Kind.TIMESTAMP
    return has_times and bound is not None and constant_day(bound, words.today) is not None


def joined(first: Period, second: Period) -> Period | None:
    """One period, if one test gives its start and the other its end."""
    for start, end in ((first.days, second.days), (second.days, first.days)):
        if first.subject == second.subject and not start.last and not end.first:
            return Period(first.subject, Days(start.first, end.last))
    return None


def word_period(period: Period, words: Wording) -> str:
    subject = period.subject
    first, last = (
        day_text(day, words.turkish) if day else "" for day in (period.days.first, period.days.last)
    )
    if first == last:
        return words.say(f"{subject} is on {first}", f"{subject} {first}")
    if not last:
        return words.say(f"{subject} is on or after {first}", f"{subject} {first} veya sonrası")
    if not first:
        return words.say(f"{subject} is on or before {last}", f"{subject} {last} veya öncesi")
    return words.say(
        f"{subject} is from {first} to {last} inclusive", f"{subject} {first} – {last} arasında"
    )


def _days(bound: exp.Expr, dated: exp.Expr, grain: str, words: Wording) -> Days | None:
    """The day, month or year that a constant names."""
    pattern = _YEAR_OR_MONTH.get(grain)
    written = pattern.fullmatch(bound.name) if pattern and isinstance(bound, exp.Literal) else None
    if written and int(written[1]) > 1 and 1 <= int(written[2] or 1) <= 12:
        return whole(grain, date(int(written[1]), int(written[2] or 1), 1))
    is_upper = bound.arg_key == "high" or isinstance(bound.parent, exp.LTE | exp.GT)
    if is_upper and (end_of_day := _END_OF_DAY.fullmatch(bound.name)):
        bound = exp.Literal.string(end_of_day[1])
    part = date_part(words.plain(bound), words.catalog, words.dialect)
    if part and part[0] == grain:  # the month of today, say
        day = day_or_now(part[1], words.today)
        return whole(grain, day) if day and grain in _GRAINS else None
    column = stored_column(words.plain(dated), words.catalog)
    day = constant_day(bound, words.today) or (stored_day(bound, column) if column else None)
    if not day or not date.min.year < day.year < date.max.year:
        return None
    return whole(grain, day) if grain in _GRAINS and whole(grain, day).first == day else None
