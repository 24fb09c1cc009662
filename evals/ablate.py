"""The published method's studies, from one grid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import dspy
import pandas as pd

from sorgu.errors import InputError
from sorgu.evals.experiment import Experiment
from sorgu.evals.stats import summarise
from sorgu.retrievers.vectors.embedders import DEFAULT_EMBEDDER
from sorgu.retrievers.vectors.stores import STORES

# For each study, its variants' changes to the settings. `embedder` and `store` are not settings.
GRID: dict[str, dict[str, dict[str, Any]]] = {
    "sample-rows": {str(rows): {"sample_rows": rows} for rows in (0, 4)},
    "hybrid-query": {"off": {"translate": False}, "on": {"translate": True}},
    "embedder": {},
    "store": {name: {"store": name} for name in STORES},
    "threshold": {str(value): {"threshold": value} for value in (0.02, 0.04, 0.08, 0.12, 0.2)},
    "fixed-k": {"ward": {}} | {f"top-{k}": {"top_k": k} for k in (1, 2, 3, 5)},
    "repair-temperature": {str(value): {"repair_temperature": value} for value in (0.0, 0.7)},
}
_ANSWERING = ("repair-temperature",)


def ablate(
    base: Experiment,
    examples: Sequence[dspy.Example],
    folder: Path,
    studies: Sequence[str] = (),
    embedders: Sequence[str] = (),
    *,
    answer: bool = False,
) -> pd.DataFrame:
    """Run each variant into `folder/study/variant`. Most score retrieval alone, unless `answer`."""
    if unknown := [study for study in studies if study not in GRID]:
        raise InputError(f"There is no study {unknown[0]!r}: choose from {', '.join(GRID)}.")
    rows = []
    for study in studies or GRID:
        for variant, experiment in _variants(base, study, embedders):
            out = folder / study / re.sub(r"[^\w.-]+", "--", variant)
            if answer or study in _ANSWERING:
                _, records = experiment.answer(examples, out)
            else:
                translate = study == "hybrid-query" and variant == "on"
                records = experiment.retrieve(examples, out, translate=translate)
            rows.append({"study": study, "variant": variant} | summarise(records))
    return pd.DataFrame(rows)


def _variants(
    base: Experiment, study: str, embedders: Sequence[str]
) -> Iterator[tuple[str, Experiment]]:
    names = dict.fromkeys([base.embedder or DEFAULT_EMBEDDER, *embedders])
    preset = base.preset or "enriched"
    for variant, changes in (GRID[study] or {name: {"embedder": name} for name in names}).items():
        parts = {name: value for name, value in changes.items() if name in ("embedder", "store")}
        settings = {name: value for name, value in changes.items() if name not in parts}
        yield variant, replace(base, preset=preset, changes=base.changes | settings, **parts)
