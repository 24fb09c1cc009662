"""The application: a thin layer on the same program and guard as every other interface."""

from importlib.metadata import distribution, version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles

from sorgu.errors import SorguError
from sorgu.interfaces.web import messages
from sorgu.interfaces.web.audit import AuditLog
from sorgu.interfaces.web.desk import Office
from sorgu.interfaces.web.gate import Gate
from sorgu.interfaces.web.problems import UNEXPECTED, Problem, problem_of
from sorgu.interfaces.web.routes import data, downloads, personal, questions, remembered
from sorgu.interfaces.web.sign_in import SignIn
from sorgu.pipeline import TextToSQL

_GZIP_LEVEL = 4  # plotly's script shrinks to a third; higher levels only cost time


def create_app(
    program: TextToSQL,
    *,
    sign_in: SignIn | None = None,
    audit_log: Path | None = None,
    download_rows: int = downloads.MAX_ROWS,
) -> FastAPI:
    """Without a `sign_in`, only requests addressed to a loopback name are answered."""
    # FastAPI's own documentation pages load scripts from another site.
    app = FastAPI(title="sorgu", version=version("sorgu"), docs_url=None, redoc_url=None)
    app.state.office = Office(program, AuditLog(audit_log), download_rows)
    app.add_middleware(Gate, sign_in=sign_in or SignIn())
    app.exception_handler(SorguError)(_failed)
    app.exception_handler(Exception)(lambda *_: UNEXPECTED.response())  # uvicorn then logs it
    app.exception_handler(RequestValidationError)(_malformed)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    problem = {"model": messages.Problem}
    for routes in (questions, data, downloads, remembered, personal):
        app.include_router(routes.router, prefix="/api", responses={"4XX": problem, "5XX": problem})

    plotly = StaticFiles(directory=str(distribution("plotly").locate_file("plotly/package_data")))
    app.mount("/vendor", GZipMiddleware(plotly, compresslevel=_GZIP_LEVEL))
    app.mount("/", StaticFiles(directory=Path(__file__).resolve().with_name("static"), html=True))
    return app


async def _failed(_: Request, error: SorguError) -> Response:
    return problem_of(error).response()


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    text = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    if fault["type"].endswith("too_long"):
        return Problem(413, "too_long", text).response()
    return Problem(422, "malformed", text).response()
