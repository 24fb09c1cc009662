"""Decide whether two queries returned the same rows."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any

Rows = Sequence[Sequence[Any]]

_TOLERANCE = 1e-9
_HALF_A_CENT = 0.005 + _TOLERANCE
_GOLD_TOLERANCE = 2e-5
_FIRST_INSTANT = re.compile(r"(\d{4}-\d\d)(-\d\d)?(?:[ T]00:00:00(?:\.0+)?)?")


def same_rows(first: Rows, second: Rows, *, ordered: bool = False) -> bool:
    """Spider's rule: equal bags of rows (lists, if `ordered`), under some order of the columns."""
    if not first or not second:
        return not first and not second
    if len(first) != len(second) or len(first[0]) != len(second[0]):
        return False
    left, right = (list(zip(*rows, strict=True)) for rows in _denoise(first, second))
    if ordered:
        return Counter(left) == Counter(right)
    return _align(left, right, [0] * len(first), [0] * len(first))


def same_set(first: Rows, second: Rows) -> bool:
    """BIRD's rule: equal sets of rows, with the columns in the same order."""
    left, right = _denoise(first, second)
    return set(left) == set(right)


def holds_gold(gold_rows: Rows, rows: Rows) -> bool:
    """The workplace rule: some choice of the columns of `rows` equals the gold rows as a set.

    Whole numbers match exactly, others within 0.005 or 2 parts in 100,000. A month matches its
    first day.
    """
    if not gold_rows or not rows:
        return not gold_rows and not rows
    gold = [[_plain(cell) for cell in column] for column in zip(*gold_rows, strict=True)]
    given = [[_plain(cell) for cell in column] for column in zip(*rows, strict=True)]
    wanted, options = [], []
    for gold_column in gold:
        anchors = _anchors(gold_column)
        wanted.append(_snapped(gold_column, anchors))
        options.append([_snapped(column, anchors) for column in given])
    return _can_choose(wanted, options, {})


def _plain(cell: Any) -> Any:
    """One form for a value that engines return in several."""
    if isinstance(cell, Decimal):
        return int(cell) if cell.is_finite() and cell == int(cell) else float(cell)
    if isinstance(cell, date):
        cell = str(cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell)
    if isinstance(cell, str) and (day := _FIRST_INSTANT.fullmatch(cell)):
        return day[1] + (day[2] or "-01")
    return cell if isinstance(cell, Hashable) else repr(cell)


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float) and math.isfinite(cell)


def _is_near(first: float, second: float) -> bool:
    if float(first).is_integer() and float(second).is_integer():
        return first == second
    return math.isclose(first, second, rel_tol=_GOLD_TOLERANCE, abs_tol=_HALF_A_CENT)


def _anchors(column: list[Any]) -> dict[float, float]:
    """A column's numbers in order, each with the least of those that pass for the same."""
    anchors: dict[float, float] = {}
    anchor = None
    for number in sorted(filter(_is_number, column)):
        if anchor is None or not _is_near(anchor, number):
            anchor = number
        anchors[number] = anchor
    return anchors


def _snapped(column: list[Any], anchors: dict[float, float]) -> list[Any]:
    """The column, with each number that is near a gold one replaced by that one's anchor."""
    numbers = list(anchors)

    def snap(cell: Any) -> Any:
        if not numbers or not _is_number(cell):
            return cell
        position = bisect_left(numbers, cell)
        neighbours = numbers[max(position - 1, 0) : position + 1]
        nearest = min(neighbours, key=lambda number: abs(number - cell))
        return anchors[nearest] if _is_near(nearest, cell) else cell

    return [snap(cell) for cell in column]


def _can_choose(wanted: list[Any], options: list[list[Any]], chosen: dict[int, Any]) -> bool:
    """Choose a column for each gold column in turn, as long as the rows so far agree."""
    if len(chosen) == len(wanted):
        return True
    gold_rows = set(zip(*wanted[: len(chosen) + 1], strict=True))
    tried = []
    for position, column in enumerate(options[len(chosen)]):
        if position in chosen or column in tried:
            continue
        tried.append(column)
        agrees = set(zip(*chosen.values(), column, strict=True)) == gold_rows
        if agrees and _can_choose(wanted, options, chosen | {position: column}):
            return True
    return False


def _denoise(*results: Rows) -> list[list[tuple[Any, ...]]]:
    """Give numbers that differ only by rounding one value. Rounding them would split some."""
    cells = {cell for rows in results for row in rows for cell in row}
    numbers = sorted(c for c in cells if isinstance(c, int | float | Decimal) and c == c)  # no NaN
    same: dict[Hashable, Hashable] = {}
    for low, high in pairwise(numbers):
        anchor: Any = same.get(low, low)
        whole = float(anchor).is_integer() and float(high).is_integer()
        if not whole and math.isclose(anchor, high, rel_tol=_TOLERANCE, abs_tol=1e-12):
            same[high] = anchor
    return [[tuple(same.get(cell, cell) for cell in row) for row in rows] for rows in results]


def _align(left: list[Any], right: list[Any], left_ids: list[int], right_ids: list[int]) -> bool:
    """Pair columns off one by one. The ids stand for each row's cells in the paired columns."""
    while left:
        ids: dict[Hashable, int] = {}
        left_ids = [ids.setdefault(pair, len(ids)) for pair in zip(left_ids, left[0], strict=True)]
        wanted, options = Counter(left_ids), []
        for column in dict.fromkeys(right):
            found = [ids.get(pair, -1) for pair in zip(right_ids, column, strict=True)]
            if Counter(found) == wanted:
                position = right.index(column)
                options.append((right[:position] + right[position + 1 :], found))
        left = left[1:]
        if len(options) != 1:
            return any(_align(left, rest, left_ids, found) for rest, found in options)
        [(right, right_ids)] = options
    return True
