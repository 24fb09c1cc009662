"""Fix SQL that cannot run, where only one fix is possible."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from sorgu.errors import LimitError, QueryError
from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog
from sorgu.sql.fixes.names import fix_names
from sorgu.sql.fixes.translate import UntranslatableError, translate
from sorgu.sql.names import dialect_title

_WRITTEN_BY_MISTAKE = ("sqlite", "postgres", "tsql", "mysql")


def fix(
    sql: str, catalog: Catalog, dialect: str, compile_error: Callable[[str], QueryError | None]
) -> tuple[str, list[Message]]:
    """A query that means the same and runs, with what was changed; else `sql` as it was.

    A query that runs is never touched, and what the guard refuses stays refused.
    """
    error = compile_error(sql)
    if not _can_be_fixed(error):
        return sql, []
    tried = {sql}
    for reading, changes in _readings(sql, dialect):
        with suppress(QueryError):
            fixed, renamed = fix_names(reading, catalog, dialect)
            if fixed not in tried and not compile_error(fixed):
                return fixed, changes + renamed
            tried.add(fixed)
    return sql, []


def _can_be_fixed(error: QueryError | None) -> bool:
    return error is not None and not error.final and not isinstance(error, LimitError)


def _readings(sql: str, dialect: str) -> Iterator[tuple[str, list[Message]]]:
    """`sql` as it stands, then translated from each dialect that it may be written in."""
    title = dialect_title(dialect)
    change = Message(
        f"Rewrote the query in {title}'s syntax.",
        f"Sorgu {title} söz dizimiyle yeniden yazıldı.",
        "dialect",
    )
    # MySQL reads "name" as text and || as OR, which is seldom what their author meant.
    misread_by_mysql = '"' in sql or "||" in sql
    if dialect != "mysql" or not misread_by_mysql:
        yield sql, []
    for source in dict.fromkeys((dialect, *_WRITTEN_BY_MISTAKE)):
        if source == "mysql" and misread_by_mysql:
            continue
        try:
            translated = translate(sql, source, dialect)
        except UntranslatableError:
            return  # read in yet another dialect, the same part would be misunderstood
        except QueryError:
            continue
        yield translated, [change]
