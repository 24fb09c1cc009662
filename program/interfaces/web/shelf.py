"""One user's conversations and pinned questions, in a SQLite file. No row of a result is stored."""

from datetime import UTC, datetime
from typing import Any

from sorgu.interfaces.web.saved import Conversation, Pin, SavedTurn
from sorgu.knowledge.data_file import DataFile

LISTED_CONVERSATIONS = 200
_TABLES = (
    """CREATE TABLE turn (
        owner TEXT, conversation TEXT, position INTEGER, saved_at TEXT NOT NULL,
        body TEXT NOT NULL, PRIMARY KEY (owner, conversation, position))""",
    "CREATE TABLE pin (owner TEXT, id TEXT, body TEXT NOT NULL, PRIMARY KEY (owner, id))",
)
_FILE = DataFile(
    name="conversations.sqlite", contents="conversations", version=1, upgrades={0: _TABLES}
)
# With one min() in a query, SQLite takes the bare columns from that row.
_CONVERSATIONS = """
SELECT conversation, json_extract(body, '$.question'), latest FROM (
    SELECT conversation, min(position), body FROM turn WHERE owner = ? GROUP BY conversation
) JOIN (
    SELECT conversation, max(saved_at) AS latest FROM turn WHERE owner = ? GROUP BY 1
) USING (conversation) ORDER BY latest DESC LIMIT ?
"""


class Shelf:
    """The first parameter of every statement is the owner."""

    def __init__(self, owner: str) -> None:
        self._owner = owner

    def conversations(self) -> list[Conversation]:
        """The latest first, each under its first question."""
        rows = self._read(_CONVERSATIONS, self._owner, LISTED_CONVERSATIONS)
        return [Conversation(id=key, title=title, saved_at=time) for key, title, time in rows]

    def turns(self, conversation: str) -> list[SavedTurn]:
        sql = "SELECT body FROM turn WHERE owner = ? AND conversation = ? ORDER BY position"
        return [SavedTurn.model_validate_json(body) for (body,) in self._read(sql, conversation)]

    def save_turn(self, conversation: str, turn: SavedTurn) -> None:
        sql = (
            "INSERT INTO turn VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (owner, conversation, position) DO UPDATE SET body = excluded.body"
        )
        self._write(
            sql, conversation, turn.id, datetime.now(UTC).isoformat(), turn.model_dump_json()
        )

    def delete_conversation(self, conversation: str) -> None:
        self._write("DELETE FROM turn WHERE owner = ? AND conversation = ?", conversation)

    def pins(self) -> list[Pin]:
        rows = self._read("SELECT body FROM pin WHERE owner = ? ORDER BY rowid")
        return [Pin.model_validate_json(body) for (body,) in rows]

    def save_pin(self, pin: Pin) -> None:
        self._write("INSERT OR REPLACE INTO pin VALUES (?, ?, ?)", pin.id, pin.model_dump_json())

    def delete_pin(self, pin_id: str) -> None:
        self._write("DELETE FROM pin WHERE owner = ? AND id = ?", pin_id)

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        with _FILE.open() as connection:
            return connection.execute(sql, (self._owner, *parameters)).fetchall()

    def _write(self, sql: str, *parameters: object) -> None:
        with _FILE.open(write=True) as connection:
            connection.execute(sql, (self._owner, *parameters))
