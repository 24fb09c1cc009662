"""Keep a verdict on each table of one schema, and check it again when the data has changed."""

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sorgu.database.cells import FIRST_ROWS, Cells, Row, by_column
from sorgu.database.hiding import Visibility
from sorgu.database.secrets.generated import with_generated
from sorgu.database.secrets.lineage import Lineage, whole
from sorgu.database.secrets.names import Hint, hint
from sorgu.database.secrets.verdicts import Verdict, is_named_secret, is_secret_setting, judge
from sorgu.database.sqlite.encoding import LegacyText
from sorgu.retrievers.catalog import Column, Table

ANY_STAMP = object()  # for a caller to whom the latest verdict is good enough

_TRUSTED_SECONDS = 600  # for this long, a verdict on many cells outlives changes to the data
# After every change, a table with few rows is checked again, as is a column with few cells.
_FEW_ROWS = 200
_FEW_CELLS = 20
_SETTINGS_READ = 10_000

OpenCells = Callable[[], Cells]  # so that no connection is opened unless a read is needed


@dataclass(frozen=True, kw_only=True)
class Examined:
    """A verdict, what else its rows showed, and what it rests on."""

    verdict: Verdict
    is_complete: bool  # else the rows could not be read, and it rests on names alone
    legacy: tuple[str, ...]  # columns with text in an older encoding
    watched: Mapping[Column, frozenset[object]]  # columns with few cells, and those cells
    bases: Mapping[str, Verdict]  # of the tables behind a view
    stamp: Hashable
    time: float = field(default_factory=time.monotonic)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The rows behind a verdict, as they are stored."""

    examined: Examined
    columns: list[Column]
    first: list[Row] | None  # None if the table was not read
    spread: list[Row]  # from all over a table that has more rows than the first


class Keeper:
    """Each `stamp` is the data's, from before any of the reads."""

    def __init__(self, visible: Visibility) -> None:
        self._visible = visible
        self._examined: dict[str, Examined] = {}

    def examined(self, table: Table, cells: OpenCells, stamp: Hashable) -> Examined:
        earlier = self._examined.get(table.name)
        if earlier and stamp is ANY_STAMP:
            return earlier
        if earlier and self._still_holds(earlier, table, cells, stamp):
            self._examined[table.name] = earlier = replace(earlier, stamp=stamp)
            return earlier
        return self.examine(table, cells, stamp).examined

    def examine(
        self, table: Table, cells: OpenCells, stamp: Hashable, *, reads_view: bool = False
    ) -> Reading:
        """Unless `reads_view`, a view is read only where its definition leaves a doubt."""
        table = self._visible.readable[table.name]
        lineage = Lineage(table, self._visible, lambda t: self.examined(t, cells, stamp).verdict)
        named = {c.name: whole(table, c.name) for c in table.columns if is_named_secret(c)}
        known = Verdict(taints=named | lineage.taints)
        columns = [column for column in table.columns if not known.hides(column.name)]
        has_doubtful_name = any(hint(column.name) != Hint.NONE for column in columns)
        is_settled = not columns or (table.view and lineage.is_traced and not has_doubtful_name)
        first: list[Row] | None = None
        spread: list[Row] = []
        if columns and (reads_view or not is_settled):
            first = cells().first_rows(table, columns)
        if first and len(first) >= FIRST_ROWS:
            spread = cells().spread_rows(table, columns) or []
        examined = self._examined.get(table.name)
        if is_settled or first is not None or not examined:  # else it is locked just now
            read = by_column(columns, [*(first or ()), *spread])
            verdict = _with_secret_keys(judge(table, columns, read), table, read, cells)
            verdict = replace(verdict, taints={**verdict.taints, **known.taints})
            watched = [c for c in columns if not table.view and _are_few(read[c.name])]
            examined = self._examined[table.name] = Examined(
                verdict=replace(verdict, taints=with_generated(verdict, table.name, self._visible)),
                is_complete=is_settled or first is not None,
                legacy=tuple(name for name in read if LegacyText in set(map(type, read[name]))),
                watched={column: frozenset(read[column.name]) for column in watched},
                bases=lineage.bases,
                stamp=stamp,
            )
        return Reading(examined=examined, columns=columns, first=first, spread=spread)

    def _still_holds(
        self, earlier: Examined, table: Table, cells: OpenCells, stamp: Hashable
    ) -> bool:
        if not earlier.is_complete and not table.view:  # a view that was slow is slow still
            return False
        if earlier.stamp == stamp:
            return True
        if earlier.verdict.key_values or time.monotonic() > earlier.time + _TRUSTED_SECONDS:
            return False
        for name, verdict in earlier.bases.items():
            if self.examined(self._visible.readable[name], cells, stamp).verdict != verdict:
                return False
        if not (columns := list(earlier.watched)):
            return True
        now = by_column(columns, cells().first_rows(table, columns) or [])
        return all(earlier.watched[column].issuperset(now[column.name]) for column in columns)


def _are_few(cells: Sequence[object]) -> bool:
    filled = len(cells) - cells.count(None) - cells.count("")
    return len(cells) <= _FEW_ROWS or filled < _FEW_CELLS


def _with_secret_keys(
    verdict: Verdict, table: Table, read: Mapping[str, Sequence[object]], cells: OpenCells
) -> Verdict:
    pairs = verdict.key_values
    if not pairs or not (column := table.column(pairs.key)):
        return verdict
    keys = list(read[column.name])
    if len(keys) >= FIRST_ROWS and cells().holds_text(column):
        keys += cells().texts(table, column, _SETTINGS_READ) or []
    secret = sorted(str(key) for key in set(keys) if is_secret_setting(key))
    return replace(verdict, key_values=replace(pairs, secret_keys=tuple(secret)))
