"""The inputs of the predictors that write SQL."""

from collections.abc import Sequence
from functools import partial

import dspy

from sorgu import evidence, shorthand
from sorgu.bank import bank
from sorgu.describe import as_definitions, fit
from sorgu.models.choose import is_local, window
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.examples import by_shape
from sorgu.retrievers.language import language
from sorgu.stages import Case
from sorgu.task import Task

_SCHEMA_SHARE = 0.4  # of the model's window


def inputs(
    case: Case, tables: Sequence[Table], lm: dspy.BaseLM, without: str = ""
) -> dict[str, str]:
    """`without` is a query that may not serve as an example, because it is the answer."""
    task, local = case.task, is_local(lm)
    gloss = task.links.gloss if task and local and language(case.question) != "en" else ""
    english = case.english or (gloss if case.settings.evidence else "")
    text = _tables(tables, task, lm)
    return {
        "tables": shorthand.tables(text) if task and local and case.settings.mend else text,
        # A small model takes an unrelated earlier query for the answer.
        "notes": _notes(case, case.context if local else [*case.unrelated, *case.context], without),
        "question": f"{case.question} | {english}" if english else case.question,
    }


def _tables(tables: Sequence[Table], task: Task | None, lm: dspy.BaseLM) -> str:
    budget = int(window(lm) * _SCHEMA_SHARE)
    if not task:
        return fit(tables, as_definitions, budget, {})
    need = dict(task.links.columns)
    for key in (key for table in tables for key in table.keys):
        need |= {(key.table, name): 1.0 for name in key.columns}
        need |= {(key.target, name): 1.0 for name in key.target_columns}
    if is_local(lm):  # its guide still knows the rest
        return fit(
            evidence.likely_parts(tables, task),
            partial(evidence.as_outline, task=task),
            budget,
            need,
        )
    return fit(tables, as_definitions, budget, need)


def _notes(case: Case, context: Sequence[str], without: str) -> str:
    lines, task, settings = [], case.task, case.settings
    if task:
        own = case.similar_examples()
        others = [solved for solved in bank() if solved.sql != without]
        similar = own or by_shape(others, task.links.operations, settings.examples)
        label = "Answered before" if own else "Similar, in another database"
        lines += [f"{label}: {solved.question} {solved.sql}" for solved in similar]
    lines += context
    if task and settings.evidence:
        lines += evidence.linked(task)
    if task and task.links.asks_about_schema:
        lines.append(f"The whole database has {task.table_count} tables, listed in sqlite_master")
    return "\n".join(lines)
