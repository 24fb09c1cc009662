"""Give each column a type, judging by all of its cells."""

import re
from dataclasses import dataclass
from datetime import time, timedelta

from sorgu.database.files.blocks import Block
from sorgu.database.files.conventions import settle, table_conventions
from sorgu.database.files.grids import Grid
from sorgu.database.files.readings import ZONED, Cell, Sort, cell_text
from sorgu.database.files.values import Values, find_values

_EXACT_PLACES = 4  # amounts with up to this many decimals are summed exactly
_WHOLE_DIGITS = 18
_QUOTED_CODE = re.compile(r'="(.*)"')  # how exports keep Excel from dropping zeros
_BOOLEANS = {"TRUE": "true", "FALSE": "false", "DOĞRU": "true", "YANLIŞ": "false"}


@dataclass(frozen=True, kw_only=True)
class TypedColumn:
    name: str
    type: str
    cells: list[str | None]  # as text that DuckDB casts to the type
    description: str = ""  # holds no cell, since a model may read it
    warning: str = ""


def typed_columns(block: Block, grid: Grid) -> list[TypedColumn]:
    found = {name: find_values(name, block, grid) for name in block.columns}
    is_turkish = table_conventions(list(filter(None, found.values())), grid.separator)
    return [
        _value_column(values, is_turkish.get(values.sort))
        if values
        else _text_column(name, block.columns[name])
        for name, values in found.items()
    ]


def _value_column(values: Values, is_turkish: bool | None) -> TypedColumn:
    texts = settle(values, is_turkish)
    units = sorted({reading.unit for reading in values.readings.values()} - {""})
    kind = _sql_type(values.sort, list(texts.values()), units)
    description, warning = _describe_unit(units[0]) if units else "", ""
    if len(units) > 1:  # as numbers, they would be added to each other
        texts = {cell: f"{text} {values.readings[cell].unit}" for cell, text in texts.items()}
        kind, description = "VARCHAR", "Amounts in several units: a number, a space and its unit."
        warning = f"{values.place}, mixes {' and '.join(units)}, so it is read as text."
    elif values.words:
        kind, description = (
            "VARCHAR",
            f"Mostly {values.sort.value}: TRY_CAST it to {kind}. " + description,
        )
        where = values.where(values.words[0])
        warning = f"{where}, has a word among {values.sort.value}, so the column is read as text."
    texts |= {word: str(word) for word in values.words}
    return TypedColumn(
        name=values.name,
        type=kind,
        cells=list(map(texts.get, values.cells)),
        description=description.strip(),
        warning=warning,
    )


def _sql_type(sort: Sort, texts: list[str], units: list[str]) -> str:
    if sort is Sort.DATE:
        if ZONED in units:
            return "TIMESTAMPTZ"
        has_times = any(text.partition(" ")[2] not in ("", "00:00:00") for text in texts)
        return "TIMESTAMP" if has_times else "DATE"
    parts = [text.partition(".") for text in texts]
    places = max(len(fraction) for _, _, fraction in parts)
    digits = max(len(whole.lstrip("-")) for whole, _, _ in parts)
    if places > _EXACT_PLACES or digits > _WHOLE_DIGITS:
        return "DOUBLE"
    # DuckDB's narrower decimals overflow when a few of them are multiplied.
    return f"DECIMAL(38, {places})" if places else "BIGINT"


def _describe_unit(unit: str) -> str:
    return {"%": "A fraction: 18% is stored as 0.18.", ZONED: ""}.get(unit, f"In {unit}.")


def _text_column(name: str, cells: tuple[Cell, ...]) -> TypedColumn:
    texts = {cell: cell_text(cell) for cell in set(cells) - {"", "NULL"}}
    kind, kinds = "VARCHAR", set(map(type, texts))
    if kinds == {time}:
        kind = "TIME"
    elif kinds == {timedelta}:
        kind = "INTERVAL"
        texts = {c: f"{c.total_seconds()} seconds" for c in texts if isinstance(c, timedelta)}
    elif texts and all(text.upper() in _BOOLEANS for text in texts.values()):
        kind = "BOOLEAN"
        texts = {cell: _BOOLEANS[text.upper()] for cell, text in texts.items()}
    for cell, text in texts.items():
        if quoted := _QUOTED_CODE.fullmatch(text):
            texts[cell] = quoted[1]
    return TypedColumn(name=name, type=kind, cells=list(map(texts.get, cells)))
