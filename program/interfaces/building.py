"""The options from which `sorgu` and `sorgu-eval` build a program.

Each field is an option of the commands that take its group.
"""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from sorgu.interfaces import options

if TYPE_CHECKING:
    from sorgu.database import Database
    from sorgu.pipeline import TextToSQL


@dataclass
class Access:
    """What a command may read of a database, and within which limits."""

    include: options.Include = None
    exclude: options.Exclude = None
    reveal: options.Reveal = None
    functions: options.Functions = None
    timeout: options.Timeout = 10.0
    max_rows: options.MaxRows = 10_000

    def open(self, sources: list[str]) -> "Database":
        from sorgu.database import Database

        return Database(one_or_many(sources), **values_of(Access, self))


@dataclass
class Retrieval(Access):
    """Its fields have the names of `TextToSQL`'s arguments."""

    sample_rows: options.SampleRows = None
    glossary: options.Glossary = None
    preset: options.Preset = None
    embedder: options.Embedder = None
    store: options.Store = None
    weights: options.Weights = None

    def build(self, database: str | list[str] | None = None, **more: Any) -> "TextToSQL":
        from sorgu.pipeline import TextToSQL

        return TextToSQL(database, **values_of(Retrieval, self), **more)


@dataclass
class Model:
    model: options.Model = None
    api_base: options.ApiBase = None
    method: options.Method = None
    window: options.Window = None


@dataclass
class Answering(Model, Retrieval):
    program: options.Program = None

    def build(self, database: str | list[str] | None = None, **more: Any) -> "TextToSQL":
        model = values_of(Model, self)
        program = super().build(database, lm=model.pop("model"), **model, **more)
        if self.program:
            program.load(self.program)
        return program


def values_of(group: type, given: object) -> dict[str, Any]:
    """What `given` holds for the options of `group`."""
    return {field.name: getattr(given, field.name) for field in fields(group)}


def one_or_many(sources: list[str]) -> str | list[str]:
    """Only spreadsheets may be opened as a list."""
    return sources[0] if len(sources) == 1 else sources
