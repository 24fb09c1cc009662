"""Write names as a server needs them: with their schema, in their own case, and quoted."""

from sqlglot import exp

from sorgu.retrievers.language.text import fold
from sorgu.sql.names import identifier_node, physical_tables, stored
from sorgu.sql.usage import resolve, text_of
from sorgu.task import Task


def mend_spelling(tree: exp.Query, task: Task) -> None:
    catalog, dialect = task.catalog, task.database.dialect

    def spell(node: exp.Expr | None, name: str) -> None:
        if node and (node.name != name or not node.args.get("quoted")):
            node.replace(identifier_node(name, dialect))

    tables = [(node, t) for node in physical_tables(tree) if (t := stored(node, catalog))]
    known = {fold(name): name for _, table in tables for name in table.column_names}
    aliases = {fold(alias.alias): alias.args["alias"] for alias in tree.find_all(exp.Alias)}
    for node in list(tree.find_all(exp.Column)):
        found, name = resolve(node, catalog), fold(node.name)
        if name in aliases and (not found or (not node.table and node.find_ancestor(exp.Order))):
            node.set("this", aliases[name].copy())
        elif found or name in known:
            spell(node.this, found[1].name if found else known[name])
        elif text_of(node, catalog) is not None:  # only SQLite reads "Ankara" as text
            node.replace(exp.Literal.string(node.name))
    for join in tree.find_all(exp.Join):
        for shared in list(join.args.get("using") or ()):
            spell(shared, known.get(fold(shared.name), shared.name))
    for source, table in tables:
        spell(source.this, table.local)
        spell(source.args.get("db"), table.schema)
    _spell_qualifiers(tree)


def _spell_qualifiers(tree: exp.Query) -> None:
    names = {}
    for source in tree.find_all(exp.Table, exp.Subquery):
        alias = source.args.get("alias")
        if isinstance(name := alias.this if alias else source.this, exp.Identifier):
            names[name.name] = names[fold(name.name)] = name
    for node in tree.find_all(exp.Column):
        if name := names.get(node.table) or names.get(fold(node.table)):
            node.set("table", name.copy())


def mend_null_order(tree: exp.Query, task: Task) -> None:
    """PostgreSQL sorts NULL above every value, so "the highest" would find a row with none."""
    for key in tree.find_all(exp.Ordered):
        found = isinstance(key.this, exp.Column) and resolve(key.this, task.catalog)
        never_null = isinstance(key.this, exp.Count) or (found and found[1].primary)
        if key.args.get("desc") and not never_null and tree.find(exp.Limit, exp.Window):
            key.set("nulls_first", False)
