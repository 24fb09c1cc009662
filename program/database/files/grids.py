"""Cut a workbook or a delimited text into rows of cells."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sorgu.database.files.listing import WORKBOOKS
from sorgu.database.files.readings import Cell, read_number
from sorgu.errors import InputError
from sorgu.textfile import read_bytes, read_text

Row: TypeAlias = list[Cell]

SEPARATORS = "\t;|,"  # of two that fit equally well, the comma is the likelier to be in a cell
MAX_CELLS = 20_000_000  # in one sheet or text file
MAX_UNPACKED_BYTES = 1_000_000_000
# Formatting alone widens the range that a sheet declares, so this is far above MAX_CELLS.
MAX_DECLARED_CELLS = 100_000_000

_SNIFFED_CHARACTERS = 64_000
_END = "\ue000"  # ends the text twice, in lines that an unclosed quote would swallow
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[;,]*\r?\n')  # Excel reads such a first line
_DECLARED_RANGE = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"')


@dataclass(frozen=True, kw_only=True)
class Grid:
    rows: list[Row]  # from the file's first row, so that messages can number them
    place: str  # the file and the sheet, for messages
    sheet: str = ""
    separator: str = ""

    def fitted(self, row: Row, width: int, number: int) -> Row:
        """A row with as many cells as its header, since texts may leave out the last ones."""
        if len(row) == width:
            return row
        if any(row[width:]):
            raise InputError(
                f"{self.place}, row {number}, has more cells than headers: put quotes around "
                "cells that hold the separator."
            )
        return (row + [""] * width)[:width]


def read_grids(path: Path) -> list[Grid]:
    """A workbook's visible sheets, or the one grid of a text file. Texts are trimmed."""
    if path.suffix.lower() in WORKBOOKS:
        return _read_workbook(path)
    return [_read_delimited(path)]


def _read_delimited(path: Path) -> Grid:
    text = _plain(read_text(path))
    if declared := _DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = _find_separator(text[:_SNIFFED_CHARACTERS])
    _check_size(text.count(separator) + text.count("\n"), str(path), MAX_CELLS)
    rows: list[Row] = []
    try:
        for row in _split(f"{text}\n\n{_END}\n{_END}", separator):
            rows.append(list(map(str.strip, row)))
    except csv.Error:
        raise InputError(
            f"{path}, row {len(rows) + 1}, has a quote that is never closed, or a cell of over "
            f"{csv.field_size_limit():,} characters."
        ) from None
    if rows[-1] != [_END]:
        raise InputError(f"{path}, row {len(rows)}, has a quote that is never closed.")
    return Grid(rows=rows[:-2], place=str(path), separator=separator)


def _split(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)


def _find_separator(text: str) -> str:
    """The one that splits the longest run of rows. `csv.Sniffer` is misled by titles and 1,5."""
    lines = text.split()
    if len(lines) > 1 and "," not in lines[0] and all(map(read_number, lines[1:])):
        return ";"  # a single column, whose commas are decimal marks

    def longest_run(separator: str) -> int:
        are_split = [len(row) > 1 for row in _split(text, separator) if row]
        runs = [len(list(run)) for is_split, run in groupby(are_split) if is_split]
        return max(runs, default=0)

    return max(SEPARATORS, key=longest_run)


def _read_workbook(path: Path) -> list[Grid]:
    content = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(content):
            _check_archive(content, path)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        has_merges = path.suffix.lower() != ".ods"
        return [
            _read_sheet(book.get_sheet_by_name(sheet.name, load_merged_cells=has_merges), path)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except PasswordError:
        raise InputError(f"{path} has a password: save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is not an Excel workbook, or is damaged: open it and save it as .xlsx."
        ) from None


def _check_archive(content: io.BytesIO, path: Path) -> None:
    """The reader allots a sheet's whole range at once, and ends the process if it cannot."""
    with zipfile.ZipFile(content) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB.")
        for name in archive.namelist():
            with archive.open(name) as member:
                declared = _DECLARED_RANGE.search(member.read(_SNIFFED_CHARACTERS))
            if declared:
                columns = 0
                for letter in declared[1]:
                    columns = columns * 26 + letter - ord("A") + 1
                _check_size(columns * int(declared[2]), str(path), MAX_DECLARED_CELLS)


def _read_sheet(sheet: CalamineSheet, path: Path) -> Grid:
    place = f"{path}, sheet {sheet.name!r}"
    last_row, last_column = sheet.end or (0, 0)
    _check_size((last_row + 1) * (last_column + 1), place, MAX_CELLS)
    rows = [list(map(_tidy, row)) for row in sheet.to_python(skip_empty_area=False)]
    if path.suffix.lower() != ".ods":
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            # A label merged down several rows belongs to each. An amount would be counted twice.
            if top <= last_row and column <= last_column and not _is_amount(rows[top][column]):
                for row in rows[top + 1 : bottom + 1]:
                    row[column] = rows[top][column]
    return Grid(rows=rows, place=place, sheet=sheet.name)


def _tidy(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return _plain(cell).strip()
    return str(cell).upper() if isinstance(cell, bool) else cell  # True would equal 1.0


def _plain(text: str) -> str:
    """Without the differences that nobody sees, and that would keep a typed name from matching."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\0", "")


def _is_amount(cell: Cell) -> bool:
    return isinstance(cell, int | float) or (isinstance(cell, str) and bool(read_number(cell)))


def _check_size(cells: int, place: str, limit: int) -> None:
    if cells > limit:
        raise InputError(
            f"{place} spans more than {MAX_CELLS:,} cells: delete what lies outside the table, "
            "or save it as Parquet."
        )
