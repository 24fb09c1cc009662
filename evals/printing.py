"""Print a run's figures, as text or as JSON."""

import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def print_summary(
    records: "pd.DataFrame",
    count: int,
    about: dict[str, str],
    as_json: bool,
    columns: Sequence[str] = (),
) -> None:
    """`count` questions were asked. `columns` are those to break the results down by."""
    from sorgu.evals.report import BREAKDOWN
    from sorgu.evals.stats import breakdown, summarise

    summary: dict[str, Any] = about | summarise(records)
    if len(records) < count:
        summary["pending"] = count - len(records)
        print(
            f"{summary['pending']} of {count} questions are pending: their requests are in the "
            "batch folder. Put the results beside them, and run this command again.",
            file=sys.stderr,
        )
    tables = {name: breakdown(records, name, BREAKDOWN) for name in columns if len(records)}
    if as_json:
        for name, table in tables.items():
            summary.setdefault("by", {})[name] = json.loads(table.to_json(orient="records"))
        print(json.dumps(summary))
        return
    intervals = summary.pop("intervals")
    for name, value in summary.items():
        if name in intervals:
            low, high = intervals[name]
            value = f"{value:.3f}  ({low:.3f}–{high:.3f})"
        print(f"{name:20}{value}")
    for table in tables.values():
        print(f"\n{as_text(table)}")


def as_text(table: "pd.DataFrame") -> str:
    return table.round(3).to_string(index=False, na_rep="")
