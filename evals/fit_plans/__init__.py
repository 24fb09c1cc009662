"""Fit the ranking of plans, and its confidence, to questions with right queries."""

from collections.abc import Sequence

import dspy

from sorgu.errors import InputError
from sorgu.evals.fit_plans.cases import collect
from sorgu.evals.fit_plans.fitting import fit_cases
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.linker.weights import Weights

FEWEST = 30


def fit_plans(
    program: TextToSQL, examples: Sequence[dspy.Example], rule: str = "workplace"
) -> Weights:
    """Weights that leave the program's own only as far as `examples` give reason to."""
    if len(examples) < FEWEST:
        raise InputError(
            f"Fitting the plans needs at least {FEWEST} questions, not {len(examples)}."
        )
    cases = collect(program, examples, rule)
    if not any(any(case.right) for case in cases):
        raise InputError(
            "No plan gives the result of any of these queries, so there is nothing to fit."
        )
    start = program.read(**examples[0].inputs()).index.weights
    return fit_cases(cases, start)[0]
