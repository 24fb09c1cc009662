"""What a small model is shown: a translation, the likeliest columns, and what the links expect."""

import re
from functools import cache, partial

from sorgu.bank import bank
from sorgu.compiled import Prompt, read_program
from sorgu.methods import steps
from sorgu.methods.assisted import evidence, shorthand
from sorgu.methods.model import Model
from sorgu.methods.recall import similar_examples
from sorgu.paths import DATA
from sorgu.prompts.budget import fit, narrow
from sorgu.question import Question
from sorgu.retrievers.examples import by_shape
from sorgu.retrievers.language.text import fold
from sorgu.task import Task

_WIDE = 150  # columns; past this, a call to narrow them saves more than it costs
_NARROWED = 20


@cache
def shipped_prompts() -> dict[str, Prompt]:
    return read_program(DATA / "default.json")[0]


def dialect(question: Question) -> str:
    """The one in which the model reads and writes."""
    return shorthand.DIALECT if question.settings.mend else question.database.dialect


def translation(question: Question, task: Task, model: Model) -> str:
    """The model's, with the numbers and values that it lost put back."""
    english = steps.translate(question, model, task.links.gloss)
    if not english:
        return ""
    english = re.sub(r"(?<=\d),(?=\d{3}\b)", "", english)
    parts = [quantity.standard for quantity in task.quantities]
    parts += [value.value for value in task.values(0.7)]
    lost = [part for part in dict.fromkeys(parts) if fold(part) not in fold(english)]
    return f"{english} ({', '.join(lost)})" if lost else english


def inputs(question: Question, task: Task, model: Model, english: str) -> dict[str, str]:
    in_shorthand = question.settings.mend
    tables = _tables(question, task, model, english)
    glossed = task.links.gloss if question.settings.evidence and question.language != "en" else ""
    text = " | ".join(filter(None, [question.text, english or glossed]))
    return {
        "tables": shorthand.tables(tables) if in_shorthand else tables,
        "notes": _notes(question, task),
        "question": english if in_shorthand and english else text,
    }


def _tables(question: Question, task: Task, model: Model, english: str) -> str:
    tables = evidence.likely_tables([task.catalog[name] for name in task.found.context], task)
    need = dict(task.links.columns)
    if sum(len(table.columns) for table in tables) > _WIDE:
        picked = steps.link_columns(english or question.text, tables, need, model)
        tables = [narrow(table, _NARROWED, picked) for table in tables]
    for key in (key for table in tables for key in table.keys):
        need |= {(key.table, name): 1.0 for name in key.columns}
        need |= {(key.target, name): 1.0 for name in key.target_columns}
    outline = partial(evidence.as_outline, task=task, dialect=dialect(question))
    return fit(evidence.likely_columns(tables, task), outline, model.profile.budget, need)


def _notes(question: Question, task: Task) -> str:
    settings, remembered = question.settings, similar_examples(question)
    similar = remembered or by_shape(bank(), task.links.operations, settings.examples)
    label = "Answered before" if remembered else "Similar, in another database"
    lines = [f"{label}: {solved.question} {solved.sql}" for solved in similar]
    lines += task.context.splitlines()
    if settings.evidence:
        lines += evidence.linked(task, dialect(question))
    return "\n".join(lines)
