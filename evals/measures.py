"""The record of one question: for retrieval alone, or for a whole answer."""

import time
from dataclasses import replace
from typing import Any, Protocol

import dspy
from dspy.lm15 import Request
from dspy.utils.callback import BaseCallback

from sorgu.errors import InputError, QueryError
from sorgu.evals import metrics
from sorgu.evals.datasets import shown_database
from sorgu.methods.steps import translate
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.found import Found
from sorgu.tabular import table_json

VERDICTS = ("right", "wrong", "unsure", "declined", "failed")
_SCORES = 30
_SHOWN_ROWS = 8
_SHOWN_CHARACTERS = 200


class System(Protocol):
    """Anything that turns a question into a prediction with `sql`: the program, or a peer."""

    def __call__(
        self, *, question: str, database: str, hint: str, history: Any = (), today: Any = None
    ) -> dspy.Prediction: ...

    def prepare(self, database: str) -> None:
        """Load models and build indexes, so that neither is timed."""


class _ModelMeter(BaseCallback):
    seconds = 0.0
    calls = 0
    characters = 0

    def on_lm_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        self.seconds -= time.perf_counter()
        self.calls += 1
        for request in (value for value in inputs.values() if isinstance(value, Request)):
            texts = [str(request.system or ""), *(m.text or "" for m in request.messages)]
            self.characters += sum(map(len, texts))

    def on_lm_end(self, call_id: str, outputs: Any, exception: Exception | None = None) -> None:
        self.seconds += time.perf_counter()


def measure_retrieval(program: TextToSQL, translated: bool, gold: dspy.Example) -> dict[str, Any]:
    question = program.read(**gold.inputs())
    question = replace(question, follows_up=bool(question.history))
    if translated:
        question = replace(question, english=translate(question, program.current_model()))
    if gold.query is None:
        return _about(gold)
    found = question.found
    return {
        **_about(gold),
        **_retrieved(gold, found),
        "scores": _scores(found),
        "english": question.english,
        "values_found": metrics.values_found(gold, found),
    }


def measure_answer(system: System, rule: str, gold: dspy.Example) -> dict[str, Any]:
    """A model that cannot be reached raises, and so stops the run: that is no wrong answer."""
    system.prepare(gold.database)
    start, meter = time.perf_counter(), _ModelMeter()
    with dspy.track_usage() as usage, dspy.context(callbacks=[*dspy.settings.callbacks, meter]):
        try:
            answer = system(**gold.inputs())
        except InputError as error:  # a question past the limit of length
            answer = dspy.Prediction(sql=None, status="failed", reason=str(error))
    seconds = time.perf_counter() - start
    calls = [call for calls in usage.usage_data.values() for call in calls]
    cached = [call.get("prompt_tokens_details") or {} for call in calls]
    fields = "english", "sql", "status", "reason", "confidence", "explanation"
    return {
        **_about(gold),
        **{name: answer.get(name) for name in fields},
        "attempts": [attempt.written for attempt in answer.get("attempts", [])],
        **_scored(gold, answer, rule),
        "calls": meter.calls,
        "prompt_characters": meter.characters,
        "prompt_tokens": sum(call.get("prompt_tokens") or 0 for call in calls),
        "cached_tokens": sum(details.get("cached_tokens") or 0 for details in cached),
        "output_tokens": sum(call.get("completion_tokens") or 0 for call in calls),
        "model_seconds": meter.seconds,
        "seconds": seconds,
    }


def _scored(gold: dspy.Example, answer: dspy.Prediction, rule: str) -> dict[str, Any]:
    score = metrics.RULES[rule]
    right = score(gold, answer)
    has_right_rows = bool(right and gold.query)  # then the query need not run once more
    runs = has_right_rows or metrics.predicted_rows(gold, answer) is not None
    status = answer.get("status") or ("answered" if runs else "failed")
    is_answered = status in ("answered", "empty")
    verdict = _verdict(status, is_right=bool(right))
    choices = [dspy.Prediction(sql=c.sql, status="answered") for c in answer.get("choices", [])]
    scores: dict[str, Any] = {
        "ex": right,
        **{name: float(name == verdict) for name in VERDICTS},
        "verdict": verdict,
        "answered": float(is_answered),
        "right_if_answered": right if is_answered else None,
    }
    if verdict != "right":
        scores["expected"] = _first_rows(gold.database, gold.query)
        scores["actual"] = _first_rows(gold.database, answer.sql if runs else None)
    if gold.query is None:
        return scores
    scores |= {
        "ex_with_choices": max([right, *(score(gold, choice) for choice in choices)]),
        "wrongly_declined": float(status == "declined"),
        "runs": float(runs),
        "table_similarity": metrics.table_similarity(gold, answer),
        "sql_similarity": metrics.sql_similarity(gold, answer),
    }
    if "context" in answer:
        scores |= _retrieved(gold, answer)
    if getattr(answer, "used_retrieval", False):
        scores["scores"] = _scores(answer.found)
    return scores


def _verdict(status: str, *, is_right: bool) -> str:
    """What the asker met. "Wrong" is a wrong result that was given as an answer."""
    if status == "unsure":
        return "unsure"
    if is_right:
        return "right"
    return status if status in ("declined", "failed") else "wrong"


def _first_rows(database: str, sql: str | None) -> dict[str, Any] | None:
    """For a report, and so with secrets masked."""
    if not sql:
        return None
    try:
        result = shown_database(database).run(sql, max_rows=_SHOWN_ROWS)
    except QueryError:
        return None
    table = table_json(result.rows)
    table["rows"] = [[_short(cell) for cell in row] for row in table["rows"]]
    return table | {"truncated": result.truncated}


def _short(cell: object) -> object:
    return cell[:_SHOWN_CHARACTERS] if isinstance(cell, str) else cell


def _about(gold: dspy.Example) -> dict[str, Any]:
    names = "row", "db_id", "question", "query", "gold_empty", "columns"
    return {name: gold[name] for name in names} | {"gold_tables": gold.tables}


def _retrieved(gold: dspy.Example, found: Found | dspy.Prediction) -> dict[str, Any]:
    record = {name: metric(gold, found) for name, metric in metrics.RETRIEVAL.items()}
    return record | {"tables": found.tables}


def _scores(found: Found) -> list[list[Any]]:
    return [[s.table, round(s.score, 4), s.cluster] for s in found.scores[:_SCORES]]
