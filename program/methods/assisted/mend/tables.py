"""Mend the names of tables."""

from functools import lru_cache

from rapidfuzz.distance import OSA
from sqlglot import exp

from sorgu.retrievers.catalog import Table
from sorgu.retrievers.language.text import fold, local_name
from sorgu.retrievers.linker.values import squeeze
from sorgu.sql.names import physical_tables, stored, table_node
from sorgu.task import Task


@lru_cache(maxsize=1024)
def near_misses(name: str, names: tuple[str, ...]) -> list[str]:
    """The closest of `names`, if they differ by no more than spelling, a plural or a typo."""
    wanted = squeeze(name)

    def distance(other: str) -> float:
        known = squeeze(other)
        if known == wanted:
            return 0
        if {known, wanted} & {_plural(known, wanted), _plural(wanted, known)}:
            return 0.5
        if [c for c in known if c.isdigit()] != [c for c in wanted if c.isdigit()]:
            return 9  # address1 is not a typo for address2
        edits = OSA.distance(known, wanted)
        # One letter makes another short word (date, rate), but swapping two seldom does.
        short = min(len(known), len(wanted)) < 6 and sorted(known) != sorted(wanted)
        return edits if edits == 1 and not short else 9

    distances = {other: distance(other) for other in names}
    least = min(distances.values(), default=9)
    return [other for other, far in distances.items() if far == least < 9]


def _plural(singular: str, other: str) -> str | None:
    forms = [singular + end for end in ("s", "es", "ler", "lar")] + [singular[:-1] + "ies"]
    return other if other in forms else None


def mend_tables(tree: exp.Query, task: Task) -> None:
    for node in physical_tables(tree):
        if len(fits := _fits(node, task)) != 1:
            continue
        right = table_node(fits[0])
        for column in tree.find_all(exp.Column):
            if not node.alias and fold(column.table) == fold(node.name):
                column.set("table", right.this.copy())
                column.set("db", None)
        for part in ("this", "db", "catalog"):
            node.set(part, right.args.get(part))


def _fits(node: exp.Table, task: Task) -> list[Table]:
    catalog = task.catalog
    if table := stored(node, catalog) or catalog.table(node.name):
        return [table]
    near = near_misses(node.name, tuple(table.local for table in catalog.tables))
    fits = [table for table in catalog.tables if table.local in near]
    likely = [catalog[name] for name in task.found.context]
    likely = [table for table in likely if near_misses(node.name, (local_name(table.name),))]
    if len(near) == 1 < len(fits):  # several schemas have it
        return [table for table in likely if table.name in task.found.tables]
    return fits or likely
