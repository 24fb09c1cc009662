"""The options that the commands of `sorgu-eval` share."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sorgu.errors import InputError
from sorgu.interfaces import options
from sorgu.interfaces.building import Access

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
class Model:
    model: options.Model = None
    api_base: options.ApiBase = None
    method: options.Method = None
    window: options.Window = None

    def experiment(self, **more: Any) -> "Experiment":
        from sorgu.evals.experiment import Experiment

        return Experiment(**asdict(self) | more)


@dataclass
class Variant(Access, Model):
    preset: options.Preset = None
    program: options.Program = None
    embedder: options.Embedder = None
    store: options.Store = None
    sample_rows: options.SampleRows = None
    remembered: Remembered = False
    weights: options.Weights = None
    glossary: options.Glossary = None
    changes: Annotated[list[str] | None, typer.Option("--set", help="A setting, as top_k=3.")] = (
        None
    )

    def experiment(self, **more: Any) -> "Experiment":
        try:
            pairs = [change.split("=") for change in self.changes or ()]
            changes = {name.replace("-", "_"): json.loads(value.lower()) for name, value in pairs}
        except ValueError:
            raise InputError(
                "--set takes name=value, where value is a number, true or false."
            ) from None
        return super().experiment(changes=changes, **more)
