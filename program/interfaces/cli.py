"""The `sorgu` command. Heavy modules are imported inside the commands, so that --help is quick."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from sorgu.errors import InputError, SorguError
from sorgu.interfaces import options

if TYPE_CHECKING:
    from sorgu.answer import Answer

app = options.new_app("Ask a SQL database questions in Turkish, or another language.")

Source = Annotated[str, typer.Argument(metavar="DB", help="A SQLite file or SQLAlchemy URL.")]
OptionalSource = Annotated[
    str | None, typer.Argument(metavar="DB", help="A SQLite file or SQLAlchemy URL.")
]
Question = Annotated[str | None, typer.Argument()]
Demo = Annotated[bool, typer.Option("--demo", help="Use the built-in shop in place of DB.")]
Exclude = Annotated[list[str] | None, typer.Option(help="Hide a table or table.column.")]
SampleRows = Annotated[int | None, typer.Option(help="0 shows the model no cell at all.")]

UNANSWERED = 1


@app.command()
def ask(
    database: OptionalSource = None,
    question: Question = None,
    demo: Demo = False,
    hint: Annotated[str, typer.Option(help="Something that the model should know.")] = "",
    model: options.Model = None,
    api_base: options.ApiBase = None,
    embedder: options.Embedder = None,
    preset: options.Preset = None,
    program: options.Program = None,
    weights: options.Weights = None,
    glossary: options.Glossary = None,
    exclude: Exclude = None,
    sample_rows: SampleRows = None,
    as_json: options.Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the rows as CSV.")] = False,
) -> None:
    """Print the SQL and the rows that answer QUESTION. With no question, keep asking for one."""
    if as_json and as_csv:
        raise InputError("Choose --json or --csv, not both.")
    source, question = _arguments(database, question, demo)
    from sorgu.interfaces import display
    from sorgu.pipeline import TextToSQL

    pipeline = TextToSQL(
        source,
        lm=model,
        api_base=api_base,
        embedder=embedder,
        preset=preset,
        weights=weights,
        glossary=glossary,
        exclude=exclude,
        sample_rows=sample_rows,
    )
    if program:
        pipeline.load(program)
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
def tables(
    database: OptionalSource = None,
    question: Question = None,
    demo: Demo = False,
    embedder: options.Embedder = None,
    preset: options.Preset = None,
    weights: options.Weights = None,
    glossary: options.Glossary = None,
    exclude: Exclude = None,
    sample_rows: SampleRows = None,
    as_json: options.Json = False,
) -> None:
    """Show the scores, clusters and values that retrieval finds for QUESTION."""
    source, question = _arguments(database, question, demo)
    from sorgu.interfaces import display
    from sorgu.pipeline import TextToSQL

    found = TextToSQL(
        source,
        embedder=embedder,
        preset=preset,
        weights=weights,
        glossary=glossary,
        exclude=exclude,
        sample_rows=sample_rows,
    ).retrieve(question or "")
    if as_json:
        fields = {name: getattr(found, name) for name in ("tables", "context", "scores", "values")}
        print(json.dumps(fields, ensure_ascii=False, default=asdict))
    else:
        display.print_found(found)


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


def _arguments(first: str | None, second: str | None, demo: bool) -> tuple[str, str | None]:
    if not demo:
        if first is None:
            raise InputError("Name a database, or try --demo.")
        return first, second
    if second is not None:
        raise InputError("With --demo, give only the question, in quotes.")
    from sorgu.bank import shipped_database

    return str(shipped_database()), first


def _next_question() -> str | None:
    """The next line, or None at the end. The prompt keeps off standard output."""
    if sys.stdin.isatty():
        print("? ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return None if line == "" or line.strip() in ("exit", "quit") else line.strip()


def main() -> None:
    options.run_app(app)
