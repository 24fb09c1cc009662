"""What `sorgu` and `sorgu-eval` have in common."""

import io
import logging
import sys
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from sorgu.errors import SorguError

Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="DB", help="A database file or URL, or spreadsheets, or their folder."),
]
Demo = Annotated[bool, typer.Option("--demo", help="Use the built-in shop as DB.")]
Include = Annotated[list[str] | None, typer.Option(help="Offer only these tables or columns.")]
Exclude = Annotated[list[str] | None, typer.Option(help="Hide a table or table.column.")]
Reveal = Annotated[list[str] | None, typer.Option(help="Show a secret table.column unmasked.")]
Functions = Annotated[
    list[str] | None, typer.Option("--function", help="Allow a SQL function of your own.")
]
Timeout = Annotated[float, typer.Option(help="Seconds that a query may take.")]
MaxRows = Annotated[int, typer.Option(help="Rows that a query may return.")]
SampleRows = Annotated[int | None, typer.Option(help="0 shows the model no cell.")]
Model = Annotated[
    str | None, typer.Option(help="provider/model, local/<hub id or path>, or batch:FOLDER.")
]
Method = Annotated[
    str | None, typer.Option(help="direct, assisted or published. By default, by the model's size.")
]
Window = Annotated[int | None, typer.Option(help="The tokens that the model can read.")]
Today = Annotated[str | None, typer.Option(help="The day of asking, as 2026-03-11.")]
ApiBase = Annotated[str | None, typer.Option(help="The address of a chat-completions server.")]
Embedder = Annotated[str | None, typer.Option(help="A hub model, or openai/, cohere/, voyage/….")]
Store = Annotated[str | None, typer.Option(help="faiss, or qdrant:, chroma:, pinecone:ADDRESS.")]
Preset = Annotated[str | None, typer.Option(help="standard or enriched: the published method.")]
Program = Annotated[Path | None, typer.Option(help="A program from `sorgu-eval optimize`.")]
Weights = Annotated[Path | None, typer.Option(help="Scoring weights from `sorgu-eval fit`.")]
Glossary = Annotated[Path | None, typer.Option(help="A TOML or JSON file of your own terms.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]

BAD_INPUT = 2


def new_app(summary: str) -> typer.Typer:
    # A traceback with local variables could show a key.
    return typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Turn the fields of a command's dataclass parameters into options. Typer has no groups."""
    parameters = signature(command).parameters.values()
    groups: dict[str, Any] = {
        given.name: given.annotation for given in parameters if is_dataclass(given.annotation)
    }

    @wraps(command)
    def wrapper(**values: Any) -> None:
        built = {
            name: group(*map(values.pop, signature(group).parameters))
            for name, group in groups.items()
        }
        command(**built, **values)

    flat = [given for given in parameters if given.name not in groups]
    for group in groups.values():
        flat += signature(group).parameters.values()
    flat = [given.replace(kind=Parameter.KEYWORD_ONLY) for given in flat]
    wrapper.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {given.name: given.annotation for given in flat}
    return wrapper


def run_app(app: typer.Typer) -> None:
    """Run a command. An error of ours is one sentence on standard error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.getLogger("dspy.clients").setLevel(logging.ERROR)  # we report cut-off replies
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    try:
        app()
    except SorguError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
    except OSError as error:
        print(f"{error.filename or 'Error'}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(BAD_INPUT)
