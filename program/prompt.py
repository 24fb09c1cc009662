"""The inputs of the predictors that write SQL."""

from collections.abc import Sequence
from functools import partial

import dspy

from sorgu.bank import bank
from sorgu.methods.assisted import evidence, shorthand
from sorgu.models.choose import is_local, window
from sorgu.prompts.describe import as_definitions, fit
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.examples import by_shape
from sorgu.retrievers.language.detect import language
from sorgu.stages import Case

_SCHEMA_SHARE = 0.4  # of the model's window


def in_shorthand(case: Case, lm: dspy.BaseLM) -> bool:
    return bool(case.task and is_local(lm) and case.settings.mend)


def dialect(case: Case, lm: dspy.BaseLM) -> str:
    """The one in which the model reads and writes."""
    return shorthand.DIALECT if in_shorthand(case, lm) else case.database.dialect


def inputs(
    case: Case, tables: Sequence[Table], lm: dspy.BaseLM, without: str = ""
) -> dict[str, str]:
    """`without` is a query that may not serve as an example, because it is the answer."""
    text, short = _tables(case, tables, lm), in_shorthand(case, lm)
    return {
        "tables": shorthand.tables(text) if short else text,
        "notes": _notes(case, lm, without),
        "question": case.english if short and case.english else bilingual(case, lm),
    }


def bilingual(case: Case, lm: dspy.BaseLM) -> str:
    task, foreign = case.task, language(case.question) != "en"
    gloss = task.links.gloss if task and is_local(lm) and foreign else ""
    english = case.english or (gloss if case.settings.evidence else "")
    return f"{case.question} | {english}" if english else case.question


def _tables(case: Case, tables: Sequence[Table], lm: dspy.BaseLM) -> str:
    budget, task = int(window(lm) * _SCHEMA_SHARE), case.task
    define = partial(as_definitions, catalog=case.index.catalog, dialect=dialect(case, lm))
    if not task:
        return fit(tables, define, budget, {})
    need = dict(task.links.columns)
    for key in (key for table in tables for key in table.keys):
        need |= {(key.table, name): 1.0 for name in key.columns}
        need |= {(key.target, name): 1.0 for name in key.target_columns}
    if is_local(lm):  # its guide still knows the rest
        outline = partial(evidence.as_outline, task=task, dialect=dialect(case, lm))
        likely = evidence.likely_columns(evidence.likely_tables(tables, task), task)
        return fit(likely, outline, budget, need)
    return fit(tables, define, budget, need)


def _notes(case: Case, lm: dspy.BaseLM, without: str) -> str:
    lines, task, settings = [], case.task, case.settings
    if task:
        own = case.similar_examples()
        others = [solved for solved in bank() if solved.sql != without]
        similar = own or by_shape(others, task.links.operations, settings.examples)
        label = "Answered before" if own else "Similar, in another database"
        lines += [f"{label}: {solved.question} {solved.sql}" for solved in similar]
    # A small model takes an unrelated earlier query for the answer.
    lines += case.context if is_local(lm) else [*case.unrelated, *case.context]
    if task and settings.evidence:
        lines += evidence.linked(task, dialect(case, lm))
    if task and task.links.asks_about_schema:
        listed = ", listed in sqlite_master" * (case.database.dialect == "sqlite")
        lines.append(f"The whole database has {task.table_count} tables{listed}")
    return "\n".join(lines)
