"""The file that holds a compiled program: instructions and demos, and nothing else.

DSPy's own state would carry a pinned model with its headers, and it matches fields by position.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import dspy
import pydantic

from sorgu.errors import InputError
from sorgu.retrievers.files import write_atomically
from sorgu.settings import Settings
from sorgu.textfile import read_text

VERSION = 1


class _Predictor(pydantic.BaseModel):
    instructions: str
    demos: list[dict[str, str]]


class _File(pydantic.BaseModel):
    format: Literal["sorgu-program"]
    version: int
    settings: dict[str, Any]
    predictors: dict[str, _Predictor]


def write_program(path: Path, program: dspy.Module, settings: Settings) -> None:
    predictors = {
        name: _Predictor(
            instructions=predictor.signature.instructions,
            demos=[
                {field: str(demo[field]) for field in predictor.signature.fields if demo.get(field)}
                for demo in predictor.demos
            ],
        )
        for name, predictor in program.named_predictors()
    }
    file = _File(
        format="sorgu-program", version=VERSION, settings=asdict(settings), predictors=predictors
    )
    try:
        write_atomically(path, file.model_dump_json(indent=1).encode() + b"\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def read_program(path: Path, program: dspy.Module) -> Settings:
    """Set the predictors of `program`, all or none, and return the settings it was saved with."""
    try:
        data = json.loads(read_text(path))
        if data["format"] == "sorgu-program" and data["version"] > VERSION:
            raise InputError(f"{path} was written by a newer sorgu: upgrade it.")
        file = _File.model_validate(data)
        settings = Settings(**file.settings)
        pairs = [(own, file.predictors[name]) for name, own in program.named_predictors()]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a program that sorgu saved.") from None
    for predictor, saved in pairs:
        predictor.signature = predictor.signature.with_instructions(saved.instructions)
        predictor.demos = [dspy.Example(**demo) for demo in saved.demos]
    return settings
