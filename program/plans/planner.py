"""From a question to ranked queries: read, link, search, write."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from sorgu.plans.combined import combined_mentions
from sorgu.plans.guessing import Guesser
from sorgu.plans.mentions import find_mentions
from sorgu.plans.reading import Reading
from sorgu.plans.schema import Schema
from sorgu.plans.search import Candidate, Search
from sorgu.plans.sentence import Sentence
from sorgu.plans.write import write_plan
from sorgu.retrievers.found import Value


@dataclass(frozen=True)
class Query:
    sql: str
    candidate: Candidate
    reading: Reading


def read(
    text: str,
    schema: Schema,
    today: date,
    named: Iterable[Value] = (),
    guess: Guesser | None = None,
    earlier: Query | None = None,
) -> Reading:
    """`named` are the stored values that `text` spells out, and `earlier` the turn before it."""
    periods = earlier.reading.sentence.all_periods if earlier else None
    sentence = Sentence(text, today, schema.names.by_sense, periods)
    mentions = find_mentions(sentence, schema, named, guess)
    mentions += list(combined_mentions(mentions, sentence, schema))
    return Reading(sentence, schema, mentions, earlier.candidate.plan.root if earlier else "")


def queries(
    reading: Reading, weights: Mapping[str, float], earlier: Query | None = None
) -> Iterator[Query]:
    """The different queries that the question may mean, likeliest first."""
    sentence, seen = reading.sentence, set()
    for candidate in Search(reading, weights, earlier.candidate if earlier else None).ranked():
        said = _lifting(sentence)
        if earlier and candidate.follows_up:
            said = f"{_lifting(earlier.reading.sentence)} {said}"
        sql = write_plan(
            candidate.plan, reading.schema, said, sentence.today, english=sentence.english
        )
        if sql not in seen:
            seen.add(sql)
            yield Query(sql, candidate, reading)


def _lifting(sentence: Sentence) -> str:
    """The words that may lift a standing rule. "İptaller hariç" only repeats one."""
    clauses = {token.clause for token in sentence.tokens if "except" in token.cues}
    clauses -= {token.clause for token in sentence.tokens if "include" in token.cues}
    kept = (token for token in sentence.tokens if token.clause not in clauses)
    return " ".join(sentence.text[slice(*token.word.span)] for token in kept)
