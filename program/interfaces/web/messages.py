"""The bodies of the HTTP API, from which its OpenAPI document is made."""

from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field

from sorgu.message import Message
from sorgu.outcome import Status
from sorgu.presentation import fields
from sorgu.presentation.charts import ChartKind
from sorgu.question import MAX_QUESTION
from sorgu.retrievers.found import TableScore, Value
from sorgu.sql.parse import MAX_LENGTH

MAX_HISTORY = 10
Language = Literal["tr", "en"]
QuestionText = Annotated[str, Field(max_length=MAX_QUESTION)]
SqlText = Annotated[str, Field(max_length=MAX_LENGTH)]


class Question(BaseModel):
    question: QuestionText


class Turn(Question):
    """An earlier question with its query; or with status "unsure" and what was asked back."""

    sql: SqlText | None = None
    status: Status | None = None
    reason: str = ""


class Ask(Question):
    hint: QuestionText = ""
    history: list[Turn] = Field(default=[], max_length=MAX_HISTORY)
    today: date | None = None
    language: Language | None = Field(default=None, description="Adds `view` and `wording`.")
    scores: bool = Field(default=True, description="If false, `why` never waits for retrieval.")


class Run(BaseModel):
    sql: SqlText
    language: Language | None = Field(default=None, description="Adds `view`.")
    result: str = Field(default="", description="A view's `result`: its rows, if still held.")


class Export(BaseModel):
    sql: SqlText
    format: Literal["csv", "xlsx"] = "csv"
    language: Language = "en"
    result: str = Field(default="", description="A view's `result`: its rows, if held and whole.")
    order: list[int] | None = Field(default=None, description="The held rows' positions, sorted.")
    readable: bool = Field(default=False, description="With a view's headers and labels.")


class Chart(BaseModel):
    kind: Literal["bar", "line", "scatter"]
    x: int  # column positions
    y: int


class Drawn(BaseModel):
    kind: ChartKind
    title: str
    figure: dict[str, Any]  # plotly's


class TableRead(BaseModel):
    name: str
    title: str
    description: str


class View(BaseModel):
    """What the page needs to show rows to a reader of one language."""

    result: str
    ran_at: datetime
    explanation: str
    empty: bool  # also of a sum over no rows
    masked: list[str]  # the titles of columns with secret cells
    tables: list[TableRead]
    fields: list[fields.Field]
    charts: list[Drawn]


class Rows(BaseModel):
    """Decimals, dates, binary cells and whole numbers from 2^53 up are given as text."""

    columns: list[str]
    types: list[str]
    rows: list[list[Any]]
    truncated: bool
    chart: Chart | None = None
    view: View | None = None


class Words(BaseModel):
    """A sentence in both languages. One without a code is a model's or an engine's own."""

    tr: str
    en: str
    code: str = ""

    @classmethod
    def of(cls, text: str) -> Self:
        if isinstance(text, Message):
            return cls(tr=text.turkish, en=text, code=text.code or "message")
        return cls(tr=text, en=text)


class WordedChoice(BaseModel):
    sql: str
    explanation: Words
    findings: list[Words]
    changes: list[Words]


class Period(BaseModel):
    words: str
    start: date | None
    end: date | None  # the first day after it


class Wording(BaseModel):
    """All that the page says of an answer besides its rows."""

    today: date  # from which its periods were counted
    reason: Words
    findings: list[Words]
    changes: list[Words]
    choices: list[WordedChoice]
    unknown_words: list[str]
    periods: list[Period]
    terms: list[str]
    confidence: float | None


class Why(BaseModel):
    tables: list[str]
    context: list[str]
    scores: list[TableScore]
    joins: list[str]
    values: list[Value]


class Tried(BaseModel):
    sql: str
    problem: str


class Choice(Rows):
    sql: str
    explanation: str
    findings: list[str]
    changes: list[str]


class Reply(Rows):
    question: str
    english: str
    follows_up: bool
    status: Status
    reason: str
    sql: str | None
    explanation: str
    findings: list[str]
    changes: list[str]
    choices: list[Choice]
    periods: list[Period]
    unknown_words: list[str]
    confidence: float | None
    model: str
    attempts: list[Tried]
    why: Why
    wording: Wording | None = None


class Problem(BaseModel):
    error: str
    code: str
    turkish: str | None = None
