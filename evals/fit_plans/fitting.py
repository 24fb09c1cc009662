"""A log-linear ranking, and a logistic confidence fitted on its results for unseen databases."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from sorgu.evals.fit_plans.cases import Case
from sorgu.methods.assisted.choosing import choose
from sorgu.plans.reading import Features
from sorgu.retrievers.linker.weights import Weights

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]  # of scores: its value and its slope

_FOLDS = 4
_RAREST = 4  # questions that must have a new feature for it to get a weight
_PENALTY = 8.0
_ITERATIONS = 60
_NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class HeldOut:
    """How a question fared under weights that were fitted without its fold."""

    order: list[int]
    confidence: float


def fit_cases(cases: Sequence[Case], start: Weights) -> tuple[Weights, list[HeldOut]]:
    """The weights, held near `start`, and each case's held-out result."""
    folds = _folds(cases)
    ranking = _Ranking(cases, start["plans"])
    chosen: dict[int, tuple[list[int], Features]] = {}
    for fold in range(_FOLDS):
        scores = ranking.scores(ranking.fit(folds != fold))
        for number in np.flatnonzero(folds == fold).tolist():
            options = [
                replace(o, score=s)
                for o, s in zip(cases[number].options, scores[number], strict=True)
            ]
            chosen[number] = choose(options, {})  # the scores already count an empty result
    picks = [chosen[number] for number in range(len(cases))]
    known = [features | {"bias": 1.0} for _, features in picks]
    right = np.array([case.right[order[0]] for case, (order, _) in zip(cases, picks, strict=True)])
    names = sorted(
        {name for features in known for name in features} | set(start["plans confidence"])
    )
    rows, prior = _matrix(known, names), _vector(start["plans confidence"], names)
    importance = np.array([case.weight for case in cases])

    def fit_confidence(kept: np.ndarray) -> np.ndarray:
        labels, weights = right[kept], importance[kept]

        def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
            return weights @ (np.logaddexp(0, scores) - scores * labels), weights * (
                expit(scores) - labels
            )

        return _solve(rows[kept], loss, prior)

    confidences = np.zeros(len(cases))
    for fold in range(_FOLDS):
        confidences[folds == fold] = expit(rows[folds == fold] @ fit_confidence(folds != fold))
    everything = np.ones(len(cases), dtype=bool)
    fitted = {
        "plans": _named(ranking.fit(everything), ranking.names),
        "plans confidence": dict(
            zip(names, fit_confidence(everything).round(3).tolist(), strict=True)
        ),
    }
    return fitted, [
        HeldOut(order, c) for (order, _), c in zip(picks, confidences.tolist(), strict=True)
    ]


class _Ranking:
    def __init__(self, cases: Sequence[Case], start: Mapping[str, float]) -> None:
        counts = Counter(name for case in cases for name in set().union(*case.features))
        self.names = sorted(
            {name for name, count in counts.items() if count >= _RAREST} | set(start)
        )
        self._prior = _vector(start, self.names)
        self._rows = _matrix([features for case in cases for features in case.features], self.names)
        self._sizes = np.array([len(case.right) for case in cases])
        self._right = np.concatenate([case.right for case in cases]).astype(float)
        self._importance = np.array([case.weight * any(case.right) for case in cases])

    def fit(self, kept: np.ndarray) -> np.ndarray:
        """Weights that give the kept cases' right plans the most chance."""
        kept = kept & (self._importance > 0)
        if not kept.any():
            return self._prior
        sizes, importance, rows = (
            self._sizes[kept],
            self._importance[kept],
            np.repeat(kept, self._sizes),
        )
        starts, right = np.cumsum([0, *sizes[:-1]]), self._right[rows]

        def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
            odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
            every, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
            slope = odds / np.repeat(every, sizes) - odds * right / np.repeat(wanted, sizes)
            return importance @ np.log(every / wanted), slope * np.repeat(importance, sizes)

        return _solve(self._rows[rows], loss, self._prior)

    def scores(self, weights: np.ndarray) -> list[np.ndarray]:
        return np.split(self._rows @ weights, np.cumsum(self._sizes)[:-1])


def _folds(cases: Sequence[Case]) -> np.ndarray:
    """By database, the weightiest spread first; by question where there are too few databases."""
    totals: Counter[str] = Counter()
    for case in cases:
        totals[case.group] += round(10 * case.weight)
    if len(totals) < _FOLDS:
        return np.arange(len(cases)) % _FOLDS
    fold_of = {group: place % _FOLDS for place, (group, _) in enumerate(totals.most_common())}
    return np.array([fold_of[case.group] for case in cases])


def _solve(rows: sparse.csr_matrix, loss: Loss, prior: np.ndarray) -> np.ndarray:
    def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = loss(rows @ (prior + change))
        return value + _PENALTY * change @ change / 2, rows.T @ slope + _PENALTY * change

    start = np.zeros(len(prior))
    return (
        prior
        + minimize(
            objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
        ).x
    )


def _matrix(rows: Sequence[Features], names: Sequence[str]) -> sparse.csr_matrix:
    places = {name: place for place, name in enumerate(names)}
    kept = [[name for name in row if name in places] for row in rows]
    values = [row[name] for row, found in zip(rows, kept, strict=True) for name in found]
    columns = [places[name] for found in kept for name in found]
    ends = np.cumsum([0, *map(len, kept)])
    return sparse.csr_matrix((values, columns, ends), shape=(len(rows), len(names)), dtype=float)


def _vector(weights: Mapping[str, float], names: Sequence[str]) -> np.ndarray:
    return np.array([weights.get(name, 0.0) for name in names])


def _named(weights: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    return {
        name: round(w, 2)
        for name, w in zip(names, weights.tolist(), strict=True)
        if abs(w) > _NEGLIGIBLE
    }
