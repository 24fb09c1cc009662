"""The database and the question that a command's arguments name, or that `--demo` stands for."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sorgu.errors import InputError
from sorgu.interfaces.building import Retrieval, one_or_many

if TYPE_CHECKING:
    from sorgu.pipeline import TextToSQL


def split_arguments(arguments: list[str] | None, *, demo: bool) -> tuple[list[str], str | None]:
    """The databases and the question, which is the last argument unless that is a file."""
    arguments = arguments or []
    if demo:
        if len(arguments) > 1:
            raise InputError("With --demo, give only the question, in quotes.")
        return [], arguments[0] if arguments else None
    if len(arguments) < 2 or _is_path(arguments[-1]):
        return arguments, None
    if len(arguments) > 2 and not _is_path(arguments[-2]):
        raise InputError(f"There is no file {arguments[-2]!r}: put the question in quotes.")
    return arguments[:-1], arguments[-1]


def program_for(setup: Retrieval, sources: list[str] | None, *, demo: bool) -> "TextToSQL":
    from sorgu.bank import DEMO_GLOSSARY, shipped_database

    if demo and sources:
        raise InputError("Name a database or use --demo, not both.")
    if sources:
        return setup.build(one_or_many(sources))
    if not demo:
        raise InputError("Name a database, or try --demo.")
    setup = replace(setup, glossary=setup.glossary or DEMO_GLOSSARY)
    return setup.build(str(shipped_database()))


def _is_path(text: str) -> bool:
    try:
        return bool(text.strip()) and Path(text).expanduser().exists()
    except (OSError, ValueError, RuntimeError):  # a long question is too long for a file's name
        return False
