"""The rows that a query returned, and the limits on them."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from sorgu.errors import LimitError

MAX_RESULT_BYTES = 256_000_000


@dataclass(frozen=True)
class Result:
    columns: list[str]
    records: list[tuple[Any, ...]]
    truncated: bool = False

    @cached_property
    def rows(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.records, columns=range(len(self.columns)), dtype=object)
        for position, cells in frame.items():
            # Left to pandas, one NULL would turn whole numbers into floats and round large ones.
            if len(kinds := set(map(type, cells))) == 1 and kinds <= {int, float, bool, str}:
                frame[position] = cells.infer_objects()
        return frame.set_axis(self.columns, axis="columns")


@dataclass(frozen=True)
class Limits:
    seconds: float
    rows: int
    value_bytes: int

    def too_slow(self, sql: str) -> LimitError:
        return LimitError(f"The query ran for more than {self.seconds:g} seconds.", sql)

    def too_large(self, sql: str) -> LimitError:
        return LimitError(f"A value is larger than {self.value_bytes:,} bytes.", sql)

    def collect(self, columns: list[str], rows: Iterable[Sequence[Any]], sql: str) -> Result:
        """Read `rows` until they end or pass a limit."""
        records: list[tuple[Any, ...]] = []
        size, end = 0, time.monotonic() + self.seconds
        for row in rows:
            record = tuple(_RECAST[type(c)](c) if type(c) in _RECAST else c for c in row)
            lengths = [len(cell) for cell in record if isinstance(cell, str | bytes)]
            size += sum(lengths) + 48 * len(record)
            if len(records) == self.rows or size > MAX_RESULT_BYTES:
                return Result(columns, records, truncated=True)
            if lengths and max(lengths) > self.value_bytes:
                raise self.too_large(sql)
            if time.monotonic() > end:  # a server's timeout starts again with each batch
                raise self.too_slow(sql)
            records.append(record)
        return Result(columns, records)


def _as_json(cell: object) -> str:
    return json.dumps(cell, ensure_ascii=False, default=str, skipkeys=True)


# Some drivers give JSON as text and some parse it; as text, cells can be compared and hashed.
_RECAST: dict[type, Any] = {dict: _as_json, list: _as_json, tuple: _as_json, memoryview: bytes}
