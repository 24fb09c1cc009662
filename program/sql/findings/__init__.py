"""Facts about a query that runs, which suggest that its result is not what was meant.

A false finding costs a call and may spoil a right query, so each check stays silent when in doubt.
"""

from collections.abc import Callable
from datetime import date

from sorgu.errors import QueryError
from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog
from sorgu.sql.compare import Rows
from sorgu.sql.findings.contents import copied_table, unstored_text
from sorgu.sql.findings.dates import local_date, lost_last_day, other_day, text_as_date
from sorgu.sql.findings.nulls import equals_null, not_in_nulls, nulls_first
from sorgu.sql.findings.numbers import number_for_column, text_as_number, whole_division
from sorgu.sql.findings.query import Examined
from sorgu.sql.findings.repeats import repeated_rows
from sorgu.sql.findings.units import other_unit
from sorgu.sql.parse import parse_query

_CHECKS = (
    repeated_rows,
    whole_division,
    number_for_column,
    text_as_number,
    text_as_date,
    local_date,
    lost_last_day,
    other_day,
    other_unit,
    nulls_first,
    not_in_nulls,
    equals_null,
    copied_table,
    unstored_text,
)


def findings(
    sql: str,
    catalog: Catalog,
    dialect: str,
    question: str,
    run: Callable[[str], Rows] | None = None,
    today: date | None = None,
) -> list[Message]:
    """Each fact once. A message's `code` is the name of the check that found it.

    Given `run`, a suspicion of repeated rows or of NULLs is put to the database, and dropped if
    the rows that the query reads do not bear it out. A query with no suspicion costs no call.
    """
    try:
        tree = parse_query(sql, dialect)
    except QueryError:
        return []
    query = Examined(
        tree=tree,
        sql=sql,
        catalog=catalog,
        dialect=dialect,
        question=question,
        run=run,
        today=today,
    )
    return list(dict.fromkeys(finding for check in _CHECKS for finding in check(query)))
