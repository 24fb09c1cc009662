"""What `Database` needs from each kind of database."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from sorgu.database.cells import Cells
from sorgu.database.hiding import Visibility
from sorgu.database.result import Limits
from sorgu.database.schema import Schema
from sorgu.database.statement import Statement

Rows = tuple[list[str], Iterable[Sequence[Any]]]  # the columns' names, and the rows as they come


class Backend(Protocol):
    name: str  # holds no password
    dialect: str  # as sqlglot calls it

    def schema_stamp(self) -> Hashable:
        """A value that changes whenever the schema does, and as seldom otherwise as is cheap."""

    def data_stamp(self) -> Hashable:
        """A value that changes whenever the data does."""

    def schema(self) -> Schema: ...

    def cells(self) -> AbstractContextManager[Cells]: ...

    def checked(self, sql: str, visible: Visibility) -> Statement:
        """Raises QueryError unless `sql` is one query that reads only what is visible."""

    def rows(
        self, statement: Statement, visible: Visibility, limits: Limits
    ) -> AbstractContextManager[Rows]:
        """Run a checked statement. With a limit of no rows, only compile it."""
