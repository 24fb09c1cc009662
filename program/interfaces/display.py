"""Show answers in a terminal, where cells stay text."""

import json
import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sorgu.answer import Answer
from sorgu.interfaces.spreadsheet import as_csv
from sorgu.message import Message
from sorgu.retrievers.found import Found
from sorgu.retrievers.language import detect
from sorgu.tabular import plain

_SHOWN_ROWS = 50
_FIRST_ROWS = Message(
    "The first {shown} of {rows:,} rows; --csv prints them all.",
    "{rows} satırın ilk {shown} tanesi; --csv hepsini yazar.",
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_answer(answer: Answer) -> None:
    console, summary = Console(), answer.summary()
    if answer.status == "unsure":
        _print_choices(console, answer)
    elif answer.sql:
        if answer.explanation:
            console.print(_text(answer.explanation, "bold"), soft_wrap=True)
        console.print(_text(answer.sql, "cyan"), soft_wrap=True)
    if answer.status == "answered":
        print_table(answer.rows.columns, answer.rows.head(_SHOWN_ROWS).itertuples(False, None))
    if len(answer.rows) > _SHOWN_ROWS:
        note = _FIRST_ROWS.text(detect.language(answer.question))
        summary = f"{note.format(shown=_SHOWN_ROWS, rows=len(answer.rows))} {summary}"
    console.print(_text(summary, "dim"), soft_wrap=True)


def print_json(answer: Answer) -> None:
    print(json.dumps(answer.to_json(), ensure_ascii=False), flush=True)


def print_csv(answer: Answer, language: str) -> None:
    if len(answer.rows.columns):
        print(as_csv(answer.rows, language), end="", flush=True)
    console = Console(stderr=True)
    _print_choices(console, answer)
    console.print(_text(answer.summary()), soft_wrap=True)


def _print_choices(console: Console, answer: Answer) -> None:
    """As sentences, with no figure: a figure would be taken for the answer."""
    for number, choice in enumerate(answer.choices, 1):
        console.print(_text(f"{number}. {choice.explanation}"), soft_wrap=True)


def print_found(found: Found) -> None:
    shown = found.to_json()
    roles = dict.fromkeys(found.context, "context") | dict.fromkeys(found.tables, "needed")
    print_table(
        ["table", "score", "cluster", "kept"],
        [
            (s["table"], f"{s['score']:.3f}", s["cluster"], roles.get(s["table"], ""))
            for s in shown["scores"]
        ],
    )
    if shown["joins"]:
        print_table(["join"], [[join] for join in shown["joins"]])
    if shown["values"]:
        print_table(
            ["words", "value", "column", "score"],
            [
                (v["words"], v["value"], f"{v['table']}.{v['column']}", f"{v['score']:.2f}")
                for v in shown["values"]
            ],
        )


def print_table(header: Iterable[object], rows: Iterable[Sequence[object]]) -> None:
    table = Table()
    for name in header:
        table.add_column(_text(name), overflow="fold")
    for row in rows:
        table.add_row(*(_text("NULL", "dim") if cell is None else _text(cell) for cell in row))
    Console().print(table)


def _text(value: object, style: str = "") -> Text:
    """Neither markup nor an escape sequence in a cell may reach the terminal."""
    return Text(_CONTROL.sub("�", str(plain(value))), style=style)
