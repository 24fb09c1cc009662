"""The two convex fits behind every scoring weight."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sorgu.retrievers.weights import Features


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

    return _solve(rows, loss, [*names, "bias"], penalty)


def choice(
    groups: Sequence[np.ndarray],
    right: Sequence[np.ndarray],
    names: Sequence[str],
    penalty: float = 0.3,
    prior: np.ndarray | float = 0.0,
) -> dict[str, float]:
    """Weights, held near `prior`, for choosing from each group one of the rows marked right."""
    sizes = list(map(len, groups))
    starts, marks = np.cumsum([0, *sizes[:-1]]), np.concatenate(right)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
        every, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * marks, starts)
        slope = odds / np.repeat(every, sizes) - odds * marks / np.repeat(wanted, sizes)
        return np.log(every / wanted).sum(), slope

    return _solve(np.concatenate(groups, dtype=float), loss, names, penalty, prior)


def _solve(
    rows: np.ndarray,
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
    names: Sequence[str],
    penalty: float,
    prior: np.ndarray | float = 0.0,
) -> dict[str, float]:
    # The features are strongly correlated; whitening them saves most of the iterations.
    curvature = rows.T @ rows * 0.05 + penalty * np.eye(len(names))
    whiten = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = whiten @ point
        value, slope = loss(rows @ (weights + prior))
        return value + penalty * weights @ weights / 2, (slope @ rows + penalty * weights) @ whiten

    found = minimize(objective, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-7)
    return dict(zip(names, (whiten @ found.x + prior).round(3).tolist(), strict=True))
