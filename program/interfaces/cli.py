"""The `sorgu` command. Heavy modules are imported inside the commands, so that --help is quick."""

import json
from functools import partial
from typing import Annotated, Literal

import typer

from sorgu.errors import InputError
from sorgu.interfaces import knowledge_commands, options
from sorgu.interfaces.arguments import program_for, split_arguments
from sorgu.interfaces.building import Answering, Retrieval
from sorgu.interfaces.options import with_groups
from sorgu.interfaces.serve_commands import add_user, mcp, serve

app = options.new_app("Ask a SQL database questions in Turkish, or another language.")

Arguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="DB [QUESTION]", help="A database file or URL, or spreadsheets, or their folder."
    ),
]

UNANSWERED = 1


@app.command()
@with_groups
def ask(
    setup: Answering,
    arguments: Arguments = None,
    demo: options.Demo = False,
    hint: Annotated[str, typer.Option(help="Something that the model should know.")] = "",
    today: options.Today = None,
    as_json: options.Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the rows as CSV.")] = False,
    csv_language: Annotated[
        Literal["en", "tr"], typer.Option(help="tr gives semicolons and decimal commas.")
    ] = "en",
) -> None:
    """Answer QUESTION. With no question, keep asking for one."""
    if as_json and as_csv:
        raise InputError("Choose --json or --csv, not both.")
    sources, question = split_arguments(arguments, demo=demo)
    from sorgu.interfaces import display
    from sorgu.interfaces.dialogue import Dialogue

    show = display.print_json if as_json else display.print_answer
    if as_csv:
        show = partial(display.print_csv, language=csv_language)
    dialogue = Dialogue(program_for(setup, sources, demo=demo), show, hint=hint, today=today)
    if question is None:
        dialogue.run()
    elif not dialogue.ask_once(question, may_prompt=not as_json):
        raise typer.Exit(UNANSWERED)


@app.command()
@with_groups
def tables(
    setup: Retrieval,
    arguments: Arguments = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """Show the scores, clusters, joins and values that retrieval finds for QUESTION."""
    sources, question = split_arguments(arguments, demo=demo)
    from sorgu.interfaces import display

    found = program_for(setup, sources, demo=demo).retrieve(question or "")
    if as_json:
        print(json.dumps(found.to_json(), ensure_ascii=False))
    else:
        display.print_found(found)


app.command()(serve)
app.command("add-user")(add_user)
app.command()(mcp)
knowledge_commands.register(app)


def main() -> None:
    options.run_app(app)
