"""Score each candidate table by itself, and keep a shortlist."""

import numpy as np

from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.align import Alignment
from sorgu.retrievers.linker.candidates import Candidates
from sorgu.retrievers.linker.covers import Covers
from sorgu.retrievers.linker.vocabulary import TABLE_ITSELF
from sorgu.retrievers.linker.weights import Features

_BEFORE_A_LOG = 0.01
_SHARED_WITH_NO_TABLE = 0.1  # keeps a word that no table covers well from counting as one's own


def lone_features(
    candidates: Candidates, alignment: Alignment, outlines: np.ndarray
) -> dict[str, np.ndarray]:
    """What needs no rival to be said. `outlines` is each outline's nearness to the question."""
    whole_name, name_phrase, best_column = np.zeros((3, len(candidates.tables)))
    is_name = alignment.captions.column == TABLE_ITSELF
    named, owners = alignment.captions.table[is_name], candidates.owners
    np.maximum.at(whole_name, named, alignment.whole[is_name])
    np.maximum.at(name_phrase, named, alignment.phrase[is_name])
    np.maximum.at(best_column, owners, alignment.by_column(alignment.whole) * ~candidates.is_key)
    widths = np.bincount(owners)
    return {
        "outline": outlines - outlines.max(),
        "whole_name": whole_name,
        "log_whole_name": np.log(whole_name + _BEFORE_A_LOG),
        "name_phrase": name_phrase,
        "best_column": best_column,
        "width": np.log(widths),
        "share_of_keys": np.bincount(owners, candidates.is_key) / widths,
        "referred_to": np.log1p(candidates.refers.sum(axis=0)),
    }


def table_features(candidates: Candidates, lone: dict[str, np.ndarray], covers: Covers) -> Features:
    """`lone`, with how each table stands against its rivals and beside its neighbours."""
    features = dict(lone)
    for sense in ("name", "column", "value", "any", "any_part"):
        cover = covers[sense]
        total = cover.sum(axis=1)
        features[sense] = total - total.max()
        shares = cover**2 / (cover.sum(axis=0) + _SHARED_WITH_NO_TABLE)
        features[f"only_{sense}"] = shares.sum(axis=1)
    joins = candidates.refers | candidates.refers.T
    neighbours = np.pad(joins * features["only_any"], ((0, 0), (1, 0)))
    features["second_neighbour"], features["best_neighbour"] = np.sort(neighbours)[:, -2:].T
    return features


def shortlist(
    scores: np.ndarray, candidates: Candidates, covers: Covers, among_many: bool
) -> np.ndarray:
    if not among_many:
        return np.argsort(-scores, kind="stable")[: thresholds.SHORTLIST]
    # Chance likenesses are then common, but a needed table's neighbours fit the question too.
    near = candidates.refers | candidates.refers.T | np.eye(len(scores), dtype=bool)
    covered_nearby = (near[:, :, None] * covers["any"]).max(axis=1).sum(axis=1)
    best_nearby = np.where(near, scores, -np.inf).max(axis=1)
    scores = scores + best_nearby + thresholds.NEIGHBOURHOOD_WORTH * covered_nearby
    return np.argsort(-scores, kind="stable")[: 2 * thresholds.SHORTLIST]
