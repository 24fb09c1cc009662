"""The paths along a catalog's keys."""

from collections import deque
from collections.abc import Collection

from sorgu.retrievers.catalog import Catalog, Key

_LONGEST_CHAIN = 5  # tables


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
            if len(chain) < _LONGEST_CHAIN:
                fresh = [name for name in self._edges[chain[-1]] if name not in seen]
                fresh.sort(key=lambda name: name not in among)
                seen.update(fresh)
                queue.extend([*chain, name] for name in fresh)
        return None
