"""Mend columns that are misspelt, ambiguous, or on a table that is not joined."""

from sqlglot import exp

from sorgu.methods.assisted.mend.joins import add_table, stored_sources
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.fixes.near_misses import columns_meant
from sorgu.sql.lineage import sources
from sorgu.sql.names import identifier_node, stands_for_text
from sorgu.sql.usage import resolve
from sorgu.task import Task


def mend_columns(tree: exp.Query, task: Task) -> None:
    aliases = {fold(alias.alias) for alias in tree.find_all(exp.Alias)}
    nodes = [node for node in tree.find_all(exp.Column) if not node.is_star]
    for node in nodes:
        select = node.find_ancestor(exp.Select)
        # A column of a subquery or a CTE is not in the catalog, so it cannot be judged.
        if not select or len(stored_sources(select, task)) < len(sources(select)):
            continue
        if found := resolve(node, task.catalog):
            node.set("this", identifier_node(found[1].name))
        elif node.table or not (fold(node.name) in aliases or _is_text(node)):
            _relocate(node, select, task)
    for node in nodes:  # last, because adding a table can make a name ambiguous
        if not node.table and (select := node.find_ancestor(exp.Select)):
            _qualify(node, select, task)


def _is_text(node: exp.Column) -> bool:
    return node.this.quoted and stands_for_text(node)


def _relocate(node: exp.Column, select: exp.Select, task: Task) -> None:
    present = stored_sources(select, task)
    named = task.catalog.table(node.table, node.db)
    names = columns_meant(node.name, named) if named else []
    if named and len(names) == 1 and (alias := add_table(select, named, task)):
        return _point(node, alias, names[0])
    if node.find_ancestor(exp.Join, exp.Select) is not select:
        return None  # a faulty join condition is rebuilt whole
    own = {alias: table for alias, table in present.items() if fold(alias) == fold(node.table)}
    for tables in (own, present):
        options = [
            (alias, n) for alias, table in tables.items() for n in columns_meant(node.name, table)
        ]
        exact = [option for option in options if fold(option[1]) == fold(node.name)]
        if len(exact or options) == 1:
            return _point(node, *(exact or options)[0], bare=not node.table and len(present) == 1)
    absent = [task.catalog[name] for name in task.found.context]
    holders = [
        t for t in absent if t not in present.values() and len(columns_meant(node.name, t)) == 1
    ]
    likely = [table for table in holders if table.name in task.found.tables] or holders
    likely.sort(key=lambda table: -_chance(table, columns_meant(node.name, table)[0], task))
    chances = [_chance(table, columns_meant(node.name, table)[0], task) for table in likely[:2]]
    if (
        likely
        and (len(likely) == 1 or chances[0] > 1.5 * chances[1])
        and (alias := add_table(select, likely[0], task))
    ):
        _point(node, alias, columns_meant(node.name, likely[0])[0])
    return None


def _qualify(node: exp.Column, select: exp.Select, task: Task) -> None:
    """Choose a table only where the columns are joined, or the question clearly means one."""
    holders = {a: t for a, t in stored_sources(select, task).items() if t.column(node.name)}
    if len(holders) < 2 or any(join.args.get("using") for join in select.args["joins"]):
        return
    chances = {
        alias: _chance(table, column.name, task)
        for alias, table in holders.items()
        if (column := table.column(node.name))
    }
    best, second = sorted(chances, key=lambda alias: -chances[alias])[:2]
    joined = any(
        fold(own) == fold(other) == fold(node.name)
        for key in task.linker.graph.between(holders[best].name, holders[second].name)
        for own, other in key.pairs
    )
    if joined:  # equal wherever both exist, and the first table's exists in every row
        _point(node, next(alias for alias in holders if alias in (best, second)), node.name)
    elif chances[best] > 1.5 * chances[second]:
        _point(node, best, node.name)


def _chance(table: Table, column: str, task: Task) -> float:
    return task.links.columns.get((table.name, column), 0.0)


def _point(node: exp.Column, alias: str, name: str, *, bare: bool = False) -> None:
    node.set("db", None)
    node.set("table", None if bare else identifier_node(alias))
    node.set("this", identifier_node(name))
