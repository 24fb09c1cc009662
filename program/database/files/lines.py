"""Tell what one row of a grid looks like: labels, a note, units or data."""

import re
from itertools import pairwise
from typing import NamedTuple

from sorgu.database.files.grids import Row
from sorgu.database.files.readings import Cell, cell_text, is_missing, read_cell
from sorgu.database.secrets.names import is_secret
from sorgu.retrievers.language.text import fold

_YEAR = re.compile(r"(19|20)\d\d")
_NOTE = re.compile(r"[*#]|[^\d:]+:|\(?\d+ (kayit|satir|rows?|records?)\b|(sayfa|page) \d")
_UNIT = re.compile(r"(?i)[(\[]\D+[)\]]|adet|kg|ton|lt|m[23²³]?|km|gün|saat|pcs|=+")
_PASSWORD = re.compile(r"(?=.*\d)(?!(19|20)\d\d$)\S{4,}")
_FEWEST_NUMBERED = 3  # columns headed 1, 2, 3


class Line(NamedTuple):
    number: int  # as a spreadsheet counts rows
    cells: Row
    follows_gap: bool

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]


def is_note(line: Line) -> bool:
    """Such as `Hazırlayan: Ayşe` or `120 kayıt`, above a table or below it."""
    first = fold(str(line.filled[0]))
    return first.endswith(":") or (len(line.filled) <= 2 and bool(_NOTE.match(first)))


def is_units(line: Line) -> bool:
    """Whether a row under the header only gives units, or underlines it."""
    return all(is_missing(cell) or _UNIT.fullmatch(str(cell)) for cell in line.filled)


def is_labels(line: Line) -> bool:
    """Whether a row could be a header: it holds words, years, or numbers that count up."""
    if any(is_missing(cell) and cell != "" for cell in line.cells[1:]):
        return False
    values = [cell_text(cell) for cell in line.filled if read_cell(cell)]
    if not values:
        return True
    if not all(map(str.isdecimal, values)):
        return False
    counts_up = all(int(after) == int(before) + 1 for before, after in pairwise(values))
    if all(map(_YEAR.fullmatch, values)):
        return len(values) > 1 and len(set(values)) == len(values)
    return counts_up and len(values) >= _FEWEST_NUMBERED


def is_login(line: Line) -> bool:
    """Such as `SGK Şifresi;Gizli1`. As a header, it would put a password in a column's name."""
    if len(line.filled) != 2:
        return False
    label, value = map(cell_text, line.filled)
    return is_secret(label) and not is_secret(value) and bool(_PASSWORD.fullmatch(value))


def is_data(first: Line, second: Line) -> bool:
    """Whether a table has no header: its first row has numbers and dates where its second has."""

    def sorts(line: Line) -> list[object]:
        return [reading and reading.sort for reading in map(read_cell, line.cells)]

    values = [cell_text(cell) for cell in first.filled if read_cell(cell)]
    if is_labels(first) or all(map(_YEAR.fullmatch, values)):
        return False
    return sorts(first) == sorts(second)
