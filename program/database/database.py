"""The one door to a user's database."""

import copy
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Self

from sorgu.database.hiding import Policy, Visibility
from sorgu.database.result import Limits, Result
from sorgu.database.sampling import Sampler
from sorgu.database.sources import Source, open_backend
from sorgu.errors import DatabaseError, InputError, QueryError
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.shared import Shared
from sorgu.sql.parse import parse_query

Names = str | Iterable[str] | None


class Database(Shared):
    """A database that can only be read.

    `source` is a path, a SQLAlchemy URL or an Engine. `exclude` names what to hide, as `table`
    or `table.column`, where `*` matches any text. A query may take `timeout` seconds, return
    `max_rows` rows and handle values of `max_value_bytes`.
    """

    def __init__(
        self,
        source: Source,
        *,
        exclude: str | Iterable[str] = (),
        include: str | Iterable[str] = (),
        reveal: str | Iterable[str] = (),
        functions: str | Iterable[str] = (),
        timeout: float = 10.0,
        max_rows: int = 10_000,
        max_value_bytes: int = 1_000_000,
    ) -> None:
        if min(timeout, max_rows, max_value_bytes) <= 0:
            raise InputError("timeout, max_rows and max_value_bytes must be greater than zero.")
        self.timeout, self.max_rows, self.max_value_bytes = timeout, max_rows, max_value_bytes
        self.policy = _extended(Policy(), exclude, include, reveal, functions)
        self._backend = open_backend(source)
        self.name, self.dialect = self._backend.name, self._backend.dialect
        self._seen: tuple[Hashable, Visibility] | None = None
        self._check(self.exclude)

    def __repr__(self) -> str:
        return f"Database({self.name!r})"

    @property
    def schema(self) -> Catalog:
        """The visible tables, columns and keys, with no cells."""
        return self._visibility().catalog

    @property
    def exclude(self) -> tuple[str, ...]:
        return self.policy.exclude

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
        policy = _extended(self.policy, exclude, include, reveal, functions)
        if policy == self.policy:
            return self
        other = copy.copy(self)
        other.policy, other._seen = policy, None
        other._check(policy.exclude[len(self.exclude) :] if strict else ())
        return other

    def unmasked(self) -> Self:
        """The same database with whole secrets in its results: for comparing, never for showing."""
        other = copy.copy(self)
        other.policy, other._seen = replace(self.policy, masks=False), None
        return other

    def stamp(self) -> Hashable:
        """A value that changes whenever the schema or the data does."""
        return self._backend.stamp()

    def run(self, sql: str, *, max_rows: int | None = None, timeout: float | None = None) -> Result:
        """Run one read-only statement. Rows past the limit are cut, and the result says so."""
        return self._execute(
            sql, max_rows or self.max_rows, min(timeout or self.timeout, self.timeout)
        )

    def compile_error(self, sql: str) -> QueryError | None:
        """Why `sql` cannot run, as far as compiling it shows."""
        try:
            self._execute(sql, 0, self.timeout)
        except QueryError as error:
            return error
        return None

    fault = compile_error

    def catalog(self, sample_rows: int = 0, *, values: bool = False) -> Catalog:
        """The schema with seeded sample rows and, if asked, pools, bounds, counts and texts."""
        schema = self.schema
        if not sample_rows and not values:
            return schema
        with self._backend.cells() as cells:
            sampler = Sampler(cells, schema.tables, sample_rows, values)
            return Catalog(
                tuple(
                    table
                    if table.view and not cells.reads_views
                    else sampler.read(table) or sampler.unread(table)
                    for table in schema.tables
                )
            )

    def find_values(self, table: str, column: str, spellings: list[str]) -> list[str]:
        """Those of `spellings` that a column holds. For columns too large to index."""
        if not (found := self._column(table, column)) or found[1].secret:
            return []
        with self._backend.cells() as reader:
            return reader.find(*found, spellings)

    def containment(self, table: str, column: str, target: str, target_column: str) -> float | None:
        """The share of one column's values that another holds; None if unknown."""
        own, other = self._column(table, column), self._column(target, target_column)
        if not own or not other or own[1].secret or other[1].secret:
            return None
        with self._backend.cells() as reader:
            return reader.containment(*own, *other)

    def _execute(self, sql: str, max_rows: int, timeout: float) -> Result:
        limits = Limits(timeout, max_rows, self.max_value_bytes)
        return self._backend.run(sql, parse_query(sql, self.dialect), self._visibility(), limits)

    def _column(self, table: str, column: str) -> tuple[Table, Column] | None:
        found = (self._seen[1].catalog if self._seen else self.schema).table(table)
        return (found, own) if found and (own := found.column(column)) else None

    def _check(self, exclude: Iterable[str]) -> None:
        self._visibility().check(exclude)
        if not self.schema.tables:
            left = " left after the exclusions" if self.exclude else ""
            raise DatabaseError(f"The database {self.name} has no tables{left}.")

    def _visibility(self) -> Visibility:
        stamp = self._backend.schema_stamp()
        if not self._seen or self._seen[0] != stamp:
            self._seen = stamp, Visibility(*self._backend.schema(), self.policy)
        return self._seen[1]


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def _extended(
    policy: Policy, exclude: Names, include: Names, reveal: Names, functions: Names
) -> Policy:
    included = as_names(include)
    return replace(
        policy,
        exclude=policy.exclude + as_names(exclude),
        includes=(*policy.includes, included) if included else policy.includes,
        reveal=policy.reveal + as_names(reveal),
        functions=policy.functions | {name.strip().lower() for name in as_names(functions)},
    )
