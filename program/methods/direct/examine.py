"""Run a capable model's query as nearly as it was written as will work, and note facts about it."""

from dataclasses import replace
from typing import Any

from sorgu.methods.steps import run
from sorgu.outcome import Attempt
from sorgu.question import Question
from sorgu.sql.empty import is_empty
from sorgu.sql.findings import findings
from sorgu.sql.fixes import fix
from sorgu.sql.parse import parse_query
from sorgu.sql.spellings import match_stored


def examine(written: str, question: Question) -> Attempt:
    catalog, database = question.catalog, question.database
    sql, fixes = fix(written, catalog, database.dialect, database.compile_error)
    spellings = question.index.values.spellings
    sql, respellings = match_stored(sql, catalog, database.dialect, spellings)
    attempt = run(Attempt(sql, written, changes=fixes + respellings), database)

    def probe(sql: str) -> list[tuple[Any, ...]]:
        return database.run(sql).records

    if attempt.result:
        if is_empty(parse_query(sql, database.dialect), attempt.result.records):
            attempt.result = replace(attempt.result, records=[])
        attempt.findings = [
            *findings(
                sql, catalog, database.dialect, question.text, run=probe, today=question.today
            ),
            *question.glossary.findings(sql, catalog, database.dialect, question.text),
        ]
    return attempt
