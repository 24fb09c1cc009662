"""Write rows for a spreadsheet, in which every text stays text."""

import csv
import io
import re
from datetime import date, time
from decimal import Decimal
from typing import Any

import pandas as pd

from sorgu.errors import InputError
from sorgu.tabular import plain

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_CELL_LENGTH = 32_767
_DIGITS = 15  # Excel rounds a number that has more


def as_csv(rows: pd.DataFrame) -> str:
    def safe(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else plain(cell)

    out = io.StringIO()
    lines = [rows.columns, *rows.itertuples(False, None)]
    csv.writer(out, lineterminator="\n").writerows(map(safe, line) for line in lines)
    return out.getvalue()


def as_xlsx(rows: pd.DataFrame) -> bytes:
    from openpyxl import Workbook  # slow to import, and the terminal does not need it
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def typed(cell: Any) -> Any:
        if isinstance(cell, date | time) and not getattr(cell, "tzinfo", None):
            return cell
        if isinstance(cell, int | Decimal):
            short = len(Decimal(cell).normalize().as_tuple().digits) <= _DIGITS
            cell = str(cell) if not short else float(cell) if isinstance(cell, Decimal) else cell
        if not isinstance(cell := plain(cell), str):
            return cell
        if len(cell) > _CELL_LENGTH:
            raise InputError(f"A cell is longer than Excel's {_CELL_LENGTH:,} characters: use CSV.")
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("�", cell))
        text.data_type = "s"  # or a leading = would make it a formula
        return text

    book, out = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for line in [list(map(typed, line)) for line in (rows.columns, *rows.itertuples(False, None))]:
        sheet.append(line)
    book.save(out)
    return out.getvalue()
