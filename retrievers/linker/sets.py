"""Score sets of tables by how much of a question they cover, and whether they join."""

from functools import cache
from itertools import combinations

import numpy as np

from sorgu.retrievers.linker.weights import Features

LARGEST = 4


@cache
def _subsets(count: int) -> np.ndarray:
    """A row for each set, padded with `count`, which stands for no table."""
    return np.array(
        [
            (*members, *[count] * (LARGEST - size))
            for size in range(1, LARGEST + 1)
            for members in combinations(range(count), size)
        ]
    )


def _padded(matrix: np.ndarray) -> np.ndarray:
    return np.concatenate([matrix, np.zeros_like(matrix[:1])])


class Sets:
    """Every joinable set of some tables, and pairs that no keys join, since keys can be missing.

    `refers[a, b]` says that table a has a key to table b.
    """

    def __init__(self, refers: np.ndarray) -> None:
        count = len(refers)
        members = _subsets(count)
        points = np.pad(refers, (0, 1))[members[:, :, None], members[:, None, :]]
        edges = points | points.transpose(0, 2, 1)
        reach = np.linalg.matrix_power(edges + np.eye(LARGEST, dtype=np.float32), LARGEST - 1)
        size = (members < count).sum(axis=1)
        joined = (reach[:, 0] > 0).sum(axis=1) == size
        # A pair with a bridge appears with it, unless the two can join on a key that they share.
        near = np.pad(refers | refers.T, (0, 1)).astype(np.float32)
        bridged = (near @ near + near @ near @ near > 0) & ~np.pad(refers @ refers.T, (0, 1))
        kept = joined | ((size == 2) & ~bridged[members[:, 0], members[:, 1]])
        self.members, self._size, self._joined = members[kept], size[kept], joined[kept]
        self._points, self._edges = points[kept], edges[kept]
        self.holds = np.eye(count + 1, dtype=np.float32)[self.members].sum(axis=1)[:, :count]

    def features(
        self, covers: dict[str, np.ndarray], own: Features, cues: dict[str, float]
    ) -> Features:
        """`covers` are tables by words, `own` has a number for each table, `cues` one in all."""
        features: dict[str, np.ndarray] = {
            f"size_{size}": (self._size == size) * 1.0 for size in range(2, LARGEST + 1)
        }
        features["unjoined"] = ~self._joined * 1.0
        features["cycle"] = (self._edges.sum(axis=(1, 2)) >= 2 * self._size) * 1.0
        features["shared_parent"] = (self._points.sum(axis=1) > 1).any(axis=1) * 1.0
        features |= {f"sum_{name}": self.holds @ np.asarray(each) for name, each in own.items()}
        features |= {f"joins_if_{name}": cue * (self._size > 1) for name, cue in cues.items()}
        present = self.members < self.holds.shape[1]
        outer = present & (self._edges.sum(axis=2) == 1)
        loose = outer | (present & ~self._joined[:, None])
        child = self._points.any(axis=2)
        for name, cover in covers.items():
            each = _padded(cover)[self.members]
            ranked = np.sort(each, axis=1)
            features[f"cover_{name}"] = ranked[:, -1].sum(axis=1)
            if name in ("any", "name", "content"):
                # What each table adds that no other member gives. A bridge need add nothing.
                gain = np.clip(each - ranked[:, -2:-1], 0, None).max(axis=2) ** 0.5
                features[f"outer_parent_adds_{name}"] = (gain * (outer & ~child)).sum(axis=1)
                features[f"outer_child_adds_{name}"] = (gain * (outer & child)).sum(axis=1)
                features[f"weakest_adds_{name}"] = np.where(loose, gain, 1).min(axis=1)
                features[f"worst_miss_{name}"] = (cover.max(axis=0) - ranked[:, -1]).max(axis=1)
        features["outer_parents"] = (outer & ~child).sum(axis=1) * 1.0
        return features
