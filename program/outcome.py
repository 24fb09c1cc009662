"""What a method hands back: the queries that it tried, and the one that stands."""

from dataclasses import dataclass, field
from typing import Literal

from sorgu.database import Result
from sorgu.errors import QueryError
from sorgu.message import Message
from sorgu.retrievers.found import Found

Status = Literal["answered", "empty", "unsure", "declined", "failed"]

NO_ROWS = Message("The query returned no rows.", "Bu koşullara uyan kayıt yok.", "no_rows")
CUT_OFF = Message(
    "The query was cut off before its end.", "Sorgu tamamlanamadan kesildi.", "cut_off"
)
OFF_TOPIC = Message(
    "The database does not seem to hold what the question asks about.",
    "Veritabanında bu soruyu yanıtlayacak bilgi görünmüyor.",
    "off_topic",
)


@dataclass
class Attempt:
    """One query that was tried."""

    sql: str
    written: str  # as the model wrote it
    problem: str = ""  # why it is no answer, in words for the model and the user
    result: Result | None = field(default=None, repr=False, kw_only=True)
    error: QueryError | None = field(default=None, repr=False, kw_only=True)
    changes: list[Message] = field(default_factory=list, repr=False, kw_only=True)
    findings: list[Message] = field(default_factory=list, repr=False, kw_only=True)


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str = ""  # a Message, unless the model or the engine worded it
    chosen: Attempt | None = None  # under "unsure", the best guess
    choices: list[Attempt] = field(default_factory=list)  # under "unsure"; each has run
    confidence: float | None = None
    attempts: list[Attempt] = field(default_factory=list)
    context: list[str] = field(default_factory=list)  # the tables that the model was shown
    found: Found | None = None  # if the method used retrieval
    english: str = ""
    follows_up: bool = False
    unknown_words: list[str] = field(default_factory=list)
