"""What asking a question returns."""

from dataclasses import dataclass
from html import escape
from typing import Any, Self

import dspy
import pandas as pd

from sorgu.database import Result
from sorgu.errors import InputError
from sorgu.message import Message
from sorgu.outcome import NO_ROWS, Attempt, Outcome
from sorgu.presentation import notebook
from sorgu.question import Question
from sorgu.retrievers.found import Found
from sorgu.retrievers.language import detect
from sorgu.retrievers.shared import Shared
from sorgu.tabular import table_json

DOUBTFUL = 0.5
_NOTEBOOK_ROWS = 30
_PLAIN_FIELDS = (
    "question english follows_up status sql explanation changes findings unknown_words truncated "
    "confidence reason tables context model"
).split()

_UNANSWERED = {
    "unsure": Message("Unsure", "Emin değilim"),
    "declined": Message("Declined", "Yanıtlanmadı"),
    "failed": Message("Failed", "Başarısız"),
}
_CONFIDENCE = Message("Confidence {percent}%", "Güven %{percent}")
_LOW_CONFIDENCE = Message(
    "Confidence {percent}%, so check the query", "Güven %{percent}; sorguyu kontrol edin"
)
_CUT = Message("The result was cut at {rows:,} rows", "Sonuç {rows} satırda kesildi")


@dataclass(frozen=True)
class Choice:
    """One reading of a question whose answer is unsure."""

    sql: str
    explanation: str
    rows: pd.DataFrame
    truncated: bool
    changes: list[Message]
    findings: list[Message]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | table_json(self.rows)


class Answer(dspy.Prediction):
    """A `dspy.Prediction` with the same fields whatever the outcome; docs/python.md lists them."""

    @classmethod
    def of(cls, question: Question, outcome: Outcome, model: str) -> Self:
        chosen = None if outcome.status == "declined" else outcome.chosen
        shown = _as_choice(question, chosen or Attempt("", ""))
        has_rows = outcome.status in ("answered", "empty")
        read = [table.name for table in question.tables_read(shown.sql)]
        answer = cls(
            question=question.text,
            english=outcome.english,
            follows_up=outcome.follows_up,
            periods=[period for period in question.periods if period.sure],
            status=outcome.status,
            sql=shown.sql or None,
            explanation=shown.explanation,
            rows=shown.rows if has_rows else Result([], []).rows,
            truncated=shown.truncated and has_rows,
            changes=shown.changes,
            findings=shown.findings,
            choices=[_as_choice(question, attempt) for attempt in outcome.choices],
            unknown_words=outcome.unknown_words,
            confidence=outcome.confidence,
            reason=outcome.reason,
            tables=outcome.found.tables if outcome.found else read,
            context=outcome.context,
            attempts=[Attempt(a.sql, a.written, a.problem) for a in outcome.attempts],
            model=model,
        )
        answer._origin = _Origin(question, outcome.found, used_retrieval=bool(outcome.found))
        return answer

    @property
    def found(self) -> Found:
        """What retrieval finds. Where the answer needed none, it is done now."""
        return self._origin.retrieval()

    @property
    def used_retrieval(self) -> bool:
        return self._origin.used_retrieval

    @property
    def chart(self) -> dict[str, Any] | None:
        """The chart that the page would show, as a plotly figure, if one suits the rows."""
        question = self._origin.question
        if not question or self.status != "answered" or self.truncated:
            return None
        language = "tr" if question.language == "tr" else "en"
        dialect, units = question.database.dialect, question.glossary.units
        return notebook.chart_figure(
            self.rows, self.sql, question.catalog, dialect, language, units
        )

    def __getitem__(self, name: str) -> Any:
        return self.found if name == "found" else super().__getitem__(name)

    def copy(self, **changed: Any) -> Self:
        other = super().copy(**changed)
        other._origin = self._origin
        return other

    def choose(self, index: int) -> Self:
        """The answer that `choices[index]` gives, for showing and for `history`."""
        if not 0 <= index < len(self.choices):
            raise InputError(f"There is no choice {index}: this answer has {len(self.choices)}.")
        choice = self.choices[index]
        status, reason = ("empty", NO_ROWS) if choice.rows.empty else ("answered", "")
        return self.copy(**vars(choice), status=status, reason=reason, choices=[], confidence=None)

    def to_json(self) -> dict[str, Any]:
        """The fields as plain JSON values."""
        return {
            **{name: self[name] for name in _PLAIN_FIELDS},
            **table_json(self.rows),
            "periods": [
                {
                    "words": period.words,
                    "start": period.start and period.start.isoformat(),
                    "end": period.end and period.end.isoformat(),
                }
                for period in self.periods
            ],
            "choices": [choice.to_json() for choice in self.choices],
            "attempts": [{"sql": tried.sql, "problem": tried.problem} for tried in self.attempts],
        }

    def summary(self) -> str:
        """The outcome, what to beware of, the confidence and the model, in a line.

        It is Turkish for a Turkish question, but for what an engine or the guard has worded.
        """
        code = detect.language(self.question)
        notes = [self.reason, *self.findings, *self.changes]
        parts = [note.text(code) if isinstance(note, Message) else note for note in notes]
        if self.status in _UNANSWERED:
            parts[0] = f"{_UNANSWERED[self.status].text(code)}: {parts[0]}"
        elif self.confidence is not None:
            wording = _LOW_CONFIDENCE if self.confidence < DOUBTFUL else _CONFIDENCE
            parts.append(wording.text(code).format(percent=round(100 * self.confidence)))
        if self.truncated:
            parts.append(_CUT.text(code).format(rows=len(self.rows)))
        sentences = [part if part.endswith((".", "?")) else f"{part}." for part in parts if part]
        return " ".join([*sentences, f"Model: {self.model}"])

    def _ipython_display_(self) -> None:
        notebook.display_answer(repr(self), self._repr_html_(), self.chart)

    def _repr_html_(self) -> str:
        parts = []
        if self.status == "unsure":
            items = "".join(f"<li>{escape(choice.explanation)}</li>" for choice in self.choices)
            parts.append(f'<ol start="0">{items}</ol>')
        else:
            parts.append(f"<p>{escape(self.explanation)}</p><pre>{escape(self.sql or '')}</pre>")
        if self.status == "answered":
            parts.append(self.rows.to_html(index=False, max_rows=_NOTEBOOK_ROWS))
        return "".join(parts) + f"<p>{escape(self.summary())}</p>"


@dataclass
class _Origin(Shared):
    """What an answer needs for the parts that are worked out on access."""

    question: Question | None
    found: Found | None
    used_retrieval: bool

    def retrieval(self) -> Found:
        if self.found:
            return self.found
        assert self.question
        return self.question.found

    def __getstate__(self) -> dict[str, Any]:
        """Without the question, which holds an open database."""
        return vars(self) | {"question": None, "found": self.retrieval()}


def _as_choice(question: Question, attempt: Attempt) -> Choice:
    result = attempt.result or Result([], [])
    return Choice(
        sql=attempt.sql,
        explanation=question.explain(attempt.sql) if attempt.result else "",
        rows=result.rows,
        truncated=result.truncated,
        changes=attempt.changes,
        findings=attempt.findings,
    )
