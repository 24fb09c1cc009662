"""One user's conversations and pinned questions, in a SQLite file. No row of a result is stored."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from sorgu.errors import SorguError
from sorgu.interfaces.web.saved import Conversation, Pin, SavedTurn
from sorgu.paths import data_folder

VERSION = 1
LISTED_CONVERSATIONS = 200
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS turn (
    owner TEXT, conversation TEXT, position INTEGER, saved_at TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (owner, conversation, position)
);
CREATE TABLE IF NOT EXISTS pin (owner TEXT, id TEXT, body TEXT NOT NULL, PRIMARY KEY (owner, id));
PRAGMA user_version = {VERSION};
"""
# With one min() in a query, SQLite takes the bare columns from that row.
_CONVERSATIONS = """
SELECT conversation, json_extract(body, '$.question'), latest FROM (
    SELECT conversation, min(position), body FROM turn WHERE owner = :owner GROUP BY conversation
) JOIN (
    SELECT conversation, max(saved_at) AS latest FROM turn WHERE owner = :owner GROUP BY 1
) USING (conversation) ORDER BY latest DESC LIMIT :limit
"""


class Shelf:
    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._path = data_folder() / "conversations.sqlite"

    def conversations(self) -> list[Conversation]:
        """The latest first, each under its first question."""
        with self._open() as connection:
            parameters = {"owner": self._owner, "limit": LISTED_CONVERSATIONS}
            rows = connection.execute(_CONVERSATIONS, parameters)
            return [Conversation(id=key, title=title, saved_at=time) for key, title, time in rows]

    def turns(self, conversation: str) -> list[SavedTurn]:
        sql = "SELECT body FROM turn WHERE owner = ? AND conversation = ? ORDER BY position"
        return [SavedTurn.model_validate_json(body) for (body,) in self._run(sql, conversation)]

    def save_turn(self, conversation: str, turn: SavedTurn) -> None:
        sql = (
            "INSERT INTO turn VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (owner, conversation, position) DO UPDATE SET body = excluded.body"
        )
        self._run(sql, conversation, turn.id, datetime.now(UTC).isoformat(), turn.model_dump_json())

    def delete_conversation(self, conversation: str) -> None:
        self._run("DELETE FROM turn WHERE owner = ? AND conversation = ?", conversation)

    def pins(self) -> list[Pin]:
        rows = self._run("SELECT body FROM pin WHERE owner = ? ORDER BY rowid")
        return [Pin.model_validate_json(body) for (body,) in rows]

    def save_pin(self, pin: Pin) -> None:
        self._run("INSERT OR REPLACE INTO pin VALUES (?, ?, ?)", pin.id, pin.model_dump_json())

    def delete_pin(self, pin_id: str) -> None:
        self._run("DELETE FROM pin WHERE owner = ? AND id = ?", pin_id)

    def _run(self, sql: str, *parameters: object) -> list[tuple[str]]:
        """The first parameter of every statement is the owner."""
        with self._open() as connection:
            return connection.execute(sql, (self._owner, *parameters)).fetchall()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not self._path.exists():
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise SorguError(f"{self._path} was written by a newer sorgu: upgrade it.")
                if not version:
                    connection.executescript(_SCHEMA)
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise SorguError(f"Cannot use the conversations in {self._path}: {error}.") from None
