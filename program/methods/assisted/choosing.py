"""Run the likeliest plans, pool those that agree, and say how likely the first is to be right."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from sorgu.database import Result
from sorgu.plans.confidence import evidence, gist
from sorgu.plans.planner import Query
from sorgu.plans.reading import Features
from sorgu.plans.search import weigh

RUN = 6  # of the likeliest plans
_COMPARED_ROWS = 300
_SMOOTHING = 0.02  # keeps the log odds of a plan with no rival finite


@dataclass(frozen=True)
class Option:
    """What the choice needs to know of one plan. `result` is None unless it ran."""

    score: float
    gist: int
    evidence: Features
    result: int | None = None
    is_empty: bool = False


def option(query: Query, result: Result | None = None) -> Option:
    score, plan = query.candidate.score, query.candidate.plan
    if not result:
        return Option(score, hash(gist(plan)), {})
    return Option(score, hash(gist(plan)), evidence(query), fingerprint(result), is_empty(result))


def fingerprint(result: Result) -> int:
    """Equal for results with the same rows, in any order of rows and of columns."""

    def plain(cell: object) -> str:
        return f"{cell:.9g}" if isinstance(cell, float) else str(cell)

    rows = sorted(tuple(sorted(map(plain, row))) for row in result.records[:_COMPARED_ROWS])
    return hash((len(result.records), *rows))


def is_empty(result: Result) -> bool:
    """Wrong plans often agree on finding nothing."""
    return not result.records or result.records in ([(None,)], [(0,)])


def choose(options: Sequence[Option], weights: Mapping[str, float]) -> tuple[list[int], Features]:
    """The positions of the plans that differ in result, best first; and the best's features."""
    scores = np.array([o.score + weights.get("empty", 0.0) * o.is_empty for o in options])
    chances = softmax(scores)
    ran = [int(n) for n in np.argsort(-scores, kind="stable") if options[n].result is not None][
        :RUN
    ]
    agreeing: dict[int | None, list[int]] = defaultdict(list)
    for position in ran:
        agreeing[options[position].result].append(position)

    def support(group: list[int]) -> float:
        return float(chances[group[:1] if options[group[0]].is_empty else group].sum())

    groups = sorted(agreeing.values(), key=support, reverse=True)
    best = options[groups[0][0]]
    alike = {n for n, other in enumerate(options) if other.gist == best.gist}
    if not best.is_empty:
        alike.update(groups[0])
    known = best.evidence | {
        "support": _log_odds(support(groups[0])),
        "support of its gist": _log_odds(float(chances[list(alike)].sum())),
        "empty": float(best.is_empty),
        "score": scores[groups[0][0]] / 10,
    }
    return [group[0] for group in groups], known


def confidence(known: Features, weights: Mapping[str, float]) -> float:
    return round(float(expit(weigh(known, weights) + weights["bias"])), 3)


def _log_odds(chance: float) -> float:
    return float(np.log((chance + _SMOOTHING) / (1 + _SMOOTHING - chance)))
