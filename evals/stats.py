"""Means with bootstrap intervals, and the paired comparison of two runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sorgu.database.files.records import header
from sorgu.errors import InputError

RESAMPLES = 2000
MEASURES = (
    "ex",
    "right",
    "wrong",
    "unsure",
    "declined",
    "failed",
    "ex_with_choices",
    "answered",
    "right_if_answered",
    "wrongly_declined",
    "runs",
    "precision",
    "recall",
    "f1",
    "complete",
    "context_size",
    "table_similarity",
    "sql_similarity",
    "calls",
    "prompt_characters",
    "prompt_tokens",
    "cached_tokens",
    "output_tokens",
    "model_seconds",
    "seconds",
)


def interval(values: Any) -> tuple[float, float]:
    """The 95% percentile interval of the mean. Seeded, so a report can be repeated."""
    values = np.asarray(values, dtype=float)
    chance = np.random.default_rng(0)
    means = [chance.choice(values, len(values)).mean() for _ in range(RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return round(float(low), 4), round(float(high), 4)


def summarise(records: pd.DataFrame) -> dict[str, Any]:
    """The mean of each measure that the records have, and under `intervals` its interval."""
    series = {name: records[name] for name in MEASURES if name in records}
    if "ex" in records:
        series["ex_nonempty"] = records.ex[~records.gold_empty]
        if records.confidence.notna().any():
            surest = records.sort_values("confidence", ascending=False, kind="stable")
            series["ex_surest_third"] = surest.ex[: len(records) // 3]
    if "values_found" in records:
        series["values"] = records.values_found.explode()
    known = {name: s.dropna().astype(float) for name, s in series.items() if s.notna().any()}
    means = {name: round(float(values.mean()), 4) for name, values in known.items()}
    intervals = {name: interval(values) for name, values in known.items()}
    return {"questions": len(records), **means, "intervals": intervals}


def breakdown(records: pd.DataFrame, column: str, measures: Sequence[str]) -> pd.DataFrame:
    """The means of `measures` for each value in a column of the question file."""
    labels = records.get("columns", pd.Series(dtype=object))
    known = list(dict.fromkeys(name for row in labels for name in row))
    if header(column) not in known:
        raise InputError(f"The questions have no column {column!r}: they have {', '.join(known)}.")
    return grouped(
        records, labels.map(lambda row: row.get(header(column), "")).rename(column), measures
    )


def grouped(records: pd.DataFrame, labels: pd.Series, measures: Sequence[str]) -> pd.DataFrame:
    groups = records.groupby(labels)
    means = groups[[name for name in measures if name in records]].mean().round(2)
    return (
        groups.size().rename("questions").to_frame().join(means).reset_index(allow_duplicates=True)
    )


def compare(first: pd.DataFrame, second: pd.DataFrame, measure: str = "ex") -> dict[str, Any]:
    """How much `second` gains on `first`, over the questions that both have."""
    if measure not in MEASURES or measure not in first or measure not in second:
        raise InputError(f"Both runs must have the measure {measure!r}.")
    keys = ["row", "db_id", "query"]
    first, second = (run.fillna({"query": ""}) for run in (first, second))
    both = first.merge(second, on=keys, suffixes=("_first", "_second"))
    if both.empty:
        raise InputError("The two runs share no question.")
    before, after = both[f"{measure}_first"], both[f"{measure}_second"]
    gains = (after - before).dropna()
    return {
        "measure": measure,
        "questions": len(both),
        "first": round(float(before.mean()), 4),
        "second": round(float(after.mean()), 4),
        "difference": round(float(gains.mean()), 4),
        "interval": interval(gains),
        "higher": int((gains > 0).sum()),
        "lower": int((gains < 0).sum()),
    }
