"""Calendar arithmetic on half-open ranges of dates. Weeks start on Monday."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import IntEnum
from typing import Self

from dateutil.relativedelta import relativedelta

ONE_DAY = timedelta(days=1)


class Unit(IntEnum):
    """The units of the calendar, smallest first."""

    DAY = 1
    WEEK = 2
    MONTH = 3
    QUARTER = 4
    HALF = 5
    YEAR = 6


_MONTHS_IN = {Unit.MONTH: 1, Unit.QUARTER: 3, Unit.HALF: 6, Unit.YEAR: 12}


def moved(day: date, unit: Unit, count: int) -> date:
    if unit in _MONTHS_IN:
        return day + relativedelta(months=count * _MONTHS_IN[unit])
    return day + timedelta(days=count * (7 if unit is Unit.WEEK else 1))


def start_of(unit: Unit, day: date) -> date:
    if unit in _MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    return day - timedelta(days=day.weekday() if unit is Unit.WEEK else 0)


@dataclass(frozen=True)
class DateRange:
    start: date
    end: date  # excluded
    unit: Unit | None = None  # that it is one of, if any
    sure: bool = True
    yearless: bool = False  # the words name no year, so it stands in the present one for now
    to_date: bool = False  # "bu ay": the whole unit, of which only the days so far may be meant

    @classmethod
    def around(cls, day: date, unit: Unit, step: int = 0) -> Self:
        """The `unit` that holds `day`, or the one `step` units later."""
        start = moved(start_of(unit, day), unit, step)
        return cls(start, moved(start, unit, 1), unit)

    @classmethod
    def of_days(cls, first: date, last: date) -> Self:
        return cls(first, last + ONE_DAY, Unit.DAY if first == last else None)

    @property
    def last_day(self) -> date:
        return self.end - ONE_DAY

    def shifted(self, unit: Unit, count: int) -> Self:
        """The same stretch of another year, month or week. Whole months stay whole."""
        start = moved(self.start, unit, count)
        if self.start.day == self.end.day == 1:
            return replace(self, start=start, end=moved(self.end, unit, count))
        return replace(self, start=start, end=moved(self.last_day, unit, count) + ONE_DAY)

    def in_year(self, year: int) -> Self:
        return replace(self.shifted(Unit.YEAR, year - self.start.year), yearless=False)

    def is_longer_than(self, unit: Unit) -> bool:
        return self.end > moved(self.start, unit, 1)

    def holds(self, other: "DateRange") -> bool:
        return self.start <= other.start and other.end <= self.end


def unit_between(start: date, end: date) -> Unit | None:
    """The unit of which the range is exactly one."""
    for unit in Unit:
        if start_of(unit, start) == start and moved(start, unit, 1) == end:
            return unit
    return None
