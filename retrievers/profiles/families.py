"""Find the tables that split one table by period: sale_202401, sale_202402 and so on."""

import re
from collections import defaultdict
from dataclasses import replace

from sorgu.retrievers.catalog import Catalog, Kind, Table
from sorgu.retrievers.language.text import fold

_MONTH = r"(?:0[1-9]|1[0-2])"
_PERIOD = re.compile(
    rf"(?<!\d)(?:{_MONTH}_)?(?:19|20)\d\d(?:_?[qQ][1-4]|_?m?{_MONTH}(?:_?[0-3]\d)?|_[1-9])?(?!\d)"
)


def with_families(catalog: Catalog) -> Catalog:
    """Give the members of a family its pattern.

    Beside a table `sale`, a table `sale_2024` is its copy if it holds the same days. If it holds
    others it is an archive, and the two are the family `sale*`.
    """
    groups: dict[tuple[str, frozenset[str]], list[Table]] = defaultdict(list)
    for table in catalog.tables:
        pattern, periods = _PERIOD.subn("*", table.name)
        if periods == 1 and not table.copy_of and not table.view:
            groups[pattern, _columns(table)].append(table)
    changed: dict[str, Table] = {}
    for (pattern, columns), members in groups.items():
        base = catalog.table(pattern.removesuffix("*").rstrip("_"))
        if base and _columns(base) == columns:
            copies = [table for table in members if base.view or _lies_within(table, base)]
            changed |= {table.name: replace(table, copy_of=base.name) for table in copies}
            members = [base, *(table for table in members if table.name not in changed)]
            pattern = f"{base.name}*"
        if len(members) > 1:
            changed |= {table.name: replace(table, family=pattern) for table in members}
    return Catalog(tuple(changed.get(table.name, table) for table in catalog.tables))


def _columns(table: Table) -> frozenset[str]:
    return frozenset(map(fold, table.column_names))


def _lies_within(table: Table, base: Table) -> bool:
    """Whether `base` goes back as far, by its dates or else by its key."""
    dates = [c for c in table.columns if c.profile.kind in (Kind.DATE, Kind.TIMESTAMP)]
    for column in dates or [c for c in table.columns if c.primary]:
        twin = base.column(column.name)
        if column.bounds and twin and twin.bounds:
            (low, _), (base_low, base_high) = column.bounds, twin.bounds
            return type(low) is type(base_low) and base_low <= low <= base_high  # type: ignore[operator]
    return not table.row_count
