"""What `Database` needs from each kind of database."""

from collections.abc import Hashable
from contextlib import AbstractContextManager
from typing import Protocol

from sqlglot import exp

from sorgu.database.cells import Cells
from sorgu.database.hiding import Reads, Visibility
from sorgu.database.result import Limits, Result
from sorgu.retrievers.catalog import Catalog


class Backend(Protocol):
    name: str  # holds no password
    dialect: str  # as sqlglot calls it

    def schema_stamp(self) -> Hashable:
        """A value that changes whenever the schema does."""

    def stamp(self) -> Hashable:
        """A value that changes whenever the schema or the data does."""

    def schema(self) -> tuple[Catalog, Reads]: ...

    def cells(self) -> AbstractContextManager[Cells]: ...

    def run(self, sql: str, tree: exp.Query, visible: Visibility, limits: Limits) -> Result:
        """Run what the parser has passed. With a limit of no rows, only compile it."""
