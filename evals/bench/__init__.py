"""Time every interface beside the peers, and see how retrieval and indexing scale."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unittest import mock

import dspy

from sorgu.errors import InputError
from sorgu.evals.bench.answers import answers, overhead, throughput
from sorgu.evals.bench.interfaces import interfaces
from sorgu.evals.bench.live import live
from sorgu.evals.bench.scale import indexing, retrieval
from sorgu.evals.bench.setup import Figure, Setup
from sorgu.evals.bench.startup import startup
from sorgu.evals.experiment import Experiment
from sorgu.models.profile import model_profile
from sorgu.models.weights import locate

PARTS = {
    part.__name__: part
    for part in (answers, interfaces, startup, overhead, retrieval, indexing, live, throughput)
}
_WITH_MODEL = {"answers", "interfaces", "startup"}


def bench(
    experiment: Experiment,
    examples: Sequence[dspy.Example],
    parts: Sequence[str],
    *,
    count: int,
    tables: int,
    out: Path,
    rule: str = "spider",
) -> Iterator[tuple[str, Figure]]:
    """Each part's figures as they come. The user's caches are neither used nor filled."""
    if unknown := [part for part in parts if part not in PARTS]:
        raise InputError(f"There is no part {unknown[0]!r}: choose from {', '.join(PARTS)}.")
    if "answers" in parts and not examples:
        raise InputError("The part 'answers' needs a file of questions, and --databases.")
    parts = parts or [part for part in PARTS if examples or part != "answers"]
    if _WITH_MODEL.intersection(parts) and model_profile(experiment.lm()).embedded:
        experiment = replace(experiment, model=f"local/{locate(experiment.lm().engine.name)}")
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(experiment, examples, count, tables, Path(scratch), out, rule)
        with mock.patch.dict(os.environ, SORGU_CACHE=scratch, SORGU_DATA=scratch):
            for part in parts:
                yield from ((part, figure) for figure in PARTS[part](setup))
