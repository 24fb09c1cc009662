"""Profile one column: its kind, format, range and categories."""

import math
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import Any

from sorgu.retrievers.catalog import Column, Kind, Profile
from sorgu.retrievers.profiles import formats

_TEXT_CATEGORIES = 24
_NUMBER_CATEGORIES = 16
_REPEATS = 2  # the cells of a category, on average; in a short list of names each has one
_READ_WHOLE = 1000  # rows; `bounds` and `values` of a shorter table come from all of it
_SCANNED = 100_000  # rows; so do the `values` of a table up to this long
_TEXT_TYPE = re.compile("char|text|string|clob", re.IGNORECASE)


def profile_column(column: Column, row_count: int | None) -> Profile:
    if not column.pool:
        return Profile()
    counts: Counter[Any] = Counter(column.pool)
    has_nulls = None in counts
    counts = Counter({cell: count for cell, count in counts.items() if not _is_blank(cell)})
    # A sparse column may show nothing in the pool.
    cells = list(dict.fromkeys([*counts, *(column.bounds or ())])) or list(column.values)
    cells = [cell for cell in cells if not _is_blank(cell)]
    if not cells:
        kind = Kind.UNUSED if _was_all_read(column, row_count) else Kind.UNKNOWN
        return Profile(kind, has_nulls=has_nulls)
    is_whole_table = len(column.pool) == row_count
    if all(isinstance(cell, int | float | Decimal) for cell in cells):
        profile = _of_numbers(cells, column)
        if profile.kind is Kind.WHOLE:
            profile = _with_number_categories(profile, column, counts, is_whole_table)
    else:
        profile = _of_texts([str(cell).strip() for cell in cells], column)
        if profile.kind is Kind.TEXT:
            profile = _with_text_categories(profile, column, counts, is_whole_table)
    return replace(profile, has_nulls=has_nulls)


def _is_blank(cell: object) -> bool:
    if isinstance(cell, float | Decimal):
        return not math.isfinite(cell)
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _was_all_read(column: Column, row_count: int | None) -> bool:
    if row_count is None or column.partial:
        return False
    return row_count < _READ_WHOLE or (
        row_count <= _SCANNED and bool(_TEXT_TYPE.search(column.type))
    )


def _of_numbers(numbers: list[Any], column: Column) -> Profile:
    low, high = column.bounds or (None, None)
    is_whole = all(isinstance(number, int) for number in numbers)
    given = [number for number in numbers if number]  # zero stands for no date
    if given and is_whole and (form := formats.date_format(list(map(str, given)), column)):
        return Profile(Kind.DATE_AS_TEXT, form, low or None, high)
    if given and (kind := formats.epoch_kind(given, column)):
        return Profile(kind, low=low or None, high=high)
    return Profile(Kind.WHOLE if is_whole else Kind.NUMBER, low=low, high=high)


def _of_texts(texts: list[str], column: Column) -> Profile:
    if kind := formats.iso_kind(texts):
        low, high = column.bounds or (None, None)
        return Profile(kind, low=low, high=high)
    if (keys := formats.json_keys(texts)) is not None:
        return Profile(Kind.JSON, json_keys=keys)
    # A range is given only where every text is known.
    known = [] if column.partial else [text.strip() for text in column.values if text.strip()]
    if form := formats.date_format(texts, column):
        moments = {text: formats.read_moment(text, form) for text in known}
        ordered = sorted((moment, text) for text, moment in moments.items() if moment)
        low, high = (ordered[0][1], ordered[-1][1]) if ordered else (None, None)
        return Profile(Kind.DATE_AS_TEXT, form, low, high)
    if form := formats.number_format([*texts, *known], column):
        numbers = [formats.read_number(text, form) for text in known]
        low, high = min(numbers, default=None), max(numbers, default=None)
        return Profile(Kind.NUMBER_AS_TEXT, form, low, high)
    return Profile(Kind.TEXT)


def _with_number_categories(
    profile: Profile, column: Column, counts: Counter[Any], is_whole_table: bool
) -> Profile:
    codes = list(
        dict.fromkeys([*(code for code, _ in counts.most_common()), *(column.bounds or ())])
    )
    if column.primary or len(codes) > _NUMBER_CATEGORIES or not _repeat(counts):
        return profile
    has_no_gap = bool(column.bounds) and max(codes) - min(codes) + 1 == len(codes)
    return replace(
        profile, categories=tuple(codes), may_have_more=not (is_whole_table or has_no_gap)
    )


def _with_text_categories(
    profile: Profile, column: Column, counts: Counter[Any], is_whole_table: bool
) -> Profile:
    values = [value for value in column.values if value.strip()]
    is_short_list = is_whole_table and len(column.pool) <= _TEXT_CATEGORIES
    # A cell that is not among the values is prose, or is masked.
    if not 0 < len(values) <= _TEXT_CATEGORIES or not counts.keys() <= set(values):
        return profile
    if not is_short_list and not _repeat(counts):
        return profile
    values.sort(key=lambda value: -counts[value])
    return replace(profile, categories=tuple(values), may_have_more=column.partial)


def _repeat(counts: Counter[Any]) -> bool:
    return counts.total() >= _REPEATS * len(counts)
