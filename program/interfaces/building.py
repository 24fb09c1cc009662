"""The options with which a command builds its program."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from sorgu.errors import InputError
from sorgu.interfaces import options

if TYPE_CHECKING:
    from sorgu.pipeline import TextToSQL


@dataclass
class Retrieval:
    demo: Annotated[bool, typer.Option("--demo", help="Use the built-in shop as DB.")] = False
    exclude: Annotated[list[str] | None, typer.Option(help="Hide a table or table.column.")] = None
    sample_rows: Annotated[int | None, typer.Option(help="0 shows the model no cell.")] = None
    glossary: options.Glossary = None
    preset: options.Preset = None
    embedder: options.Embedder = None
    store: options.Store = None
    weights: options.Weights = None

    def arguments(self, first: str | None, second: str | None = None) -> tuple[str, str | None]:
        """The database and the question. With --demo, the first argument is the question."""
        if not self.demo:
            if first is None:
                raise InputError("Name a database, or try --demo.")
            return first, second
        if second is not None:
            raise InputError("With --demo, give only the question, in quotes.")
        from sorgu.bank import shipped_database

        return str(shipped_database()), first

    def build(self, source: str) -> "TextToSQL":
        from sorgu.pipeline import TextToSQL

        own = asdict(self)
        _, lm, compiled = (own.pop(name, None) for name in ("demo", "model", "program"))
        program = TextToSQL(source, lm=lm, **own)
        if compiled:
            program.load(compiled)
        return program


@dataclass
class Answering(Retrieval):
    model: options.Model = None
    api_base: options.ApiBase = None
    program: options.Program = None
