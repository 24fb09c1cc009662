"""The steps that several methods take: translate, link the schema, run a query, repair it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sorgu.database import Database
from sorgu.errors import QueryError
from sorgu.methods.model import Model, Reply
from sorgu.outcome import CUT_OFF, Attempt
from sorgu.progress import reached
from sorgu.prompts.budget import fit
from sorgu.question import Question
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.found import Pair
from sorgu.retrievers.language.text import fold
from sorgu.sql.extract import extract_sql

# Left alone, a small model carries on with the schema, and past the end of its query.
ONLY_A_QUERY = {"stop": [";\n", "```"], "openings": ["SELECT", "WITH"]}
_ONE_LINE = {"stop": ["\n"]}
_SHOWN_LENGTH = 500  # characters of a faulty query


def translate(question: Question, model: Model) -> str:
    """The question in English; nothing if it is English, or the settings ask for none."""
    if not question.settings.translate or question.language == "en":
        return ""
    reached("translate")
    reply = model.ask("translate", {"question": question.text}, engine_options=_ONE_LINE)
    return " ".join(reply.text.split())[: 2 * len(question.text) + 40]  # past that, it rambles


def link_columns(
    text: str, tables: Sequence[Table], need: Mapping[Pair, float], model: Model
) -> dict[Pair, float]:
    """`need`, raised to 1 for keys and for the columns that the model picks for a question."""
    listing = fit(tables, _as_lists, model.profile.budget, need)
    inputs = {"tables": listing, "question": text}
    reply = model.ask("link", inputs, engine_options=_ONE_LINE)
    picked = set(re.findall(r"\w+", fold(reply.text)))
    raised = dict(need)
    for table in tables:
        keyed = {name for key in table.keys for name in key.columns}
        for column in table.columns:
            if fold(column.name) in picked or column.primary or column.name in keyed:
                raised[table.name, column.name] = 1.0
    return raised


def write_sql(
    question: Question,
    model: Model,
    inputs: Mapping[str, str],
    faulty: Sequence[Attempt],
    *,
    shown_length: int = _SHOWN_LENGTH,
    **options: Any,
) -> Reply:
    """Generate a query; or, once there are `faulty` ones, repair them. `options` are `ask`'s."""
    options.setdefault("dialect", question.database.dialect)
    if faulty:
        reached("repair")
        faults = [f"{' '.join(a.sql.split())[:shown_length]}\n-- {a.problem}" for a in faulty]
        # DSPy would otherwise answer the same repair with the same failure for good.
        config = {"temperature": question.settings.repair_temperature, "cache": False}
        inputs = {**inputs, "faulty_queries": "\n".join(faults)}
        reply = model.ask("repair", inputs, config=config, **options)
    else:
        reached("generate")
        reply = model.ask("generate", inputs, **options)
    reached("run")
    return reply


def as_attempt(reply: Reply, dialect: str) -> Attempt:
    sql = extract_sql(reply.text, dialect)
    return Attempt(sql, sql, "" if reply.is_complete else CUT_OFF)


def run(attempt: Attempt, database: Database) -> Attempt:
    """Give `attempt` its result, or its error."""
    try:
        attempt.result = database.run(attempt.sql)
    except QueryError as error:
        attempt.error, attempt.problem = error, str(error)
    return attempt


def _as_lists(tables: Sequence[Table]) -> str:
    return "\n".join(f"{table.name}({', '.join(table.column_names)})" for table in tables)
