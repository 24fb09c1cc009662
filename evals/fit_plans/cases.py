"""Each question's plans, with their features and whether each gives the right rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from types import SimpleNamespace

import dspy

from sorgu.errors import QueryError
from sorgu.evals.metrics import RULES
from sorgu.evals.runs import progress
from sorgu.methods.assisted.choosing import Option, option
from sorgu.methods.assisted.planning import plans_for
from sorgu.pipeline import TextToSQL
from sorgu.plans.confidence import is_understood
from sorgu.plans.reading import Features


@dataclass(frozen=True, kw_only=True)
class Case:
    """The lists have an item for each plan that ran."""

    group: str  # its database; no group is both fitted and validated on
    weight: float = 1.0
    features: list[Features]
    options: list[Option]
    right: list[bool]
    understood: list[bool]


def collect(
    program: TextToSQL, examples: Sequence[dspy.Example], rule: str, weight: float = 1.0
) -> list[Case]:
    cases = (_case(program, gold, rule, weight) for gold in progress(examples, len(examples)))
    return [case for case in cases if case.options]


def _case(program: TextToSQL, gold: dspy.Example, rule: str, weight: float) -> Case:
    question = program.read(**gold.inputs())
    case = Case(group=gold.db_id, weight=weight, features=[], options=[], right=[], understood=[])
    verdicts: dict[object, bool] = {}
    figures = []
    for query in plans_for(question).queries:
        try:
            ran = option(query, question.database.run(query.sql))
        except QueryError:
            continue
        # Equal rows in another order are wrong only if the order was asked for.
        key = ran.result, query.candidate.plan.order
        if key not in verdicts:
            verdicts[key] = bool(
                RULES[rule](gold, SimpleNamespace(sql=query.sql, status="answered"))
            )
        case.features.append(query.candidate.features | {"empty": float(ran.is_empty)})
        case.options.append(ran)
        case.right.append(verdicts[key])
        case.understood.append(is_understood(query))
        figures.append(len(query.candidate.plan.measures))
    # The workplace rule lets spare columns pass, but a reader cannot tell which figure is meant.
    needed = max(min(compress(figures, case.right), default=0), 1)
    right = [is_right and n <= needed for is_right, n in zip(case.right, figures, strict=True)]
    return replace(case, right=right)
