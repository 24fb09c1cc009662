"""Questions and queries that people have marked as right."""

import getpass
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from sorgu.database import Database
from sorgu.errors import InputError, QueryError
from sorgu.knowledge.remembered.store import Action, Change, Entry, State, Store, open_store
from sorgu.knowledge.remembered.wording import are_twins, same_sql, wording
from sorgu.message import Message

__all__ = ["Change", "Entry", "RememberedQueries", "databases", "entries_of", "stored_name"]

MAX_AUTHOR = 100

_GONE = Message("That entry no longer exists.", "Bu kayıt artık yok.", "no_entry")
_CHANGED_SINCE = Message(
    "That change cannot be undone, because the entry has changed again since.",
    "Kayıt sonradan yeniden değiştiği için bu işlem geri alınamaz.",
    "changed_since",
)


class RememberedQueries:
    """Those of one database. Its name holds the user and the role, so roles share nothing.

    Only approved entries answer questions. Each method that writes returns its `Change`, which
    `undo` takes back. An `author` of None stands for the user who runs the program.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def entries(self, state: State | None = "approved") -> list[Entry]:
        """Oldest first. With None, both the approved and the proposed."""
        return entries_of(self._database.name, state)

    def pairs(self) -> list[tuple[str, str]]:
        return [(entry.question, entry.sql) for entry in self.entries()]

    def changes(self) -> list[Change]:
        """Newest first."""
        with open_store(self._database.name) as store:
            return store.changes()

    def add(
        self,
        question: str,
        sql: str,
        *,
        today: date | None = None,
        history: Sequence[Sequence[str]] = (),
        author: str | None = None,
        proposed: bool = False,
    ) -> Change:
        """Keep a query that is right as of `today`, after the turns in `history`."""
        entry = Entry(
            question=question,
            sql=sql,
            today=today or date.today(),
            history=tuple((turn[0], turn[1]) for turn in history),
            author=_name(author),
            time=_now(),
            state="proposed" if proposed else "approved",
        )
        self._check(entry)
        with open_store(self._database.name, write=True) as store:
            for change in store.changes()[:1]:  # a double click is one change
                if change.action in ("add", "propose") and _says_the_same(change.entry, entry):
                    return change
            return _apply(store, "propose" if proposed else "add", entry.author, entry)

    def approve(self, entry_id: int, author: str | None = None) -> Change:
        with open_store(self._database.name, write=True) as store:
            entry = replace(_find(store, entry_id), state="approved")
            self._check(entry)
            return _apply(store, "approve", author, entry)

    def edit(
        self,
        entry_id: int,
        question: str,
        sql: str,
        author: str | None = None,
        today: date | None = None,
    ) -> Change:
        """The entry stays right as of its own day, unless `today` names another."""
        with open_store(self._database.name, write=True) as store:
            old = _find(store, entry_id)
            entry = replace(old, question=question, sql=sql, today=today or old.today)
            self._check(entry)
            return _apply(store, "edit", author, replace(entry, author=_name(author), time=_now()))

    def remove(self, entry_id: int, author: str | None = None) -> Change:
        """Remove an entry, or reject a proposal."""
        with open_store(self._database.name, write=True) as store:
            return _apply(store, "remove", author, replace(_find(store, entry_id), state="removed"))

    def forget(self, question: str, author: str | None = None) -> bool:
        """Remove a question, whatever it followed up. Returns whether there was one."""
        found = [entry for entry in self.entries() if wording(entry.question) == wording(question)]
        exact = [entry for entry in found if entry.question == question]
        for entry in exact or found:
            self.remove(entry.id, author)
        return bool(found)

    def undo(self, change_id: int, author: str | None = None) -> Change:
        """Take a change back. An entry that it replaced returns."""
        with open_store(self._database.name, write=True) as store:
            change = next((change for change in store.changes() if change.id == change_id), None)
            if not change:
                raise InputError(_GONE)
            entries = store.entries()
            untouched = [entry for entry in entries if entry not in change.after]
            has_successor = any(_replaced_by(old, untouched) for old in change.before)
            if has_successor or not set(change.after) <= set(entries):
                raise InputError(_CHANGED_SINCE)
            restored = tuple(store.put(entry) for entry in change.before)
            return _log(store, "undo", author, change.after, restored)

    def adopt(self, entries: Iterable[Entry], author: str | None = None) -> tuple[int, list[str]]:
        """Take in entries from elsewhere, with their own authors and dates.

        Returns how many were new, and why each of those that cannot run here was left out.
        """
        count, skipped = 0, []
        with open_store(self._database.name, write=True) as store:
            held = {_content(entry) for entry in store.entries()}
            for entry in entries:
                try:
                    self._check(entry)
                except (InputError, QueryError) as error:
                    skipped.append(f"{entry.question}: {error}")
                    continue
                if entry.state != "removed" and _content(entry) not in held:
                    held.add(_content(entry))
                    _apply(store, "add", author, replace(entry, id=0))
                    count += 1
        return count, skipped

    def _check(self, entry: Entry) -> None:
        if not wording(entry.question):
            raise InputError(Message("The question is empty.", "Soru boş.", "empty_question"))
        if error := self._database.compile_error(entry.sql):
            raise error


def entries_of(database_name: str, state: State | None = "approved") -> list[Entry]:
    """The entries under a name, though no database may be there any more."""
    wanted = (state,) if state else ("approved", "proposed")
    with open_store(database_name) as store:
        return [entry for entry in store.entries() if entry.state in wanted]


def databases() -> dict[str, int]:
    """The name of each database that has remembered queries, and how many."""
    with open_store("") as store:
        return store.databases()


def stored_name(source: str) -> str | None:
    """The name under which a path or URL has remembered queries, without opening the database."""
    names = databases()
    return next((name for name in (source, str(Path(source).resolve())) if name in names), None)


def _apply(store: Store, action: Action, author: str | None, entry: Entry) -> Change:
    """Write `entry`. If it is approved, it replaces any other answer to its question."""
    entries = store.entries()
    replaced = _replaced_by(entry, entries)
    written = store.put(entry)
    old = next((old for old in entries if old.id == entry.id), replace(written, state="removed"))
    removed = [store.put(replace(other, state="removed")) for other in replaced]
    return _log(store, action, author, (old, *replaced), (written, *removed))


def _log(
    store: Store,
    action: Action,
    author: str | None,
    before: tuple[Entry, ...],
    after: tuple[Entry, ...],
) -> Change:
    change = Change(action=action, author=_name(author), time=_now(), before=before, after=after)
    return store.log(change)


def _replaced_by(entry: Entry, entries: Iterable[Entry]) -> list[Entry]:
    return [
        other
        for other in entries
        if entry.state == other.state == "approved"
        and other.id != entry.id
        and wording(other.question) == wording(entry.question)
        and same_sql(_last_sql(other), _last_sql(entry))
        and (other.question == entry.question or not are_twins(other.sql, entry.sql))
    ]


def _last_sql(entry: Entry) -> str:
    return entry.history[-1][1] if entry.history else ""


def _find(store: Store, entry_id: int) -> Entry:
    for entry in store.entries():
        if entry.id == entry_id and entry.state != "removed":
            return entry
    raise InputError(_GONE)


def _content(entry: Entry) -> Entry:
    return replace(entry, id=0, author="", time="")


def _says_the_same(one: Entry, other: Entry) -> bool:
    return _content(one) == _content(other) and one.author == other.author


def _name(author: str | None) -> str:
    if author is not None:
        return " ".join(author.split())[:MAX_AUTHOR]
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
