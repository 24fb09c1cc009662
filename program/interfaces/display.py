"""Show answers in a terminal or a spreadsheet. Cells stay text in both."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sorgu.answer import Answer, plain
from sorgu.retrievers.found import Found

_SHOWN_ROWS = 50
_SHOWN_TABLES = 30
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def print_answer(answer: Answer) -> None:
    console = Console()
    if answer.sql:
        console.print(_text(answer.sql, "cyan"), soft_wrap=True)
    if answer.status == "answered":
        rows = answer.rows.head(_SHOWN_ROWS).itertuples(False, None)
        print_table(answer.rows.columns, rows)
    console.print(_text(summary(answer, _SHOWN_ROWS), "dim"), soft_wrap=True)


def summary(answer: Answer, shown: int | None = None) -> str:
    count = len(answer.rows)
    parts = [answer.reason.rstrip(".")]
    if answer.status in ("declined", "failed"):
        parts = [f"{answer.status.capitalize()}: {parts[0]}"]
    if shown and count > shown:
        parts.append(f"The first {shown} of {count:,} rows; --csv prints them all")
    if answer.truncated:
        parts.append(f"The result was cut at {count:,} rows")
    if answer.confidence is not None and answer.status in ("answered", "empty"):
        doubt = ", so check the query" if answer.confidence < 0.5 else ""
        parts.append(f"Confidence {answer.confidence:.0%}{doubt}")
    return ". ".join([*filter(None, parts), f"Model: {answer.model}"])


def print_csv(answer: Answer) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for row in [answer.rows.columns, *answer.rows.itertuples(False, None)] if answer.sql else []:
        # A spreadsheet would run a text that starts like a formula.
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else plain(cell)
            for cell in row
        )
    Console(stderr=True).print(_text(summary(answer)), soft_wrap=True)


def print_found(found: Found) -> None:
    def role(name: str) -> str:
        return "needed" if name in found.tables else "context" * (name in found.context)

    print_table(
        ["table", "score", "cluster", "kept"],
        [
            (s.table, f"{s.score:.3f}", s.cluster, role(s.table))
            for s in found.scores[:_SHOWN_TABLES]
        ],
    )
    if values := [value for value in found.values if value.score >= 0.05]:
        print_table(
            ["words", "value", "column", "score"],
            [(v.words, v.value, f"{v.table}.{v.column}", f"{v.score:.2f}") for v in values],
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
