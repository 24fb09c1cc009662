"""Mend a query on its syntax tree, without calling a model."""

from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from sorgu.errors import LimitError, QueryError
from sorgu.methods.assisted.mend.aggregates import mend_aggregates, mend_groups
from sorgu.methods.assisted.mend.columns import mend_columns
from sorgu.methods.assisted.mend.dates import mend_dates
from sorgu.methods.assisted.mend.joins import mend_joins
from sorgu.methods.assisted.mend.literals import mend_numbers, mend_texts
from sorgu.methods.assisted.mend.spelling import mend_null_order, mend_spelling
from sorgu.methods.assisted.mend.tables import mend_tables
from sorgu.sql.fixes.sqlite_syntax import rewrite_for_sqlite
from sorgu.sql.parse import parse_query, write_query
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
            tree = parse_query(sql, dialect)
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
            mended = write_query(tree, own, unsupported_level=ErrorLevel.RAISE)
            if not database.fault(mended):
                return mended
    return sql


def _mend_faults(tree: exp.Query, task: Task) -> None:
    if task.database.dialect == "sqlite":
        rewrite_for_sqlite(tree)
    mend_aggregates(tree)
    mend_tables(tree, task)
    mend_joins(tree, task)  # a bridge may bring the column that is missing
    mend_columns(tree, task)
    if task.database.dialect != "sqlite":
        mend_groups(tree, task.catalog)
