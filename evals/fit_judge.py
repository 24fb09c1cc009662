"""Fit the choice among candidates, and the confidence, to the queries of a finished run."""

from collections.abc import Sequence
from pathlib import Path

import dspy
import numpy as np

from sorgu.errors import InputError
from sorgu.evals.datasets import run_whole
from sorgu.evals.metrics import is_sorted
from sorgu.evals.regression import choice, logistic, matrix
from sorgu.evals.runs import progress, read_run
from sorgu.methods.assisted.candidate import Candidate
from sorgu.methods.assisted.judge import Judge, evidence_for_best
from sorgu.methods.assisted.run_candidates import NO_ROWS, Trial
from sorgu.methods.assisted.solve import linked
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.linker.weights import Weights, stack, weigh
from sorgu.sql.compare import same_rows

Group = tuple[list[Candidate], np.ndarray]  # a question's candidates, and which of them are right

_FEWEST = 30
_REVISED = 30  # more than are ever run, so that the fit also learns which to run
# A run is small, so the fit starts from the plain view that every fault counts against a query.
_FAULT = -0.8
_PRIOR = {"likelihood": 1.0, "edits": -0.3, "empty": -1.5}
_NO_FAULTS = ("added_", "dropped_", "edits_", "one_row", "repeated_rows", "unsure", "width")
# For each confidence: whether it sees a search's candidates or one reply, and its features.
_CONFIDENCES = {
    "confidence": (True, ("support", "score", "unsure")),
    "confidence without likelihood": (False, ("empty", "misfit", "unsure")),
}


def fit_judge(program: TextToSQL, examples: Sequence[dspy.Example], run: Path) -> Weights:
    by_question = {(example.row, example.question): example for example in examples}
    records = read_run(run)[1].to_dict("records")
    groups = [
        candidates(program, gold, record.get("attempts") or [])
        for record in progress(records, len(records))
        if (gold := by_question.get((record["row"], record["question"])))
    ]
    return fit_groups([group for group in groups if group[0]])


def candidates(
    program: TextToSQL, gold: dspy.Example, written: list[tuple[str, float | None]]
) -> Group:
    """Try a run's queries again, as the pipeline would now, with no model call."""
    question, task = linked(program.read(**gold.inputs()))
    trial = Trial(question.database, question.settings, task, _REVISED)
    tried = trial.attempts(
        Candidate(sql, sql, "", logprob) for sql, logprob in dict(written).items()
    )
    wanted, ordered = run_whole(gold.database, gold.query).records, is_sorted(gold)
    usable = [attempt for attempt in tried if attempt.problem in ("", NO_ROWS)]
    judge = Judge(task, tried)
    for attempt in usable:
        attempt.features = judge.features(attempt)
    right = [a.result and same_rows(wanted, a.result.records, ordered=ordered) for a in usable]
    return usable, np.array(right, dtype=bool)


def fit_groups(groups: Sequence[Group], penalty: float = 3.0) -> Weights:
    mixed = [(attempts, right) for attempts, right in groups if right.any()]
    if min(len(mixed), len(groups) - len(mixed) // 2) < _FEWEST:
        raise InputError(f"Fitting confidence needs a run with at least {_FEWEST} right answers.")
    names = list(mixed[0][0][0].features)
    rows = [matrix(stack([a.features for a in each]), names, (len(each),)) for each, _ in mixed]
    prior = np.array([_PRIOR.get(n, _FAULT * (not n.startswith(_NO_FAULTS))) for n in names])
    weights = {"choice": choice(rows, [right for _, right in mixed], names, penalty, prior)}
    for stage, (searched, kept) in _CONFIDENCES.items():
        signs, labels = [], []
        for attempts, right in groups:
            width = sum(not a.revised for a in attempts) + Trial.revised if searched else 1
            scores = np.array([weigh(a.features, weights["choice"]) for a in attempts[:width]])
            best, found = evidence_for_best(attempts[:width], scores)
            signs.append(found)
            labels.append(right[best])
        weights[stage] = logistic(matrix(stack(signs), kept, (len(signs),)), np.array(labels), kept)
    return weights
