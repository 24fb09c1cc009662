"""The convex fits behind every scoring weight."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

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

    return _named(_solve(rows, loss, penalty, np.zeros(rows.shape[1])), [*names, "bias"])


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

    rows = np.concatenate(groups, dtype=float)
    return _named(_solve(rows, loss, penalty, prior + np.zeros(len(names))), names)


def joint(
    rows: np.ndarray,
    right: np.ndarray,
    holds: np.ndarray,
    offsets: np.ndarray,
    names: Sequence[str],
    penalty: float = 0.25,
) -> list[dict[str, float]]:
    """Weights for each column of `holds`, for choosing each row's `right` row of `holds`.

    A choice scores the sum of the columns that it marks, plus its offset.
    """
    rows = np.column_stack([rows, np.ones(len(rows))])

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        options = scores @ holds.T + offsets
        logs = options - logsumexp(options, axis=1, keepdims=True)
        return -logs[np.arange(len(rows)), right].sum(), np.exp(logs) @ holds - holds[right]

    found = _solve(rows, loss, penalty, np.zeros((rows.shape[1], holds.shape[1])))
    return [_named(column, [*names, "bias"]) for column in found.T]


def _solve(
    rows: np.ndarray,
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
    penalty: float,
    prior: np.ndarray,
) -> np.ndarray:
    # The features are strongly correlated; whitening them saves most of the iterations.
    curvature = rows.T @ rows * _TYPICAL_VARIANCE + penalty * np.eye(len(prior))
    whiten = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = whiten @ point.reshape(prior.shape)
        value, slope = loss(rows @ (weights + prior))
        gradient = whiten.T @ (rows.T @ slope + penalty * weights)
        return value + penalty * (weights**2).sum() / 2, gradient.ravel()

    found = minimize(objective, np.zeros(prior.size), jac=True, method="L-BFGS-B", tol=1e-7)
    return whiten @ found.x.reshape(prior.shape) + prior


def _named(weights: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    return dict(zip(names, weights.round(3).tolist(), strict=True))
