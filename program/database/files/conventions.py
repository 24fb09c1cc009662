"""Settle cells such as 1.250 and 03/02/2026 by the evidence in their table, or refuse to guess."""

import os

from sorgu.database.files.readings import Cell, Sort
from sorgu.database.files.values import Values
from sorgu.errors import InputError

LOCALE_VARIABLE = "SORGU_LOCALE"
# For each locale, whether it writes numbers and dates as Turkish does.
_LOCALES = {
    "tr": {Sort.NUMBER: True, Sort.DATE: True},
    "en-gb": {Sort.NUMBER: False, Sort.DATE: True},
    "en-us": {Sort.NUMBER: False, Sort.DATE: False},
}


def table_conventions(columns: list[Values], separator: str) -> dict[Sort, bool]:
    """Whether a table's numbers and its dates are Turkish, as far as its clear cells agree."""
    seen: dict[Sort, set[bool]] = {Sort.NUMBER: set(), Sort.DATE: set()}
    for column in columns:
        seen[column.sort] |= column.conventions
    # Spreadsheets write semicolons where the comma is the decimal mark, but so do some programs.
    has_signs = seen[Sort.NUMBER] or seen[Sort.DATE] == {True} or any(map(_groups_wholes, columns))
    if separator == ";" and has_signs:
        seen[Sort.NUMBER].add(True)
    if seen[Sort.NUMBER] == {True}:
        seen[Sort.DATE].add(True)
    return {sort: True in found for sort, found in seen.items() if len(found) == 1}


def settle(values: Values, table_is_turkish: bool | None) -> dict[Cell, str]:
    """Each cell's one meaning."""
    unclear = [
        cell
        for cell, (_, turkish, american, _) in values.readings.items()
        if turkish and american and turkish != american
    ]
    is_turkish = _is_turkish(values, unclear, table_is_turkish)
    if unclear and is_turkish is None:
        _, turkish, american, _ = values.readings[unclear[0]]
        raise InputError(
            f"{values.where(unclear[0])}, has {unclear[0]!r}, which may be {turkish} or "
            f"{american}: set {LOCALE_VARIABLE} to tr, en-GB or en-US to say how the file is "
            "written."
        )
    texts = {}
    for cell, (_, turkish, american, _) in values.readings.items():
        preferred = turkish if is_turkish else american
        texts[cell] = preferred or turkish or american or ""
    return texts


def _is_turkish(values: Values, unclear: list[Cell], table_is_turkish: bool | None) -> bool | None:
    """The column's own cells count first, then the user's word, then the other columns."""
    if len(values.conventions) == 1:
        return True in values.conventions
    if locale := os.environ.get(LOCALE_VARIABLE):
        if locale.lower() not in _LOCALES:
            raise InputError(f"{LOCALE_VARIABLE} must be tr, en-GB or en-US, not {locale!r}.")
        return _LOCALES[locale.lower()][values.sort]
    if values.conventions or not unclear:
        return None
    # Among whole numbers, 1,200 is as likely to be pasted from elsewhere as to be a fraction.
    reading = values.readings[unclear[0]]
    would_be_fraction = "." in str(reading.turkish if table_is_turkish else reading.american)
    return None if would_be_fraction and _has_wholes(values) else table_is_turkish


def _groups_wholes(values: Values) -> bool:
    """Whether 1.250 stands beside 750, which as fractions would be 1.25 or 750.000."""
    ends_in_zero = (
        str(cell).endswith("0") and "." in str(cell) and turkish != american
        for cell, (_, turkish, american, _) in values.readings.items()
    )
    return _has_wholes(values) and any(ends_in_zero)


def _has_wholes(values: Values) -> bool:
    return values.sort is Sort.NUMBER and any(
        isinstance(cell, str) and cell.isdecimal() for cell in values.readings
    )
