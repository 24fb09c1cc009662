"""A result's cells as plain JSON values, with the type of each column."""

import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pandas as pd

_EXACT = 2**53  # JavaScript, and so most JSON readers, would round a larger whole number
_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "decimal",
    bytes: "binary",
    date: "date",
    datetime: "datetime",
    time: "time",
}


def table_json(rows: pd.DataFrame) -> dict[str, Any]:
    return {
        "columns": list(rows.columns),
        "types": [column_type(cells) for _, cells in rows.items()],
        "rows": [list(map(plain, row)) for row in rows.itertuples(False, None)],
    }


def column_type(cells: pd.Series) -> str:
    kinds = {_TYPES.get(type(cell), "text") for cell in cells if cell is not None}
    if kinds == {"integer", "number"}:
        return "number"
    if len(kinds) > 1:
        return "mixed"
    return kinds.pop() if kinds else "null"


def plain(cell: Any) -> Any:
    """What JSON cannot hold exactly becomes text."""
    if isinstance(cell, bytes):
        return f"0x{cell.hex()}"
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta) and cell < timedelta(0):
        return f"-{-cell}"  # Python writes minus one hour as "-1 day, 23:00:00"
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    exact = (isinstance(cell, int) and abs(cell) < _EXACT) or (
        isinstance(cell, float) and math.isfinite(cell)
    )
    return cell if exact or cell is None else str(cell)
