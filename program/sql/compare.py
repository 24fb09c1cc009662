"""Decide whether two queries returned the same rows."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

Rows = Sequence[Sequence[Any]]

_TOLERANCE = 1e-9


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
