"""Choose among queries that ran, and say how likely the choice is to be right."""

import math
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sqlglot import exp

from sorgu.answer import Attempt
from sorgu.checks import review
from sorgu.retrievers.values import squeeze
from sorgu.retrievers.weights import weigh
from sorgu.sql.compare import same_rows
from sorgu.task import Task

_COMPARED_ROWS = 200
_LEADERS = 8
_MISFITS = ("extra_", "lacking_", "missing_", "invented_", "mistyped", "ungrouped")


def features(attempt: Attempt, task: Task) -> dict[str, float]:
    """How well a query fits what the question's links lead one to expect."""
    assert attempt.result
    checked, links, records = review(attempt.sql, task), task.links, attempt.result.records
    used, tree = checked.usage, checked.tree
    values = {squeeze(value.value): value.score for value in reversed(task.values(0.02))}
    said = {squeeze(text) for text in used.texts} | {f"{number:g}" for number in used.numbers}
    outputs = [output.unalias() for output in tree.selects]
    bare = any(isinstance(output, exp.Column) for output in outputs)
    aggregated = any(isinstance(output, exp.AggFunc) for output in outputs)
    expected = [*links.operations.values(), *links.selected.values(), *task.table_chances.values()]
    return {
        "likelihood": (attempt.logprob or 0.0) / 5,
        **_fit("operations", links.operations, used.operations),
        **_fit("tables", dict.fromkeys(used.tables, 0.0) | task.table_chances, used.tables),
        **_fit("columns", dict.fromkeys(used.columns, 0.0) | links.columns, used.columns),
        **_fit("selected", dict.fromkeys(used.selected, 0.0) | links.selected, used.selected),
        **_fit("values", values, said),
        "missing_numbers": len(checked.missing_numbers),
        "invented_numbers": len(checked.invented_numbers),
        "invented_texts": len(checked.invented_texts),
        "absent_texts": len(checked.absent_texts),
        "mistyped": checked.mistyped,
        "empty": not records,
        "nothing": len(records) == 1 and any(cell in (None, 0) for cell in records[0]),
        "all_same": len(records) > 2 and len(set(records[:_COMPARED_ROWS])) == 1,
        "ungrouped": bare and aggregated and "group" not in used.operations,
        "needless_group": "group" in used.operations and not tree.find(exp.AggFunc),
        "repeated_output": len(set(outputs)) < len(outputs),
        "edits": attempt.edits,
        "unsure": sum(min(chance, 1 - chance) for chance in expected) / 3,
        "length": np.log(len(list(tree.walk()))),
    }


def score(attempt: Attempt, task: Task) -> float:
    attempt.features = attempt.features or features(attempt, task)
    return float(weigh(attempt.features, task.linker.weights["choice"]))


def choose(attempts: Sequence[Attempt], task: Task) -> Attempt:
    """The likeliest query, counting those with the same result together; with its confidence."""
    best, signs = evidence_for_best(attempts, np.array([score(each, task) for each in attempts]))
    stage = "confidence" + " without likelihood" * (attempts[best].logprob is None)
    attempts[best].confidence = round(float(expit(weigh(signs, task.linker.weights[stage]))), 3)
    return attempts[best]


def evidence_for_best(
    attempts: Sequence[Attempt], scores: np.ndarray
) -> tuple[int, dict[str, float]]:
    chances = softmax(scores)
    leaders = np.argsort(-scores, kind="stable")[:_LEADERS].tolist()
    support = [
        sum(chances[b] for b in leaders if _agree(attempts[a], attempts[b])) for a in leaders
    ]
    best = leaders[int(np.argmax(np.round(support, 6)))]
    own = attempts[best].features
    misfit = sum(value for name, value in own.items() if name.startswith(_MISFITS))
    return best, own | {"support": max(support), "score": scores[best] / 3, "misfit": misfit / 2}


def _agree(one: Attempt, other: Attempt) -> bool:
    assert one.result and other.result
    first, second = one.result.records, other.result.records
    if one is other or not first or len(first) != len(second):
        return one is other  # wrong queries often agree on finding nothing
    sorts = any("ORDER BY" in attempt.sql.upper() for attempt in (one, other))
    return same_rows(first[:_COMPARED_ROWS], second[:_COMPARED_ROWS], ordered=sorts)


def _fit(name: str, chances: Mapping[Any, float], used: Set[Any]) -> dict[str, float]:
    """What was used though unlikely, and what was left out though likely."""
    extra = sum(-math.log(chance + 0.02) for item, chance in chances.items() if item in used)
    left = [chance for item, chance in chances.items() if item not in used and chance > 0.05]
    return {
        f"extra_{name}": extra / 3,
        f"lacking_{name}": sum(-math.log(1.02 - c) for c in left) / 3,
    }
