"""Mend a small model's query by what retrieval found, without calling a model.

The fixes that need no guess are in `sorgu.sql.fixes`.
"""

from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import ErrorLevel

from sorgu.errors import QueryError
from sorgu.methods.assisted.mend.aggregates import mend_aggregates, mend_groups
from sorgu.methods.assisted.mend.columns import mend_columns
from sorgu.methods.assisted.mend.dates import mend_dates
from sorgu.methods.assisted.mend.joins import mend_joins
from sorgu.methods.assisted.mend.literals import mend_numbers, mend_texts
from sorgu.methods.assisted.mend.tables import mend_tables
from sorgu.retrievers.catalog import Catalog
from sorgu.sql.fixes import can_be_fixed, readings
from sorgu.sql.fixes.names import fix_names
from sorgu.sql.lineage import stored_column
from sorgu.sql.parse import parse_query, write_query
from sorgu.task import Task


def mend(sql: str, task: Task) -> str:
    """A query that means the same and runs, if there is one; else `sql` as it was.

    Names are touched only in a query that cannot run. What the guard refuses stays refused.
    """
    database = task.database
    error = database.fault(sql)
    if error and not can_be_fixed(error):
        return sql
    tried = {sql}
    for reading, _ in readings(sql, database.dialect) if error else [(sql, [])]:
        with suppress(QueryError):
            mended = _mend_reading(reading, task, runs=not error)
            if mended not in tried and not database.fault(mended):
                return mended
            tried.add(mended)
    return sql


def _mend_reading(sql: str, task: Task, *, runs: bool) -> str:
    dialect = task.database.dialect
    if not runs:
        sql, _ = fix_names(sql, task.catalog, dialect)
    tree = parse_query(sql, dialect)
    untouched = tree.copy()
    if not runs:
        _mend_faults(tree, task)
    for step in (mend_joins, mend_numbers, mend_texts, mend_dates):
        step(tree, task)
    if dialect == "postgres" and "NULLS " not in sql.upper():
        _put_nulls_last(tree, task.catalog)
    if tree == untouched:
        return sql
    written = write_query(tree, dialect, unsupported_level=ErrorLevel.RAISE)
    return fix_names(written, task.catalog, dialect)[0]  # what was added may need quotes


def _mend_faults(tree: exp.Query, task: Task) -> None:
    mend_aggregates(tree)
    mend_tables(tree, task)
    mend_joins(tree, task)  # a bridge may bring the column that is missing
    mend_columns(tree, task)
    if task.database.dialect != "sqlite":
        mend_groups(tree, task.catalog)


def _put_nulls_last(tree: exp.Query, catalog: Catalog) -> None:
    """PostgreSQL sorts NULL above every value, so "the highest" would find a row with none."""
    for key in tree.find_all(exp.Ordered):
        column = stored_column(key.this, catalog)
        never_null = isinstance(key.this, exp.Count) or (column and column.primary)
        if key.args.get("desc") and not never_null and tree.find(exp.Limit, exp.Window):
            key.set("nulls_first", False)
