"""Read the dates in a query, and the ranges that its tests of them keep."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from sqlglot import exp

from sorgu.knowledge.remembered.literals import Constant
from sorgu.knowledge.scopes import column_of
from sorgu.retrievers.catalog import Kind

ONE_DAY = timedelta(days=1)
_DAY = re.compile(r"(\d{4})(-?)(\d\d)\2(\d\d)(?P<time>[ T](?:00:00(?::00)?|23:59:59)[.\d]*)?")
MONTH_OR_YEAR = re.compile(r"(\d{4})(?:(-?)(\d\d))?(?P<rest>-?%)?")
YEAR = re.compile(r"(?<!\d)(19[5-9]\d|20\d\d)(?:\d\d){0,2}(?!\d)")
_EPOCH = re.compile(r"[12]\d{9}(\d{3})?")
LOWER, UPPER = (">=", ">"), ("<", "<=")


@dataclass(frozen=True, kw_only=True)
class Filter:
    """A test of one date against a range, written with one constant or with two."""

    start: date | None
    end: date | None
    bounds: tuple[Constant, ...]


def date_filters(constants: Sequence[Constant]) -> Iterator[Filter]:
    """Bounds belong together if AND joins them and they test the same thing."""
    groups: dict[tuple[int, exp.Expr | None], list[tuple[Constant, date]]] = defaultdict(list)
    for constant in constants:
        day, condition = day_of(constant), constant.predicate
        if not condition or isinstance(condition, exp.In):
            continue
        if day and constant.comparison in LOWER + UPPER and _is_exact(constant):
            while isinstance(condition.parent, exp.And):
                condition = condition.parent
            edge = day + ONE_DAY if constant.comparison in (">", "<=") else day
            groups[id(condition), constant.subject].append((constant, edge))
        elif constant.comparison in ("=", "like") and (unit := _whole_unit(constant)):
            yield Filter(start=unit[0], end=unit[1], bounds=(constant,))
    for group in groups.values():
        starts = [edge for bound, edge in group if bound.comparison in LOWER]
        ends = [edge for bound, edge in group if bound.comparison in UPPER]
        if len(starts) <= 1 and len(ends) <= 1:
            bounds = tuple(constant for constant, _ in group)
            yield Filter(
                start=min(starts, default=None), end=min(ends, default=None), bounds=bounds
            )


def _is_exact(bound: Constant) -> bool:
    """Whether a bound takes in whole days. `time <= '2026-01-31'` loses most of the last."""
    if "23:59" in bound.text:
        return bound.comparison in ("<=", ">")
    has_time = bound.column is not None and column_of(bound.column).profile.kind == Kind.TIMESTAMP
    return not has_time or bound.comparison in (">=", "<")


def _whole_unit(constant: Constant) -> tuple[date, date] | None:
    if day := day_of(constant):
        return day, day + ONE_DAY
    written = MONTH_OR_YEAR.fullmatch(constant.text)
    if not written or not YEAR.match(constant.text) or not 1 <= int(written[3] or 1) <= 12:
        return None
    first = date(int(written[1]), int(written[3] or 1), 1)
    return first, first + relativedelta(months=1 if written[3] else 12)


def day_of(constant: Constant) -> date | None:
    written = _DAY.fullmatch(constant.text)
    if not written or not YEAR.match(constant.text):
        return None
    try:
        return date(int(written[1]), int(written[3]), int(written[4]))
    except ValueError:
        return None


def may_be_a_date(constant: Constant) -> bool:
    has_letters = bool(re.search(r"[^\W\d_TZ]", constant.text))
    return not has_letters and bool(YEAR.search(constant.text) or _EPOCH.fullmatch(constant.text))
