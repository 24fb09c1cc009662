"""Features of a whole question: the operations that it needs, and whether it is on topic."""

from functools import lru_cache

import numpy as np
from scipy.special import expit, softmax

from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.anchors import ANCHORS, OPERATIONS
from sorgu.retrievers.linker.search import Search
from sorgu.retrievers.linker.weights import Weights, weigh

Shapes = dict[frozenset[str], float]

_NOT_ZERO = 1e-6
_BEFORE_A_LOG = 0.1


def expect(search: Search, weights: Weights) -> tuple[dict[str, float], Shapes]:
    """The chance of each operation, and of each shape: a whole query's set of operations.

    Operations go together, as LIMIT does with ORDER BY, so they are weighed by the shape.
    """
    features = question_features(search)
    stages = [stage for stage in weights if stage.startswith("operation ")]
    names = tuple(stage.removeprefix("operation ") for stage in stages)
    scores = np.array([weigh(features, weights[stage]) for stage in stages])
    shapes, holds = shape_table(tuple(weights["shapes"]), names)
    by_shape = softmax(holds @ scores + list(weights["shapes"].values()))
    unseen = thresholds.UNSEEN_SHAPES
    by_operation = (1 - unseen) * by_shape @ holds + unseen * expit(scores)
    return (
        dict(zip(names, by_operation.tolist(), strict=True)),
        dict(zip(shapes, by_shape.tolist(), strict=True)),
    )


@lru_cache(maxsize=8)
def shape_table(
    spelt: tuple[str, ...], operations: tuple[str, ...]
) -> tuple[list[frozenset[str]], np.ndarray]:
    """The shapes, and a row for each that marks its operations."""
    shapes = [frozenset(shape.split()) for shape in spelt]
    return shapes, np.array([[name in shape for name in operations] for shape in shapes], float)


def question_features(search: Search) -> dict[str, float]:
    reading = search.reading
    numbers = reading.weights @ reading.digits
    named = search.table_chances[:, None] * search.covers["column"]
    valued = search.table_chances[:, None] * search.covers["value"]
    return _anchor_features(search) | {
        "#number": min(numbers, 1),
        "#numbers": min(numbers, thresholds.COUNTED_MARKS) / 2,
        "#quoted": any(word.quoted for word in reading.words),
        "#capital": any(word.capital for word in reading.words),
        "#value": valued.max(),
        "#values": valued.max(axis=0).sum(),
        "#columns": named.max(axis=0).sum(),
        "#tables": search.table_chances.sum() - 1,
        "#commas": min(reading.marks.count(","), thresholds.COUNTED_MARKS) / 2,
        "#sentences": bool(reading.marks.strip(",")),
        "#words": reading.length,
    }


def topic_features(search: Search) -> dict[str, float]:
    """Signs that the question is about this database at all."""
    reading, covers = search.reading, search.covers
    covered = covers["any_part"].max(axis=0) / reading.weights
    content = np.clip(thresholds.TOPIC_WORD - reading.common, 0, None) * reading.weights + _NOT_ZERO
    return {
        "name": covers["name_part"].max(),
        "column": covers["column"].max(),
        "value": covers["value"].max(),
        "covered": covered @ content / content.sum(),
        "total": np.log(covers["any"].max(axis=0).sum() + _BEFORE_A_LOG),
        "outline": search.outlines.max(),
        "meaning": search.alignment.meaning.max(axis=1) @ content / content.sum(),
        "tables": np.log(len(search.candidates.tables)),
    }


def _anchor_features(search: Search) -> dict[str, float]:
    """How near the question comes to each anchor, in each form of its words."""
    reading, alignment = search.reading, search.alignment
    # The words that name the schema are masked, so that "ages" does not suggest "oldest".
    naming = alignment.chances.max(axis=1) * (alignment.closeness.max(axis=1) > reading.common)
    naming = np.maximum(naming, search.covers["value"].max(axis=0))
    mask = 1 - thresholds.SCHEMA_WORD_MASK * naming[:, None]
    by_form = {
        "": (reading.plain_anchors * mask).max(axis=0) ** 2,
        " (in context)": (reading.anchors_in_context * mask).max(axis=0),
        " (piece)": (reading.nearest_piece(reading.anchor_pieces) * mask).max(axis=0),
        " (pair)": (reading.pair_anchors * mask).max(axis=0)[: len(OPERATIONS)],
    }
    return {
        anchor + form: near
        for form, nearness in by_form.items()
        for anchor, near in zip(ANCHORS, nearness.tolist(), strict=False)
    }
