"""Suggest a key for a column of whole numbers whose name spells out no table.

Small numbers lie within every table's ids, so lying within proves nothing. A column must also
reach across the target's ids, and have one more sign: its name abbreviates the target's; or it is
named like a reference and fits a long range closely; or the ids are too large to be met by chance.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sorgu.retrievers.catalog import Column, Kind, Table
from sorgu.retrievers.keys.identity import Target, identity, namespace
from sorgu.retrievers.language.text import fold, local_name, name_words, squeeze

_REFERENCE = re.compile(r"(.{2,}?)(?:id|ref|fk|key|no|nr|kod|kodu|code|cod)")
_ABBREVIATION = 2  # letters, at least
_RIVALS = 8  # with more tables in reach, one will fit by chance
_REACH = 0.9  # the share of the target's range of ids that the column spans
_REACH_IF_ABBREVIATED = 0.5
_TIGHT_REACH = 0.98
_LONG_RANGE = 500
_MANY_VALUES = 20
_SEVERAL_VALUES = 5
_FEW_VALUES = 3
_LARGE_ID = 1000


class _Numbered(NamedTuple):
    high: int
    low: int
    target: Target


class NumberedTargets:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._by_high: dict[str, list[_Numbered]] = defaultdict(list)
        self._by_initials: dict[tuple[str, str], list[_Numbered]] = defaultdict(list)
        self._by_own_name: dict[tuple[str, str], list[Target]] = defaultdict(list)
        for table in tables:
            space, key = namespace(table), identity(table)
            if key and (bounds := _whole_bounds(key)) and not table.family:
                numbered = _Numbered(bounds[1], bounds[0], Target(table, key))
                self._by_high[space].append(numbered)
                self._by_initials[space, _title(table)[:_ABBREVIATION]].append(numbered)
            for column in table.columns:
                if column is not key and _is_second_identity(column, table):
                    self._by_own_name[space, squeeze(column.name)].append(Target(table, column))
        for numbered_tables in self._by_high.values():
            numbered_tables.sort(key=_high)

    def targets(self, table: Table, column: Column) -> Iterator[Target]:
        """At most one for each sign: where two tables fit alike, neither is suggested."""
        if column.profile.kind is not Kind.WHOLE or not (bounds := _whole_bounds(column)):
            return
        numbers = {cell for cell in (*column.pool, *bounds) if isinstance(cell, int) and cell > 0}
        if len(numbers) < _FEW_VALUES:
            return
        space = namespace(table)
        namesakes = self._by_own_name.get((space, squeeze(column.name)), [])
        if len(namesakes) == 1:
            yield namesakes[0]
        for options in (
            self._abbreviated(table, column, numbers),
            self._spanned(table, column, numbers),
        ):
            if len(options) == 1:
                yield options[0]

    def _abbreviated(self, table: Table, column: Column, numbers: set[int]) -> list[Target]:
        stem = _stem(column, table)
        options = self._by_initials.get((namespace(table), stem[:_ABBREVIATION]), [])
        if len(options) > _RIVALS**2:
            return []
        return [
            option.target
            for option in options
            if _abbreviates(stem, _title(option.target.table))
            and _reach(numbers, option) >= _REACH_IF_ABBREVIATED
            and option.target.table is not table
            and not _has_a_namesake(option.target, column)
        ]

    def _spanned(self, table: Table, column: Column, numbers: set[int]) -> list[Target]:
        low, high = min(numbers), max(numbers)
        by_high = self._by_high.get(namespace(table), [])
        first = bisect_left(by_high, high, key=_high)
        stop = bisect_right(by_high, low + (high - low + 1) / _REACH, key=_high)
        if stop - first > _RIVALS:
            return []
        options = [option for option in by_high[first:stop] if _reach(numbers, option) >= _REACH]
        if len(options) != 1 or _has_a_namesake(options[0].target, column):
            return []
        option, stem = options[0], _stem(column, table)
        is_long = option.high - option.low >= _LONG_RANGE and len(numbers) >= _MANY_VALUES
        is_tight = _reach(numbers, option) >= _TIGHT_REACH
        is_hinted = is_tight or _abbreviates(stem, _title(option.target.table))
        has_large_ids = option.low >= _LARGE_ID and len(numbers) >= _SEVERAL_VALUES
        return [option.target] if has_large_ids or (stem and is_long and is_hinted) else []


def _high(numbered: _Numbered) -> int:
    return numbered.high


def _whole_bounds(column: Column) -> tuple[int, int] | None:
    low, high = column.bounds or (None, None)
    return (low, high) if isinstance(low, int) and isinstance(high, int) else None


def _reach(numbers: set[int], option: _Numbered) -> float:
    low, high = min(numbers), max(numbers)
    if low < option.low or high > option.high:
        return 0.0
    return (high - low + 1) / (option.high - option.low + 1)


def _has_a_namesake(target: Target, column: Column) -> bool:
    """If the target has a column of this name, that is what is meant, and not its id."""
    return target.table.column(column.name) not in (None, target.column)


def _title(table: Table) -> str:
    """The last word of a table's name; the words before are often a module or a company."""
    return fold(name_words(local_name(table.name))[-1])


def _stem(column: Column, table: Table) -> str:
    """A reference's name without its ending; empty if it is not named like one.

    The ending is a usual one, or the start of the name that the schema gives its ids.
    """
    name = squeeze(column.name)
    if found := _REFERENCE.fullmatch(name):
        return found[1]
    key = identity(table)
    key_name = squeeze(key.name) if key and len(name_words(key.name)) == 1 else ""
    endings = (key_name[:length] for length in range(len(key_name), _ABBREVIATION - 1, -1))
    stem = next((name.removesuffix(end) for end in endings if name.endswith(end)), "")
    return stem if len(stem) >= _ABBREVIATION else ""


def _abbreviates(stem: str, title: str) -> bool:
    """Whether one begins the other, or the stem's letters come in order in the title."""
    letters = iter(title)
    return stem.startswith(title) or all(letter in letters for letter in stem)


def _is_second_identity(column: Column, table: Table) -> bool:
    """A unique number that is named after its table, as `REGNO` in `REGIONS`, beside the id."""
    is_unique = _FEW_VALUES <= len(column.pool) == table.row_count == len(set(column.pool))
    if column.profile.kind is not Kind.WHOLE or not is_unique:
        return False
    stem = _stem(column, table)
    return bool(stem) and _title(table).startswith(stem)
