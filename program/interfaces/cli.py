"""The `sorgu` command. Heavy modules are imported inside the commands, so that --help is quick."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from sorgu.errors import InputError, SorguError, needs_extra
from sorgu.interfaces import options
from sorgu.interfaces.building import Answering, Retrieval
from sorgu.interfaces.options import with_groups

if TYPE_CHECKING:
    from sorgu.answer import Answer

app = options.new_app("Ask a SQL database questions in Turkish, or another language.")

_DATABASE = typer.Argument(metavar="DB", help="A SQLite or DuckDB file, or a SQLAlchemy URL.")
Source = Annotated[str, _DATABASE]
OptionalSource = Annotated[str | None, _DATABASE]
Question = Annotated[str | None, typer.Argument()]

UNANSWERED = 1


@app.command()
@with_groups
def ask(
    setup: Answering,
    database: OptionalSource = None,
    question: Question = None,
    hint: Annotated[str, typer.Option(help="Something that the model should know.")] = "",
    as_json: options.Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the rows as CSV.")] = False,
) -> None:
    """Print the SQL and the rows that answer QUESTION. With no question, keep asking for one."""
    if as_json and as_csv:
        raise InputError("Choose --json or --csv, not both.")
    source, question = setup.arguments(database, question)
    from sorgu.interfaces import display

    pipeline = setup.build(source)
    history: list[Answer] = []

    def answer(asked: str) -> bool:
        history[:] = [*history[-2:], reply := pipeline(asked, hint=hint, history=history)]
        if as_json:
            print(json.dumps(reply.to_json(), ensure_ascii=False), flush=True)
        else:
            (display.print_csv if as_csv else display.print_answer)(reply)
        return reply.status in ("answered", "empty")

    if question is not None:
        raise typer.Exit(0 if answer(question) else UNANSWERED)
    pipeline.prepare()
    while (line := _next_question()) is not None:
        try:
            if line:
                answer(line)
        except SorguError as error:
            print(error, file=sys.stderr)


@app.command()
@with_groups
def tables(
    setup: Retrieval,
    database: OptionalSource = None,
    question: Question = None,
    as_json: options.Json = False,
) -> None:
    """Show the scores, clusters, joins and values that retrieval finds for QUESTION."""
    source, question = setup.arguments(database, question)
    from sorgu.interfaces import display

    found = setup.build(source).retrieve(question or "")
    if as_json:
        print(json.dumps(found.to_json(), ensure_ascii=False))
    else:
        display.print_found(found)


@app.command()
@with_groups
def serve(
    setup: Answering,
    database: OptionalSource = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="SORGU_TOKEN", help="For clients.")] = None,
) -> None:
    """Serve a web page and an HTTP API."""
    with needs_extra("serve", "The web page"):
        from sorgu.interfaces.web.serving import serve

    serve(setup.build(setup.arguments(database)[0]), host, port, token)


@app.command()
@with_groups
def mcp(setup: Answering, database: OptionalSource = None) -> None:
    """Serve an agent over the Model Context Protocol, on standard input and output."""
    with needs_extra("mcp", "The MCP server"):
        from sorgu.interfaces.mcp import create_server

    create_server(setup.build(setup.arguments(database)[0])).run()


@app.command()
def remember(database: Source, question: str, sql: str) -> None:
    """Keep SQL as the right answer to QUESTION, and as an example for similar ones."""
    from sorgu.pipeline import TextToSQL

    TextToSQL(database).remember(question, sql)


@app.command()
def remembered(database: Source) -> None:
    """List the remembered questions."""
    from sorgu.interfaces import display
    from sorgu.pipeline import TextToSQL

    display.print_table(["question", "sql"], TextToSQL(database).remembered())


@app.command()
def forget(database: Source, question: str) -> None:
    """Remove a remembered question."""
    from sorgu.pipeline import TextToSQL

    if not TextToSQL(database).forget(question):
        raise InputError(
            "That question is not remembered: `sorgu remembered` lists those that are."
        )


def _next_question() -> str | None:
    """The next line, or None at the end. The prompt keeps off standard output."""
    if sys.stdin.isatty():
        print("? ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return None if line == "" or line.strip() in ("exit", "quit") else line.strip()


def main() -> None:
    options.run_app(app)
