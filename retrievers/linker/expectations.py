"""Features of a whole question: the operations that it needs, and whether it is on topic."""

from functools import lru_cache

import numpy as np
from scipy.special import expit, softmax

from sorgu.retrievers.linker.anchors import ANCHORS, OPERATIONS
from sorgu.retrievers.linker.search import Search
from sorgu.retrievers.linker.weights import Weights, weigh

_UNSEEN = 0.1  # the share kept for shapes that the fit never saw

Shapes = dict[frozenset[str], float]


def expect(search: Search, weights: Weights) -> tuple[dict[str, float], Shapes]:
    """The chance of each operation, and of each shape: a whole query's set of operations.

    Operations go together, as LIMIT does with ORDER BY, so they are weighed by the shape.
    """
    features = question_features(search)
    stages = [stage for stage in weights if stage.startswith("operation ")]
    names = tuple(stage.removeprefix("operation ") for stage in stages)
    scores = np.array([weigh(features, weights[stage]) for stage in stages])
    shapes, holds = shape_table(tuple(weights["shapes"]), names)
    chances = softmax(holds @ scores + list(weights["shapes"].values()))
    each = (1 - _UNSEEN) * chances @ holds + _UNSEEN * expit(scores)
    return (
        dict(zip(names, each.tolist(), strict=True)),
        dict(zip(shapes, chances.tolist(), strict=True)),
    )


@lru_cache(maxsize=8)
def shape_table(
    spelt: tuple[str, ...], operations: tuple[str, ...]
) -> tuple[list[frozenset[str]], np.ndarray]:
    """The shapes, and a row for each that marks its operations."""
    shapes = [frozenset(shape.split()) for shape in spelt]
    return shapes, np.array([[name in shape for name in operations] for shape in shapes], float)


def question_features(search: Search) -> dict[str, float]:
    reading, alignment = search.reading, search.alignment
    numbers = reading.weights @ reading.digits
    named = search.table_chances[:, None] * search.covers["column"]
    valued = search.table_chances[:, None] * search.covers["value"]
    # The words that name the schema are masked, so that "ages" does not suggest "oldest".
    naming = alignment.chances.max(axis=1) * (alignment.closeness.max(axis=1) > reading.common)
    mask = 1 - 0.6 * np.maximum(naming, search.covers["value"].max(axis=0))[:, None]
    features = {
        anchor + form: near
        for form, anchors, nearness in (
            ("", ANCHORS, (reading.plain_anchors * mask).max(axis=0) ** 2),
            (" (in context)", ANCHORS, (reading.own_anchors * mask).max(axis=0)),
            (
                " (piece)",
                ANCHORS,
                (reading.nearest_piece(reading.anchor_pieces) * mask).max(axis=0),
            ),
            (" (pair)", OPERATIONS, (reading.pair_anchors * mask).max(axis=0)),
        )
        for anchor, near in zip(anchors, nearness.tolist(), strict=False)
    }
    return features | {
        "#number": min(numbers, 1),
        "#numbers": min(numbers, 3) / 2,
        "#quoted": any(word.quoted for word in reading.words),
        "#capital": any(word.capital for word in reading.words),
        "#value": valued.max(),
        "#values": valued.max(axis=0).sum(),
        "#columns": named.max(axis=0).sum(),
        "#tables": search.table_chances.sum() - 1,
        "#commas": min(reading.marks.count(","), 3) / 2,
        "#sentences": bool(reading.marks.strip(",")),
        "#words": np.log(reading.weights.sum() / 10),
    }


def topic_features(search: Search) -> dict[str, float]:
    """Signs that the question is about this database at all."""
    reading, covers = search.reading, search.covers
    cover = covers["any_part"].max(axis=0) / reading.weights
    content = np.clip(0.75 - reading.common, 0, None) * reading.weights + 1e-6
    outlines = search.terms.outlines[search.positions] @ reading.sentence
    return {
        "name": covers["name_part"].max(),
        "column": covers["column"].max(),
        "value": covers["value"].max(),
        "covered": cover @ content / content.sum(),
        "total": np.log(covers["any"].max(axis=0).sum() + 0.1),
        "outline": outlines.max(),
        "meaning": search.alignment.meaning.max(axis=1) @ content / content.sum(),
        "tables": np.log(len(search.tables)),
    }
