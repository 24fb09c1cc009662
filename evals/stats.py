"""Means with bootstrap intervals, and the paired comparison of two runs."""

from typing import Any

import numpy as np
import pandas as pd

from sorgu.errors import InputError

RESAMPLES = 2000
MEASURES = (
    "ex",
    "ex_with_choices",
    "answered",
    "right_if_answered",
    "unsure",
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


def compare(first: pd.DataFrame, second: pd.DataFrame, measure: str = "ex") -> dict[str, Any]:
    """How much `second` gains on `first`, over the questions that both have."""
    if measure not in MEASURES or measure not in first or measure not in second:
        raise InputError(f"Both runs must have the measure {measure!r}.")
    both = first.merge(second, on=["row", "db_id", "query"], suffixes=("_first", "_second"))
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
