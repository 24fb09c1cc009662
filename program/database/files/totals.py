"""Find the rows that add up other rows. Left in a table, they would double every sum."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence

from sorgu.database.files.grids import Row
from sorgu.database.files.readings import Cell, Sort, is_missing, read_cell
from sorgu.retrievers.language.text import tokens

# Total is also a fuel company, and a firm may be called Toplam Gıda: such words need evidence.
_MENTION = re.compile(r"topla|total|yek[uû]n|sum\b")
_WORDS = frozenset("toplam toplami toplamlar total totals subtotal yekun sum".split())
_CERTAIN = re.compile(r"((genel|ara|alt|sayfa) ?)?(toplam(i|lar)?|yekun)|(grand|sub) ?total|totals")
_ROUNDING = 0.001  # a total of unrounded amounts differs a little from that of the shown ones
_FEWEST_ADDED = 2
_ROWS_COMPARED = 50


def find_totals(rows: Sequence[Row]) -> set[int]:
    """The positions of totals and subtotals among a table's rows, which are of one length."""
    texts = {cell for row in rows for cell in row if isinstance(cell, str)}
    mentions = {text for text in texts if _MENTION.search(text.lower())}
    suspects = [position for position, row in enumerate(rows) if not mentions.isdisjoint(row)]
    ordinary = set(range(len(rows) - 1)).difference(suspects)
    compared = [rows[position] for position in sorted(ordinary)[:_ROWS_COMPARED]]
    # The columns that say what a row is about, which a total leaves empty.
    naming = [
        column
        for column, cells in enumerate(zip(*compared, strict=True))
        if "" not in cells and not all(map(_amounts, cells))
    ]
    sums = _Sums(rows)
    for position in suspects:
        row = rows[position]
        words = [cell for cell in row if not is_missing(cell) and not _amounts(cell)]
        labels = [tokens(str(cell)) for cell in words]
        if all(_WORDS.isdisjoint(label) for label in labels):
            continue
        is_certain = any(_CERTAIN.fullmatch(" ".join(label)) for label in labels)
        is_unnamed = any(row[column] == "" for column in naming)
        if len(words) == 1:
            closes = position - 1 in sums.totals[-1:] and position == len(rows) - 1
            is_bare = labels == [["total"]] and not any(map(_amounts, row))  # formulas not yet run
            is_total = is_certain or is_unnamed or closes or is_bare or sums.share(position) > 0
        else:
            is_total = (is_certain or is_unnamed) and sums.share(position) > 0
        if is_total:
            sums.totals.append(position)
    # With no label, one column is too little: row 3 follows rows 1 and 2.
    if naming and _has_only_amounts(rows[-1]) and sums.share(len(rows) - 1) > 1 / 2:
        sums.totals.append(len(rows) - 1)
    return set(sums.totals)


class _Sums:
    """Running sums of each column, in both readings, that leave out the totals found so far."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.totals: list[int] = []
        self._rows = rows
        self._summed = 0
        self._of_all: dict[tuple[int, int], float] = {}
        self._of_group: dict[tuple[int, int], float] = {}

    def share(self, position: int) -> float:
        """The share of a row's amounts that are sums of all above, or of all since a total."""
        totals = set(self.totals[bisect_left(self.totals, self._summed) :])
        for above in range(self._summed, position):
            if above in totals:
                self._of_group = {}
                continue
            for key, amount in self._amounts_in(above).items():
                self._of_all[key] = self._of_all.get(key, 0) + amount
                self._of_group[key] = self._of_group.get(key, 0) + amount
        self._summed = position
        amounts = {key: amount for key, amount in self._amounts_in(position).items() if amount}
        if position < _FEWEST_ADDED or not amounts:
            return 0
        matched = {
            column
            for (column, reading), amount in amounts.items()
            for sums in (self._of_all, self._of_group)
            if math.isclose(amount, sums.get((column, reading), 0), rel_tol=_ROUNDING)
        }
        return len(matched) / len({column for column, _ in amounts})

    def _amounts_in(self, position: int) -> dict[tuple[int, int], float]:
        return {
            (column, reading): amount
            for column, cell in enumerate(self._rows[position])
            for reading, amount in enumerate(_amounts(cell))
        }


def _has_only_amounts(row: Row) -> bool:
    return all(cell == "" or _amounts(cell) for cell in row)


def _amounts(cell: Cell) -> tuple[float, ...]:
    """A number as a Turk and as an American would read it; nothing for any other cell."""
    reading = read_cell(cell)
    if not reading or reading.sort != Sort.NUMBER:
        return ()
    turkish, american = reading.turkish or reading.american, reading.american or reading.turkish
    return float(turkish or 0), float(american or 0)
