"""Tell a column of numbers or dates from one of words or codes."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import islice

from sorgu.database.files.blocks import Block
from sorgu.database.files.grids import Grid
from sorgu.database.files.readings import Cell, Reading, Sort, cell_text, is_missing, read_cell
from sorgu.database.secrets import screened_text
from sorgu.database.secrets.names import Hint, hint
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
_BIRTH = re.compile(r"dogum|birth|\b(born|dob|d tarihi?)\b")
_LAST_CLEAR_YEAR = 2049  # past it, a year in two digits is as likely to be of the last century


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
    if hint(name) is Hint.SURE:  # a password is no amount, and no message may quote it
        return None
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
        quoted = screened_text(cell_text(strays[0]))[:_QUOTED]
        raise InputError(
            f"{values.where(strays[0])}, has {quoted!r} among "
            f"{sort.value}: correct or empty that cell."
        )
    if sort is Sort.DATE:
        return _with_centuries(values)
    _check_scale(values)
    return values


def _with_centuries(values: Values) -> Values:
    """Settle years in two digits: 65 is 1965 for a birth, and elsewhere it may be 2065."""
    is_birth = bool(_BIRTH.search(fold(" ".join(name_words(values.name)))))
    last_year = date.today().year if is_birth else _LAST_CLEAR_YEAR
    earlier = {}
    for cell, reading in values.readings.items():
        year = int((reading.turkish or reading.american or "")[:4])
        if year <= last_year or not isinstance(cell, str) or cell.isdecimal() or str(year) in cell:
            continue
        if not is_birth:
            raise InputError(
                f"{values.where(cell)}, has {cell!r}, which may be in {year - 100} or in {year}: "
                "write the year in four digits."
            )
        turkish, american = (day and f"19{day[2:]}" for day in (reading.turkish, reading.american))
        earlier[cell] = reading._replace(turkish=turkish, american=american)
    return replace(values, readings=values.readings | earlier)


def _check_scale(values: Values) -> None:
    """Beside %18, which is 0.18, a bare 20 may be on either scale."""
    if {reading.unit for reading in values.readings.values()} != {"%", ""}:
        return
    for cell, reading in values.readings.items():
        amount = abs(float(reading.turkish or reading.american or 0))
        is_stored_percent = isinstance(cell, float) and amount < 1  # a workbook's %20 is 0.2
        if not reading.unit and amount and not is_stored_percent:
            raise InputError(
                f"{values.where(cell)}, has {cell_text(cell)!r} among percentages: write % in "
                "every cell of the column, or in none."
            )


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
