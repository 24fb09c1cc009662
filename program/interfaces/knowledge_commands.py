"""The commands that learn a glossary and manage remembered queries."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorgu.errors import InputError
from sorgu.interfaces import options

if TYPE_CHECKING:
    from sorgu.knowledge.learn import Learnt, Teacher

LONGEST_WAIT = 900  # seconds; a glossary is a far longer reply than a query

Source = Annotated[str, typer.Argument(metavar="DB", help="A database file or URL.")]
Names = Annotated[list[str] | None, typer.Option(help="A table or table.column; * is any text.")]


def register(app: typer.Typer) -> None:
    for command in (learn,):
        app.command()(command)


def learn(
    database: Source,
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Saved SQL, question and SQL pairs, an Ossie model, prose, or folders of them.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="The file to write or update.")] = Path("glossary.toml"),
    no_model: Annotated[bool, typer.Option("--no-model", help="Call no model.")] = False,
    model: options.Model = None,
    api_base: options.ApiBase = None,
    window: Annotated[int | None, typer.Option(help="The model's window, in tokens.")] = None,
    language: Annotated[str, typer.Option(help="In which staff ask.")] = "Turkish",
    include: Names = None,
    exclude: Names = None,
    sample_rows: Annotated[int | None, typer.Option(help="0 shows the model no cell.")] = None,
) -> None:
    """Write a glossary for you to review, from the data and from each SOURCE."""
    from sorgu.knowledge.learn import learn as learn_glossary
    from sorgu.pipeline import TextToSQL

    if no_model and model:
        raise InputError("Give either --model or --no-model.")
    program = TextToSQL(database, exclude=exclude, sample_rows=sample_rows)
    index = program.indexes.open(None, program.settings)
    teacher = None if no_model else _teacher(model, api_base, window, language)
    _report(learn_glossary(index.database, index.catalog, sources or [], out, teacher), out)


def _teacher(
    name: str | None, api_base: str | None, window: int | None, language: str
) -> "Teacher":
    from sorgu.knowledge.learn import Teacher
    from sorgu.models.calling import call_model
    from sorgu.models.choose import choose_lm
    from sorgu.models.profile import model_profile

    lm = choose_lm(name, api_base)
    profile = model_profile(lm, window)
    if not profile.capable:
        raise InputError(
            f"{lm.model} is too small to write a glossary: name another --model, or use --no-model."
        )
    profile = replace(profile, wait=max(profile.wait, LONGEST_WAIT))
    return Teacher(call=partial(call_model, lm, profile), window=profile.window, language=language)


def _report(learnt: "Learnt", out: Path) -> None:
    for line in learnt.skipped:
        print(f"Skipped {line}", file=sys.stderr)
    counts = ", ".join(f"{count} {section}" for section, count in learnt.counts.most_common())
    changes = learnt.changes
    print(f"Learnt {counts or 'nothing'}.")
    print(
        f"In {out}: {changes.added} added, {changes.updated} updated, {changes.removed} removed, "
        f"{changes.edits_kept} of your own kept."
    )
    for fault in learnt.faults:
        print(f"Please correct {fault}", file=sys.stderr)
