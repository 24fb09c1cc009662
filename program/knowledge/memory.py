"""Questions and queries that a user has marked as right, kept in a SQLite file of sorgu's own."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sorgu.errors import SorguError
from sorgu.paths import data_folder
from sorgu.retrievers.language.text import lower

VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS example (
    database TEXT, wording TEXT, question TEXT NOT NULL, sql TEXT NOT NULL,
    PRIMARY KEY (database, wording)
);
PRAGMA user_version = {VERSION};
"""


def wording(question: str) -> str:
    """Questions are the same if they differ only in case, spacing and their last mark."""
    return " ".join(lower(question).split()).rstrip("?.! ")


class Memory:
    """The examples of one database. Reading them creates no file."""

    def __init__(self, database: str) -> None:
        self._database = database
        self._path = data_folder() / "examples.sqlite"

    def add(self, question: str, sql: str) -> None:
        row = self._database, wording(question), question, sql
        with self._open() as connection:
            connection.execute("INSERT OR REPLACE INTO example VALUES (?, ?, ?, ?)", row)

    def remove(self, question: str) -> bool:
        sql = "DELETE FROM example WHERE database = ? AND wording = ?"
        with self._open() as connection:
            return connection.execute(sql, (self._database, wording(question))).rowcount > 0

    def pairs(self) -> list[tuple[str, str]]:
        if not self._path.exists():
            return []
        sql = "SELECT question, sql FROM example WHERE database = ? ORDER BY rowid"
        with self._open() as connection:
            return connection.execute(sql, (self._database,)).fetchall()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise SorguError(f"{self._path} was written by a newer sorgu: upgrade it.")
                if not version:
                    connection.executescript(_SCHEMA)
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise SorguError(f"Cannot use the examples in {self._path}: {error}.") from None
