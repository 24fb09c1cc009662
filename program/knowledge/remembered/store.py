"""sorgu's own SQLite file of remembered queries, with a record of each change."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal, Self

from sorgu.knowledge.data_file import DataFile

State = Literal["approved", "proposed", "removed"]
Action = Literal["add", "propose", "approve", "edit", "remove", "undo"]

_TABLES = (
    """CREATE TABLE entry (
        id INTEGER PRIMARY KEY, database TEXT NOT NULL, question TEXT NOT NULL, sql TEXT NOT NULL,
        today TEXT, history TEXT NOT NULL DEFAULT '[]', author TEXT NOT NULL DEFAULT '',
        time TEXT NOT NULL DEFAULT '', state TEXT NOT NULL DEFAULT 'approved')""",
    """CREATE TABLE change (
        id INTEGER PRIMARY KEY, database TEXT NOT NULL, action TEXT NOT NULL,
        author TEXT NOT NULL, time TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL)""",
    "CREATE INDEX entry_by_database ON entry (database)",
    "CREATE INDEX change_by_database ON change (database)",
)
_FROM_VERSION_1 = (
    """INSERT INTO entry (database, question, sql)
        SELECT database, question, sql FROM example ORDER BY rowid""",
    "DROP TABLE example",
)
_FILE = DataFile(
    name="examples.sqlite",
    contents="remembered queries",
    version=2,
    upgrades={0: _TABLES, 1: _TABLES + _FROM_VERSION_1},
)


@dataclass(frozen=True, kw_only=True)
class Entry:
    id: int = 0
    question: str
    sql: str
    today: date | None = None  # the day as of which `sql` is right; version 1 kept none
    history: tuple[tuple[str, str], ...] = ()  # the turns that the question follows up
    author: str = ""
    time: str = ""  # when it was written, in ISO form and UTC
    state: State = "approved"

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"today": self.today.isoformat() if self.today else None}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        today = date.fromisoformat(record["today"]) if record["today"] else None
        history = tuple((question, sql) for question, sql in record["history"])
        return cls(**{**record, "today": today, "history": history})


@dataclass(frozen=True, kw_only=True)
class Change:
    id: int = 0
    action: Action
    author: str
    time: str
    before: tuple[Entry, ...]  # a new entry was "removed" before
    after: tuple[Entry, ...]  # the entry acted on, then any that it replaced

    @property
    def entry(self) -> Entry:
        return self.after[0]


class Store:
    """One database's rows, inside one transaction."""

    def __init__(self, connection: sqlite3.Connection, database: str) -> None:
        self._connection, self._database = connection, database

    def entries(self) -> list[Entry]:
        return list(self._by_id.values())

    @cached_property
    def _by_id(self) -> dict[int, Entry]:
        names = [field.name for field in fields(Entry)]
        sql = f"SELECT {', '.join(names)} FROM entry WHERE database = ? ORDER BY id"
        rows = self._connection.execute(sql, (self._database,))
        records = [dict(zip(names, row, strict=True)) for row in rows]
        return {
            r["id"]: Entry.from_json(r | {"history": json.loads(r["history"])}) for r in records
        }

    def changes(self) -> list[Change]:
        sql = "SELECT id, action, author, time, before, after FROM change WHERE database = ?"
        rows = self._connection.execute(f"{sql} ORDER BY id DESC", (self._database,))
        return [
            Change(
                id=number,
                action=action,
                author=author,
                time=time,
                before=_loaded(before),
                after=_loaded(after),
            )
            for number, action, author, time, before, after in rows
        ]

    def databases(self) -> dict[str, int]:
        sql = "SELECT database, count(*) FROM entry WHERE state = 'approved' GROUP BY 1 ORDER BY 1"
        return dict(self._connection.execute(sql))

    def put(self, entry: Entry) -> Entry:
        """Write an entry. One without an id gets one."""
        record = entry.to_json() | {
            "id": entry.id or None,
            "history": json.dumps(entry.history),
            "database": self._database,
        }
        marks = ", ".join("?" * len(record))
        sql = f"INSERT OR REPLACE INTO entry ({', '.join(record)}) VALUES ({marks})"
        entry_id = self._connection.execute(sql, [*record.values()]).lastrowid or 0
        self._by_id[entry_id] = replace(entry, id=entry_id)
        return self._by_id[entry_id]

    def log(self, change: Change) -> Change:
        row = self._database, change.action, change.author, change.time
        cursor = self._connection.execute(
            "INSERT INTO change VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (*row, _dumped(change.before), _dumped(change.after)),
        )
        return replace(change, id=cursor.lastrowid or 0)


@contextmanager
def open_store(database: str, *, write: bool = False) -> Iterator[Store]:
    with _FILE.open(write=write) as connection:
        yield Store(connection, database)


def _dumped(entries: Sequence[Entry]) -> str:
    return json.dumps([entry.to_json() for entry in entries])


def _loaded(text: str) -> tuple[Entry, ...]:
    return tuple(map(Entry.from_json, json.loads(text)))
