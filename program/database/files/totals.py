"""Find the rows that add up other rows. Left in a table, they would double every sum."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence

from sorgu.database.files.grids import Row
from sorgu.database.files.readings import Cell, Sort, is_missing, read_cell
from sorgu.retrievers.language.text import tokens

# Total is also a fuel company, and a firm may be called Toplam Gıda: such words need evidence.
_MENTION = re.compile(r"t *o *(p *l *a|t *a *l)|y *e *k *[uüû]\W*n|sum\b")
_WORDS = frozenset("toplam toplami toplamlar total totals subtotal yekun yekunu sum".split())
# Of a label without its spaces, since reports print GENELTOPLAM and T O P L A M.
_CERTAIN = re.compile(
    r"(genel|umumi|ara|alt|sayfa|nakli|nakil|devreden)?(toplam(i|lar)?|yekunu?)"
    r"|(grand|sub)total|totals"
)
# Words that say what is counted, and name no firm.
MEASURE_WORDS = frozenset(
    "adet alacak amount bakiye balance bedel borc count dahil fiyat haric kdv miktar net price "
    "quantity tl tutar tutari ucret".split()
)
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
    # The columns that a total leaves empty. So may any row, if one of them holds notes.
    naming = [
        column
        for column, cells in enumerate(zip(*compared, strict=True))
        if "" not in cells and not all(map(_amounts, cells))
    ]
    sums = _Sums(rows)
    doubtful = []
    for position in suspects:
        row = rows[position]
        words = [cell for cell in row if not is_missing(cell) and not _amounts(cell)]
        labels = [_label_words(cell) for cell in words]
        is_certain = any(_CERTAIN.fullmatch("".join(label)) for label in labels)
        if not is_certain and all(_WORDS.isdisjoint(label) for label in labels):
            continue
        is_unnamed = any(row[column] == "" for column in naming)
        if len(words) == 1:
            closes = position - 1 in sums.totals[-1:] and position == len(rows) - 1
            is_bare = labels == [["total"]] and not any(map(_amounts, row))  # formulas not yet run
            is_worded = is_unnamed and _is_worded_as_total(labels[0])
            is_total = is_certain or is_worded or closes or is_bare or sums.share(position) > 0
        else:
            is_total = (is_certain or is_unnamed) and sums.share(position) > 0
        if is_total:
            sums.totals.append(position)
        elif is_unnamed and len(words) == 1:
            doubtful.append(position)
    # With no label, one column is too little: row 3 follows rows 1 and 2.
    if naming and _has_only_amounts(rows[-1]) and sums.share(len(rows) - 1) > 1 / 2:
        sums.totals.append(len(rows) - 1)
    totals = set(sums.totals)
    return totals | _totals_on_top(rows, doubtful, totals)


def _label_words(cell: Cell) -> list[str]:
    words = list(tokens(str(cell)))
    is_spaced_out = all(len(word) == 1 for word in words)
    return ["".join(words)] if is_spaced_out else words


def _is_worded_as_total(label: list[str]) -> bool:
    """`Van Toplamı` and `Toplam Tutar` are. `Total` and `Toplam Gıda` may be firms."""
    return len(label) > 1 and (label[-1] in _WORDS or MEASURE_WORDS.issuperset(label[1:]))


def _totals_on_top(rows: Sequence[Row], doubtful: list[int], totals: set[int]) -> set[int]:
    """Those of the doubtful rows that add up the rows below them."""
    if not doubtful:
        return set()
    last = len(rows) - 1
    sums = _Sums(rows[::-1])
    for position in sorted(totals.union(doubtful), reverse=True):
        if position in totals or sums.share(last - position) > 0:
            sums.totals.append(last - position)
    return {last - position for position in sums.totals}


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
