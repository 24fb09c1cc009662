"""Mend and run the queries that a model wrote, and find what is wrong with each."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from sorgu.database import Database, Result
from sorgu.errors import QueryError
from sorgu.methods.assisted import shorthand
from sorgu.methods.assisted.candidate import Candidate
from sorgu.methods.assisted.judge import Judge
from sorgu.methods.assisted.mend import mend
from sorgu.methods.assisted.mend.joins import unjoined
from sorgu.methods.assisted.review import Review, explain
from sorgu.methods.assisted.revise import revisions
from sorgu.outcome import NO_ROWS
from sorgu.settings import Settings
from sorgu.sql.parse import parse_query
from sorgu.sql.usage import usage
from sorgu.task import Task

_SURE = -0.3  # a query with this log-probability is not revised
_PATIENCE = 2.0  # seconds that the database may spend on a question's second guesses


@dataclass
class Trial:
    """Without a `task` nothing is mended or judged, as in the published method."""

    database: Database
    settings: Settings
    task: Task | None
    revised: int = 8  # how many revisions are run
    filters: set[tuple[str, str | float]] = field(default_factory=set)  # later queries keep these
    _outcomes: dict[str, Result | QueryError] = field(default_factory=dict)

    def attempts(self, written: Iterable[Candidate]) -> list[Candidate]:
        """The queries as tried. Doubtful beams are followed by their revisions."""
        tried: list[Candidate] = []
        end = time.monotonic() + _PATIENCE
        for attempt in written:
            if time.monotonic() < end or all(each.problem for each in tried):
                tried.append(attempt if attempt.problem else self._try(attempt))
        likeliest = max((a.logprob for a in tried if a.logprob is not None), default=0.0)
        if self.task and self.settings.revise and self.settings.mend and likeliest < _SURE:
            for attempt in revisions(tried, Judge(self.task, tried), self.revised):
                if (left := end - time.monotonic()) > 0:
                    attempt.sql = shorthand.translate(attempt.sql, self.database.dialect)
                    tried.append(self._try(attempt, left))
        return tried

    def best(self, tried: list[Candidate]) -> Candidate:
        usable = [attempt for attempt in tried if attempt.problem in ("", NO_ROWS)]
        if not usable or not self.task:
            return tried[0]
        return Judge(self.task, tried).choose(usable)

    def _try(self, attempt: Candidate, timeout: float | None = None) -> Candidate:
        task = self.task
        if task and self.settings.mend:
            attempt.sql = mend(attempt.sql, task)
        if task:
            self._read(attempt, task)
        if attempt.sql not in self._outcomes:
            try:
                self._outcomes[attempt.sql] = self.database.run(attempt.sql, timeout=timeout)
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

    def _read(self, attempt: Candidate, task: Task) -> None:
        with suppress(QueryError):  # running it will say why
            tree = parse_query(sql := attempt.sql, self.database.dialect)
            attempt.usage = attempt.usage or usage(tree, task.catalog)
            # A join of every row with every row could run until the time limit.
            if (bare := unjoined(tree, task)) and not self.database.fault(sql):
                self._outcomes[sql] = QueryError(f"The join of {bare} has no ON condition.", sql)

    def _objection(self, attempt: Candidate, task: Task) -> str:
        """Why a query that ran is still no answer."""
        assert attempt.usage
        checked = Review(attempt.usage, task)
        guessed = attempt.logprob is not None  # a beam or its revision, which gets less trust
        if ignored := checked.ignored or checked.unused_names * guessed:
            return f"The query ignores {', '.join(ignored)} from the question."
        if guessed and (secrets := checked.unasked_secrets):
            return f"The query uses {secrets[0]}, which the question does not ask for."
        if self.filters - checked.filters:
            return "The query drops or changes a filter that the question asks for."
        return ""
