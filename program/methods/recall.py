"""Answer from the queries that users asked sorgu to remember, or offer them as examples."""

from contextlib import suppress

from sorgu.errors import QueryError
from sorgu.knowledge.memory import Memory, wording
from sorgu.message import Message
from sorgu.outcome import Attempt, Outcome, Status
from sorgu.question import Question
from sorgu.retrievers.examples import Solved, by_subject
from sorgu.retrievers.linker.linker import Linker
from sorgu.services import service_errors

REMEMBERED = Message(
    "This question's query was remembered.", "Bu sorunun sorgusu kayıtlıydı.", "remembered"
)
_EXAMPLES = 2


def recall(question: Question) -> Outcome | None:
    """Answer a remembered question by its own query, unless that no longer runs."""
    for solved in _remembered(question):
        if wording(solved.question) == wording(question.text):
            with suppress(QueryError):
                result = question.database.run(solved.sql)
                status: Status = "answered" if result.records else "empty"
                chosen = Attempt(solved.sql, solved.sql, result=result)
                return Outcome(status, REMEMBERED, chosen, confidence=1.0)
    return None


def similar_examples(question: Question) -> list[Solved]:
    """The user's nearest examples, without any that the schema or `exclude=` has outdated."""
    remembered = _remembered(question)
    if not remembered or not isinstance(question.index.retriever, Linker):
        return []
    with service_errors():
        near = by_subject(remembered, question.text, question.index.retriever.cache, _EXAMPLES)
    return [solved for solved in near if not question.database.compile_error(solved.sql)]


def _remembered(question: Question) -> list[Solved]:
    if not question.settings.remembered:
        return []
    return [Solved(*pair) for pair in Memory(question.database.name).pairs()]
