"""The file that holds a compiled program: instructions, demos and settings, and nothing else.

DSPy's own state would carry a pinned model with its headers, and it matches fields by position.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import dspy
import pydantic

from sorgu.database.secrets import screened_text
from sorgu.errors import InputError
from sorgu.retrievers.files import write_atomically
from sorgu.settings import Settings, stored_settings
from sorgu.signatures import GenerateSQL, LinkSchema, RepairSQL, Translate
from sorgu.textfile import read_text

VERSION = 1
SIGNATURES: dict[str, type[dspy.Signature]] = {
    "translate": Translate,
    "link": LinkSchema,
    "generate": GenerateSQL,
    "repair": RepairSQL,
}
SHIPPED_INSTRUCTIONS = {stage: signature.instructions for stage, signature in SIGNATURES.items()}


@dataclass(frozen=True)
class Prompt:
    """What an optimiser may change in one predictor."""

    instructions: str
    demos: Sequence[Any] = ()


class _Predictor(pydantic.BaseModel):
    instructions: str
    demos: list[dict[str, str]]


class _File(pydantic.BaseModel):
    format: Literal["sorgu-program"]
    version: int
    settings: dict[str, Any]
    predictors: dict[str, _Predictor]


def predictor_of(program: dspy.Module, stage: str) -> dspy.Predict:
    """A stage's predictor, which a module such as ChainOfThought may wrap."""
    return getattr(program, stage).predictors()[0]


def set_prompts(program: dspy.Module, prompts: Mapping[str, Prompt]) -> None:
    for stage, prompt in prompts.items():
        predictor = predictor_of(program, stage)
        predictor.signature = predictor.signature.with_instructions(prompt.instructions)
        predictor.demos = list(prompt.demos)


def write_program(path: Path, program: dspy.Module, settings: Settings) -> None:
    predictors = {}
    for stage in SIGNATURES:
        predictor = predictor_of(program, stage)
        fields = predictor.signature.fields
        predictors[stage] = _Predictor(
            instructions=predictor.signature.instructions,
            demos=[
                {name: screened_text(str(demo[name])) for name in fields if demo.get(name)}
                for demo in predictor.demos
            ],
        )
    file = _File(
        format="sorgu-program", version=VERSION, settings=asdict(settings), predictors=predictors
    )
    try:
        write_atomically(path, file.model_dump_json(indent=1).encode() + b"\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def read_program(path: Path) -> tuple[dict[str, Prompt], Settings]:
    """Each stage's prompt, and the settings that the program was saved with."""
    try:
        data = json.loads(read_text(path))
        if data["format"] == "sorgu-program" and data["version"] > VERSION:
            raise InputError(f"{path} was written by a newer sorgu: upgrade it.")
        file = _File.model_validate(data)
        # A wrapped predictor was once saved under a name such as generate.predict.
        saved = {name.partition(".")[0]: value for name, value in file.predictors.items()}
        prompts = {
            stage: Prompt(saved[stage].instructions, list(map(dspy.Example, saved[stage].demos)))
            for stage in SIGNATURES
        }
        return prompts, stored_settings(file.settings)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a program that sorgu saved.") from None
