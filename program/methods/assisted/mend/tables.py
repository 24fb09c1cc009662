"""Choose among the tables that a wrong name may mean, by what retrieval found."""

from sqlglot import exp

from sorgu.retrievers.catalog import Table
from sorgu.retrievers.language.text import fold, local_name
from sorgu.sql.fixes.names import tables_meant
from sorgu.sql.fixes.near_misses import near_misses
from sorgu.sql.names import physical_tables, stored, table_node
from sorgu.task import Task


def mend_tables(tree: exp.Query, task: Task) -> None:
    for node in physical_tables(tree):
        likely = [] if stored(node, task.catalog) else _likely_tables(node, task)
        if len(likely) != 1:
            continue
        right = table_node(likely[0])
        for column in tree.find_all(exp.Column):
            if not node.alias and fold(column.table) == fold(node.name):
                column.set("table", right.this.copy())
                column.set("db", None)
        for part in ("this", "db", "catalog"):
            node.set(part, right.args.get(part))


def _likely_tables(node: exp.Table, task: Task) -> list[Table]:
    if meant := tables_meant(node, task.catalog):  # several schemas have it
        return [table for table in meant if table.name in task.found.tables]
    shown = [task.catalog[name] for name in task.found.context]
    return [table for table in shown if near_misses(node.name, (local_name(table.name),))]
