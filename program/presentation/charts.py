"""Choose a chart from the shape of a result alone."""

import math
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from typing import Any, Literal

from sorgu.presentation.fields import MEASURES, Field, Records, as_moment, is_number

ChartKind = Literal["figure", "line", "column", "bar", "stacked", "pie", "scatter"]
Scale = Literal["time", "ordinal", "category", "number"]

MAX_POINTS = 2000
MAX_COLUMNS = 6
MAX_FIGURES = 4
MAX_SERIES = 8
MAX_BARS = 30
MAX_GROUPED_BARS = 120
MAX_UPRIGHT_LABELS = 12
MAX_SLICES = 6
MIN_LINE_POINTS = 4
SMALL_INTEGER = 100
SAME_SCALE = 20  # measures share an axis while the largest is at most this many times the smallest

_TIMES = ("year", "period", "date", "datetime")


@dataclass(frozen=True, kw_only=True)
class Axis:
    position: int  # of its column
    scale: Scale
    values: list[Any]  # one a row; datetimes on a time scale
    grain: str = ""  # "year", "month", "day" or "moment" on a time scale
    is_merged: bool = False  # from a column of years and one of months

    @property
    def size(self) -> int:
        return len(set(self.values))

    @property
    def steps(self) -> int:
        """The years or months from its first value to its last."""
        first, last = min(self.values), max(self.values)
        years = last.year - first.year
        return years if self.grain == "year" else years * 12 + last.month - first.month

    @property
    def has_gaps(self) -> bool:
        """A line across a month that has no row would show amounts that never were."""
        return self.grain in ("year", "month") and self.size <= self.steps


@dataclass(frozen=True, kw_only=True)
class Chart:
    kinds: list[ChartKind]  # those that suit the result, best first
    measures: list[int]  # column positions
    axis: Axis | None = None
    split: Axis | None = None  # one series for each of its values


def choose_chart(fields: list[Field], records: Records) -> Chart | None:
    """None where a chart would hide rows or say nothing."""
    measures = [position for position, field in enumerate(fields) if field.kind in MEASURES]
    if not measures or not 1 <= len(records) <= MAX_POINTS or len(fields) > MAX_COLUMNS:
        return None
    if len(records) == 1:
        return Chart(kinds=["figure"], measures=measures) if len(fields) <= MAX_FIGURES else None

    axes = _axes(fields, records)
    if len(measures) > 1 and _is_grouping_number(measures[0], fields, records, bool(axes)):
        axes.append(_axis(measures.pop(0), fields, records))
    shown = _comparable(measures, fields, records)
    for axis in axes:
        if axis.size == len(records):
            return _marks(axis, None, shown, fields, records) or _scatter(measures, records)
    for first, second in combinations(axes, 2):
        if len(set(zip(first.values, second.values, strict=True))) == len(records):
            keeps_order = first.scale == "time" or second.size <= MAX_SERIES
            axis, split = (first, second) if keeps_order else (second, first)
            return _marks(axis, split, shown[:1], fields, records)
    return _scatter(measures, records)


def height_of(cell: Any) -> float | None:
    return float(cell) if is_number(cell) and math.isfinite(cell) else None


def _axes(fields: list[Field], records: Records) -> list[Axis]:
    """The columns that could label the marks: times first, and codes last."""
    kinds = [field.kind for field in fields]
    positions = [position for position, kind in enumerate(kinds) if kind not in MEASURES]
    axes = {position: _axis(position, fields, records) for position in positions}
    if "year" in kinds and "month" in kinds:
        years, months = axes[kinds.index("year")], axes[kinds.index("month")]
        if years.scale == "time" and None not in months.values:
            pairs = zip(years.values, months.values, strict=True)
            starts = [year.replace(month=int(month)) for year, month in pairs]
            axes[years.position] = Axis(
                position=years.position, scale="time", values=starts, grain="month", is_merged=True
            )
            del axes[months.position]
    varying = [axis for axis in axes.values() if axis.size > 1]
    if any(kinds[axis.position] != "code" for axis in varying):
        varying = [axis for axis in varying if kinds[axis.position] != "code"]
    return sorted(varying, key=lambda axis: (axis.scale != "time", axis.scale != "ordinal"))


def _axis(position: int, fields: list[Field], records: Records) -> Axis:
    kind, cells = fields[position].kind, [record[position] for record in records]
    if None in cells or kind not in (*_TIMES, "month", "number"):
        return Axis(position=position, scale="category", values=cells)
    if kind not in _TIMES:
        return Axis(position=position, scale="ordinal", values=[int(float(c)) for c in cells])
    moments = [_start(cell, kind) for cell in cells]
    grain = "moment" if kind == "datetime" else "day"
    if grain == "day" and all(moment.day == 1 for moment in moments):
        grain = "year" if kind != "period" and all(m.month == 1 for m in moments) else "month"
    return Axis(position=position, scale="time", values=moments, grain=grain)


def _start(cell: Any, kind: str) -> datetime:
    if kind == "year":
        return datetime(int(float(cell)), 1, 1)
    return as_moment(cell) or datetime.strptime(cell, "%Y-%m")


def _is_grouping_number(
    position: int, fields: list[Field], records: Records, has_labels: bool
) -> bool:
    """Whether a number labels the rows, as the stars do in "reviews by stars"."""
    field, heights = fields[position], [height_of(record[position]) for record in records]
    if field.is_aggregate or field.kind != "number" or field.decimals or None in heights:
        return False
    if any(other.is_aggregate for other in fields):
        return True
    is_small = all(abs(height or 0) <= SMALL_INTEGER for height in heights)
    return is_small and not has_labels and len(set(heights)) == len(heights)


def _comparable(measures: list[int], fields: list[Field], records: Records) -> list[int]:
    """The first measure, and those that can share its axis."""
    peaks = {p: max(abs(height_of(record[p]) or 0) for record in records) for p in measures}
    forms = {p: (fields[p].kind, fields[p].currency, fields[p].unit) for p in measures}
    first = measures[0]
    return [
        position
        for position in measures
        if forms[position] == forms[first]
        and peaks[first] / SAME_SCALE <= peaks[position] <= peaks[first] * SAME_SCALE
    ]


def _marks(
    axis: Axis, split: Axis | None, measures: list[int], fields: list[Field], records: Records
) -> Chart | None:
    series = split.size if split else len(measures)
    has_room = axis.size <= MAX_BARS or axis.scale != "category"
    if series > MAX_SERIES or not has_room:
        return None
    kinds: list[ChartKind] = []
    if axis.scale == "category":
        kinds = ["bar", "column"] if axis.size <= MAX_UPRIGHT_LABELS else ["bar"]
    elif axis.size * series > MAX_GROUPED_BARS:
        kinds = ["line"]
    elif axis.scale == "time" and axis.size >= MIN_LINE_POINTS and not axis.has_gaps:
        kinds = ["line", "column"]
    else:
        kinds = ["column", "line"]

    heights = [height_of(record[measures[0]]) or 0 for record in records]
    makes_a_whole = fields[measures[0]].is_additive and min(heights) >= 0
    if makes_a_whole and split:
        kinds.append("stacked")
    if makes_a_whole and series == 1 and axis.scale == "category" and axis.size <= MAX_SLICES:
        kinds.append("pie")
    return Chart(kinds=kinds, measures=measures, axis=axis, split=split)


def _scatter(measures: list[int], records: Records) -> Chart | None:
    if len(measures) != 2:
        return None
    across = [height_of(record[measures[0]]) for record in records]
    axis = Axis(position=measures[0], scale="number", values=across)
    return Chart(kinds=["scatter"], measures=measures[1:], axis=axis)
