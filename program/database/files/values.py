"""Tell a column of numbers or dates from one of words or codes."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import islice

from sorgu.database.files.grids import Grid
from sorgu.database.files.layout import Block
from sorgu.database.files.readings import Cell, Reading, Sort, cell_text, is_missing, read_cell
from sorgu.errors import InputError
from sorgu.retrievers.language.text import fold, name_words

_MOST = 0.6  # the share of its cells that makes a column one of numbers or of dates
_GLANCED = 500  # a column with no value among this many distinct cells is text
_QUOTED = 40  # characters of a cell in a message

_CODE_WORDS = frozenset(
    "kod kodu code no nr numara numarasi number id sku barkod barcode tel telefon phone gsm "
    "hesap account surum versiyon version ip".split()
)
_CODE = re.compile(r"0\d+|\d{19,}|\d+(\.\d+)+")  # where it is no number: 007, 120.01.001

_DATE_WORDS = frozenset(("tarih", "tarihi", "date"))
_SERIAL_DAY = re.compile(r"[2-6]\d{4}")  # Excel's count of days, from 1954 to 2091
_SERIAL_ZERO = date(1899, 12, 30)


@dataclass(frozen=True, kw_only=True)
class Values:
    """A column that is mostly numbers or dates."""

    name: str
    place: str  # the file, the sheet and the column, for messages
    cells: tuple[Cell, ...]
    row_numbers: list[int]
    sort: Sort
    readings: dict[Cell, Reading]
    words: list[Cell]  # the other cells, but for the empty ones

    @cached_property
    def conventions(self) -> set[bool]:
        """For the cells that have only one reading: whether it is the Turkish one."""
        readings = self.readings.values()
        return {bool(turkish) for _, turkish, american, _ in readings if not (turkish and american)}

    def where(self, cell: Cell) -> str:
        return f"{self.place}, row {self.row_numbers[self.cells.index(cell)]}"


def find_values(name: str, block: Block, grid: Grid) -> Values | None:
    """None for a column of text. A mistyped amount or date is an error, as a sum would miss it."""
    counts = Counter(block.columns[name])
    if not any(map(read_cell, islice(counts, _GLANCED))):
        return None
    read = {cell: reading for cell in counts if (reading := read_cell(cell))}
    last_word = fold(name_words(name)[-1])
    if last_word in _DATE_WORDS:
        read |= {cell: _serial_day(cell) for cell in read if _SERIAL_DAY.fullmatch(cell_text(cell))}
    [(sort, _)] = Counter(reading.sort for reading in read.values()).most_common(1)
    readings = {cell: reading for cell, reading in read.items() if reading.sort is sort}
    words = [cell for cell in counts if cell not in readings and not is_missing(cell)]
    valued = sum(counts[cell] for cell in readings)
    if valued < _MOST * (valued + sum(counts[word] for word in words)):
        return None
    values = Values(
        name=name,
        place=f"{grid.place}, column {name!r}",
        cells=block.columns[name],
        row_numbers=block.row_numbers,
        sort=sort,
        readings=readings,
        words=words,
    )
    strays = [word for word in words if any(map(str.isdigit, str(word)))]
    if _holds_codes(values, last_word, strays):
        return None
    if strays:
        raise InputError(
            f"{values.where(strays[0])}, has {cell_text(strays[0])[:_QUOTED]!r} among "
            f"{sort.value}: correct or empty that cell."
        )
    return values


def _holds_codes(values: Values, last_word: str, strays: list[Cell]) -> bool:
    """Whether digits name things, so that 007 keeps its zeros and 120.10 is not 120.1."""
    if last_word not in _CODE_WORDS and not strays:
        return False
    are_plain = all(cell_text(cell).isdecimal() for cell in values.readings)
    if last_word in _CODE_WORDS and not are_plain:
        return any(isinstance(cell, str) for cell in values.readings)
    if values.sort is Sort.DATE:
        return False
    return any(are_plain or _CODE.fullmatch(str(stray)) for stray in strays)


def _serial_day(cell: Cell) -> Reading:
    day = (_SERIAL_ZERO + timedelta(days=int(cell_text(cell)))).isoformat()
    return Reading(Sort.DATE, day, day)
