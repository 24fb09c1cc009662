"""Show a model the whole database if that fits a budget, and otherwise the likeliest part."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from threading import Lock

from cachetools import LRUCache, cached

from sorgu.prompts.budget import estimate_tokens
from sorgu.prompts.profiles import Detail, describe_table
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.sql.names import table_identifier

_NAMES_SHARE = 0.25  # of the budget, for the names of the tables that are not shown
_LISTED_MEMBERS = 40  # of a family of tables
_IDLE_TOKENS = 150  # for the names of empty tables, and again for those of copies
_HEADING_TOKENS = 40
_KEPT_ENTRIES = 4096
_ASK_FOR_MORE = 'To see other tables or columns before you answer, reply "NEED: " and the tables.'


@dataclass(frozen=True)
class Shown:
    text: str
    tables: list[str]  # those whose columns the text gives
    is_whole: bool  # no table is left out
    is_same_for_all: bool  # no question had a part in choosing the tables
    narrowed: list[str] = field(default_factory=list)  # those of them that lack some columns


class Overview:
    """One catalog's descriptions. Each is written once, as most questions repeat them."""

    def __init__(self, catalog: Catalog, dialect: str) -> None:
        self._catalog, self._dialect = catalog, dialect
        self._families: dict[str, list[Table]] = defaultdict(list)
        for table in catalog.tables:
            if table.family:
                self._families[table.family].append(table)
        self.whole = cache(self._whole)
        self._entry = cached(LRUCache(_KEPT_ENTRIES), _entry_key, Lock())(self._write_entry)

    def _whole(self, budget: int) -> Shown | None:
        """The same for every question, so that a provider or llama.cpp can cache it."""
        tables = self._one_of_each_family(self._catalog.tables)
        live = [table for table in tables if table.is_live]
        for shown, detail in (tables, Detail.FULL), (tables, Detail.BRIEF), (live, Detail.BRIEF):
            if shown and len(self._fitting(shown, detail, budget)) == len(shown):
                text = "\n".join(self._entry(table, detail)[0] for table in shown)
                names = self._members(shown)
                text = self._with_others(text, names, self._catalog.tables, budget)
                if estimate_tokens(text) <= budget:
                    is_whole = len(names) == len(self._catalog.tables)
                    return Shown(text, names, is_whole=is_whole, is_same_for_all=True)
        return None

    def part(self, needed: Sequence[Table], ranked: Sequence[Table], budget: int) -> Shown:
        """The `needed` tables, then as many of `ranked` as fit, then the names of the others."""
        needed = self._one_of_each_family(needed)
        entries = [self._entry(table, Detail.BRIEF) for table in needed]
        room = int(budget * (1 - _NAMES_SHARE)) - sum(tokens for _, tokens in entries)
        taken = set(self._members(needed))
        rest = [t for t in ranked if t.name not in taken and t.is_live]
        more = self._fitting(self._one_of_each_family(rest), Detail.BRIEF, room)
        entries += [self._entry(table, Detail.BRIEF) for table in more]
        names = self._members([*needed, *more])
        text = "\n".join(text for text, _ in entries)
        narrowed = [t.name for t in (*needed, *more) if t is not self._catalog[t.name]]
        text = self._with_others(text, names, ranked, budget)
        return Shown(text, names, is_whole=False, is_same_for_all=False, narrowed=narrowed)

    def holds(self, tables: Sequence[Table], budget: int) -> bool:
        """Whether `part` has room for these as its needed tables."""
        sizes = [self._entry(table, Detail.BRIEF)[1] for table in self._one_of_each_family(tables)]
        return sum(sizes) <= budget * (1 - _NAMES_SHARE)

    def _fitting(self, tables: Sequence[Table], detail: Detail, budget: int) -> list[Table]:
        """The first of `tables`, up to the one that passes the budget."""
        for count, table in enumerate(tables):
            budget -= self._entry(table, detail)[1]
            if budget < 0:
                return list(tables[:count])
        return list(tables)

    def _write_entry(self, table: Table, detail: Detail) -> tuple[str, int]:
        """A table's description, and its size in tokens."""
        members = self._families.get(table.family, [])
        described = _without_ranges(table) if members else table
        text = describe_table(described, self._catalog, self._dialect, detail)
        if members:
            names = [table_identifier(member, self._dialect) for member in members]
            if len(names) > _LISTED_MEMBERS:
                names = [*names[:3], "…", *names[-3:]]
            text += f"\n-- One of {len(members)} tables with these columns: {', '.join(names)}"
        if len(table.columns) < len(self._catalog[table.name].columns):
            text += " -- and more columns"
        return text, estimate_tokens(text) + 1

    def _with_others(
        self, text: str, shown: list[str], ranked: Sequence[Table], budget: int
    ) -> str:
        hidden = {table.name for table in self._catalog.tables}.difference(shown)
        if not hidden:
            return text
        count = sum(not table.view for table in self._catalog.tables)
        opening = f"-- The database has {count} tables. {_ASK_FOR_MORE}"
        room = budget - estimate_tokens(f"{text}\n{opening}") - _HEADING_TOKENS
        others = [self._catalog[name] for name in _unique(ranked, self._catalog.tables)]
        others = self._one_of_each_family(table for table in others if table.name in hidden)
        live = [table for table in others if table.is_live]
        empty = [table for table in others if table.row_count == 0]
        copies = [table for table in others if table.row_count != 0 and table.copy_of]
        lines = [text, opening]
        for heading, tables, most in (
            ("Others", live, room),
            ("Copies of live tables", copies, _IDLE_TOKENS),
            ("Empty", empty, _IDLE_TOKENS),
        ):
            if tables:
                lines.append(f"-- {heading}: {_names(tables, min(room, most))}")
                room -= estimate_tokens(lines[-1])
        return "\n".join(lines)

    def _one_of_each_family(self, tables: Iterable[Table]) -> list[Table]:
        kept: dict[str, Table] = {}
        for table in tables:
            kept.setdefault(table.family or table.name, table)
        return list(kept.values())

    def _members(self, tables: Sequence[Table]) -> list[str]:
        families = (self._families.get(table.family, [table]) for table in tables)
        return [member.name for family in families for member in family]


def _entry_key(table: Table, detail: Detail) -> Hashable:
    return table.name, table.column_names, detail


def _names(tables: Sequence[Table], budget: int) -> str:
    names: list[str] = []
    for table in tables:
        budget -= estimate_tokens(table.family or table.name) + 1
        if budget < 0:
            return ", ".join([*names, f"{len(tables) - len(names)} not named here"])
        names.append(table.family or table.name)
    return ", ".join(names)


def _unique(*groups: Sequence[Table]) -> list[str]:
    return list(dict.fromkeys(table.name for group in groups for table in group))


def _without_ranges(table: Table) -> Table:
    """One month's range of dates would be taken for its whole family's."""
    columns = [replace(c, profile=replace(c.profile, low=None, high=None)) for c in table.columns]
    return replace(table, columns=tuple(columns))
