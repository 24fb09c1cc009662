"""The record of one question: for retrieval alone, or for a whole answer."""

import time
from typing import Any, Protocol

import dspy
from dspy.utils.callback import BaseCallback

from sorgu.errors import InputError
from sorgu.evals import metrics
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.found import Found

_SCORES = 30


class System(Protocol):
    """Anything that turns a question into a prediction with `sql`: the program, or a peer."""

    def __call__(self, *, question: str, database: str, hint: str) -> dspy.Prediction: ...

    def prepare(self, database: str) -> None:
        """Load models and build indexes, so that neither is timed."""


class _ModelClock(BaseCallback):
    seconds = 0.0

    def on_lm_start(self, *_: Any, **__: Any) -> None:
        self.seconds -= time.perf_counter()

    def on_lm_end(self, *_: Any, **__: Any) -> None:
        self.seconds += time.perf_counter()


def measure_retrieval(program: TextToSQL, translate: bool, gold: dspy.Example) -> dict[str, Any]:
    case = program.case(**gold.inputs())
    case = program.translated(case) if translate else case
    found = {"english": case.english, "values_found": metrics.values_found(gold, case.found)}
    return _about(gold) | _retrieved(gold, case.found) | found


def measure_answer(system: System, rule: str, gold: dspy.Example) -> dict[str, Any]:
    """A model that cannot be reached raises, and so stops the run: that is no wrong answer."""
    system.prepare(gold.database)
    start, clock = time.perf_counter(), _ModelClock()
    with dspy.track_usage() as usage, dspy.context(callbacks=[*dspy.settings.callbacks, clock]):
        try:
            answer = system(**gold.inputs())
        except InputError as error:  # a question past the limit of length
            answer = dspy.Prediction(sql=None, status="failed", reason=str(error))
    seconds = time.perf_counter() - start
    calls = [call for calls in usage.usage_data.values() for call in calls]
    cached = [call.get("prompt_tokens_details") or {} for call in calls]
    return {
        **_about(gold),
        **(_retrieved(gold, answer.found) if "found" in answer else {}),
        **{name: answer.get(name) for name in ("english", "sql", "status", "reason", "confidence")},
        "attempts": [[a.written, a.logprob] for a in answer.get("attempts", [])],
        "ex": metrics.RULES[rule](gold, answer),
        "runs": float(metrics.predicted_rows(gold, answer) is not None),
        "table_similarity": metrics.table_similarity(gold, answer),
        "sql_similarity": metrics.sql_similarity(gold, answer),
        "calls": len(calls),
        "prompt_tokens": sum(call.get("prompt_tokens") or 0 for call in calls),
        "cached_tokens": sum(details.get("cached_tokens") or 0 for details in cached),
        "output_tokens": sum(call.get("completion_tokens") or 0 for call in calls),
        "model_seconds": clock.seconds,
        "seconds": seconds,
    }


def _about(gold: dspy.Example) -> dict[str, Any]:
    names = "row", "db_id", "question", "query", "gold_empty"
    return {name: gold[name] for name in names} | {"gold_tables": gold.tables}


def _retrieved(gold: dspy.Example, found: Found) -> dict[str, Any]:
    scores = [[each.table, round(each.score, 4), each.cluster] for each in found.scores[:_SCORES]]
    record = {name: metric(gold, found) for name, metric in metrics.RETRIEVAL.items()}
    return record | {"tables": found.tables, "scores": scores}
