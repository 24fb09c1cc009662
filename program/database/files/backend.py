"""Load files into a DuckDB in memory, and load them again when one changes."""

import gc
import glob
import logging
import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd

from sorgu.database.files.columns import TypedColumn, typed_columns
from sorgu.database.files.grids import read_grids
from sorgu.database.files.layout import find_blocks
from sorgu.database.files.listing import PARQUET, list_files
from sorgu.database.files.names import table_names
from sorgu.database.server.duck import SETTINGS, DuckDB, first_line, seal
from sorgu.database.stamps import file_stamp
from sorgu.errors import InputError
from sorgu.sql.names import literal, quote

MAX_PARQUET_CELLS = 200_000_000

log = logging.getLogger("sorgu")


class Files(DuckDB):
    """Queries read the copy in memory, which is sealed off from every file once it is loaded."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__()
        self._paths = [path.absolute() for path in paths]
        self.name = " + ".join(sorted(str(path.resolve()) for path in paths))
        self._lock = threading.Lock()
        self._stamp: Hashable = None
        self._memory: duckdb.DuckDBPyConnection

    def open(self) -> duckdb.DuckDBPyConnection:
        self.schema_stamp()
        with self._lock:
            return self._memory.cursor()

    def schema_stamp(self) -> Hashable:
        with self._lock:
            files = list_files(self._paths)
            stamp = tuple((file, file_stamp(file, ".wal")) for file in files)
            if stamp != self._stamp:
                # A query that is still running keeps the earlier copy alive.
                with _collector_paused():
                    self._memory, self._stamp = _load(files), stamp
            return stamp

    def data_stamp(self) -> Hashable:
        return self.schema_stamp()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Python would search millions of new rows for cycles again and again: a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _load(files: list[Path]) -> duckdb.DuckDBPyConnection:
    memory = duckdb.connect(config=SETTINGS | {"temp_directory": ""})  # it writes no file
    # Tables get their names last, since a name depends on what the other files hold.
    places: list[tuple[Path, str]] = []
    for file in files:
        if file.suffix.lower() in PARQUET:
            _load_parquet(memory, _unnamed(len(places)), file)
            places.append((file, ""))
            continue
        for grid in read_grids(file):
            for block in find_blocks(grid):
                if grid.sheet and not block.row_numbers and len(block.columns) == 1:
                    continue  # a cover sheet
                _load_columns(memory, _unnamed(len(places)), typed_columns(block, grid))
                places.append((file, grid.sheet))
                if block.left_out:
                    log.info("%s: rows %s are totals or notes.", grid.place, block.left_out)
    if not places:
        raise InputError(f"There is no table in {', '.join(map(str, files))}.")
    for position, name in enumerate(table_names(places)):
        memory.execute(f"ALTER TABLE {_unnamed(position)} RENAME TO {quote(name)}")
    seal(memory, [])
    return memory


def _unnamed(position: int) -> str:
    """No file or sheet has a slash in its name."""
    return quote(f"/{position}")


def _load_columns(
    memory: duckdb.DuckDBPyConnection, table: str, columns: list[TypedColumn]
) -> None:
    texts = {f"c{position}": column.cells for position, column in enumerate(columns)}
    casts = ", ".join(
        f"CAST({key} AS {column.type}) AS {quote(column.name)}"
        for key, column in zip(texts, columns, strict=True)
    )
    memory.register("texts", pd.DataFrame(texts, dtype=object))
    memory.execute(f"CREATE TABLE {table} AS SELECT {casts} FROM texts")
    memory.unregister("texts")
    for column in columns:
        if column.description:
            comment = literal(column.description)
            memory.execute(f"COMMENT ON COLUMN {table}.{quote(column.name)} IS {comment}")
        if column.warning:
            log.warning("%s", column.warning)


def _load_parquet(memory: duckdb.DuckDBPyConnection, table: str, file: Path) -> None:
    pattern = literal(glob.escape(str(file)))
    try:
        count = f"SELECT coalesce(sum(num_values), 0) FROM parquet_metadata({pattern})"
        [(cells,)] = memory.execute(count).fetchall()
        if cells > MAX_PARQUET_CELLS:
            raise InputError(
                f"{file} has more than {MAX_PARQUET_CELLS:,} cells: make a DuckDB file with a "
                "view over it, and open that."
            )
        source = f"read_parquet({pattern}, hive_partitioning = false)"
        memory.execute(f"CREATE TABLE {table} AS SELECT * FROM {source}")
    except duckdb.Error as error:
        raise InputError(f"Cannot read {file} as Parquet: {first_line(error)}.") from None
