"""Write the names of tables and columns as the database has them."""

from collections.abc import Iterator

from sqlglot import exp

from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.dialects import engine
from sorgu.sql.edits import Edit, apply_edits, leaf_span
from sorgu.sql.fixes.near_misses import columns_meant, near_misses
from sorgu.sql.lineage import enclosing_selects, origin, source_table, sources
from sorgu.sql.names import (
    ascii_lower,
    identifier,
    literal,
    physical_tables,
    stands_for_text,
    stored,
    table_identifier,
)
from sorgu.sql.parse import parse_query


def fix_names(sql: str, catalog: Catalog, dialect: str) -> tuple[str, list[Message]]:
    """Correct each name that exactly one fits. Tables come first, as columns depend on them."""
    changes: list[Message] = []
    # Columns go twice, since a query reads by their new names those that a subquery passes on.
    for step in (_table_edits, _qualifier_edits, _column_edits, _column_edits):
        sql, made = apply_edits(sql, step(parse_query(sql, dialect), catalog, dialect))
        changes += made
    return sql, changes


def _tables_meant(node: exp.Table, catalog: Catalog) -> list[Table]:
    if table := stored(node, catalog):
        return [table]
    if node.db and any(fold(table.schema) == fold(node.db) for table in catalog.tables):
        # Another schema's table of that name holds other rows.
        candidates = [table for table in catalog.tables if fold(table.schema) == fold(node.db)]
    else:
        candidates = list(catalog.tables)
    near = near_misses(node.name, tuple(table.local for table in candidates))
    return [table for table in candidates if table.local in near]


def _table_edits(tree: exp.Query, catalog: Catalog, dialect: str) -> Iterator[Edit]:
    for node in physical_tables(tree):
        meant = _tables_meant(node, catalog)
        if len(meant) != 1:
            continue
        table = meant[0]
        right_place = stored(node, catalog) is table
        right_schema = not node.db or _reads_as(node.args["db"], table.schema, dialect)
        if right_place and right_schema and _reads_as(node.this, table.local, dialect):
            continue
        yield from _rename(node.parts, table_identifier(table, dialect), dialect)
        for column in tree.find_all(exp.Column):
            if not node.alias and fold(column.table) == fold(node.name):
                name = identifier(table.local, dialect)
                yield from _rename(column.parts[:-1], name, dialect, listed=False)


def _qualifier_edits(tree: exp.Query, catalog: Catalog, dialect: str) -> Iterator[Edit]:
    """`C.name` where the table is called `c`, or `customer.name` although it has an alias."""
    for column in tree.find_all(exp.Column):
        if not column.table:
            continue
        visible = [source for select in enclosing_selects(column) for source in sources(select)]
        meant = [source for source in visible if fold(source.alias_or_name) == fold(column.table)]
        meant = meant[:1] or [
            source for source in visible if fold(source.name) == fold(column.table)
        ]
        if len(meant) != 1:
            continue
        name = meant[0].args["alias"].this if meant[0].alias else meant[0].this
        if not isinstance(name, exp.Identifier):
            continue
        if _as_read(name, dialect) != _as_read(column.args["table"], dialect):
            yield from _rename(column.parts[:-1], name.sql(dialect), dialect)


def _column_edits(tree: exp.Query, catalog: Catalog, dialect: str) -> Iterator[Edit]:
    for column in tree.find_all(exp.Column):
        if not isinstance(column.this, exp.Identifier):
            continue
        found = origin(column, catalog)
        if not found:
            yield from _unknown_column_edits(column, catalog, dialect)
            continue
        name = found.column.name if found.column else _defined_name(found.definition, dialect)
        if fold(name) == fold(column.name) and not _reads_as(column.this, name, dialect):
            yield from _rename([column.this], identifier(name, dialect), dialect)
        elif found.source and not column.table:
            yield from _ambiguity_edits(column, catalog, dialect)
    for join in tree.find_all(exp.Join):
        table = source_table(join.this, catalog)
        for shared in join.args.get("using") or ():
            known = table.column(shared.name) if table else None
            if known and not _reads_as(shared, known.name, dialect):
                yield from _rename([shared], identifier(known.name, dialect), dialect)


def _defined_name(definition: exp.Expr | None, dialect: str) -> str:
    """The name under which the engine knows an output."""
    if definition and isinstance(definition.parent, exp.Alias):
        return _as_read(definition.parent.args["alias"], dialect)
    return _as_read(definition.this, dialect) if isinstance(definition, exp.Column) else ""


def _unknown_column_edits(column: exp.Column, catalog: Catalog, dialect: str) -> Iterator[Edit]:
    select = next(enclosing_selects(column), None)
    if not select:
        return
    if not column.table and column.this.quoted and stands_for_text(column):
        if dialect != "sqlite":  # only SQLite reads "Ankara" as text
            yield from _rename([column.this], literal(column.name, dialect), dialect)
        return
    tables = {source.alias_or_name: source_table(source, catalog) for source in sources(select)}
    known = {alias: table for alias, table in tables.items() if table}
    if len(known) < len(tables):  # it may be a column of a subquery or a function
        return
    options = [
        (alias, name)
        for alias, table in known.items()
        for name in columns_meant(column.name, table)
    ]
    in_named = [option for option in options if fold(option[0]) == fold(column.table)]
    exact = [option for option in options if fold(option[1]) == fold(column.name)]
    if column.table and len(in_named) == 1:
        yield from _rename([column.this], identifier(in_named[0][1], dialect), dialect)
    elif not column.table and len(options) == 1:
        yield from _rename([column.this], identifier(options[0][1], dialect), dialect)
    elif len(exact) == 1 and not in_named and not column.find_ancestor(exp.Join):
        # In a join's condition, the other table's column would be compared with itself.
        text = ".".join(identifier(part, dialect) for part in exact[0])
        yield from _rename(column.parts, text, dialect)


def _ambiguity_edits(column: exp.Column, catalog: Catalog, dialect: str) -> Iterator[Edit]:
    """A name that two tables have means the same in both if an inner join equates them."""
    select = next(enclosing_selects(column))
    holders = [
        source.alias_or_name
        for source in sources(select)
        if (table := source_table(source, catalog)) and table.column(column.name)
    ]
    if len(holders) != 2 or isinstance(column.parent, exp.Ordered):
        return
    wanted = {(fold(alias), fold(column.name)) for alias in holders}
    for join in select.args["joins"]:
        condition = join.args.get("on")
        if join.side or not isinstance(condition, exp.EQ):
            continue
        sides = [side for side in (condition.left, condition.right) if isinstance(side, exp.Column)]
        if {(fold(side.table), fold(side.name)) for side in sides} == wanted:
            text = f"{sides[0].args['table'].sql(dialect)}.{column.this.sql(dialect)}"
            yield from _rename([column.this], text, dialect)


def _as_read(written: exp.Expr, dialect: str) -> str:
    folded = engine(dialect).quotes_capitals and not written.args.get("quoted")
    return ascii_lower(written.name) if folded else written.name


def _reads_as(written: exp.Expr, name: str, dialect: str) -> bool:
    if not written.args.get("quoted") and identifier(name, dialect) != name:
        return False
    return _as_read(written, dialect) == name


def _rename(
    parts: list[exp.Identifier] | list[exp.Expr], text: str, dialect: str, *, listed: bool = True
) -> Iterator[Edit]:
    first, last = leaf_span(parts[0]), leaf_span(parts[-1])
    if first and last:
        old = ".".join(part.sql(dialect) for part in parts)
        change = Message(f"Wrote {text} for {old}.", f"{old} yerine {text} yazıldı.", "name")
        yield Edit(span=slice(first.start, last.stop), text=text, change=change if listed else None)
