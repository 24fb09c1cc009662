"""Answer from the queries that users asked sorgu to remember, or offer them as examples."""

from dataclasses import replace

from sorgu.errors import QueryError
from sorgu.knowledge.remembered import Entry, RememberedQueries
from sorgu.knowledge.remembered.patterns import Asked
from sorgu.knowledge.remembered.search import examples_for, queries_for
from sorgu.message import Message
from sorgu.outcome import NO_ROWS, Attempt, Outcome
from sorgu.question import Question
from sorgu.retrievers.examples import Solved
from sorgu.sql.compare import same_rows
from sorgu.sql.empty import is_empty
from sorgu.sql.parse import parse_query

REMEMBERED = Message(
    "This question's query was remembered.", "Bu sorunun sorgusu kayıtlıydı.", "remembered"
)
_EXAMPLES = 2
_LONGEST_REPORT = 3000
_MOST_RUN = 3  # of the patterns that fit one question


def recall(question: Question) -> Outcome | None:
    """Answer from the remembered patterns that fit, if they still run and all agree."""
    entries = _entries(question)
    if not entries or question.hint:  # only a model can heed a hint
        return None
    earlier_sql = question.history[-1].sql if question.history else None
    asked = Asked(text=question.text, today=question.today, earlier_sql=earlier_sql)
    database = question.database
    queries = queries_for(asked, entries, question.catalog, database.dialect, question.index.values)
    try:
        results = [database.run(sql) for sql in queries[:_MOST_RUN]]
    except QueryError:
        return None
    if not results or not all(same_rows(results[0].records, r.records) for r in results[1:]):
        return None
    sql, result = queries[0], results[0]
    if is_empty(parse_query(sql, database.dialect), result.records):
        chosen = Attempt(sql, sql, result=replace(result, records=[]))
        return Outcome("empty", NO_ROWS, chosen, confidence=1.0)
    return Outcome("answered", REMEMBERED, Attempt(sql, sql, result=result), confidence=1.0)


def similar_examples(question: Question, longest: int = _LONGEST_REPORT) -> list[Solved]:
    """The nearest remembered queries, then saved reports of up to `longest` characters.

    Any that the schema or `exclude=` has outdated is left out.
    """
    compile_error = question.database.compile_error
    near = examples_for(question.text, _entries(question), _EXAMPLES)
    pairs = [(text, sql) for text, sql in near if not compile_error(sql)]
    reports = question.glossary.examples_for(question.text, compile_error, question.today)
    pairs += [(title, sql) for title, sql in reports if len(sql) <= longest]
    return [Solved(text, sql) for text, sql in pairs[:_EXAMPLES]]


def _entries(question: Question) -> list[Entry]:
    return RememberedQueries(question.database).entries() if question.settings.remembered else []
