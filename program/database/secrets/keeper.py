"""Keep a verdict on each table of one schema, and read it again when the data may have changed."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from sqlglot import exp

from sorgu.database.cells import FIRST_ROWS, Cells, Row, by_column
from sorgu.database.hiding import Visibility
from sorgu.database.secrets.flow import Flow
from sorgu.database.secrets.names import is_secret
from sorgu.database.secrets.relations import Field, Relation, key
from sorgu.database.secrets.taint import Level, Taint
from sorgu.database.secrets.verdicts import Verdict, is_named_secret, is_secret_setting, judge
from sorgu.database.server.calls import unknown_calls
from sorgu.database.sqlite.encoding import LegacyText
from sorgu.retrievers.catalog import Column, Table

ANY_STAMP = object()  # for a caller to whom the latest verdict is good enough

_TRUSTED_SECONDS = 60  # for this long, a verdict outlives changes to the data
_ENOUGH_CELLS = 20  # a verdict on fewer is checked after every change
_SETTINGS_READ = 10_000


@dataclass(frozen=True, kw_only=True)
class Examined:
    """A verdict, and what else the rows behind it showed."""

    verdict: Verdict
    was_read: bool = True  # else the verdict rests on names alone
    secret_settings: tuple[str, ...] = ()  # the keys, in a key-value table, of secret rows
    legacy: tuple[str, ...] = ()  # columns with text in an older encoding
    sparse: dict[Column, frozenset[object]] = field(default_factory=dict)  # with their few cells
    stamp: Hashable = None
    time: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The rows behind a verdict, as they are stored."""

    examined: Examined
    columns: list[Column]
    first: list[Row] | None  # None if the table was not read
    spread: list[Row]  # from all over a table that has more rows than the first


class Keeper:
    """Reads go through a `Cells` that the caller opens, and only if one is needed."""

    def __init__(self, visible: Visibility) -> None:
        self._visible = visible
        self._examined: dict[str, Examined] = {}

    def examined(self, table: Table, cells: Callable[[], Cells], stamp: Hashable) -> Examined:
        """`stamp` is the data's, from before any of these reads."""
        table = self._visible.readable[table.name]
        earlier = self._examined.get(table.name)
        if earlier and stamp in (earlier.stamp, ANY_STAMP):
            return earlier
        if earlier and self._still_holds(earlier, table, cells):
            self._examined[table.name] = earlier = replace(earlier, stamp=stamp)
            return earlier
        return self.examine(table, cells, stamp).examined

    def examine(self, table: Table, cells: Callable[[], Cells], stamp: Hashable) -> Reading:
        table = self._visible.readable[table.name]
        known, is_traced = self._without_cells(table, cells, stamp)
        columns = [column for column in table.columns if not known.hides(column.name)]
        is_wanted = not is_traced or table.name in self._visible.included_views
        is_read = columns and (not table.view or is_wanted or cells().reads_views)
        first = cells().first_rows(table, columns) if is_read else None
        spread = []
        if first and len(first) >= FIRST_ROWS:
            spread = cells().spread_rows(table, columns) or []
        rows = [*(first or ()), *spread]
        found = judge(table, columns, rows)
        verdict = replace(found, taints={**found.taints, **known.taints})
        was_read = first is not None or not columns or (table.view and is_traced)
        if not was_read and (earlier := self._examined.get(table.name)):
            return Reading(examined=earlier, columns=columns, first=None, spread=[])
        read = by_column(columns, rows)
        sparse = [c for c in columns if first is not None and _is_sparse(read[c.name])]
        examined = Examined(
            verdict=verdict,
            was_read=was_read,
            secret_settings=_secret_settings(table, verdict, read, cells),
            legacy=tuple(name for name in read if LegacyText in set(map(type, read[name]))),
            sparse={column: frozenset(read[column.name]) for column in sparse},
            stamp=stamp,
            time=time.monotonic(),
        )
        self._examined[table.name] = examined
        return Reading(examined=examined, columns=columns, first=first, spread=spread)

    def _still_holds(self, earlier: Examined, table: Table, cells: Callable[[], Cells]) -> bool:
        if time.monotonic() > earlier.time + _TRUSTED_SECONDS or not earlier.was_read:
            return False
        if earlier.verdict.key_values or table.name in self._visible.schema.definitions:
            return False
        if not earlier.sparse:
            return True
        columns = list(earlier.sparse)
        now = by_column(columns, cells().first_rows(table, columns) or [])
        return all(earlier.sparse[column].issuperset(now[column.name]) for column in columns)

    def _without_cells(
        self, table: Table, cells: Callable[[], Cells], stamp: Hashable
    ) -> tuple[Verdict, bool]:
        """The verdict of names and of a view's definition, and whether that was wholly traced."""
        taints = {c.name: _whole(table, c.name) for c in table.columns if is_named_secret(c)}
        schema = self._visible.schema
        if table.name not in schema.definitions:
            return Verdict(taints=taints), not table.view
        if not (definition := schema.definition(table.name)):
            return Verdict(taints=taints), False
        unknown: list[exp.Table] = []
        behind = partial(self._behind_view, view=table, cells=cells, stamp=stamp, unknown=unknown)
        result = Flow(definition, behind).follow()
        whole = schema.catalog[table.name].column_names
        is_aligned = result.ordered and len(result.fields) == len(whole)
        for position, name in enumerate(whole):
            if is_aligned:
                taint = result.by_position(position)
            else:
                taint = result.by_name(key(name)) if result.named(key(name)) else result.anywhere()
            if taint.level > Level.CLEAR:
                taints[name] = taint.at(Level.WHOLE) if taint.is_masked else taint
        has_calls = table.name not in schema.reads and unknown_calls(definition, schema.functions)
        return Verdict(taints=taints), not unknown and not has_calls

    def _behind_view(
        self,
        node: exp.Table,
        *,
        view: Table,
        cells: Callable[[], Cells],
        stamp: Hashable,
        unknown: list[exp.Table],
    ) -> Relation:
        readable = self._visible.readable
        names = {table.name for table in self._visible.schema.sources(node, view)} - {view.name}
        tables = [table for name in sorted(names) if (table := readable.table(name))]
        if not tables:  # the role may not read it, so only the names that the view uses are known
            unknown.append(node)
            used = {column.name for column in node.root().find_all(exp.Column)}
            secrets = [Field(key(n), _whole(view, n)) for n in used if is_secret(n)]
            return Relation(tuple(secrets), ordered=False)
        fields = []
        for table in tables:
            examined = self.examined(table, cells, stamp)
            taints = dict(examined.verdict.taints)
            pairs = examined.verdict.key_values
            if pairs and examined.secret_settings and not _picks_plain_setting(node, pairs.key):
                taints |= {name: _whole(table, name) for name in pairs.values}
            fields += as_fields(table, taints)
        return Relation(tuple(fields), ordered=len(tables) == 1)


def as_fields(table: Table, taints: dict[str, Taint]) -> list[Field]:
    return [
        Field(key(name), taints.get(name) or Taint(sources=frozenset({(table.name, name)})))
        for name in table.column_names
    ]


def _whole(table: Table, column: str) -> Taint:
    return Taint(Level.WHOLE, frozenset({(table.name, column)}))


def _is_sparse(cells: Sequence[object]) -> bool:
    return len(cells) - cells.count(None) - cells.count("") < _ENOUGH_CELLS


def _secret_settings(
    table: Table, verdict: Verdict, read: dict[str, tuple[object, ...]], cells: Callable[[], Cells]
) -> tuple[str, ...]:
    if not verdict.key_values or not (column := table.column(verdict.key_values.key)):
        return ()
    keys = list(read[column.name])
    if len(keys) >= FIRST_ROWS and cells().holds_text(column):
        keys += cells().texts(table, column, _SETTINGS_READ) or []
    return tuple(sorted(str(name) for name in set(keys) if is_secret_setting(name)))


def _picks_plain_setting(node: exp.Table, key_column: str) -> bool:
    """Whether a view reads a key-value table only `WHERE key = 'vat_rate'`."""
    select = node.parent_select
    where = select and select.args.get("where")
    tests = [where.this.unnest()] if where else []
    while tests:
        test = tests.pop()
        if isinstance(test, exp.And):
            tests += [test.left.unnest(), test.right.unnest()]
        elif isinstance(test, exp.EQ):
            column, setting = test.left.find(exp.Column), test.right.find(exp.Literal)
            is_key = column and key(column.name) == key(key_column)
            is_ours = column and column.table in ("", node.alias_or_name)
            if is_key and is_ours and setting and not is_secret_setting(setting.name):
                return True
    return False
