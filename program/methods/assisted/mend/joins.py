"""Build joins from the key graph: missing tables, and missing or invented conditions."""

from itertools import pairwise

from sqlglot import exp

from sorgu.retrievers.catalog import Key, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.lineage import sources
from sorgu.sql.names import identifier_node, physical_tables, stored, table_node
from sorgu.sql.parse import lacks_condition
from sorgu.sql.usage import resolve, text_of
from sorgu.task import Task


def stored_sources(select: exp.Select, task: Task) -> dict[str, Table]:
    """The stored tables that `select` reads, by the name that it calls them."""
    physical = {id(node) for node in physical_tables(select)}
    return {
        source.alias_or_name: table
        for source in sources(select)
        if id(source) in physical and (table := stored(source, task.catalog))
    }


def add_table(select: exp.Select, table: Table, task: Task) -> str | None:
    """Join `table`, and any bridge to it. Returns its alias, or None if no keys lead there."""
    present = {t.name: alias for alias, t in stored_sources(select, task).items()}
    if table.name not in present:
        if select.is_star or not (joins := _chain(table.name, table.local, present, task)):
            return None
        select.set("joins", [*select.args.get("joins", []), *joins])
    return present.get(table.name, table.local)


def mend_joins(tree: exp.Query, task: Task) -> None:
    for select in list(tree.find_all(exp.Select)):
        tables = list(stored_sources(select, task).items())
        if len({table.name for _, table in tables}) < len(sources(select)):
            continue  # a self-join or a subquery, about which the keys say nothing
        rebuilt: list[exp.Join] = []
        for at, join in enumerate(select.args.get("joins", []), 1):
            alias, table = tables[at]
            before = {t.name: a for a, t in tables[:at]}
            chain = _chain(table.name, alias, before, task) if _is_faulty(join, task) else []
            later = {t.local for _, t in tables[at + 1 :]} | {j.this.name for j in rebuilt}
            if chain and later.isdisjoint(bridge.this.name for bridge in chain[:-1]):
                join.set("on", chain[-1].args["on"])
                if join.kind == "INNER":
                    join.set("kind", None)
                rebuilt += chain[:-1]
            rebuilt.append(join)
        select.set("joins", rebuilt or None)


def unjoined(tree: exp.Query, task: Task) -> str:
    """A table whose every row is paired with every other, though the query does not say so."""
    joins = (join for join in tree.find_all(exp.Join) if stored(join.this, task.catalog))
    return next((join.this.name for join in joins if _is_bare(join, task)), "")


def _is_bare(join: exp.Join, task: Task) -> bool:
    """Whether a JOIN lacks its ON, and no later clause links its table to the others."""
    if not lacks_condition(join) or not join.parent:
        return False
    alias = fold(join.this.alias_or_name)
    for test in join.parent.find_all(exp.Predicate):
        columns = [c for c in test.find_all(exp.Column) if text_of(c, task.catalog) is None]
        names_table = any(fold(column.table) in (alias, "") for column in columns)
        if names_table and len(columns) > 1 and not test.find(exp.Select):
            return False
    return True


def _is_faulty(join: exp.Join, task: Task) -> bool:
    """A condition that runs and relates two tables stands, even where no key explains it."""
    condition = join.args.get("on")
    if not isinstance(condition, exp.EQ):
        return _is_bare(join, task)
    if not isinstance(condition.left, exp.Column) or not isinstance(condition.right, exp.Column):
        return False
    one, other = resolve(condition.left, task.catalog), resolve(condition.right, task.catalog)
    return not one or not other or one[0] is other[0]


def _chain(name: str, alias: str, present: dict[str, str], task: Task) -> list[exp.Join]:
    """The joins that lead from the tables in `present` to one more; none if that is unclear."""
    path = task.linker.graph.path(name, present, among=task.found.context) or []
    aliases = {step: task.catalog[step].local for step in path} | present | {name: alias}
    if len(set(aliases.values())) < len(aliases):  # two schemas' tables of one name
        return []
    joins = []
    for old, new in pairwise(reversed(path)):
        if not (key := _choose(task.linker.graph.between(old, new), task)):
            return []
        tests = [
            _column(aliases[key.table], own).eq(_column(aliases[key.target], other))
            for own, other in key.pairs
        ]
        joins.append(exp.Join(this=table_node(task.catalog[new]), on=exp.and_(*tests)))
    return joins


def _choose(keys: list[Key], task: Task) -> Key | None:
    """Of two keys, such as a flight's origin and destination, the question must favour one."""
    chances = {key: task.links.columns.get((key.table, key.columns[0]), 0.0) for key in keys}
    best, *rest = sorted(chances, key=lambda key: -chances[key])
    return best if not rest or chances[best] > 1.5 * chances[rest[0]] else None


def _column(alias: str, name: str) -> exp.Column:
    return exp.column(identifier_node(name), identifier_node(alias))
