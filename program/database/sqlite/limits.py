"""SQLite's half of the guard: an authorizer, and limits on time and size."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlglot import exp

from sorgu.database.cancel import is_cancelled
from sorgu.database.statement import Statement
from sorgu.sql.names import quote, stands_for_text

# Every other function that SQLite ships only computes a value.
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer", "optimize", "readfile", "writefile"}
_STEPS = 5000  # of SQLite's virtual machine, between two looks at the clock


@contextmanager
def deadline(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    connection.set_progress_handler(lambda: time.monotonic() > end or is_cancelled(), _STEPS)
    try:
        yield
    finally:
        connection.set_progress_handler(None, 0)


@contextmanager
def value_limit(connection: sqlite3.Connection, size: int) -> Iterator[None]:
    """Bound the size of a value, since a deadline never fires inside one function call."""
    before = connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, size)
    try:
        yield
    finally:
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, before)


@contextmanager
def reads_only(
    connection: sqlite3.Connection, may_read: Callable[[str, str], bool]
) -> Iterator[None]:
    """Let statements read the columns that `may_read(table, column)` allows, and nothing else.

    A read-only connection alone would still let ATTACH and VACUUM INTO write files.
    """

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ:
            allowed = may_read(first or "", second or "")
        elif action == sqlite3.SQLITE_FUNCTION:
            allowed = second not in _UNSAFE_FUNCTIONS
        elif action == sqlite3.SQLITE_PRAGMA:
            allowed = first == "data_version"  # full-text search asks for it
        else:
            allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    connection.set_authorizer(authorize)
    try:
        yield
    finally:
        connection.set_authorizer(None)


def open_virtual_tables(connection: sqlite3.Connection) -> None:
    """The first use of a virtual table looks like a write to the authorizer."""
    virtual = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0"
    for (name,) in [("json_each",), ("json_tree",), *connection.execute(virtual)]:
        with suppress(sqlite3.OperationalError):
            connection.execute(f"SELECT 1 FROM {quote(name)} LIMIT 0")


def backtick_names(statement: Statement) -> None:
    """SQLite would read a misspelt "nmae" as a text."""
    for column in statement.tree.find_all(exp.Column):
        if column.table or "start" not in column.this.meta or stands_for_text(column):
            continue
        if statement.written(column.this).startswith('"'):
            statement.replace(statement.span(column.this), f"`{column.name.replace('`', '``')}`")


def is_databases_fault(error: Exception) -> bool:
    """Whether the file is locked or damaged, which no other query would cure."""
    return error_code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_IOERR)


def error_code(error: Exception) -> int:
    """SQLite's primary result code, without the extended part."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
