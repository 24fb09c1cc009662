"""Find the remembered queries that answer a question, or that resemble it."""

import re
from collections.abc import Sequence
from contextlib import suppress

from sorgu.database.secrets import screened_text
from sorgu.errors import QueryError
from sorgu.knowledge.examples import nearest
from sorgu.knowledge.remembered.patterns import Asked, Pattern
from sorgu.knowledge.remembered.store import Entry
from sorgu.knowledge.remembered.wording import wording
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.stored_values import StoredValues

PATTERNS_TRIED = 12  # those that share the most words with the question


def queries_for(
    asked: Asked, entries: Sequence[Entry], catalog: Catalog, dialect: str, values: StoredValues
) -> list[str]:
    """The queries that the entries give for `asked`. Its own words outrank any pattern."""

    def spellings(table: str, column: str, text: str) -> list[str]:
        return [cell for _, _, cell in values.spellings(text, table, column)]

    def filled(candidates: Sequence[Entry]) -> list[str]:
        queries = []
        for entry in candidates:
            with suppress(QueryError):  # an imported query may be of another dialect
                queries.append(Pattern(entry, catalog, dialect, spellings).sql_for(asked))
        return [sql for sql in dict.fromkeys(queries) if sql]

    words = wording(asked.text)
    same = [entry for entry in entries if wording(entry.question) == words]
    exact = [entry for entry in same if entry.question == asked.text]
    if same:
        return filled(exact) or filled(same)
    closest = sorted(entries, key=lambda entry: _distance(words, wording(entry.question)))
    return filled(closest[:PATTERNS_TRIED])


def examples_for(question: str, entries: Sequence[Entry], count: int) -> list[tuple[str, str]]:
    """The nearest entries, best first, each with what a reader needs to make sense of its SQL.

    A model will read them, so any secret that their author typed is masked.
    """
    positions = nearest(question, [(entry.question, entry.sql) for entry in entries], count)
    near = [entries[position] for position in positions]
    return [(screened_text(_in_context(entry)), screened_text(entry.sql)) for entry in near]


def _distance(words: Sequence[str], other: Sequence[str]) -> float:
    return 1 - len({*words} & {*other}) / max(len({*words} | {*other}), 1)


def _in_context(entry: Entry) -> str:
    text = entry.question
    if entry.history:
        text += f" (following up “{entry.history[-1][0]}”)"
    if entry.today and re.search(r"(?<!\d)(19|20)\d\d", entry.sql):
        text += f" (asked on {entry.today})"
    return text
