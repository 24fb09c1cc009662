"""Choose among queries that ran, and say how likely the choice is to be right."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from sorgu.methods.assisted.candidate import Candidate
from sorgu.methods.assisted.link_features import Signs
from sorgu.methods.assisted.sense_features import COMPARED_ROWS, of_result
from sorgu.retrievers.linker.weights import weigh
from sorgu.sql.compare import same_rows
from sorgu.sql.usage import Usage
from sorgu.task import Task

_LEADERS = 8
_MISFITS = ("extra_", "lacking_", "missing_", "invented_", "mistyped", "ungrouped")


class Judge:
    """Sees each query beside all those that the model wrote with it."""

    def __init__(self, task: Task, attempts: Sequence[Candidate]) -> None:
        written = [(a.usage, a.logprob or 0.0) for a in attempts if a.usage and not a.revised]
        self.task, self.signs = task, Signs(task, written)
        self._weights = task.linker.weights["choice"]
        self._likeliest = max((logprob for _, logprob in written), default=0.0)

    def promise(self, used: Usage) -> float:
        """The part of a query's score that is known before it runs."""
        return float(weigh(self.signs.of_query(used), self._weights))

    def features(self, attempt: Candidate) -> dict[str, float]:
        assert attempt.result and attempt.usage
        logprob = self._likeliest if attempt.revised else attempt.logprob or 0.0
        return {
            **self.signs.of_query(attempt.usage),
            **of_result(attempt.result, attempt.usage),
            "likelihood": logprob / 5,
            "edits": attempt.revised,
            "edits_of_likely": attempt.revised * np.exp(logprob / 5),
        }

    def choose(self, attempts: Sequence[Candidate]) -> Candidate:
        """The likeliest query, counting those with the same result together; with a confidence."""
        for attempt in attempts:
            attempt.features = self.features(attempt)
        scores = np.array([weigh(attempt.features, self._weights) for attempt in attempts])
        at, signs = evidence_for_best(attempts, scores)
        best, weights = attempts[at], self.task.linker.weights
        stage = "confidence" + " without likelihood" * (best.logprob is None)
        best.confidence = round(float(expit(weigh(signs, weights[stage]))), 3)
        return best


def evidence_for_best(
    attempts: Sequence[Candidate], scores: np.ndarray
) -> tuple[int, dict[str, float]]:
    chances = softmax(scores)
    leaders = np.argsort(-scores, kind="stable")[:_LEADERS].tolist()
    agreeing = np.eye(len(leaders))
    for a, b in zip(*np.triu_indices(len(leaders), 1), strict=True):
        agreeing[a, b] = agreeing[b, a] = _agree(attempts[leaders[a]], attempts[leaders[b]])
    support = agreeing @ chances[leaders]
    best = leaders[int(np.argmax(np.round(support, 6)))]
    own = attempts[best].features
    misfit = sum(value for name, value in own.items() if name.startswith(_MISFITS))
    return best, own | {"support": max(support), "score": scores[best] / 3, "misfit": misfit / 2}


def _agree(one: Candidate, other: Candidate) -> bool:
    assert one.result and other.result
    first, second = one.result.records, other.result.records
    if not first or len(first) != len(second):
        return False  # wrong queries often agree on finding nothing
    sorts = any("ORDER BY" in attempt.sql.upper() for attempt in (one, other))
    return same_rows(first[:COMPARED_ROWS], second[:COMPARED_ROWS], ordered=sorts)
