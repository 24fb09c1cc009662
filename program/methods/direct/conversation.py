"""One call to the model; and another only for more tables, an error or a finding."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sorgu.errors import ModelError, RefusedError
from sorgu.message import Message
from sorgu.methods.direct.demos import Demo, demos_for
from sorgu.methods.direct.examine import examine
from sorgu.methods.direct.imitation import imitates
from sorgu.methods.direct.prompt import ask
from sorgu.methods.direct.replies import Intent, Said, understand
from sorgu.methods.direct.tables import next_likeliest, shown_tables, tables_named, whole_database
from sorgu.methods.model import Model
from sorgu.models.batch import PendingError
from sorgu.outcome import CUT_OFF, NO_ROWS, OFF_TOPIC, Attempt, Outcome, Status
from sorgu.prompts.overview import Shown
from sorgu.question import Question
from sorgu.sql.compare import same_rows

SEVERAL_READINGS = Message(
    "The question can be read in more than one way: choose one.",
    "Soru birden fazla şekilde anlaşılabilir; lütfen birini seçin.",
    "several_readings",
)
_NO_QUERY = {
    Intent.NEED_TABLES: "No more tables can be shown.",
    Intent.PROSE: "The reply holds no query.",
}


def answer(question: Question, model: Model) -> Outcome:
    demos = demos_for(question, model)
    return _Conversation(question, model, demos, shown_tables(question, model, demos)).answer()


def prepare(question: Question, model: Model) -> None:
    if imitates(model, demos_for(question, model)) or not whole_database(question, model):
        _ = question.found


@dataclass
class _Conversation:
    question: Question
    model: Model
    demos: list[Demo]
    shown: Shown
    attempts: list[Attempt] = field(default_factory=list)
    follows_up: bool = False
    may_ask_for_tables: bool = True

    def answer(self) -> Outcome:
        faulty: list[Attempt] = []
        for _ in range(self.question.settings.repairs + 1):
            said, readings = self._ask(faulty)
            gives_up = said.intent in (Intent.DECLINE, Intent.NEED_TABLES)
            if gives_up and self._show_more(said.words, or_likeliest=True):
                said, readings = self._ask(faulty)
            # A model that has been told once that it gave no query means it.
            insists = any(a.problem in _NO_QUERY.values() for a in faulty)
            if said.intent is Intent.DECLINE or (insists and said.intent in _NO_QUERY):
                has_reason = said.words and said.intent is not Intent.NEED_TABLES
                return self._outcome("declined", said.words if has_reason else OFF_TOPIC)
            if said.intent is Intent.ASK_USER:
                return self._outcome("unsure", said.words)
            if refused := _refusal(readings):
                return self._outcome("declined", refused.problem)
            if readings[0].result:  # the others are less likely, and cannot stand in for it
                return self._settle([attempt for attempt in readings if attempt.result])
            faulty.append(readings[0])
            lacks_table = readings[0].problem.startswith("no such table")
            self._show_more(readings[0].sql, or_likeliest=lacks_table)
        last = faulty[-1]
        status: Status = "declined" if isinstance(last.error, RefusedError) else "failed"
        return self._outcome(status, last.problem, last)

    def _ask(self, faulty: Sequence[Attempt]) -> tuple[Said, list[Attempt]]:
        """What the model says, and each of its queries as it ran."""
        question = self.question
        reply = ask(question, self.model, self.demos, self.shown, faulty)
        said = understand(reply.text, question.database.dialect)
        self.follows_up |= said.follows_up and bool(question.history)
        if said.intent in _NO_QUERY:
            return said, [Attempt(reply.text, reply.text, _NO_QUERY[said.intent])]
        if not reply.is_complete and said.queries:
            readings = [Attempt(said.queries[0], said.queries[0], CUT_OFF)]
        else:
            readings = [examine(sql, question) for sql in said.queries]
        self.attempts += readings
        return said, readings

    def _show_more(self, text: str, *, or_likeliest: bool) -> bool:
        """Once: add the unseen tables that `text` names, or else the next likeliest ones."""
        if self.shown.is_whole or not self.may_ask_for_tables:
            return False
        named = tables_named(text, self.question.catalog)
        seen = set(self.shown.tables).difference(self.shown.narrowed)
        unseen = [table for table in named if table.name not in seen]
        if not unseen and or_likeliest:
            unseen = next_likeliest(self.question, self.shown)
        if not unseen:
            return False
        self.may_ask_for_tables = False
        self.shown = shown_tables(self.question, self.model, self.demos, [*named, *unseen])
        return True

    def _settle(self, readings: list[Attempt]) -> Outcome:
        """The outcome of queries that ran."""
        choices = _with_different_rows(readings)
        if len(choices) > 1:
            return self._outcome("unsure", SEVERAL_READINGS, choices[0], choices=choices)
        chosen = self._reconsidered(choices[0])
        if chosen.result and not chosen.result.records:
            return self._outcome("empty", NO_ROWS, chosen)
        return self._outcome("answered", chosen=chosen)

    def _reconsidered(self, attempt: Attempt) -> Attempt:
        """Findings go back to the model once. This query stands unless the next one runs."""
        if not attempt.findings or not self.question.settings.repairs:
            return attempt
        attempt.problem = " ".join(attempt.findings)
        try:
            _, readings = self._ask([attempt])
        except PendingError:
            raise
        except ModelError:  # an answer is in hand, and it names its findings
            return attempt
        return readings[0] if readings and readings[0].result else attempt

    def _outcome(
        self, status: Status, reason: str = "", chosen: Attempt | None = None, **more: Any
    ) -> Outcome:
        return Outcome(
            status,
            reason,
            chosen,
            attempts=self.attempts,
            context=self.shown.tables,
            follows_up=self.follows_up,
            **more,
        )


def _refusal(attempts: Sequence[Attempt]) -> Attempt | None:
    return next((attempt for attempt in attempts if attempt.error and attempt.error.final), None)


def _with_different_rows(attempts: Sequence[Attempt]) -> list[Attempt]:
    kept: list[Attempt] = []
    for attempt in attempts:
        results = [earlier.result for earlier in kept if earlier.result]
        assert attempt.result
        if not any(same_rows(result.records, attempt.result.records) for result in results):
            kept.append(attempt)
    return kept
