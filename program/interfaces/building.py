"""The options with which a command builds its program."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sorgu.errors import InputError
from sorgu.interfaces import options

if TYPE_CHECKING:
    from sorgu.pipeline import TextToSQL

Command = Callable[..., None]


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


def with_setup(command: Command) -> Command:
    """Turn the dataclass of a command's `setup` parameter into options. Typer has no groups."""
    own = dict(signature(command).parameters)
    group = own.pop("setup").annotation
    shared = signature(group).parameters

    @wraps(command)
    def wrapper(**values: Any) -> None:
        command(setup=group(**{name: values.pop(name) for name in shared}), **values)

    every = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in (own | shared).values()]
    wrapper.__signature__ = Signature(every)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in every}
    return wrapper
