"""The way from a root table to each other table, over the keys."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count

from sorgu.retrievers.catalog import Catalog, Key, Table

_TO_ONE = 1.0
_TO_MANY = 2.6  # dearer than two steps to one, which need no subquery
_SIDEWAYS = 1.5  # to many after to one: rows that only share a parent
_OPTIONAL_KEY = 0.3
_NAMED_KEY = 0.6  # off the cost of a key that the question names, as in "varış havalimanı"
_FURTHEST = 8.0
_WIDEST_LINK = 5  # columns


@dataclass(frozen=True)
class Step:
    key: Key
    origin: str
    table: str
    to_many: bool
    cost: float = 0.0


@dataclass(frozen=True, eq=False)
class Routes:
    root: str
    paths: Mapping[str, tuple[Step, ...]]
    single: frozenset[str]  # the tables with at most one row for each of the root's
    linked: frozenset[str]  # those just past one link table, as a product's tags are
    joined_link: Step | None = None

    def branch(self, table: str) -> Step | None:
        """The first step on the way to `table` that leads to many rows, and is not joined."""
        steps = self.paths[table]
        return next((step for step in steps if step.to_many and step != self.joined_link), None)

    def grouped_through(self, table: str) -> "Routes":
        """A query that groups by a linked table may join it: a row is then once in each group."""
        link = self.paths[table][-2]
        return replace(self, single=self.single | {link.table, table}, joined_link=link)


class Graph:
    def __init__(self, catalog: Catalog, tables: set[str]) -> None:
        self.steps: dict[str, list[Step]] = defaultdict(list)
        self._links = {table.name for table in catalog.tables if _is_a_link(table)}
        for table in catalog.tables:
            primary = {column.name for column in table.columns if column.primary}
            for key in table.keys:
                if key.table == key.target or not {key.table, key.target} <= tables:
                    continue
                columns = [table.column(name) for name in key.columns]
                optional = any(column and column.profile.has_nulls for column in columns)
                extra = _OPTIONAL_KEY if optional else 0.0
                to_many = primary != set(key.columns)
                back = _TO_MANY if to_many else _TO_ONE + _OPTIONAL_KEY
                self.steps[key.table].append(
                    Step(key, key.table, key.target, False, _TO_ONE + extra)
                )
                self.steps[key.target].append(
                    Step(key, key.target, key.table, to_many, back + extra)
                )

    def routes(self, root: str, named: Mapping[Key, float] | None = None) -> Routes:
        """The cheapest paths. They form a tree, so no query needs a table twice."""
        paths: dict[str, tuple[Step, ...]] = {}
        ties = count()
        queue: list[tuple[float, int, str, tuple[Step, ...]]] = [(0.0, next(ties), root, ())]
        while queue:
            cost, _, table, path = heapq.heappop(queue)
            if table in paths:
                continue
            paths[table] = path
            for step in self.steps.get(table, ()):
                further = cost + step.cost - _NAMED_KEY * (named or {}).get(step.key, 0.0)
                if step.to_many and path and not path[-1].to_many:
                    further += _SIDEWAYS
                if step.table not in paths and further <= _FURTHEST:
                    heapq.heappush(queue, (further, next(ties), step.table, (*path, step)))
        single = [table for table, path in paths.items() if not any(s.to_many for s in path)]
        linked = [
            table
            for table, path in paths.items()
            if len(path) > 1 and self._is_across_a_link(*path[-2:]) and path[-2].origin in single
        ]
        return Routes(root, paths, frozenset(single), frozenset(linked))

    def _is_across_a_link(self, first: Step, second: Step) -> bool:
        return first.to_many and first.table in self._links and not second.to_many


def _is_a_link(table: Table) -> bool:
    """It pairs the rows of two tables, and holds no pair twice."""
    columns = [table.column(key.columns[0]) for key in table.keys]
    if len(columns) != 2 or len(table.columns) > _WIDEST_LINK or not all(columns):
        return False
    primary = {column.name for column in table.columns if column.primary}
    if primary == {key.columns[0] for key in table.keys}:
        return True
    pairs = list(zip(*(column.pool for column in columns if column), strict=True))
    return len(set(pairs)) == len(pairs) > 0
