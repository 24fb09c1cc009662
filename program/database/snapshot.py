"""A database's cells as they were once read, and a cheap way to find the texts added since."""

import time
from collections.abc import Hashable, Iterator

from sorgu.database.cells import Mark
from sorgu.database.reader import Reader
from sorgu.retrievers.catalog import Catalog


class Snapshot:
    """A locked table keeps the cells that it had in `earlier`.

    Unless `reread`, so does every table whose definition has not changed.
    """

    def __init__(
        self,
        reader: Reader,
        sample_rows: int,
        *,
        values: bool,
        earlier: "Snapshot | None" = None,
        reread: bool = True,
    ) -> None:
        start = time.monotonic()
        self.schema = reader.schema
        self._has_values = values
        kept = earlier._unchanged(self.schema) if earlier and not reread else set()
        # The marks come first: a row that is added during the reading is then not missed.
        tables = [table for table in self.schema.tables if table.name not in kept]
        marks = reader.marks(tables) if values else {}
        before = earlier.catalog if earlier else None
        self.catalog: Catalog = reader.catalog(
            sample_rows, values=values, earlier=before, keep=kept
        )
        self._first_marks: dict[str, Mark] = {}
        for table in self.catalog.tables:
            if earlier and table is earlier.catalog.table(table.name):
                self._first_marks[table.name] = earlier._first_marks[table.name]
            else:
                last_key = marks[table.name].last_key if table.name in marks else None
                self._first_marks[table.name] = Mark(table.row_count, last_key)
        self._marks = dict(self._first_marks)
        self._shares: dict[tuple[str, str, str, str], float | None] = {}
        if earlier:
            shares = earlier._shares.items()
            self._shares = {pair: share for pair, share in shares if kept.issuperset(pair[::2])}
        # The data as it was when every cell was read, and when the newest rows were last sought.
        self.stamp: Hashable = earlier.stamp if earlier and kept else reader.stamp
        self.caught_up = self.stamp
        self.seconds = time.monotonic() - start

    def is_like(self, other: "Snapshot") -> bool:
        return self.schema is other.schema and self.catalog == other.catalog

    def containment(
        self, reader: Reader, table: str, column: str, target: str, target_column: str
    ) -> float | None:
        pair = table, column, target, target_column
        if pair not in self._shares:
            self._shares[pair] = reader.containment(*pair)
        return self._shares[pair]

    def new_texts(self, reader: Reader) -> Iterator[tuple[str, str, list[str]]]:
        """By table and column, texts among which are those inserted since the last call."""
        # Another question may just have seen the schema change.
        is_current = self._has_values and reader.schema is self.schema
        marks = reader.marks(self.catalog.tables) if is_current else {}
        for name, mark in marks.items():
            before = self._marks[name]
            if mark.rows is None:
                has_changed = mark.last_key != before.last_key
            else:
                has_changed, before = mark.rows != before.rows, Mark(before.rows, None)
            if has_changed:
                texts = reader.newer_texts(self.catalog[name], before)
                yield from ((name, column, found) for column, found in texts.items())
            self._marks[name] = mark
        self.caught_up = reader.stamp

    def _unchanged(self, schema: Catalog) -> set[str]:
        """A view may have another definition behind the same columns."""
        return {t.name for t in schema.tables if not t.view and t == self.schema.table(t.name)}
