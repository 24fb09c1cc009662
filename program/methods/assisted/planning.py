"""The plans for a question, after those for the turns before it."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

from sorgu.errors import QueryError
from sorgu.index import Index
from sorgu.plans.guessing import Guesser
from sorgu.plans.planner import Query, queries, read
from sorgu.plans.reading import Reading
from sorgu.plans.schema import Schema
from sorgu.question import Question, Turn
from sorgu.services import service_errors
from sorgu.sql.compare import holds_gold

KEPT = 30  # queries for each question
_TRIED_FOR_A_TURN = 5

_lock = threading.Lock()
_known: WeakKeyDictionary[Index, tuple[Schema, Guesser]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Plans:
    reading: Reading
    queries: list[Query]  # likeliest first
    has_lost_the_thread: bool  # no plan gives the result of the earlier turn's own SQL


def schema_of(index: Index) -> tuple[Schema, Guesser]:
    """Built once for each index. The guesser loads the embedder only when it is first asked."""
    with _lock:
        if index not in _known or _known[index][0].catalog is not index.catalog:
            schema = Schema(index.catalog, index.glossary, index.database.dialect)
            embed_words = partial(index.vectors.embedder.embed, role="query")
            embed_names = partial(index.vectors.embed, "plans", role="query")
            _known[index] = (
                schema,
                Guesser(embed_words, embed_names, sorted(schema.names.plain_words)),
            )
        return _known[index]


def plans_for(question: Question, *, guess: bool = True) -> Plans:
    """Without `guess`, only the lexicon and the glossary link words, and no embedder is loaded."""
    schema, guesser = schema_of(question.index)
    weights = question.index.weights["plans"]

    def ranked(text: str, earlier: Query | None, count: int) -> tuple[Reading, list[Query]]:
        named = question.index.values.named_in(text)
        with service_errors():
            reading = read(text, schema, question.today, named, guesser if guess else None, earlier)
        return reading, list(islice(queries(reading, weights, earlier), count))

    earlier, is_lost = None, False
    for turn in question.history:
        _, found = ranked(turn.question, earlier, _TRIED_FOR_A_TURN)
        matching = _matching(turn, found, question)
        earlier, is_lost = matching or next(iter(found), None), matching is None
    # A hint's words must be explained like the question's own, or the answer is unsure.
    text = f"{question.text} ({question.hint})" if question.hint else question.text
    return Plans(*ranked(text, earlier, KEPT), has_lost_the_thread=is_lost)


def _matching(turn: Turn, found: list[Query], question: Question) -> Query | None:
    """The plan that gave an earlier turn's answer, which the user may have picked."""
    same = next((query for query in found if query.sql == turn.sql), None)
    if same or not turn.sql:
        return same
    with suppress(QueryError):
        rows = question.database.run(turn.sql).records
        for query in found:
            if holds_gold(rows, question.database.run(query.sql).records):
                return query
    return None
