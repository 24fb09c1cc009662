"""The options that the commands of `sorgu-eval` share."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorgu.errors import InputError
from sorgu.interfaces import options
from sorgu.interfaces.building import Answering, values_of

if TYPE_CHECKING:
    import dspy

    from sorgu.evals.experiment import Experiment

File = Annotated[Path, typer.Argument(help="Questions and SQL: CSV, TSV, xlsx, JSON or JSONL.")]
Databases = Annotated[str, typer.Option(help="A database, a folder, or a URL with {db_id}.")]
Field = Annotated[str | None, typer.Option(help="The column that holds the question.")]
Rows = Annotated[str, typer.Option(help="A Python slice of the rows, such as 3::8.")]
Out = Annotated[Path | None, typer.Option(help="The run's folder. Give it again to resume.")]
Rule = Annotated[str, typer.Option(help="How results are compared: spider, bird or workplace.")]
Threads = Annotated[int | None, typer.Option(min=1, help="By default 8, or 1 if embedded.")]
Remembered = Annotated[
    bool, typer.Option("--remembered", help="Use remembered queries, but never a question's own.")
]
By = Annotated[
    list[str] | None, typer.Option(help="A column of the file to break results down by.")
]
Assignments = Annotated[list[str] | None, typer.Option("--set", help="A setting, as top_k=3.")]
Hint = Annotated[str, typer.Option(help="A sentence for the model, with every question.")]


@dataclass
class Questions:
    file: File
    databases: Databases
    question_field: Field = None
    rows: Rows = ":"
    hint: Hint = ""
    today: options.Today = None

    def load(self, english_field: str | None = None) -> "list[dspy.Example]":
        from sorgu.evals.datasets import load_examples

        try:
            rows = slice(*(int(part) if part else None for part in self.rows.split(":")))
            rows.indices(1)
        except (ValueError, TypeError):
            raise InputError(
                f"--rows takes a slice such as :100 or 3::8, not {self.rows!r}."
            ) from None
        return load_examples(
            self.file,
            self.databases,
            self.question_field,
            rows,
            english_field,
            hint=self.hint,
            today=self.today,
        )


@dataclass
class Variant(Answering):
    remembered: Remembered = False
    assignments: Assignments = None

    def experiment(self) -> "Experiment":
        from sorgu.evals.experiment import Experiment

        try:
            pairs = [assignment.split("=") for assignment in self.assignments or ()]
            changes = {name.replace("-", "_"): json.loads(value.lower()) for name, value in pairs}
        except ValueError:
            raise InputError(
                "--set takes name=value, where value is a number, true or false."
            ) from None
        changes.setdefault("remembered", self.remembered)
        return Experiment(**values_of(Answering, self), changes=changes)
