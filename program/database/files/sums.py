"""Test whether a row's figures are made from those of the rows above it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from sorgu.database.files.grids import Row
from sorgu.database.files.readings import Cell, Sort, read_cell

_ROUNDING = 0.001  # a total of unrounded amounts differs a little from that of the shown ones
_LAST_DECIMAL = 0.005  # by which an average that is shown to two decimals may be off

Figures = dict[tuple[int, int], float]  # by column and reading


class Statistic(Enum):
    COUNT = auto()
    MEAN = auto()
    LEAST = auto()
    GREATEST = auto()


def amounts(cell: Cell) -> tuple[float, ...]:
    """A number as a Turk and as an American would read it; nothing for any other cell."""
    reading = read_cell(cell)
    if not reading or reading.sort != Sort.NUMBER:
        return ()
    turkish, american = reading.turkish or reading.american, reading.american or reading.turkish
    return float(turkish or 0), float(american or 0)


def figures(row: Row) -> Figures:
    return {
        (column, reading): amount
        for column, cell in enumerate(row)
        for reading, amount in enumerate(amounts(cell))
    }


@dataclass
class Tally:
    """What a spreadsheet could say of some rows."""

    rows: int = 0
    sums: Figures = field(default_factory=dict)
    least: Figures = field(default_factory=dict)
    greatest: Figures = field(default_factory=dict)

    def add(self, row: Figures) -> None:
        self.rows += 1
        for key, amount in row.items():
            self.sums[key] = self.sums.get(key, 0) + amount
            self.least[key] = min(amount, self.least.get(key, amount))
            self.greatest[key] = max(amount, self.greatest.get(key, amount))

    def summed_columns(self, row: Figures) -> set[int]:
        """The columns in which a row has the sum, and it is not zero."""
        return {
            column
            for (column, reading), amount in row.items()
            if amount
            and math.isclose(amount, self.sums.get((column, reading), 0), rel_tol=_ROUNDING)
        }

    def has(self, statistic: Statistic, row: Figures) -> bool:
        """Whether a row gives that statistic of these rows."""
        if statistic is Statistic.COUNT:
            return self.rows > 0 and self.rows in row.values()
        if statistic is Statistic.MEAN:
            expected = {key: total / self.rows for key, total in self.sums.items()}
        else:
            expected = self.least if statistic is Statistic.LEAST else self.greatest
        return any(
            math.isclose(row[key], expected[key], rel_tol=_ROUNDING, abs_tol=_LAST_DECIMAL)
            for key in row.keys() & expected.keys()
        )


class RunningSums:
    """Tallies that leave out the totals found so far. Rows must be asked about in their order."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.totals: list[int] = []
        self._rows = rows
        self._tallied = 0
        self._all = Tally()
        self._group = Tally()  # since the last total, or up to it if no row has followed

    def share(self, position: int) -> float:
        """The share of a row's amounts that are sums of all above, or of all since a total."""
        self._tally_up_to(position)
        row = figures(self._rows[position])
        filled = {column for (column, _), amount in row.items() if amount}
        summed = self._all.summed_columns(row) | self._group.summed_columns(row)
        return len(summed) / len(filled) if filled else 0

    def has(self, statistic: Statistic, position: int) -> bool:
        self._tally_up_to(position)
        row = figures(self._rows[position])
        return self._all.has(statistic, row) or self._group.has(statistic, row)

    def _tally_up_to(self, position: int) -> None:
        totals = set(self.totals[bisect_left(self.totals, self._tallied - 1) :])
        for above in range(self._tallied, position):
            if above in totals:
                continue
            if above - 1 in totals:
                self._group = Tally()
            row = figures(self._rows[above])
            self._all.add(row)
            self._group.add(row)
        self._tallied = position
