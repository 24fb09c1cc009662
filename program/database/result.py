"""The rows that a query returned, and the limits on them."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from sorgu.errors import LimitError
from sorgu.progress import checkpoint

MAX_RESULT_BYTES = 256_000_000
_CELL_BYTES = 48  # what Python spends on a cell besides its text

Record = tuple[Any, ...]


@dataclass(frozen=True)
class Result:
    columns: list[str]
    records: list[Record]
    truncated: bool = False
    masked: tuple[str, ...] = ()  # the columns that show a mask for a secret

    @cached_property
    def rows(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.records, columns=range(len(self.columns)), dtype=object)
        for position, cells in frame.items():
            # Left to pandas, one NULL would turn whole numbers into floats and round large ones.
            kinds = set(map(type, cells))
            if len(kinds) == 1 and kinds <= {int, float, bool, str}:
                frame[position] = cells.infer_objects()
        return frame.set_axis(self.columns, axis="columns")


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float
    rows: int
    value_bytes: int
    total_bytes: float = MAX_RESULT_BYTES

    def too_slow(self, sql: str) -> LimitError:
        return LimitError(f"The query ran for more than {self.seconds:g} seconds.", sql)

    def too_large(self, sql: str) -> LimitError:
        return LimitError(f"A value is larger than {self.value_bytes:,} bytes.", sql)


class Stream:
    """A query's rows as they arrive. They end early at a limit, and `truncated` then says so."""

    def __init__(
        self, columns: list[str], rows: Iterable[Record], limits: Limits, sql: str
    ) -> None:
        self.columns = columns
        self.truncated = False
        self.masked: tuple[str, ...] = ()
        self.records = self._limited(rows, limits, sql)

    def __iter__(self) -> Iterator[Record]:
        return self.records

    def _limited(self, rows: Iterable[Record], limits: Limits, sql: str) -> Iterator[Record]:
        size, end = 0, time.monotonic() + limits.seconds
        for count, record in enumerate(rows):
            lengths = [len(cell) for cell in record if isinstance(cell, str | bytes)]
            size += sum(lengths) + _CELL_BYTES * len(record)
            if count == limits.rows or size > limits.total_bytes:
                self.truncated = True
                return
            if lengths and max(lengths) > limits.value_bytes:
                raise limits.too_large(sql)
            if time.monotonic() > end:  # a server's timeout starts again with each batch
                raise limits.too_slow(sql)
            checkpoint()
            yield record


def as_record(row: Sequence[Any]) -> Record:
    return tuple([_RECAST[type(cell)](cell) if type(cell) in _RECAST else cell for cell in row])


def _as_json(cell: object) -> str:
    return json.dumps(cell, ensure_ascii=False, default=str, skipkeys=True)


# Some drivers give JSON as text and some parse it; as text, cells can be compared and hashed.
_RECAST: dict[type, Any] = {dict: _as_json, list: _as_json, tuple: _as_json, memoryview: bytes}
