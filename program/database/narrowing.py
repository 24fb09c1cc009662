"""Make a query read a table through a subquery that leaves out what must not be seen."""

from collections.abc import Mapping

from sqlglot import exp

from sorgu.database.hiding import Visibility
from sorgu.database.statement import Statement
from sorgu.errors import QueryError
from sorgu.retrievers.catalog import Table
from sorgu.sql.dialects import engine
from sorgu.sql.names import identifier, stored, table_identifier

ROW_ID = "sorgu_row_id"  # carries a row id through the subquery; it is dropped from results

Replacements = Mapping[str, Mapping[str, str]]  # by table and column, the SQL to read in its place


def visible_tables(statement: Statement, visible: Visibility) -> list[Table]:
    """The tables that a query names. Raises QueryError if one is not visible."""
    if statement.rules.in_takes_table:
        _check_tables_after_in(statement, visible)
    tables = {}
    for node in statement.tables:
        whole = stored(node, visible.schema.catalog)
        table = visible.catalog.table(whole.name) if whole else None
        if whole and table and table.name == whole.name:
            tables[table.name] = table
        elif visible.policy.hides or node.name.lower() not in statement.rules.system_tables:
            raise QueryError(f"no such table: {node.name}", statement.sql)
    return list(tables.values())


def narrow(statement: Statement, visible: Visibility, replacements: Replacements) -> None:
    for node in statement.tables:
        if not (whole := stored(node, visible.schema.catalog)):
            continue
        table, replaced = visible.catalog[whole.name], replacements.get(whole.name, {})
        if replaced or len(table.columns) < len(whole.columns):
            _read_through_subquery(statement, node, table, replaced)


def _read_through_subquery(
    statement: Statement, node: exp.Table, table: Table, replaced: Mapping[str, str]
) -> None:
    dialect = statement.dialect
    cells = []
    for column in table.column_names:
        name = identifier(column, dialect)
        cells.append(f"{replaced[column]} AS {name}" if column in replaced else name)
    if row_ids := _row_ids(statement, node, table):
        cells.append(f"{row_ids[0].name} AS {ROW_ID}")
    for row_id in row_ids:
        alias = f" AS {row_id.name}" if isinstance(row_id.parent, exp.Select) else ""
        statement.replace(statement.span(row_id.this), f"{ROW_ID}{alias}")
    statement.replace_table(node, f"(SELECT {', '.join(cells)} FROM {_full_name(table, dialect)})")
    for reference in statement.tree.find_all(exp.Column):
        if reference.db and reference.table.lower() == node.name.lower():
            # A subquery is in no schema.
            start, _ = statement.span(reference.parts[0])
            end, _ = statement.span(reference.args["table"])
            statement.replace((start, end), "")


def _full_name(table: Table, dialect: str) -> str:
    """With its schema, so that a CTE of the same name cannot capture it."""
    if table.qualified or not table.schema or engine(dialect).has_catalogs:
        return table_identifier(table, dialect)
    return f"{identifier(table.schema, dialect)}.{identifier(table.local, dialect)}"


def _row_ids(statement: Statement, node: exp.Table, table: Table) -> list[exp.Column]:
    """The uses of a table's row id, which a subquery does not have."""
    if not (select := node.parent_select):
        return []
    return [
        column
        for column in select.find_all(exp.Column)
        if column.name.lower() in statement.rules.row_ids
        and not table.column(column.name)
        and (
            column.table.lower() == node.alias_or_name.lower()
            or (not column.table and column.parent_select is select)
        )
    ]


def _check_tables_after_in(statement: Statement, visible: Visibility) -> None:
    """SQLite reads `x IN name` as a whole table, every column of which must then be visible."""
    for test in statement.tree.find_all(exp.In):
        if not (field := test.args.get("field")):
            continue
        whole, table = visible.schema.catalog.table(field.name), visible.catalog.table(field.name)
        if whole and (not table or table.columns != whole.columns):
            raise QueryError(f"no such table: {field.name}", statement.sql)
