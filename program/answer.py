"""What asking a question returns."""

from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, Literal

import dspy

from sorgu.database import Result
from sorgu.errors import QueryError
from sorgu.sql.usage import Usage
from sorgu.tabular import table_json

if TYPE_CHECKING:
    from sorgu.stages import Case

DOUBTFUL = 0.5

Status = Literal["answered", "empty", "declined", "failed"]


@dataclass
class Attempt:
    """One query that was tried."""

    sql: str
    written: str  # as the model wrote it, before mending
    problem: str = ""  # why it is no answer, in words for the model and the user
    logprob: float | None = field(default=None, repr=False)
    revised: bool = field(default=False, repr=False)  # it was found by editing `written`
    usage: Usage | None = field(default=None, repr=False)
    features: dict[str, float] = field(default_factory=dict, repr=False)
    result: Result | None = field(default=None, repr=False)
    error: QueryError | None = field(default=None, repr=False)
    confidence: float | None = None


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str = ""
    chosen: Attempt | None = None


class Answer(dspy.Prediction):
    """A `dspy.Prediction` with the same fields whatever the outcome."""

    @classmethod
    def of(cls, case: "Case", outcome: Outcome, attempts: list[Attempt], model: str) -> "Answer":
        chosen, ran = outcome.chosen, outcome.status in ("answered", "empty")
        result = chosen.result if chosen and chosen.result and ran else Result([], [])
        return cls(
            question=case.question,
            english=case.english,
            follows_up=case.follows_up,
            status=outcome.status,
            sql=chosen.sql if chosen and outcome.status != "declined" else None,
            rows=result.rows,
            truncated=result.truncated,
            confidence=chosen.confidence if chosen and ran else 0.0,
            reason=outcome.reason,
            tables=case.found.tables,
            context=case.found.context,
            found=case.found,
            attempts=[
                Attempt(a.sql, a.written, a.problem, a.logprob)
                for a in attempts
                if not a.revised or a is chosen
            ],
            model=model,
        )

    def to_json(self) -> dict[str, Any]:
        """The fields as plain JSON values."""
        names = "question english follows_up status sql truncated confidence reason tables context"
        return {
            **{name: self[name] for name in (*names.split(), "model")},
            **table_json(self.rows),
            "attempts": [{"sql": each.sql, "problem": each.problem} for each in self.attempts],
        }

    def summary(self) -> str:
        """The outcome, the confidence and the model, in a line."""
        parts = [self.reason.rstrip(".")]
        if self.status in ("declined", "failed"):
            parts = [f"{self.status.capitalize()}: {parts[0]}"]
        elif self.confidence is not None:
            doubt = ", so check the query" * (self.confidence < DOUBTFUL)
            parts.append(f"Confidence {self.confidence:.0%}{doubt}")
        if self.truncated:
            parts.append(f"The result was cut at {len(self.rows):,} rows")
        return ". ".join([*filter(None, parts), f"Model: {self.model}"])

    def _repr_html_(self) -> str:
        table = self.rows.to_html(index=False, max_rows=30) if self.status == "answered" else ""
        return f"<pre>{escape(self.sql or '')}</pre>{table}<p>{escape(self.summary())}</p>"
