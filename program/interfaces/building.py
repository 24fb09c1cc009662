"""The options with which a command builds its program."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sorgu.errors import InputError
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

        return Database(
            sources[0] if len(sources) == 1 else sources,
            include=self.include or (),
            exclude=self.exclude or (),
            reveal=self.reveal or (),
            functions=self.functions or (),
            timeout=self.timeout,
            max_rows=self.max_rows,
        )


@dataclass
class Retrieval(Access):
    demo: options.Demo = False
    sample_rows: options.SampleRows = None
    glossary: options.Glossary = None
    preset: options.Preset = None
    embedder: options.Embedder = None
    store: options.Store = None
    weights: options.Weights = None

    def split(self, arguments: list[str] | None) -> tuple[list[str], str | None]:
        """The databases and the question, which is the last argument unless that is a file."""
        arguments = arguments or []
        if self.demo:
            if len(arguments) > 1:
                raise InputError("With --demo, give only the question, in quotes.")
            return [], arguments[0] if arguments else None
        if len(arguments) < 2 or _is_path(arguments[-1]):
            return arguments, None
        if len(arguments) > 2 and not _is_path(arguments[-2]):
            raise InputError(f"There is no file {arguments[-2]!r}: put the question in quotes.")
        return arguments[:-1], arguments[-1]

    def build(self, sources: list[str] | None) -> "TextToSQL":
        from sorgu.bank import DEMO_GLOSSARY, shipped_database
        from sorgu.pipeline import TextToSQL

        if self.demo and sources:
            raise InputError("Name a database or use --demo, not both.")
        if not self.demo and not sources:
            raise InputError("Name a database, or try --demo.")
        given = self._program_options()
        if self.demo and not self.glossary:
            given["glossary"] = DEMO_GLOSSARY
        return TextToSQL(self.open(sources or [str(shipped_database())]), **given)

    def _program_options(self) -> dict[str, Any]:
        names = "sample_rows", "glossary", "preset", "embedder", "store", "weights"
        return {name: value for name, value in asdict(self).items() if name in names}


@dataclass
class Answering(Retrieval):
    model: options.Model = None
    api_base: options.ApiBase = None
    method: options.Method = None
    window: options.Window = None
    program: options.Program = None

    def build(self, sources: list[str] | None) -> "TextToSQL":
        program = super().build(sources)
        if self.program:
            program.load(self.program)
        return program

    def _program_options(self) -> dict[str, Any]:
        model = {"lm": self.model, "api_base": self.api_base, "window": self.window}
        return super()._program_options() | model | {"method": self.method}


def _is_path(text: str) -> bool:
    try:
        return bool(text.strip()) and Path(text).expanduser().exists()
    except (OSError, ValueError, RuntimeError):  # a long question is too long for a file's name
        return False
