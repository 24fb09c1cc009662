"""Answer by the best plan if it is sure, and otherwise offer choices."""

from dataclasses import replace

from sorgu.errors import LimitError
from sorgu.message import Message
from sorgu.methods import steps
from sorgu.methods.assisted import choosing, writing
from sorgu.methods.assisted.planning import Plans, plans_for, schema_of
from sorgu.methods.model import Model
from sorgu.outcome import NO_ROWS, OFF_TOPIC, Attempt, Outcome
from sorgu.plans.confidence import is_on_topic, is_understood, misses_empty_groups, unknown_words
from sorgu.progress import reached
from sorgu.question import Question
from sorgu.retrievers.language.commands import asks_for_write
from sorgu.sql.findings import findings

WRITE = Message(
    "The question asks for a change, and sorgu only reads.",
    "Soru bir değişiklik istiyor; sorgu yalnızca okur.",
    "write",
)
IN_DOUBT = Message(
    "The question was not understood for sure. Pick a choice, or reword it.",
    "Soru kesin olarak anlaşılamadı. Bir seçenek seçin ya da soruyu başka türlü sorun.",
    "in_doubt",
)

SURE = 0.8
SURE_BEFORE_A_CAPABLE_MODEL = 0.93
_CHOICES = 3
_RIVAL = 4.0  # a plan that scores this far below the first has too little chance to be run
_LANGUAGES = ("tr", "en")  # those of the lexicon


def answer(question: Question, model: Model) -> Outcome:
    if asks_for_write(question.text):
        return Outcome("declined", WRITE)
    plans = plans_for(question)
    outcome = _by_plans(question, plans, SURE)
    model = writing.with_own_prompts(model)
    if question.language not in _LANGUAGES and outcome.status in ("unsure", "declined"):
        outcome = _by_translation(question, model) or outcome
    if outcome.status == "unsure" and writing.has_what_no_plan_reads(question):
        written = writing.write(question, plans, model)
        context = [table.name for table in writing.shown_tables(question, plans)]
        outcome = replace(_with_choice(outcome, written), context=context)
    return outcome


def sure_plan(question: Question) -> Outcome | None:
    """A plan's answer, if it is sure enough to spare a capable model. Loads no model at all."""
    if asks_for_write(question.text):
        return None
    plans = plans_for(question, guess=False)
    if not plans.queries or unknown_words(plans.queries[0]):
        return None
    outcome = _by_plans(question, plans, SURE_BEFORE_A_CAPABLE_MODEL)
    return outcome if outcome.status == "answered" and not outcome.unknown_words else None


def prepare(question: Question, model: Model) -> None:
    schema_of(question.index)


def _by_plans(question: Question, plans: Plans, sure: float | None) -> Outcome:
    """`sure` is the confidence from which the best plan is an answer; with None, it never is."""
    if not plans.queries or not is_on_topic(plans.queries[0]):
        return Outcome("declined", OFF_TOPIC)
    reached("run")
    attempts = _run_likeliest(question, plans)
    results = [attempt.result for attempt in attempts]
    if not any(results) or isinstance(attempts[0].error, LimitError):
        return Outcome("failed", attempts[0].problem, attempts[0], attempts=attempts)
    results += [None] * (len(plans.queries) - len(results))
    weights = question.index.weights
    order, known = choosing.choose(
        list(map(choosing.option, plans.queries, results)), weights["plans"]
    )
    best, query = attempts[order[0]], plans.queries[order[0]]
    best.findings = _findings(question, best.sql)
    confidence = choosing.confidence(known, weights["plans confidence"])
    outcome = Outcome(
        "unsure",
        IN_DOUBT,
        chosen=best,
        confidence=confidence,
        attempts=attempts,
        follows_up=query.candidate.follows_up,
        unknown_words=unknown_words(query),
    )
    # That a rival finds rows does not show that "none" was the wrong answer.
    displaces_none = order[0] != 0 and results[0] is not None and choosing.is_empty(results[0])
    is_in_doubt = (
        not is_understood(query)
        or displaces_none
        or bool(best.findings)
        or misses_empty_groups(query.candidate.plan)
        or (query.candidate.follows_up and plans.has_lost_the_thread)
        or any(term.kind == "term" for term in question.terms)  # no plan can read its prose
    )
    if is_in_doubt or sure is None or confidence < sure:
        return replace(outcome, choices=_choices(question, plans, attempts, order))
    if best.result and best.result.records in ([], [(None,)]):
        return replace(outcome, status="empty", reason=NO_ROWS)
    return replace(outcome, status="answered", reason="")


def _run_likeliest(question: Question, plans: Plans) -> list[Attempt]:
    attempts: list[Attempt] = []
    for query in plans.queries[: choosing.RUN]:
        is_far_behind = query.candidate.score < plans.queries[0].candidate.score - _RIVAL
        if is_far_behind and any(attempt.result for attempt in attempts):
            break
        attempts.append(steps.run(Attempt(query.sql, query.sql), question.database))
        if isinstance(attempts[-1].error, LimitError):  # its rivals would be as slow
            break
    return attempts


def _choices(
    question: Question, plans: Plans, attempts: list[Attempt], order: list[int]
) -> list[Attempt]:
    """The best plans with different results. Unlikely ones run only if there are too few."""
    choices = [attempts[position] for position in order]
    for query in plans.queries[len(attempts) : 2 * choosing.RUN]:
        if len(choices) >= _CHOICES or isinstance(attempts[-1].error, LimitError):
            break
        attempts.append(steps.run(Attempt(query.sql, query.sql), question.database))
        if _is_new(attempts[-1], choices):
            choices.append(attempts[-1])
    # A reader could not choose between two that are put in the same words.
    worded: dict[str, Attempt] = {}
    for choice in choices[:_CHOICES]:
        worded.setdefault(question.explain(choice.sql) or choice.sql, choice)
    return list(worded.values())


def _is_new(attempt: Attempt, choices: list[Attempt]) -> bool:
    seen = {choosing.fingerprint(choice.result) for choice in choices if choice.result}
    return attempt.result is not None and choosing.fingerprint(attempt.result) not in seen


def _by_translation(question: Question, model: Model) -> Outcome | None:
    """Plan from the model's English. That may drop a word unnoticed, so it is never sure."""
    english = steps.translate(question, model)
    if not english:
        return None
    outcome = _by_plans(question, plans_for(replace(question, text=english)), None)
    return replace(outcome, english=english, confidence=None) if outcome.choices else None


def _with_choice(outcome: Outcome, attempt: Attempt) -> Outcome:
    """The model's query takes the last place, as it is right less often than a plan."""
    choices = outcome.choices
    if _is_new(attempt, choices):
        choices = [*choices[: _CHOICES - 1], attempt]
    return replace(outcome, choices=choices, attempts=[*outcome.attempts, attempt])


def _findings(question: Question, sql: str) -> list[Message]:
    database = question.database
    return findings(
        sql, question.catalog, database.dialect, question.text, lambda s: database.run(s).records
    )
