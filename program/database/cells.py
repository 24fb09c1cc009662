"""The bounded reads of cells that each kind of database offers, and their bounds."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from sorgu.retrievers.catalog import Column, Table

FIRST_ROWS = 1000  # a table with fewer rows is read whole, in one statement
POOL_ROWS = 500
POOL_PLACES = 25  # a longer table's pool is read from this many places
POOL_RUN = POOL_ROWS // POOL_PLACES  # the rows read at each
POOL_LENGTH = 4000  # characters kept of a pooled cell, enough for most JSON to parse
VALUE_LENGTH = 80  # longer texts are prose, not values that a question names
ROWS_SCANNED = 100_000  # no statement reads further into a table without an index
NEW_ROWS = 5000  # of one table, read when a question follows a write
KEY_VALUES = 200  # tested of a column that may be a key
SECONDS = 2.0  # for each read; a slow view or a locked table is left without cells
BINARY = "(binary)"  # stands for a binary cell

Row = tuple[Any, ...]


class Mark(NamedTuple):
    """What shows cheaply that rows were added to a table. A part that is not cheap is None."""

    rows: int | None
    last_key: int | str | None


def by_column(columns: Sequence[Column], rows: Sequence[Row]) -> dict[str, tuple[object, ...]]:
    if not rows:
        return {column.name: () for column in columns}
    return dict(zip((column.name for column in columns), zip(*rows, strict=True), strict=True))


def pool_starts(least: int, greatest: int) -> list[int]:
    """The keys at which a long table's runs begin, in even steps."""
    span = greatest - POOL_RUN + 1 - least
    return [least + span * place // (POOL_PLACES - 1) for place in range(POOL_PLACES)]


class Cells(Protocol):
    """A read that fails or takes too long gives None. In rows, long texts are cut."""

    reads_views: bool  # whether a view's first rows are cheap enough to read unasked

    def first_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        """Up to `FIRST_ROWS` rows."""

    def sample_rows(self, table: Table, columns: Sequence[Column], count: int) -> list[Row] | None:
        """Rows to show a model, or None to have them drawn from the first rows."""

    def spread_rows(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        """About `POOL_ROWS` rows from all over a long table, the same ones each time."""

    def newer_rows(self, table: Table, columns: Sequence[Column], mark: Mark) -> list[Row] | None:
        """Up to `NEW_ROWS` rows, among which are those added since `mark`."""

    def marks(self, tables: Sequence[Table]) -> dict[str, Mark]:
        """By table name, for the tables that have one."""

    def row_count(self, table: Table) -> int | None:
        """Of a long table: exact up to `ROWS_SCANNED`, and an estimate past that."""

    def bounds(self, table: Table, columns: Sequence[Column]) -> list[Row] | None:
        """The least and greatest cell of each column of a long table."""

    def holds_text(self, column: Column) -> bool:
        """Whether its cells may be texts that a question names."""

    def texts(self, table: Table, column: Column, count: int) -> list[str] | None:
        """Distinct short texts from the first `ROWS_SCANNED` rows."""

    def find(self, table: Table, column: Column, spellings: list[str]) -> list[str]:
        """Those of `spellings` that a column holds."""

    def containment(
        self, table: Table, column: Column, target: Table, other: Column
    ) -> float | None:
        """The share of a column's first values that another column holds."""
