"""The rows that a query returned."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd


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
            if len(set(map(type, cells))) == 1:
                frame[position] = cells.infer_objects()
        return frame.set_axis(self.columns, axis="columns")
