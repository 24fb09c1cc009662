"""The convex fits behind every scoring weight."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sorgu.retrievers.linker.weights import Features

_TYPICAL_VARIANCE = 0.05  # of a label, given its features; only the speed of a fit depends on it


def matrix(features: Features, names: Sequence[str], shape: tuple[int, ...]) -> np.ndarray:
    columns = [np.broadcast_to(features[name], shape) for name in names]
    return np.stack(columns, axis=-1, dtype=np.float32)


def logistic(
    rows: np.ndarray, labels: np.ndarray, names: Sequence[str], penalty: float = 0.3
) -> dict[str, float]:
    """Weights for the chance that each row's label is true."""
    rows = np.column_stack([rows, np.ones(len(rows))])

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        return np.logaddexp(0, scores).sum() - scores @ labels, expit(scores) - labels

    return _named(_solve(rows, loss, penalty), [*names, "bias"])


def choice(
    groups: Sequence[np.ndarray],
    right: Sequence[np.ndarray],
    names: Sequence[str],
    penalty: float = 0.3,
) -> dict[str, float]:
    """Weights for choosing from each group one of the rows marked right."""
    sizes = list(map(len, groups))
    starts, marks = np.cumsum([0, *sizes[:-1]]), np.concatenate(right)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
        every, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * marks, starts)
        slope = odds / np.repeat(every, sizes) - odds * marks / np.repeat(wanted, sizes)
        return np.log(every / wanted).sum(), slope

    rows = np.concatenate(groups, dtype=float)
    return _named(_solve(rows, loss, penalty), names)


def _solve(
    rows: np.ndarray,
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
    penalty: float,
) -> np.ndarray:
    # The features are strongly correlated; whitening them saves most of the iterations.
    curvature = rows.T @ rows * _TYPICAL_VARIANCE + penalty * np.eye(rows.shape[1])
    whiten = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = whiten @ point
        value, slope = loss(rows @ weights)
        gradient = whiten.T @ (rows.T @ slope + penalty * weights)
        return value + penalty * (weights**2).sum() / 2, gradient

    found = minimize(objective, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", tol=1e-7)
    return whiten @ found.x


def _named(weights: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    return dict(zip(names, weights.round(3).tolist(), strict=True))
