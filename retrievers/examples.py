"""Choose the solved examples that are most like a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sorgu.retrievers.vectors.cache import VectorCache

_SAME_SUBJECT = 0.6
_DOUBT = 0.02  # keeps the odds of a certain operation finite


@dataclass(frozen=True)
class Solved:
    question: str
    sql: str
    operations: frozenset[str] = frozenset()


def by_shape(bank: Sequence[Solved], expected: Mapping[str, float], count: int) -> list[Solved]:
    """The examples whose operations the question most likely shares, best last.

    `expected` comes from how the question's words compare with common query words in any
    language, so the words that name the schema play no part.
    """
    odds = {name: np.log((p + _DOUBT) / (1 + _DOUBT - p)) for name, p in expected.items()}
    ranked = sorted(bank, key=lambda solved: sum(odds[name] for name in sorted(solved.operations)))
    return ranked[len(ranked) - count :]


def by_subject(
    examples: Sequence[Solved], question: str, cache: VectorCache, count: int
) -> list[Solved]:
    """A user's examples that are about the same thing, best last. Here the schema words count."""
    if not examples:
        return []
    vectors = cache.embed("examples", [solved.question for solved in examples], "query")
    cosines = vectors @ cache.embedder.embed([question], "query")[0]
    nearest = np.argsort(cosines)[-count:]
    return [examples[place] for place in nearest if cosines[place] >= _SAME_SUBJECT]
