"""Mend a query on its syntax tree, without calling a model."""

from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from sorgu.database import guard
from sorgu.errors import LimitError, QueryError
from sorgu.sql.mend.aggregates import mend_aggregates, mend_groups
from sorgu.sql.mend.columns import mend_columns
from sorgu.sql.mend.dates import mend_dates
from sorgu.sql.mend.dialect import mend_dialect
from sorgu.sql.mend.joins import mend_joins
from sorgu.sql.mend.literals import mend_numbers, mend_texts
from sorgu.sql.mend.spelling import mend_null_order, mend_spelling
from sorgu.sql.mend.tables import mend_tables
from sorgu.task import Task

_OTHER_DIALECTS = ("sqlite", "tsql", "mysql", "postgres")


def mend(sql: str, task: Task) -> str:
    """A query that means the same and runs, if there is one; else `sql` as it was.

    Names are touched only in a query that cannot run. What the guard refuses stays refused.
    """
    database, own = task.database, task.database.dialect
    fault = database.fault(sql)
    if fault and (fault.final or isinstance(fault, LimitError)):
        return sql
    seen = []
    dialects = dict.fromkeys((own, *(_OTHER_DIALECTS if fault else ())))
    if fault and own == "mysql" and '"' in sql:  # read as MySQL, its quoted names would be text
        del dialects[own]
    for dialect in dialects:
        with suppress(QueryError, SqlglotError):
            tree = guard.parse(sql, dialect)
            if tree in seen:
                continue
            seen.append(untouched := tree.copy())
            if fault:
                _mend_faults(tree, task)
            for step in (mend_joins, mend_numbers, mend_texts, mend_dates):
                step(tree, task)
            if own == "postgres" and "NULLS " not in sql.upper():
                mend_null_order(tree, task)
            if own != "sqlite":
                mend_spelling(tree, task)
            if not fault and tree == untouched:
                return sql
            mended = guard.write(tree, own, unsupported_level=ErrorLevel.RAISE)
            if not database.fault(mended):
                return mended
    return sql


def _mend_faults(tree: exp.Query, task: Task) -> None:
    if task.database.dialect == "sqlite":
        mend_dialect(tree)
    mend_aggregates(tree)
    mend_tables(tree, task)
    mend_joins(tree, task)  # a bridge may bring the column that is missing
    mend_columns(tree, task)
    if task.database.dialect != "sqlite":
        mend_groups(tree, task.catalog)
