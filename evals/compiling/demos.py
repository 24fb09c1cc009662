"""Make a demo of a right answer."""

from collections.abc import Callable, Mapping
from typing import Any

import dspy

from sorgu.evals.metrics import RULES
from sorgu.pipeline import TextToSQL
from sorgu.prompts.facts import FOLLOW_UP
from sorgu.prompts.outline import query_outline
from sorgu.question import Question


def demo_metric(program: TextToSQL, rule: str) -> Callable[..., float]:
    """Scores an answer, and leaves only right SQL in the trace, of which DSPy makes demos.

    An answer can be right because a fix or a repair rescued a wrong first query.
    """

    def metric(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
        score = RULES[rule](gold, prediction)
        if not score or not trace:
            return score
        trace[:] = [step for step in trace if "faulty_queries" not in step[1]]
        question = program.read(**gold.inputs())
        for _, inputs, outputs in trace:
            if "sql" in outputs:
                inputs.update(with_tables(inputs, question, prediction.sql))
                outputs["sql"] = reply_for(prediction.sql, prediction.follows_up, prediction.reason)
        return score

    return metric


def with_tables(inputs: Mapping[str, str], question: Question, sql: str | None) -> dict[str, str]:
    """Inputs that describe no tables get an outline, so that the demo reads on any database."""
    return {"tables": query_outline(question, sql), **inputs}


def reply_for(sql: str | None, follows_up: bool = False, reason: str = "") -> str:
    """The reply that a demo shows for an answer."""
    if not sql:
        return f"NONE: {reason}" if reason else "NONE"
    return f"{FOLLOW_UP}\n{sql}" if follows_up else sql
