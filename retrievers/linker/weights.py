"""The linear weights that score matches. `sorgu-eval fit` fits them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Features = Mapping[str, np.ndarray | float]
Weights = Mapping[str, Mapping[str, float]]  # by stage, then by feature


def weigh(features: Features, weights: Mapping[str, float]) -> np.ndarray:
    """A feature with no weight counts for nothing, which is how ablations remove one."""
    terms = (weights.get(name, 0.0) * value for name, value in features.items())
    return np.asarray(sum(terms, weights.get("bias", 0.0)))


def stack(rows: Sequence[Mapping[str, Any]]) -> Features:
    """Turn a mapping for each item into an array for each feature."""
    return {
        name: np.array([row[name] for row in rows], float) for name in (rows[0] if rows else ())
    }
