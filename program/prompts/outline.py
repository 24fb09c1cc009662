"""Show tables by their names and those of a few columns, with no type or cell."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.prompts.budget import narrow
from sorgu.prompts.definitions import name_list
from sorgu.question import Question
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.found import Pair
from sorgu.sql.names import table_identifier
from sorgu.sql.parse import parse_query
from sorgu.sql.usage import resolve

NEEDED = 1.0  # the need of a column that must be shown
_LIKELY = 0.1  # a small model lists or filters on the less likely columns too, if it sees them
_NARROWEST = 4


def as_outline(tables: Sequence[Table], dialect: str) -> str:
    return "\n".join(
        f"{table_identifier(table, dialect)}({name_list(table.column_names, dialect)})"
        for table in tables
    )


def query_outline(question: Question, sql: str | None) -> str:
    """What a demo keeps of its database: enough for a model to follow `sql`."""
    if not sql:
        return ""
    tables = question.tables_read(sql)
    # An unused key shows that a query need not name every column.
    need = {(t.name, c.name): NEEDED for t in tables for c in t.columns if c.primary}
    tables = outlined(tables, need | columns_read(question, sql))
    return as_outline(tables, question.database.dialect)


def outlined(tables: Sequence[Table], need: Mapping[Pair, float]) -> list[Table]:
    """Each table with its likely columns, and with those that join it to the others."""
    names = {table.name for table in tables}
    need = dict(need)
    for key in (key for table in tables for key in table.keys if key.target in names):
        need |= {(key.table, name): NEEDED for name in key.columns}
        need |= {(key.target, name): NEEDED for name in key.target_columns}
    narrowed = []
    for table in tables:
        likely = sum(need.get((table.name, name), 0) >= _LIKELY for name in table.column_names)
        narrowed.append(narrow(table, max(_NARROWEST, likely), need))
    return narrowed


def columns_read(question: Question, sql: str) -> dict[Pair, float]:
    """The stored columns that `sql` names, each as needed; none if it does not parse."""
    try:
        nodes = parse_query(sql, question.database.dialect).find_all(exp.Column)
    except QueryError:
        return {}
    found = filter(None, (resolve(node, question.catalog) for node in nodes))
    return {(table.name, column.name): NEEDED for table, column in found}
