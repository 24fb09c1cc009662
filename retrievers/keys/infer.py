"""Infer the keys that a database does not declare, in time linear in its columns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from sorgu.retrievers.catalog import Catalog, Column, Key, Kind, Table
from sorgu.retrievers.keys.by_numbers import NumberedTargets
from sorgu.retrievers.keys.identity import (
    ID_WORDS,
    Target,
    identity,
    is_named_after,
    is_numeric,
    namespace,
    singulars,
)
from sorgu.retrievers.language.text import name_words, squeeze

# (table, column, target, target column) -> the share of values found there; None if unknown
Containment = Callable[[str, str, str, str], float | None]

_RIVALS = 4  # a name or a text that fits more tables than this says nothing
_TEXTS_TRIED = 20
_TEXTS_TO_TELL = 3
_HELD_IF_NAMED = 0.6  # untidy data has orphans
_HELD_IF_UNNAMED = 0.95


def with_inferred_keys(catalog: Catalog, containment: Containment) -> Catalog:
    """Add the keys that names, texts or numbers suggest and that the data does not contradict."""
    finder = _KeyFinder(catalog, containment)
    tables = []
    for table in catalog.tables:
        declared = {name for key in table.keys for name in key.columns}
        free = [] if table.view else [c for c in table.columns if c.name not in declared]
        found = filter(None, (finder.key(table, column) for column in free))
        tables.append(replace(table, keys=(*table.keys, *found)))
    return Catalog(tuple(tables))


class _KeyFinder:
    def __init__(self, catalog: Catalog, containment: Containment) -> None:
        self._containment = containment
        self._identities = {table.name: identity(table) for table in catalog.tables}
        self._by_name: dict[tuple[str, str], list[Target]] = defaultdict(list)
        self._by_text: dict[tuple[str, str], list[Target]] = defaultdict(list)
        live = [table for table in catalog.tables if not table.copy_of]
        for table in live:
            if column := self._identities[table.name]:
                space, target = namespace(table), Target(table, column)
                for name in _referring_names(target):
                    self._by_name[space, name].append(target)
                for text in column.values:
                    self._by_text[space, text].append(target)
        self._numbered = NumberedTargets(live)

    def key(self, table: Table, column: Column) -> Key | None:
        is_identity = column is self._identities[table.name]
        for target, is_named in self._suggested(table, column, is_identity):
            # One table's own numbers lie among any other's, unless its name says that they refer.
            if target.table is table or (is_identity and not is_named_after(column, target.table)):
                continue
            needed = _HELD_IF_NAMED if is_named else _HELD_IF_UNNAMED
            if self._held(table, column, target, is_named) >= needed:
                columns, target_columns = (column.name,), (target.column.name,)
                return Key(table.name, columns, target.table.name, target_columns, inferred=True)
        return None

    def _suggested(
        self, table: Table, column: Column, is_identity: bool
    ) -> Iterator[tuple[Target, bool]]:
        """The targets to try, each with whether it is the column's name that suggests it."""
        space = namespace(table)
        ending = "".join(name_words(column.name)[-2:])  # billing_address_id
        named = self._by_name.get((space, squeeze(column.name)))
        named = named or self._by_name.get((space, squeeze(ending)), [])
        if len(named) <= _RIVALS:
            yield from ((target, True) for target in named)

        texts = [text for text in column.values[:_TEXTS_TRIED] if any(map(str.isalpha, text))]
        holders = [t for text in texts for t in self._by_text.get((space, text), [])[:_RIVALS]]
        counts = Counter(target.table.name for target in holders)
        for name, target in {target.table.name: target for target in holders}.items():
            if counts[name] >= _TEXTS_TO_TELL:
                yield target, False

        if not is_identity and not table.copy_of:
            yield from ((target, False) for target in self._numbered.targets(table, column))

    def _held(self, table: Table, column: Column, target: Target, is_named: bool) -> float:
        """The share of the column's cells that the target holds. A zero may stand for no row."""
        if _are_known_numbers(column, target):
            numbers = [cell for cell in column.pool if cell is not None]
            return _share_among([number for number in numbers if number] or numbers, target)
        share = None
        if table.row_count != 0:
            share = self._containment(
                table.name, column.name, target.table.name, target.column.name
            )
        if share is None:
            return float(is_named and is_numeric(column) == is_numeric(target.column))
        given = [cell for cell in column.pool if cell is not None and cell != 0]
        if share < 1 and given and 0 in column.pool:
            return max(share, _share_among(given, target))
        return share


def _are_known_numbers(column: Column, target: Target) -> bool:
    """Whether the catalog holds enough of both columns to spare the database a statement."""
    are_whole = column.profile.kind is target.column.profile.kind is Kind.WHOLE
    is_read = len(target.column.pool) == target.table.row_count
    return are_whole and is_read and any(cell is not None for cell in column.pool)


def _share_among(cells: list[object], target: Target) -> float:
    """The same, from what the catalog knows: all of a short table, or numbers with no gap."""
    table, column = target
    if len(column.pool) == table.row_count:
        held = set(column.pool)
        return sum(cell in held for cell in cells) / len(cells)
    low, high = column.bounds or (None, None)
    if not isinstance(low, int) or not isinstance(high, int) or not table.row_count:
        return 0.0
    within = sum(isinstance(cell, int) and low <= cell <= high for cell in cells) / len(cells)
    return within * min(1.0, table.row_count / (high - low + 1))


def _referring_names(target: Target) -> set[str]:
    name = squeeze(target.column.name)
    names = {stem + end for stem in singulars(target.table) for end in ("", "id", name)}
    is_telling = name not in ID_WORDS | {"name", "ad"}
    return names | {name} if is_telling else names
