"""Score sets of tables by how much of a question they cover, and whether they join."""

from functools import cache
from itertools import combinations

import numpy as np

from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.covers import Covers
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.thresholds import LARGEST_SET
from sorgu.retrievers.linker.weights import Features

_CUES = {  # words that make a join likelier
    "negation": ("not", "no", "never", "without", "except"),
    "counting": ("how many", "number of", "count"),
    "most": ("most", "least", "fewest", "most common"),
    "each": ("each", "for each", "per"),
}


class Sets:
    """Every joinable set of some tables, and pairs that no keys join, since keys can be missing.

    `refers[a, b]` says that table a has a key to table b. `holds` marks each set's tables.
    """

    def __init__(self, refers: np.ndarray) -> None:
        count = len(refers)
        members = _subsets(count)
        size = (members < count).sum(axis=1)
        points = np.pad(refers, (0, 1))[members[:, :, None], members[:, None, :]]
        edges = points | points.transpose(0, 2, 1)
        steps = edges + np.eye(LARGEST_SET, dtype=np.float32)
        reached = np.linalg.matrix_power(steps, LARGEST_SET - 1)[:, 0] > 0
        joined = reached.sum(axis=1) == size
        kept = joined | ((size == 2) & ~_bridged(refers)[members[:, 0], members[:, 1]])
        self._members, self._size, self._joined = members[kept], size[kept], joined[kept]
        self._points, self._edges = points[kept], edges[kept]
        self.holds = np.eye(count + 1, dtype=np.float32)[self._members].sum(axis=1)[:, :count]

    def features(self, reading: Reading, covers: Covers, lone: dict[str, np.ndarray]) -> Features:
        """`covers` and `lone` have a row for each of these tables."""
        features = {f"size_{size}": self._size == size for size in range(2, LARGEST_SET + 1)}
        features["unjoined"] = ~self._joined
        features["cycle"] = self._edges.sum(axis=(1, 2)) >= 2 * self._size
        features["shared_parent"] = (self._points.sum(axis=1) > 1).any(axis=1)
        features |= {f"sum_{name}": self.holds @ by_table for name, by_table in lone.items()}
        cues = {name: reading.cue(*words) for name, words in _CUES.items()}
        cues["long"] = reading.length
        features |= {f"joins_if_{name}": cue * (self._size > 1) for name, cue in cues.items()}
        return features | self._cover_features(covers)

    def best(self, chances: np.ndarray) -> np.ndarray:
        """The marks of the set with the highest expected F1."""
        likely = np.argsort(-chances)[: thresholds.COMPARED_SETS]
        holds = self.holds[likely]
        sizes = holds.sum(axis=1)
        f1_against_each = 2 * holds @ holds.T / (sizes[:, None] + sizes)
        return holds[(f1_against_each @ chances[likely] ** thresholds.BOLDNESS).argmax()] > 0

    def _cover_features(self, covers: Covers) -> dict[str, np.ndarray]:
        """An outer table ends a chain of joins, so it must add something. A bridge need not."""
        present = self._members < self.holds.shape[1]
        outer = present & (self._edges.sum(axis=2) == 1)
        must_add = outer | (present & ~self._joined[:, None])
        child = self._points.any(axis=2)
        features = {}
        for sense, cover in covers.items():
            by_member = np.pad(cover, ((0, 1), (0, 0)))[self._members]
            ranked = np.sort(by_member, axis=1)
            best, second = ranked[:, -1], ranked[:, -2:-1]
            features[f"cover_{sense}"] = best.sum(axis=1)
            if sense in ("any", "name", "content"):
                adds = np.sqrt(np.clip(by_member - second, 0, None).max(axis=2))
                features[f"outer_parent_adds_{sense}"] = (adds * (outer & ~child)).sum(axis=1)
                features[f"outer_child_adds_{sense}"] = (adds * (outer & child)).sum(axis=1)
                features[f"weakest_adds_{sense}"] = np.where(must_add, adds, 1).min(axis=1)
                features[f"worst_miss_{sense}"] = (cover.max(axis=0) - best).max(axis=1)
        features["outer_parents"] = (outer & ~child).sum(axis=1)
        return features


@cache
def _subsets(count: int) -> np.ndarray:
    """A row for each set, padded with `count`, which stands for no table."""
    return np.array(
        [
            (*members, *[count] * (LARGEST_SET - size))
            for size in range(1, LARGEST_SET + 1)
            for members in combinations(range(count), size)
        ]
    )


def _bridged(refers: np.ndarray) -> np.ndarray:
    """The pairs that appear only with their bridge, as they share no key to join on."""
    near = np.pad(refers | refers.T, (0, 1)).astype(np.float32)
    return (near @ near + near @ near @ near > 0) & ~np.pad(refers @ refers.T, (0, 1))
