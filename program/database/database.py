"""The one door to a user's database."""

import copy
from collections.abc import Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from typing import Self

from sorgu.database.hiding import Visibility
from sorgu.database.narrowing import ROW_ID, narrow, visible_tables
from sorgu.database.policy import Names, Policy
from sorgu.database.reader import Reader
from sorgu.database.result import Limits, Result, Stream, as_record
from sorgu.database.secrets.keeper import ANY_STAMP, Examined, Keeper
from sorgu.database.secrets.masking import Masks
from sorgu.database.secrets.verdicts import is_named_secret
from sorgu.database.sources import Source, open_backend
from sorgu.database.sqlite.encoding import decoded_sql
from sorgu.database.statement import Statement
from sorgu.errors import DatabaseError, InputError, QueryError
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.shared import Shared
from sorgu.sql.names import quote

STREAMED_ROWS = 1_000_000
STREAM_SECONDS = 300.0


@dataclass(frozen=True, kw_only=True)
class _Seen:
    """One version of the schema."""

    stamp: Hashable
    visible: Visibility
    catalog: Catalog
    keeper: Keeper


class Database(Shared):
    """A database that can only be read, and whose secrets are masked.

    `source` is a path, a SQLAlchemy URL or an Engine. `exclude` names what to hide and `include`
    all that to offer, as `table` or `table.column`, where `*` matches any text. `reveal` names
    secret columns to show in results, and `functions` more functions that a query may call.
    A query may take `timeout` seconds, return `max_rows` rows and handle values of
    `max_value_bytes`.
    """

    def __init__(
        self,
        source: Source,
        *,
        exclude: Names = (),
        include: Names = (),
        reveal: Names = (),
        functions: Names = (),
        timeout: float = 10.0,
        max_rows: int = 10_000,
        max_value_bytes: int = 1_000_000,
    ) -> None:
        if min(timeout, max_rows, max_value_bytes) <= 0:
            raise InputError("timeout, max_rows and max_value_bytes must be greater than zero.")
        self.timeout, self.max_rows, self.max_value_bytes = timeout, max_rows, max_value_bytes
        self.policy = Policy().extended(
            exclude=exclude, include=include, reveal=reveal, functions=functions
        )
        self._masks = True
        self._open(source)
        self._check(Policy())

    def __repr__(self) -> str:
        return f"Database({self.name!r})"

    @property
    def exclude(self) -> tuple[str, ...]:
        return self.policy.exclude

    @property
    def schema(self) -> Catalog:
        """The visible tables, columns and keys, with no cells. The same object until it changes."""
        return self._current().catalog

    def without(self, exclude: Iterable[str], *, strict: bool = True) -> Self:
        """The same database with more hidden. Unless `strict`, unknown names are passed over."""
        return self.adjusted(exclude=exclude, strict=strict)

    def adjusted(
        self,
        *,
        exclude: Names = (),
        include: Names = (),
        reveal: Names = (),
        functions: Names = (),
        strict: bool = True,
    ) -> Self:
        """The same database with more options. What was hidden stays hidden."""
        policy = self.policy.extended(
            exclude=exclude, include=include, reveal=reveal, functions=functions
        )
        if policy == self.policy:
            return self
        other, seen = copy.copy(self), self._current()
        other.policy = policy
        other._seen = _seen(seen.stamp, Visibility(seen.visible.schema, policy, seen.visible))
        other._check(self.policy if strict else policy)
        return other

    def reopened(self, source: Source) -> Self:
        """The same options on another source, such as the same server under another role."""
        other = copy.copy(self)
        other._open(source)
        other._check(self.policy)
        return other

    def unmasked(self) -> Self:
        """The same database with whole secrets in its results: for comparing, never for showing."""
        other = copy.copy(self)
        other._masks = False
        return other

    def data_stamp(self) -> Hashable:
        """A value that changes whenever the data does."""
        return self._backend.data_stamp()

    def run(self, sql: str, *, max_rows: int | None = None, timeout: float | None = None) -> Result:
        """Run one read-only statement. Rows past the limit are cut, and the result says so."""
        limits = self._limits(max_rows or self.max_rows, min(timeout or inf, self.timeout))
        with self._execute(sql, limits) as stream:
            records = list(stream)
        return Result(stream.columns, records, stream.truncated, stream.masked)

    def stream(
        self, sql: str, *, max_rows: int = STREAMED_ROWS, timeout: float = STREAM_SECONDS
    ) -> AbstractContextManager[Stream]:
        """As `run`, for more rows than memory should hold.

        Take them in the thread that opens the stream. The time spent on them counts in `timeout`.
        """
        limits = self._limits(max_rows, timeout)
        return self._execute(sql, replace(limits, total_bytes=inf))

    def compile_error(self, sql: str) -> QueryError | None:
        """Why `sql` cannot run, as far as compiling it shows."""
        try:
            with self._execute(sql, self._limits(0, self.timeout)):
                return None
        except QueryError as error:
            return error

    @contextmanager
    def reader(self, stamp: Hashable = None) -> Iterator[Reader]:
        """For many reads of cells over one connection.

        Given the data's `stamp`, it looks for no change to the schema or the data.
        """
        seen = self._seen
        if stamp is None or not seen:
            seen, stamp = self._current(), self.data_stamp()
        self._check_has_tables(seen.catalog)
        with self._backend.cells() as cells:
            yield Reader(
                schema=seen.catalog,
                cells=cells,
                keeper=seen.keeper,
                stamp=stamp,
                is_curated=bool(self.policy.includes),
            )

    def catalog(self, sample_rows: int = 0, *, values: bool = False) -> Catalog:
        """The schema with seeded sample rows and, if asked, pools, bounds, counts and texts."""
        with self.reader() as reader:
            return reader.catalog(sample_rows, values=values)

    def find_values(self, table: str, column: str, spellings: list[str]) -> list[str]:
        """Those of `spellings` that a column holds. For columns too large to index."""
        with self.reader(ANY_STAMP) as reader:
            return reader.find(table, column, spellings)

    def containment(self, table: str, column: str, target: str, target_column: str) -> float | None:
        """The share of one column's values that another holds; None if unknown."""
        with self.reader() as reader:
            return reader.containment(table, column, target, target_column)

    def _open(self, source: Source) -> None:
        self._backend = open_backend(source)
        self.name, self.dialect = self._backend.name, self._backend.dialect
        self._seen: _Seen | None = None

    @contextmanager
    def _execute(self, sql: str, limits: Limits) -> Iterator[Stream]:
        seen = self._current()
        statement = self._backend.checked(sql, seen.visible)
        masks = self._protect(statement, seen)
        with self._backend.rows(statement, seen.visible, limits) as (columns, rows):
            if ROW_ID in columns:
                kept = [position for position, name in enumerate(columns) if name != ROW_ID]
                columns = [columns[position] for position in kept]
                rows = ([row[position] for position in kept] for row in rows)
            stream = Stream(columns, map(as_record, rows), limits, sql)
            if masks and limits.rows:
                masks.apply(stream)
            yield stream

    def _protect(self, statement: Statement, seen: _Seen) -> Masks | None:
        """Edit the statement so that it reads only what it may, and plan its result's masks."""
        tables = visible_tables(statement, seen.visible)
        examined = self._examined(tables, seen.keeper)
        masks = Masks(statement, seen.visible, examined) if self._masks else None
        replacements = {}
        for table in tables:
            decoded = {name: decoded_sql(quote(name)) for name in examined[table.name].legacy}
            replacements[table.name] = decoded | (masks.replacements(table) if masks else {})
        narrow(statement, seen.visible, replacements)
        return masks

    def _examined(self, tables: list[Table], keeper: Keeper) -> dict[str, Examined]:
        stamp = self.data_stamp() if tables else None
        with ExitStack() as stack:
            cells = cache(lambda: stack.enter_context(self._backend.cells()))
            return {table.name: keeper.examined(table, cells, stamp) for table in tables}

    def _limits(self, rows: int, seconds: float) -> Limits:
        return Limits(seconds=seconds, rows=rows, value_bytes=self.max_value_bytes)

    def _check(self, known: Policy) -> None:
        seen = self._current()
        self.policy.check(seen.visible.schema.catalog, known)
        self._check_has_tables(seen.catalog)

    def _check_has_tables(self, catalog: Catalog) -> None:
        if not catalog.tables:
            left = " left after the exclusions" if self.policy.hides else ""
            raise DatabaseError(f"The database {self.name} has no tables{left}.")

    def _current(self) -> _Seen:
        seen, stamp = self._seen, self._backend.schema_stamp()
        if seen and seen.stamp == stamp:
            return seen
        schema = self._backend.schema()
        if seen and schema == seen.visible.schema:
            seen = replace(seen, stamp=stamp)
        else:
            seen = _seen(stamp, Visibility(schema, self.policy, seen.visible if seen else None))
        self._seen = seen
        return seen


def _seen(stamp: Hashable, visible: Visibility) -> _Seen:
    tables = []
    for table in visible.catalog.tables:
        columns = [replace(c, secret=True) if is_named_secret(c) else c for c in table.columns]
        tables.append(replace(table, columns=tuple(columns)))
    catalog = Catalog(tuple(tables))
    return _Seen(stamp=stamp, visible=visible, catalog=catalog, keeper=Keeper(visible))
