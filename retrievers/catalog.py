"""What is known about a database, as plain data."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from sorgu.retrievers.language.text import fold


class Kind(StrEnum):
    """What a column's cells are, whatever type it was declared with."""

    UNKNOWN = "unknown"  # no cell was read
    UNUSED = "unused"  # every cell is NULL or blank
    WHOLE = "whole"
    NUMBER = "number"
    TEXT = "text"
    DATE = "date"  # the engine's own, or ISO text
    TIMESTAMP = "timestamp"  # the same, with a time of day
    NUMBER_AS_TEXT = "number as text"
    DATE_AS_TEXT = "date as text"  # other than ISO; also a whole number such as 20260203
    EPOCH_SECONDS = "epoch seconds"
    EPOCH_MILLISECONDS = "epoch milliseconds"
    JSON = "json"


@dataclass(frozen=True)
class Profile:
    """What a few sample rows cannot tell about a column."""

    kind: Kind = Kind.UNKNOWN
    format: str = ""  # of a date, for strptime; of a number, how 1234.5 is written: "1.234,5"
    low: object = None
    high: object = None
    categories: tuple[object, ...] = ()  # every value, where there are few; commonest first
    may_have_more: bool = False  # the categories are a sample's, so a rare one may be missing
    json_keys: tuple[str, ...] = ()
    has_nulls: bool = False


@dataclass(frozen=True)
class Column:
    name: str
    type: str = ""
    primary: bool = False
    description: str = ""
    secret: bool = False
    values: tuple[str, ...] = field(default=(), repr=False)  # distinct short texts
    partial: bool = False  # the column holds more texts than `values`
    synonyms: tuple[str, ...] = ()
    indexed: bool = False
    pool: tuple[object, ...] = field(default=(), repr=False)  # cells from all over the table
    bounds: tuple[object, object] | None = field(default=None, repr=False)  # least and greatest
    profile: Profile = Profile()
    labels: tuple[tuple[object, str], ...] = ()  # each stored code, and what it means
    unit: str = ""
    dictionary: str = ""  # the table that `labels` came from, if any
    short_labels: tuple[tuple[object, str], ...] = ()  # the first of a label's several wordings

    @property
    def shown_labels(self) -> dict[str, str]:
        """What a reader sees for each code, by the code as text."""
        return {str(code): label for code, label in (*self.labels, *self.short_labels)}


@dataclass(frozen=True)
class Key:
    """A foreign key from `table` to `target`."""

    table: str
    columns: tuple[str, ...]
    target: str
    target_columns: tuple[str, ...]
    inferred: bool = False

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.columns, self.target_columns, strict=True))


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    keys: tuple[Key, ...] = ()
    view: bool = False
    description: str = ""
    samples: tuple[dict[str, object], ...] = field(default=(), repr=False)  # no secret columns
    synonyms: tuple[str, ...] = ()
    schema: str = ""
    qualified: bool = False  # outside the default schema, `name` is `schema.table`
    row_count: int | None = None  # an estimate in a large table; None if unknown
    main_date: str = ""  # the column that a period means, unless the question names another
    family: str = ""  # a pattern such as sale_*, shared by tables that split one by period
    copy_of: str = ""  # the live table, if this is a backup or a test copy

    @property
    def local(self) -> str:
        """The name within its schema."""
        return self.name.removeprefix(f"{self.schema}.") if self.qualified else self.name

    @property
    def is_live(self) -> bool:
        """It is neither empty nor a copy."""
        return self.row_count != 0 and not self.copy_of

    def column(self, name: str) -> Column | None:
        """The column of that name, else the one that differs only in case or accents."""
        return self._columns.get(name) or self._columns.get(fold(name))

    @property
    def parts(self) -> list["Table | Column"]:
        """Everything in it that has a name: itself, then its columns."""
        return [self, *self.columns]

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return {fold(c.name): c for c in self.columns} | {c.name: c for c in self.columns}


@dataclass(frozen=True)
class Catalog:
    tables: tuple[Table, ...]

    def table(self, name: str, schema: str = "") -> Table | None:
        """The table of that name, else the one that differs only in case or accents."""
        if schema:
            return self._placed.get((schema, name)) or self._placed.get((fold(schema), fold(name)))
        return self._tables.get(name) or self._tables.get(fold(name))

    def __getitem__(self, name: str) -> Table:
        return self._tables[name]

    @cached_property
    def _tables(self) -> dict[str, Table]:
        return {fold(t.name): t for t in self.tables} | {t.name: t for t in self.tables}

    @cached_property
    def _placed(self) -> dict[tuple[str, str], Table]:
        folded = {(fold(t.schema), fold(t.local)): t for t in self.tables}
        return folded | {(t.schema, t.local): t for t in self.tables}
