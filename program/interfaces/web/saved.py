"""What the page keeps on the server between visits. None of it has a place for a result's rows."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from sorgu.interfaces.web.messages import QuestionText, SqlText, Wording
from sorgu.outcome import Status

MAX_EARLIER = 5
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
TurnId = Annotated[int, Field(ge=0, lt=2**53)]  # the millisecond of asking, so two tabs can add


class SavedTurn(BaseModel):
    id: TurnId
    question: QuestionText
    status: Status | Literal["interrupted", "cancelled", "error"]
    sql: SqlText | None = None
    source: Literal["asked", "picked", "edited", "saved"] = "asked"  # of the SQL
    wording: Wording | None = None
    continues: TurnId | None = None
    result: str = ""  # the id of a held result
    error: str = ""  # a code


class Conversation(BaseModel):
    id: str
    title: str
    saved_at: datetime


class Pin(BaseModel):
    id: Key
    question: QuestionText
    earlier: list[QuestionText] = Field(default=[], max_length=MAX_EARLIER)  # that it continues
    sql: SqlText | None = None  # where the user picked or wrote the query
    day: date | None = None  # on which they did
