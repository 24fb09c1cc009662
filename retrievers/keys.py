"""Which tables join: declared keys, inferred ones, and the paths along them."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import lru_cache

from sorgu.retrievers.catalog import Catalog, Column, Key, Table
from sorgu.retrievers.language.text import fold, local_name, name_words

# (table, column, target, target column) -> the share of values found there; None if unknown
Containment = Callable[[str, str, str, str], float | None]

_ID_WORDS = {"id", "no", "num", "number", "code", "key", "kod", "kodu", "nr"}
_NUMERIC = re.compile(r"(?i)(?!enum|interval|point|struct|map|.*\]$).*(int|num|dec|real|flo|dou)")
_STEPS = 4
_RIVALS = 4  # a name that fits more tables than this says nothing


def with_inferred_keys(catalog: Catalog, containment: Containment) -> Catalog:
    """Add the keys that names or values suggest and that the data does not contradict."""
    by_name: dict[tuple[str, str], list[tuple[Table, Column]]] = defaultdict(list)
    by_value: dict[tuple[str, str], list[tuple[Table, Column]]] = defaultdict(list)
    for table in catalog.tables:
        if identity := _identity(table):
            for name in _referring_names(table, identity):
                by_name[_space(table), name].append((table, identity))
            for value in identity.values:
                by_value[_space(table), value].append((table, identity))

    def infer(table: Table, column: Column) -> Key | None:
        named = by_name.get((_space(table), _squeezed(column.name)), [])
        ending = _squeezed(" ".join(name_words(column.name)[-2:]))  # billing_address_id
        named = named or by_name.get((_space(table), ending), [])
        options = [(target, other, True) for target, other in named if len(named) <= _RIVALS]
        words = [value for value in column.values[:20] if any(map(str.isalpha, value))]
        held = [
            pair for word in words for pair in by_value.get((_space(table), word), [])[:_RIVALS]
        ]
        counts = Counter(target.name for target, _ in held)
        holders = {t.name: (t, c, False) for t, c in held if counts[t.name] >= 3}
        for target, other, by_its_name in [*options, *holders.values()]:
            if target is table or (column is _identity(table) and not _named_in(target, column)):
                continue
            share = containment(table.name, column.name, target.name, other.name)
            if share is None:
                share = float(by_its_name and is_numeric(column) == is_numeric(other))
            if share >= (0.6 if by_its_name else 0.95):
                return Key(table.name, (column.name,), target.name, (other.name,), inferred=True)
        return None

    tables = []
    for table in catalog.tables:
        declared = {name for key in table.keys for name in key.columns}
        free = [c for c in table.columns if c.name not in declared and not table.view]
        found = [key for column in free if (key := infer(table, column))]
        tables.append(replace(table, keys=(*table.keys, *found)))
    return Catalog(tuple(tables))


class KeyGraph:
    def __init__(self, catalog: Catalog) -> None:
        self._edges: dict[str, dict[str, list[Key]]] = {t.name: {} for t in catalog.tables}
        for key in (key for table in catalog.tables for key in table.keys):
            if key.table != key.target:
                self._edges[key.table].setdefault(key.target, []).append(key)
                self._edges[key.target].setdefault(key.table, []).append(key)

    def neighbours(self, table: str) -> Collection[str]:
        return self._edges[table].keys()

    def between(self, one: str, other: str) -> list[Key]:
        return self._edges[one].get(other, [])

    def path(
        self, start: str, goals: Collection[str], among: Collection[str] = ()
    ) -> list[str] | None:
        """The shortest chain of tables from `start` to one of `goals`, both ends included.

        Of equally short chains, one through the tables in `among` wins.
        """
        queue, seen = deque([[start]]), {start}
        while queue:
            chain = queue.popleft()
            if chain[-1] in goals:
                return chain
            if len(chain) <= _STEPS:
                fresh = [name for name in self._edges[chain[-1]] if name not in seen]
                seen.update(fresh)
                queue.extend([*chain, name] for name in sorted(fresh, key=lambda n: n not in among))
        return None


def is_identifier(column: Column) -> bool:
    return _names_identifier(column.name)


@lru_cache(maxsize=100_000)
def _names_identifier(name: str) -> bool:
    return fold(name_words(name)[-1]) in _ID_WORDS or name.lower().endswith("id")


def _identity(table: Table) -> Column | None:
    """The column that names a row: the primary key, else a first column that looks like one."""
    primary = [column for column in table.columns if column.primary]
    if table.view or len(primary) > 1:
        return None
    first = table.columns[0]
    own = _squeezed(first.name) in _ID_WORDS or (is_identifier(first) and _named_in(table, first))
    return primary[0] if primary else first if own else None


def _referring_names(table: Table, identity: Column) -> Iterator[str]:
    own = _squeezed(identity.name)
    names = {stem + end for stem in _singulars(table) for end in ("", "id", own)}
    yield from names | ({own} if own not in _ID_WORDS | {"name", "ad"} else set())


def _singulars(table: Table) -> set[str]:
    name = _squeezed(local_name(table.name))
    endings = (("s", ""), ("es", ""), ("ies", "y"), ("ler", ""), ("lar", ""))
    return {name} | {name[: -len(end)] + new for end, new in endings if name.endswith(end)}


def _named_in(table: Table, column: Column) -> bool:
    return _squeezed(column.name).startswith(tuple(_singulars(table)))


def _space(table: Table) -> str:
    return table.name.removesuffix(local_name(table.name))


def _squeezed(name: str) -> str:
    return fold("".join(name_words(name)))


def is_numeric(column: Column) -> bool:
    return bool(_NUMERIC.match(column.type))
