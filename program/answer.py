"""What asking a question returns."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import dspy

from sorgu.database import Result
from sorgu.errors import QueryError
from sorgu.retrievers.found import Found

Status = Literal["answered", "empty", "declined", "failed"]


@dataclass
class Attempt:
    """One query that was tried."""

    sql: str
    written: str  # as the model wrote it, before mending
    problem: str = ""  # why it is no answer, in words for the model and the user
    logprob: float | None = field(default=None, repr=False)
    edits: int = field(default=0, repr=False)  # revisions made to `written`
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
    def of(
        cls,
        question: str,
        english: str,
        found: Found,
        outcome: Outcome,
        attempts: list[Attempt],
        model: str,
    ) -> "Answer":
        chosen, ran = outcome.chosen, outcome.status in ("answered", "empty")
        result = chosen.result if chosen and chosen.result and ran else Result([], [])
        return cls(
            question=question,
            english=english,
            status=outcome.status,
            sql=chosen.sql if chosen and outcome.status != "declined" else None,
            rows=result.rows,
            truncated=result.truncated,
            confidence=chosen.confidence if chosen and ran else 0.0,
            reason=outcome.reason,
            tables=found.tables,
            context=found.context,
            scores=found.scores,
            attempts=[
                Attempt(a.sql, a.written, a.problem, a.logprob)
                for a in attempts
                if not a.edits or a is chosen
            ],
            model=model,
        )

    def to_json(self) -> dict[str, Any]:
        """The fields as plain JSON values."""
        names = "question english status sql truncated confidence reason tables context model"
        return {name: self[name] for name in names.split()} | {
            "columns": list(self.rows.columns),
            "rows": [list(map(plain, row)) for row in self.rows.itertuples(False, None)],
            "attempts": [{"sql": each.sql, "problem": each.problem} for each in self.attempts],
        }


def plain(cell: Any) -> Any:
    """JSON has neither bytes nor infinity."""
    if isinstance(cell, bytes):
        return f"0x{cell.hex()}"
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
