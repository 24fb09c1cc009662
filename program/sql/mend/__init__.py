"""Mend a query on its syntax tree, without calling a model."""

from contextlib import suppress

from sqlglot.errors import ErrorLevel, SqlglotError

from sorgu.database import guard
from sorgu.errors import LimitError, QueryError, RefusedError
from sorgu.sql.mend.aggregates import mend_aggregates
from sorgu.sql.mend.columns import mend_columns
from sorgu.sql.mend.dates import mend_dates
from sorgu.sql.mend.dialect import mend_dialect
from sorgu.sql.mend.joins import mend_joins
from sorgu.sql.mend.literals import mend_numbers, mend_texts
from sorgu.sql.mend.tables import mend_tables
from sorgu.task import Task

_OTHER_DIALECTS = ("tsql", "mysql", "postgres")


def mend(sql: str, task: Task) -> str:
    """A query that means the same and runs, if there is one; else `sql` as it was.

    Names are touched only in a query that cannot run. What the guard refuses stays refused.
    """
    database = task.database
    fault = database.fault(sql)
    if isinstance(fault, RefusedError | LimitError):
        return sql
    seen = []
    for dialect in (database.dialect, *(_OTHER_DIALECTS if fault else ())):
        with suppress(QueryError, SqlglotError):
            tree = guard.parse(sql, dialect)
            if tree in seen:
                continue
            seen.append(untouched := tree.copy())
            if fault:
                mend_dialect(tree)
                mend_aggregates(tree)
                mend_tables(tree, task)
                mend_joins(tree, task)  # a bridge may bring the column that is missing
                mend_columns(tree, task)
            for step in (mend_joins, mend_numbers, mend_texts, mend_dates):
                step(tree, task)
            if not fault and tree == untouched:
                return sql
            mended = tree.sql(database.dialect, unsupported_level=ErrorLevel.RAISE)
            if not database.fault(mended):
                return mended
    return sql
