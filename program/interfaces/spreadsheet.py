"""Write rows for a spreadsheet, in which numbers are numbers, dates are dates and text is text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time
from decimal import Decimal
from functools import cache
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd

from sorgu.errors import InputError
from sorgu.message import Message
from sorgu.presentation.fields import (
    CURRENCY_SYMBOLS,
    Field,
    Records,
    as_moment,
    fields_of,
    is_number,
)
from sorgu.tabular import plain

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel misreads Turkish letters

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_CELL_LENGTH = 32_767
_EXACT_DIGITS = 15  # Excel rounds a number that has more
_FIRST_DAY = datetime(1900, 3, 1)  # spreadsheets disagree on the days before it
_WIDTHS = range(10, 51)  # characters
_TOO_LONG = Message(
    f"A cell is longer than Excel's {_CELL_LENGTH:,} characters: use CSV.",
    "Bir hücre Excel'e sığmayacak kadar uzun. CSV olarak indirin.",
    "cell_too_long",
)


def as_csv(rows: pd.DataFrame, language: str = "en") -> str:
    """With "tr": semicolons, decimal commas and a byte-order mark, as Turkish Excel expects."""
    columns, records = list(rows.columns), list(rows.itertuples(index=False, name=None))
    out = io.StringIO()
    if language == "tr":
        out.write(BYTE_ORDER_MARK)
    write_csv(out, columns, fields_of(columns, records), records, language)
    return out.getvalue()


def write_csv(
    out: IO[str],
    header: Sequence[str],
    fields: list[Field],
    records: Iterable[Sequence[Any]],
    language: str,
) -> int:
    """Returns the number of rows."""
    is_turkish = language == "tr"
    writer = csv.writer(out, delimiter=";" if is_turkish else ",", lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    count = 0
    for record in records:
        count += 1
        if is_turkish:
            writer.writerow(map(_turkish_csv_cell, record, fields))
        else:
            writer.writerow(map(_csv_cell, record))
    return count


def _csv_cell(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else plain(cell)


def _turkish_csv_cell(cell: Any, field: Field) -> Any:
    if is_number(cell):
        # In full, since 1e-07 has no decimal mark to change.
        return f"{Decimal(str(cell)):f}".replace(".", ",")
    moment = as_moment(cell) if field.kind in ("date", "datetime") else None
    if moment is None:
        return _csv_cell(cell)
    if field.kind == "date" and moment.time() == time():
        return moment.date().isoformat()
    return moment.isoformat(" ", "seconds")


def write_xlsx(
    out: IO[bytes],
    header: Sequence[str],
    fields: list[Field],
    records: Iterable[Sequence[Any]],
    language: str,
    sample: Records = (),
) -> int:
    """Write in flat memory, and return the number of rows. `sample` sets the columns' widths."""
    from xlsxwriter import Workbook  # of the extra `serve`, which the terminal does without

    with (
        TemporaryDirectory() as folder,
        Workbook(out, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        sheet, bold = book.add_worksheet("sorgu"), book.add_format({"bold": True, "bottom": 1})
        style = cache(lambda pattern: book.add_format({"num_format": pattern}))
        patterns = [_format(field, language) for field in fields]
        sheet.freeze_panes(1, 0)
        for column, title in enumerate(header):
            sheet.set_column(column, column, _width(title, [row[column] for row in sample]))
            sheet.write_string(0, column, title, bold)
        row = 0
        for row, record in enumerate(records, start=1):
            for column, cell in enumerate(map(_xlsx_cell, record, fields)):
                if isinstance(cell, str):
                    # Not `write`, for which a leading = makes a formula.
                    sheet.write_string(row, column, cell)
                elif cell is not None:
                    pattern = _fuller_format(cell, fields[column], language) or patterns[column]
                    sheet.write(row, column, cell, style(pattern))
        sheet.autofilter(0, 0, row, len(header) - 1)
    return row


def _xlsx_cell(cell: Any, field: Field) -> Any:
    if is_number(cell) and math.isfinite(cell):
        # A long whole number is an identifier, whose every digit counts. A long decimal is not.
        is_long = not isinstance(cell, float) and abs(cell) >= 10**_EXACT_DIGITS
        return str(int(cell)) if is_long and cell == int(cell) else float(cell)
    if field.kind in ("date", "datetime"):
        moment = as_moment(cell)
        if moment and moment >= _FIRST_DAY:
            return moment
    if isinstance(cell, time):
        return cell.replace(tzinfo=None)
    cell = plain(cell)
    if isinstance(cell, str) and len(cell) > _CELL_LENGTH:
        raise InputError(_TOO_LONG)
    return cell


def _format(field: Field, language: str) -> str:
    """A spreadsheet swaps the marks in a number's format for those of its own settings."""
    day = r"dd\.mm\.yyyy" if language == "tr" else "yyyy-mm-dd"
    digits = f"#,##0.{'0' * field.decimals}".rstrip(".")
    if field.currency:
        return f'"{CURRENCY_SYMBOLS[field.currency]}"{digits}'
    formats = {
        "date": day,
        "datetime": f"{day} hh:mm:ss",
        "code": "0",
        "number": digits,
        "percent": rf"\%{digits}" if language == "tr" else rf"{digits}\%",
        "fraction": f"%{digits}" if language == "tr" else f"{digits}%",
    }
    return formats.get(field.kind, "General")


def _fuller_format(cell: Any, field: Field, language: str) -> str | None:
    """For a cell of which its column's format, chosen from the first rows, would hide a part."""
    if isinstance(cell, time):
        return "hh:mm:ss"
    if field.kind == "date" and isinstance(cell, datetime) and cell.time() != time():
        return _format(replace(field, kind="datetime"), language)
    if not field.decimals and isinstance(cell, float) and not cell.is_integer():
        return _format(replace(field, decimals=2), language)
    return None


def _width(title: str, cells: list[Any]) -> int:
    """With room for a filter's arrow, and for a number's marks."""
    texts = [f"{cell:,.2f}" if is_number(cell) else str(cell) for cell in cells]
    return min(max(_WIDTHS.start, *(len(text) + 4 for text in [title, *texts])), _WIDTHS.stop)
