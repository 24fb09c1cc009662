"""The glossary's file format. Version 2 only adds to version 1, so one model reads both."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import pydantic

from sorgu.errors import InputError, misshapen
from sorgu.textfile import read_text

VERSION = 2
MAX_DESCRIPTION = 500

T = TypeVar("T")
GlossarySource = str | os.PathLike[str] | Mapping[str, Any] | None


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Mapping) else value


# One item may be written without its brackets.
Several = Annotated[list[T], pydantic.BeforeValidator(_as_list)]


class Entry(pydantic.BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """Any entry may be written as a bare string, which then is its `main_field`."""

    main_field: ClassVar[str] = "description"
    source: str = ""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_text(cls, entry: Any) -> Any:
        return {cls.main_field: entry} if isinstance(entry, str) else entry


class ColumnEntry(Entry):
    description: str = pydantic.Field(default="", max_length=MAX_DESCRIPTION)
    synonyms: Several[str] = []
    labels: dict[str, str] = {}
    unit: str = ""


class JoinEntry(Entry):
    main_field = "on"
    on: str  # bare columns are of the entry's table; the other table's are written in full


class RuleEntry(Entry):
    main_field = "keep"
    keep: str
    description: str = ""
    unless: Several[str] = []  # words with which a question asks for the other rows too
    except_lookups: bool = False  # a deleted customer's invoices still count


class TableEntry(Entry):
    description: str = pydantic.Field(default="", max_length=MAX_DESCRIPTION)
    synonyms: Several[str] = []
    main_date: str = ""
    ignore: bool = False
    rules: Several[RuleEntry] = []
    joins: Several[JoinEntry] = []
    columns: dict[str, ColumnEntry] = {}


class TermEntry(Entry):
    description: str
    synonyms: Several[str] = []
    tables: Several[str] = []


class FilterEntry(Entry):
    main_field = "sql"
    description: str = ""
    synonyms: Several[str] = []
    tables: Several[str] = []  # where bare columns are looked up
    sql: str


class MetricEntry(FilterEntry):
    where: str = ""
    unit: str = ""


class InstructionEntry(Entry):
    main_field = "text"
    text: str


class ExampleEntry(Entry):
    main_field = "sql"
    question: str = ""
    sql: str


class GlossaryFile(pydantic.BaseModel, extra="forbid"):
    version: Literal[1, 2] = 2
    instructions: Several[InstructionEntry] = []
    metrics: dict[str, MetricEntry] = {}
    filters: dict[str, FilterEntry] = {}
    terms: dict[str, TermEntry] = {}
    tables: dict[str, TableEntry] = {}
    examples: Several[ExampleEntry] = []
    learnt: dict[str, str] = {}  # what `sorgu learn` wrote, so that it can tell a person's edits


def read_entries(source: GlossarySource) -> GlossaryFile:
    """Read a TOML or JSON file, or take a mapping of the same shape."""
    try:
        if source is None or isinstance(source, Mapping):
            return GlossaryFile.model_validate(source or {})
        text = read_text(Path(source))
        if Path(source).suffix.lower() == ".json":
            return GlossaryFile.model_validate_json(text)
        return GlossaryFile.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The glossary {source} is not valid TOML: {error}.") from None
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        if fault["loc"] == ("version",):
            raise InputError(
                f"The glossary's version is {fault['input']!r}; this sorgu reads 1 to {VERSION}."
            ) from None
        raise misshapen("The glossary", error) from None
