"""The bodies of the HTTP API, from which its OpenAPI document is made."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from sorgu.interfaces.web.chart import Chart, choose_chart
from sorgu.outcome import Status
from sorgu.question import MAX_QUESTION
from sorgu.retrievers.found import TableScore, Value
from sorgu.sql.parse import MAX_LENGTH


class Question(BaseModel):
    question: str = Field(max_length=MAX_QUESTION)


class Query(BaseModel):
    sql: str = Field(max_length=MAX_LENGTH)


class Turn(Question, Query):
    pass


class Ask(Question):
    hint: str = Field(default="", max_length=MAX_QUESTION)
    # The server keeps no conversation, so one user's cannot reach another.
    history: list[Turn] = Field(default=[], max_length=10)


class Export(Query):
    format: Literal["csv", "xlsx"] = "csv"


class Rows(BaseModel):
    """Decimals, dates, binary cells and whole numbers from 2^53 up are given as text."""

    columns: list[str]
    types: list[str]
    rows: list[list[Any]]
    truncated: bool
    chart: Chart | None = None

    @model_validator(mode="after")
    def _draw(self) -> Self:
        self.chart = None if self.truncated else choose_chart(self.columns, self.types, self.rows)
        return self


class Why(BaseModel):
    tables: list[str]
    context: list[str]
    scores: list[TableScore]
    joins: list[str]
    values: list[Value]


class Tried(BaseModel):
    sql: str
    problem: str


class Reply(Rows):
    question: str
    english: str
    follows_up: bool
    status: Status
    reason: str
    sql: str | None
    confidence: float | None
    model: str
    attempts: list[Tried]
    why: Why


class SchemaColumn(BaseModel):
    name: str
    type: str
    primary: bool
    description: str


class SchemaTable(BaseModel):
    name: str
    view: bool
    description: str
    columns: list[SchemaColumn]


class Problem(BaseModel):
    error: str
