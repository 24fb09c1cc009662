"""Let a small model write a query from what the user gave and no plan can read."""

from dataclasses import replace
from functools import cache, partial

from sorgu.compiled import Prompt, read_program
from sorgu.methods import steps
from sorgu.methods.assisted.planning import Plans, plans_for
from sorgu.methods.direct.examine import examine
from sorgu.methods.model import Model
from sorgu.methods.published import earlier_lines
from sorgu.methods.recall import similar_examples
from sorgu.outcome import Attempt
from sorgu.paths import DATA
from sorgu.plans.mentions import WELL_NAMED
from sorgu.prompts.budget import fit
from sorgu.prompts.outline import as_outline
from sorgu.question import Question
from sorgu.retrievers.catalog import Table
from sorgu.sql.names import identifier, literal

_MOST_TABLES = 4  # a small model is only distracted by more
_MOST_VALUES = 3


def with_own_prompts(model: Model) -> Model:
    return replace(model, prompts=_shipped_prompts())


def has_what_no_plan_reads(question: Question) -> bool:
    """A hint, a term that the glossary explains in prose, or a similar remembered query."""
    has_prose = any(term.kind == "term" for term in question.terms)
    return bool(question.hint) or has_prose or bool(similar_examples(question))


def inputs(question: Question, model: Model) -> dict[str, str]:
    return _inputs(question, plans_for(question), model)


def write(question: Question, plans: Plans, model: Model) -> Attempt:
    """The model's own query, after the fixes that need no guess."""
    shown = _inputs(question, plans, model)
    reply = steps.write_sql(question, model, shown, [], engine_options=steps.ONLY_A_QUERY)
    written = steps.as_attempt(reply, question.database.dialect)
    return written if written.problem else examine(written.sql, question)


def shown_tables(question: Question, plans: Plans) -> list[Table]:
    """Those of the likeliest plans; with no plan, those that retrieval finds."""
    tables = [table for query in plans.queries[:3] for table in question.tables_read(query.sql)]
    names = [table.name for table in tables] or question.found.context
    return [question.catalog[name] for name in dict.fromkeys(names)][:_MOST_TABLES]


def _inputs(question: Question, plans: Plans, model: Model) -> dict[str, str]:
    dialect = question.database.dialect
    need = {(m.table, m.field.name): m.fit for m in plans.reading.mentions if m.field}
    outline = partial(as_outline, dialect=dialect)
    notes = [
        f"Answered before: {solved.question} {solved.sql}" for solved in similar_examples(question)
    ]
    notes += [*question.notes, *earlier_lines(question)]
    values = [m for m in plans.reading.of_values if m.field and m.fit >= WELL_NAMED][:_MOST_VALUES]
    notes += [
        f"{identifier(m.field.name, dialect)} = {literal(m.values[0], dialect)}"
        for m in values
        if m.field
    ]
    return {
        "tables": fit(shown_tables(question, plans), outline, model.profile.budget, need),
        "notes": "\n".join(notes),
        "question": question.english or question.text,
    }


@cache
def _shipped_prompts() -> dict[str, Prompt]:
    return read_program(DATA / "default.json")[0]
