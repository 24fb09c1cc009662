"""Mend and run the queries that a model wrote, and find what is wrong with each."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sorgu import judge
from sorgu.answer import Attempt
from sorgu.checks import explain, review
from sorgu.database import Database, Result
from sorgu.errors import QueryError
from sorgu.revise import revisions
from sorgu.settings import Settings
from sorgu.sql.mend import mend
from sorgu.task import Task

NO_ROWS = "The query returned no rows."
CUT_OFF = "The query was cut off before its end."

_SURE = -1.0  # a query with this log-probability is not revised
_REVISED = 2  # queries revised in each of two passes


@dataclass
class Trial:
    """Without a `task` nothing is mended or judged, as in the published method."""

    database: Database
    settings: Settings
    task: Task | None
    filters: set[tuple[str, str]] = field(default_factory=set)  # that a later query must keep
    _outcomes: dict[str, Result | QueryError] = field(default_factory=dict)

    def attempts(self, written: Iterable[Attempt]) -> list[Attempt]:
        """The queries as tried. Doubtful beams are followed by their revisions."""
        tried = [attempt if attempt.problem else self._try(attempt) for attempt in written]
        likeliest = max((a.logprob for a in tried if a.logprob is not None), default=0.0)
        if self.task and self.settings.revise and likeliest < _SURE:
            for _ in range(2):
                tried += self._revise(tried, self.task)
        return tried

    def best(self, tried: list[Attempt]) -> Attempt:
        usable = [attempt for attempt in tried if attempt.problem in ("", NO_ROWS)]
        if not usable or not self.task:
            return tried[0]
        return judge.choose(usable, self.task)

    def _revise(self, tried: list[Attempt], task: Task) -> list[Attempt]:
        ran = [attempt for attempt in tried if attempt.result]
        known, new = {attempt.sql for attempt in tried}, []
        for source in sorted(ran, key=lambda attempt: -judge.score(attempt, task))[:_REVISED]:
            for sql in revisions(source.sql, task):
                edits = source.edits + 1
                attempt = self._try(Attempt(sql, source.written, "", source.logprob, edits))
                if attempt.result and attempt.sql not in known:
                    known.add(attempt.sql)
                    new.append(attempt)
        return new

    def _try(self, attempt: Attempt) -> Attempt:
        task = self.task
        if task and self.settings.mend:
            attempt.sql = mend(attempt.sql, task)
        if attempt.sql not in self._outcomes:
            try:
                self._outcomes[attempt.sql] = self._run(attempt.sql)
            except QueryError as error:
                self._outcomes[attempt.sql] = error
        outcome = self._outcomes[attempt.sql]
        if isinstance(outcome, QueryError):
            attempt.error = outcome
            attempt.problem = explain(outcome, task) if task else str(outcome)
        else:
            attempt.result = outcome
            objection = self._objection(attempt, task) if task else ""
            attempt.problem = objection or ("" if outcome.records else NO_ROWS)
        return attempt

    def _run(self, sql: str) -> Result:
        # Checked first, because a join of every row with every row can run until the time limit.
        if self.task and not self.database.fault(sql) and (bare := review(sql, self.task).unjoined):
            raise QueryError(f"The join of {bare[0]} has no ON condition.", sql)
        return self.database.run(sql)

    def _objection(self, attempt: Attempt, task: Task) -> str:
        """Why a query that ran is still no answer."""
        checked = review(attempt.sql, task)
        guessed = attempt.logprob is not None  # a beam or its revision, which gets less trust
        if ignored := checked.ignored or checked.unused_names * guessed:
            return f"The query ignores {', '.join(ignored)} from the question."
        if guessed and (secrets := checked.unasked_secrets):
            return f"The query uses {secrets[0]}, which the question does not ask for."
        if self.filters - checked.filters:
            return "The query drops or changes a filter that the question asks for."
        return ""
