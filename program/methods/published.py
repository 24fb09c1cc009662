"""The published method, unchanged: translate, retrieve by FAISS and Ward, generate, repair."""

from dataclasses import replace
from functools import partial

from sorgu.compiled import Prompt
from sorgu.errors import RefusedError
from sorgu.methods.model import Model
from sorgu.methods.steps import ONLY_A_QUERY, as_attempt, run, translate, write_sql
from sorgu.outcome import NO_ROWS, Attempt, Outcome, Status
from sorgu.prompts.budget import fit
from sorgu.prompts.definitions import as_definitions
from sorgu.question import MAX_QUESTION, Question

PROMPTS = {
    "generate": Prompt(
        "You are a SQLite expert. Write one query that answers the question from the tables "
        "shown. Reply with the SQL alone."
    ),
    "repair": Prompt(
        "You are a SQLite expert. The faulty queries did not answer the question. Write a "
        "different query that does, from the tables shown. Reply with the SQL alone."
    ),
}
_SCHEMA_SHARE = 0.4  # of the model's window


def answer(question: Question, model: Model) -> Outcome:
    model = replace(model, prompts=PROMPTS)
    question = replace(
        question, english=translate(question, model), follows_up=bool(earlier_lines(question))
    )
    attempts = _attempts(question, model)
    outcome = partial(
        Outcome,
        attempts=attempts,
        context=question.found.context,
        found=question.found,
        english=question.english,
        follows_up=question.follows_up,
    )
    last = attempts[-1]
    empty = [attempt for attempt in attempts if attempt.problem == NO_ROWS]
    if not last.problem:
        return outcome("answered", chosen=last)
    if empty and not (last.error and last.error.final):
        return outcome("empty", NO_ROWS, empty[0])
    status: Status = "declined" if isinstance(last.error, RefusedError) else "failed"
    return outcome(status, last.problem, last)


def inputs(question: Question, model: Model) -> dict[str, str]:
    """What the predictor that writes SQL is given."""
    tables = [question.catalog[name] for name in question.found.context]
    define = partial(as_definitions, catalog=question.catalog, dialect=question.database.dialect)
    return {
        "tables": fit(tables, define, int(model.profile.window * _SCHEMA_SHARE), {}),
        "notes": "\n".join(question.notes + earlier_lines(question)),
        "question": f"{question.text} | {question.english}" if question.english else question.text,
    }


def prepare(question: Question, model: Model) -> None:
    _ = question.found


def earlier_lines(question: Question) -> list[str]:
    lines = [
        f"Earlier question: {turn.question} {' '.join(turn.sql.split())[:MAX_QUESTION]}"
        for turn in question.history
        if turn.sql
    ]
    return [*lines, "The question continues the last earlier one"] if lines else []


def _attempts(question: Question, model: Model) -> list[Attempt]:
    """A query, and a repair for as long as the last one fails or finds nothing."""
    given, database = inputs(question, model), question.database
    attempts: list[Attempt] = []
    for _ in range(question.settings.repairs + 1):
        reply = write_sql(question, model, given, attempts, engine_options=ONLY_A_QUERY)
        attempt = as_attempt(reply, database.dialect)
        if not attempt.problem:
            run(attempt, database)
        if attempt.result and not attempt.result.records:
            attempt.problem = NO_ROWS
        attempts.append(attempt)
        if not attempt.problem or (attempt.error and attempt.error.final):
            break
    return attempts
