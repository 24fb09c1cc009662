"""Put one request together: the database, the demos, and the question with its facts."""

from collections.abc import Sequence
from typing import Any

from sorgu.methods.direct.demos import Demo
from sorgu.methods.direct.imitation import imitates, simplified
from sorgu.methods.model import Model, Reply
from sorgu.methods.recall import saved_reports, similar_examples
from sorgu.methods.steps import write_sql
from sorgu.outcome import Attempt
from sorgu.prompts.budget import estimate_tokens
from sorgu.prompts.facts import facts
from sorgu.prompts.overview import Shown
from sorgu.prompts.rules import business_rules
from sorgu.question import Question
from sorgu.sql.names import dialect_title

_SHOWN_LENGTH = 4000  # characters of a faulty query: the model has to rewrite all of it
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # in any locale
_EXAMPLES = 2
_EXAMPLES_SHARE = 0.2  # of the budget, for each saved query
_AFTER_A_QUERY = [";\n", "```\n\n"]  # where a small model starts to ramble


def inputs(question: Question, model: Model) -> dict[str, str]:
    """The question and its facts, but no description of the database."""
    return {
        "dialect": dialect_title(question.database.dialect),
        "today": f"{question.today}, a {_WEEKDAYS[question.today.weekday()]}",
        "notes": "\n".join(facts(question)),
        "question": question.text,
    }


def ask(
    question: Question, model: Model, demos: list[Demo], shown: Shown, faulty: Sequence[Attempt]
) -> Reply:
    """Ask for a query; or, once there are `faulty` ones, for their repair."""
    given = inputs(question, model) | {"tables": _database(question, model, shown)}
    if imitates(model, demos):
        given["today"] = ""  # a period's dates are in the notes
        demos = [simplified(demo) for demo in demos]
    options: dict[str, Any] = {"stable": _stable_text(model, demos, shown, is_repair=bool(faulty))}
    if not model.profile.capable:
        options["stop"] = _AFTER_A_QUERY
    return write_sql(
        question,
        model,
        given,
        faulty,
        shown_length=_SHOWN_LENGTH,
        demos=None if faulty else demos,
        engine_options=options,
        untraced=["tables"],
    )


def _database(question: Question, model: Model, shown: Shown) -> str:
    """The tables, the firm's rules and its nearest saved queries. What never changes is first."""
    background = business_rules(question, shown.tables, model.profile.budget)
    for solved in [*similar_examples(question), *saved_reports(question)][:_EXAMPLES]:
        if estimate_tokens(solved.sql) <= model.profile.budget * _EXAMPLES_SHARE:
            background.append(f"A saved query, for {solved.question!r}: {solved.sql}")
    return "\n".join([shown.text, *background])


def _stable_text(model: Model, demos: list[Demo], shown: Shown, *, is_repair: bool) -> str:
    """An embedded model keeps its prompt on disk as far as this text, for the next process."""
    if not is_repair and shown.is_same_for_all:
        return shown.text
    if not is_repair and any(demo["tables"] for demo in demos):
        return ""  # as far as the last demo
    return model.prompt("repair" if is_repair else "generate").instructions[:1]  # none of it
