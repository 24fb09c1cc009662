"""What the linker knows of a database before any question."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.keys import KeyGraph


class Schema:
    """The tables that compete for a question: no copy, and one table for each family."""

    def __init__(self, catalog: Catalog) -> None:
        families: dict[str, list[Table]] = defaultdict(list)
        for table in catalog.tables:
            if not table.copy_of or not catalog.table(table.copy_of):
                families[table.family or table.name].append(table)
        self._members: dict[str, list[str]] = {}
        leaders: dict[str, str] = {}
        for members in families.values():
            fullest = max(members, key=lambda table: table.row_count or 0)
            self._members[fullest.name] = [table.name for table in members]
            leaders |= dict.fromkeys(self._members[fullest.name], fullest.name)
        self._leaders = leaders
        tables = [self._rekeyed(catalog[name]) for name in self._members]
        self.catalog = Catalog(tuple(tables))
        self.position = {table.name: position for position, table in enumerate(tables)}
        self.graph = KeyGraph(self.catalog)
        self.has_rows = any(table.row_count for table in tables)

    def leader(self, name: str) -> str | None:
        """The table that competes for `name`; None for a copy."""
        return self._leaders.get(name)

    def members(self, names: Iterable[str]) -> list[str]:
        """`names`, with all of each family in its leader's place."""
        return list(dict.fromkeys(m for name in names for m in self._members.get(name, [name])))

    def is_empty(self, table: Table) -> bool:
        """Where no table has rows, as in a bare schema, emptiness says nothing."""
        return self.has_rows and table.row_count == 0

    def _rekeyed(self, table: Table) -> Table:
        keys = [key for key in table.keys if key.target in self._leaders]
        keys = [replace(key, target=self._leaders[key.target]) for key in keys]
        return table if tuple(keys) == table.keys else replace(table, keys=tuple(keys))
