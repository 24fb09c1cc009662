"""What the server shares among its users, and what one of them may reach of it."""

import hashlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Header, Request

from sorgu.database import Database
from sorgu.errors import DatabaseError, InputError, SorguError
from sorgu.index import Index
from sorgu.interfaces.web.audit import AuditLog
from sorgu.interfaces.web.held import Held, HeldResults
from sorgu.interfaces.web.problems import ForbiddenError
from sorgu.interfaces.web.shelf import Shelf
from sorgu.interfaces.web.users import User
from sorgu.interfaces.web.workers import Workers
from sorgu.knowledge.remembered import RememberedQueries
from sorgu.pipeline import TextToSQL

QUESTIONS_AT_ONCE = 8
QUERIES_AT_ONCE = 8
DOWNLOADS_AT_ONCE = 2
_MIN_BROWSER_KEY = 20  # characters


class Office:
    def __init__(self, program: TextToSQL, audit: AuditLog, download_rows: int) -> None:
        self.program, self.audit, self.download_rows = program, audit, download_rows
        self.held = HeldResults()
        self.questions = Workers(QUESTIONS_AT_ONCE)
        self.queries = Workers(QUERIES_AT_ONCE)
        self.downloads = Workers(DOWNLOADS_AT_ONCE)
        self._databases: dict[str, Database] = {}

    def database_at(self, url: str) -> Database:
        """A user's own connection, which hides and limits whatever the server's does."""
        database = self._databases.get(url)
        if database is None:
            try:
                database = self.program.indexes.database(None).reopened(url)
            except SorguError as error:  # never the asker's fault, so never told to them
                raise DatabaseError(str(error)) from None
        return self._databases.setdefault(url, database)


@dataclass
class Desk:
    """Routes reach the database only through this, so that each user keeps to their own role."""

    office: Office
    user: User
    browser: str  # a secret of the browser's, which tells apart users who have no name

    @property
    def program(self) -> TextToSQL:
        return self.office.program

    @cached_property
    def source(self) -> Database | None:
        """What to give the program as `database=`."""
        return self.office.database_at(self.user.database) if self.user.database else None

    @property
    def database(self) -> Database:
        return self.program.indexes.database(self.source)

    @cached_property
    def index(self) -> Index:
        return self.program.indexes.open(self.source, self.program.settings)

    @property
    def memory(self) -> RememberedQueries:
        return self.program.memory(self.source)

    @property
    def shelf(self) -> Shelf:
        if not self.user.name and len(self.browser) < _MIN_BROWSER_KEY:
            raise InputError("Without a named user, this needs a long secret as Sorgu-Browser.")
        return Shelf(self._owner)

    def recording(self, action: str, **facts: Any) -> AbstractContextManager[dict[str, Any]]:
        return self.office.audit.recording(self.user.name, action, **facts)

    def require_curator(self) -> None:
        if not self.user.is_curator:
            raise ForbiddenError("Only a curator may do this.")

    def hold(self, held: Held) -> None:
        self.office.held.hold(self._owner, held)

    def held(self, sql: str, result_id: str) -> Held | None:
        return self.office.held.find(self._owner, sql, result_id)

    @property
    def _owner(self) -> str:
        person = ("user", self.user.name) if self.user.name else ("browser", self.browser)
        return hashlib.sha256(repr((self.database.name, *person)).encode()).hexdigest()


async def _desk(request: Request, sorgu_browser: Annotated[str, Header()] = "") -> Desk:
    return Desk(request.app.state.office, request.user, sorgu_browser)


UsersDesk = Annotated[Desk, Depends(_desk)]
