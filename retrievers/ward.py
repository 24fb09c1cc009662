"""Decide how many of the best-scoring tables belong together."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

THRESHOLD = 0.08


def ward_clusters(scores: Sequence[float], threshold: float = THRESHOLD) -> list[int]:
    """Each score's cluster, numbered from 0 for the cluster with the highest scores."""
    if len(scores) < 2:
        return [0] * len(scores)
    distances = 1 - np.array(scores, dtype=float)
    # scipy merges at exactly the threshold; the published method does not.
    below = np.nextafter(threshold, 0)
    labels = fcluster(linkage(distances[:, None], "ward"), below, "distance")
    order = list(dict.fromkeys(labels[np.argsort(distances)]))
    return [order.index(label) for label in labels]
