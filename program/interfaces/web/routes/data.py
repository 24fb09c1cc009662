"""What the data holds, and running a query on it."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from sorgu.interfaces.web import messages
from sorgu.interfaces.web.desk import UsersDesk
from sorgu.interfaces.web.examples import Example, examples
from sorgu.interfaces.web.held import Held
from sorgu.interfaces.web.replies import rows_reply
from sorgu.presentation.titles import title_of
from sorgu.retrievers.catalog import Column, Table

router = APIRouter()


class SchemaPart(BaseModel):
    name: str
    title: str
    description: str
    synonyms: list[str]


class SchemaColumn(SchemaPart):
    type: str
    primary: bool


class SchemaTable(SchemaPart):
    view: bool
    columns: list[SchemaColumn]


class GlossaryTerm(BaseModel):
    name: str
    kind: str
    description: str
    synonyms: list[str]
    unit: str


@router.post("/run")
async def run(body: messages.Run, desk: UsersDesk, request: Request) -> messages.Rows:
    """Run one read-only query."""

    def work() -> messages.Rows:
        held = desk.held(body.sql, body.result)
        if held is None:
            with desk.recording("run", sql=body.sql) as line:
                held = Held(sql=body.sql, result=desk.database.run(body.sql))
                line["rows"] = len(held.result.records)
        return rows_reply(desk, held, body.language)

    return await desk.office.queries.result(work, request)


@router.get("/schema")
def schema(desk: UsersDesk, language: messages.Language = "en") -> list[SchemaTable]:
    """The visible tables and columns, with no cells."""

    def named(part: Table | Column) -> dict[str, object]:
        return vars(part) | {"title": title_of(part, language)}

    tables = desk.program.indexes.glossary.describe(desk.database.schema).tables
    return [
        SchemaTable.model_validate(named(table) | {"columns": list(map(named, table.columns))})
        for table in tables
    ]


@router.get("/glossary")
def glossary(desk: UsersDesk) -> list[GlossaryTerm]:
    """The firm's metrics, named filters and terms."""
    entries = desk.index.glossary.entries
    by_kind = {"metric": entries.metrics, "filter": entries.filters, "term": entries.terms}
    return [
        GlossaryTerm(
            name=term.name,
            kind=term.kind,
            description=by_kind[term.kind][term.name].description,  # type: ignore[index]
            synonyms=list(term.synonyms),
            unit=term.unit,
        )
        for term in desk.index.glossary.terms()
    ]


@router.get("/examples")
def example_questions(desk: UsersDesk, language: messages.Language = "en") -> list[Example]:
    """Questions to start with, from remembered queries and the glossary."""
    remembered = (
        entry.question
        for entry in reversed(desk.memory.entries())
        if not entry.history and not desk.database.compile_error(entry.sql)
    )
    return examples(desk.index, remembered, language)
