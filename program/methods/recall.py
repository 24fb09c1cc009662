"""Answer from the queries that users asked sorgu to remember, or offer them as examples."""

from dataclasses import replace

from sorgu.errors import QueryError
from sorgu.knowledge.remembered import Entry, RememberedQueries
from sorgu.knowledge.remembered.patterns import Asked
from sorgu.knowledge.remembered.search import examples_for, queries_for
from sorgu.knowledge.remembered.wording import wording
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
_MOST_RUN = 3  # of the patterns that fit one question; with more, it goes to the model


def recall(question: Question) -> Outcome | None:
    """Answer from the remembered patterns that fit, if they still run and all agree."""
    entries = _entries(question)
    if not entries or question.hint:  # only a model can heed a hint
        return None
    database = question.database
    follow_ups = _queries(question, [entry for entry in entries if entry.history])
    queries = follow_ups or _queries(question, [entry for entry in entries if not entry.history])
    if len(queries) > _MOST_RUN:
        return None
    try:
        results = [database.run(sql) for sql in queries]
    except QueryError:
        return None
    if not results or not all(same_rows(results[0].records, r.records) for r in results[1:]):
        return None
    sql, result = queries[0], results[0]
    chosen = Attempt(sql, sql, result=result)
    outcome = Outcome("answered", REMEMBERED, chosen, confidence=1.0, follows_up=bool(follow_ups))
    if is_empty(parse_query(sql, database.dialect), result.records):
        chosen.result = replace(result, records=[])
        return replace(outcome, status="empty", reason=NO_ROWS)
    return outcome


def similar_examples(question: Question) -> list[Solved]:
    """The nearest remembered queries, without any that the schema or `exclude=` has outdated."""
    near = examples_for(question.text, _entries(question), _EXAMPLES)
    return [Solved(text, sql) for text, sql in near if not question.database.compile_error(sql)]


def saved_reports(question: Question) -> list[Solved]:
    """The nearest of the glossary's examples. They may be too long for a small model."""
    compile_error = question.database.compile_error
    near = question.glossary.examples_for(question.text, compile_error, question.today, _EXAMPLES)
    return [Solved(title, sql) for title, sql in near if _may_help(title, question)]


def _queries(question: Question, entries: list[Entry]) -> list[str]:
    earlier_sql = question.history[-1].sql if question.history else None
    asked = Asked(text=question.text, today=question.today, earlier_sql=earlier_sql)
    index = question.index
    return queries_for(asked, entries, index.catalog, index.database.dialect, index.values)


def _entries(question: Question) -> list[Entry]:
    if not question.settings.remembered:
        return []
    entries = RememberedQueries(question.database).entries()
    return [entry for entry in entries if _may_help(entry.question, question)]


def _may_help(saved: str, question: Question) -> bool:
    """In an evaluation, no question may meet its own answer."""
    return not question.is_on_test or wording(saved) != wording(question.text)
