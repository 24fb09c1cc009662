"""The routes: a thin layer on the same program and guard as every other interface."""

import json
from collections.abc import AsyncIterator
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles

from sorgu.errors import CancelledError, InputError, QueryError, SorguError
from sorgu.interfaces.spreadsheet import as_csv, as_xlsx
from sorgu.interfaces.web import messages as m
from sorgu.interfaces.web.asking import Asker
from sorgu.interfaces.web.gate import Gate
from sorgu.pipeline import TextToSQL
from sorgu.tabular import table_json

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def create_app(program: TextToSQL, token: str | None = None) -> FastAPI:
    """Without a `token`, only requests addressed to a loopback name are answered."""
    # FastAPI's own documentation pages load scripts from another site.
    app = FastAPI(title="sorgu", version=version("sorgu"), docs_url=None, redoc_url=None)
    app.add_middleware(Gate, token=token)
    app.exception_handler(SorguError)(_failed)
    app.exception_handler(RequestValidationError)(_malformed)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    problems = {status: {"model": m.Problem} for status in ("4XX", "5XX")}
    for router in (_questions(program), _data(program)):
        app.include_router(router, prefix="/api", responses=problems)  # type: ignore[arg-type]
    app.mount("/", StaticFiles(directory=Path(__file__).resolve().with_name("static"), html=True))
    return app


def _questions(program: TextToSQL) -> APIRouter:
    router, asker = APIRouter(), Asker(program)

    @router.post("/ask")
    async def ask(body: m.Ask, request: Request) -> m.Reply:
        """Answer a question."""
        events = [event async for event in asker.events(body, request)]
        if not events or not isinstance(events[-1], m.Reply):
            raise CancelledError("The question was cancelled.")
        return events[-1]

    @router.post("/ask/stream", response_class=StreamingResponse)
    async def stream(body: m.Ask, request: Request) -> Response:
        """Lines of JSON: each `stage`, then `answer` or `error`. Disconnect to cancel."""

        async def lines() -> AsyncIterator[str]:
            try:
                async for event in asker.events(body, request):
                    if isinstance(event, m.Reply):
                        yield f'{{"answer": {event.model_dump_json()}}}\n'
                    else:
                        yield json.dumps({"stage": event}) + "\n"
            except SorguError as error:
                yield json.dumps({"error": str(error)}) + "\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    @router.post("/tables")
    def tables(body: m.Question) -> m.Why:
        """The tables, joins and values that a question needs, with no call to the model."""
        return m.Why.model_validate(program.retrieve(body.question).to_json())

    @router.post("/remember", status_code=204)
    def remember(body: m.Turn) -> None:
        """Keep a query as the right answer to a question, for every user of this database."""
        program.remember(body.question, body.sql)

    @router.post("/forget", status_code=204)
    def forget(body: m.Question) -> None:
        """Undo `remember`."""
        program.forget(body.question)

    return router


def _data(program: TextToSQL) -> APIRouter:
    router, database = APIRouter(), program.indexes.database(None)

    @router.get("/schema")
    def schema() -> list[m.SchemaTable]:
        """The visible tables and columns, with no cells."""
        tables = program.indexes.glossary.describe(database.schema).tables
        return [m.SchemaTable.model_validate(table, from_attributes=True) for table in tables]

    @router.post("/run")
    def run(body: m.Query) -> m.Rows:
        """Run one read-only query."""
        result = database.run(body.sql)
        return m.Rows(**table_json(result.rows), truncated=result.truncated)

    @router.post("/export", response_class=Response)
    def export(body: m.Export) -> Response:
        """A query's rows as a file. A result that was cut has `-partial` in its name."""
        result = database.run(body.sql)
        name = f"sorgu{'-partial' * result.truncated}.{body.format}"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        if body.format == "xlsx":
            return Response(as_xlsx(result.rows), 200, headers, _XLSX)
        # Without the byte-order mark, Excel misreads Turkish letters.
        return Response(as_csv(result.rows).encode("utf-8-sig"), 200, headers, "text/csv")

    return router


async def _failed(_: Request, error: SorguError) -> Response:
    status = 400 if isinstance(error, InputError | QueryError) else 503
    return JSONResponse({"error": str(error)}, status)


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    text = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    return JSONResponse({"error": text}, 413 if fault["type"].endswith("too_long") else 422)
