"""The commands that learn a glossary and manage remembered queries."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorgu.errors import InputError
from sorgu.interfaces import options
from sorgu.interfaces.building import Access

if TYPE_CHECKING:
    from sorgu.knowledge.learn import Learnt, Teacher
    from sorgu.knowledge.remembered.store import Entry, State

LONGEST_WAIT = 900  # seconds; a glossary is a far longer reply than a query

Source = Annotated[str, typer.Argument(metavar="DB", help="A database file or URL.")]
Author = Annotated[str | None, typer.Option(help="By default, your user name.")]


def register(app: typer.Typer) -> None:
    for command in (learn, remember, remembered, forget, export_remembered, import_remembered):
        app.command()(options.with_groups(command))


def learn(
    access: Access,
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
    window: options.Window = None,
    language: Annotated[str, typer.Option(help="In which staff ask.")] = "Turkish",
    sample_rows: options.SampleRows = None,
) -> None:
    """Write a glossary for you to review, from the data and from each SOURCE."""
    from sorgu.knowledge.learn import learn as learn_glossary
    from sorgu.pipeline import TextToSQL

    if no_model and model:
        raise InputError("Give either --model or --no-model.")
    program = TextToSQL(access.open([database]), sample_rows=sample_rows)
    index = program.indexes.open(None, program.settings)
    teacher = None if no_model else _teacher(model, api_base, window, language)
    _report(learn_glossary(index.database, index.catalog, sources or [], out, teacher), out)


def remember(
    access: Access,
    database: options.Sources,
    question: str,
    sql: str,
    today: options.Today = None,
    author: Author = None,
) -> None:
    """Keep SQL as the right answer to QUESTION, and to it with other values or periods."""
    from sorgu.knowledge.remembered import RememberedQueries
    from sorgu.question import checked_day, checked_text

    memory = RememberedQueries(access.open(database or []))
    memory.add(checked_text(question), sql, today=checked_day(today), author=author)


def remembered(
    database: Annotated[
        str | None, typer.Argument(metavar="[DB]", help="Without it, list the databases.")
    ] = None,
) -> None:
    """List the remembered questions."""
    from sorgu.interfaces import display
    from sorgu.knowledge.remembered import databases

    if database is None:
        display.print_table(["database", "queries"], databases().items())
        return
    entries = _entries(database)
    rows = [(entry.question, entry.sql, entry.author, entry.time[:10]) for entry in entries]
    display.print_table(["question", "sql", "author", "date"], rows)
    if not entries and databases():
        print(
            "Queries are remembered for other databases, which `sorgu remembered` lists. If this "
            "one has moved, run `sorgu import-remembered DB OLD_NAME`.",
            file=sys.stderr,
        )


def forget(database: options.Sources, question: str, author: Author = None) -> None:
    """Remove a remembered question."""
    from sorgu.knowledge.remembered import RememberedQueries

    if not RememberedQueries(Access().open(database or [])).forget(question, author):
        raise InputError(
            "That question is not remembered: `sorgu remembered` lists those that are."
        )


def export_remembered(
    database: Source,
    out: Annotated[Path | None, typer.Option(help="By default, standard output.")] = None,
) -> None:
    """Write the remembered queries as JSON lines. DB may have moved away since."""
    from sorgu.knowledge.remembered.exchange import as_lines

    text = as_lines(_entries(database, state=None))
    if out:
        out.write_text(text, "utf-8")
    else:
        print(text, end="")


def import_remembered(
    access: Access,
    database: options.Sources,
    source: Annotated[str, typer.Argument(help="An exported file, or DB's former path or URL.")],
) -> None:
    """Take in remembered queries from a file, or from where the database used to be."""
    from sorgu.knowledge.remembered import RememberedQueries, entries_of, stored_name
    from sorgu.knowledge.remembered.exchange import read_lines

    former = stored_name(source)
    if not former and not Path(source).is_file():
        raise InputError("That is neither a file nor a database that `sorgu remembered` lists.")
    entries = entries_of(former, None) if former else read_lines(Path(source))
    count, skipped = RememberedQueries(access.open(database or [])).adopt(entries)
    for line in skipped:
        print(f"Skipped {line}", file=sys.stderr)
    print(f"Imported {count} of {len(entries)}.")


def _entries(database: str, state: "State | None" = "approved") -> list["Entry"]:
    from sorgu.database import Database
    from sorgu.knowledge.remembered import entries_of, stored_name

    return entries_of(stored_name(database) or Database(database).name, state)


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
