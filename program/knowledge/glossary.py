"""A team's own words for its tables, columns and business terms."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import pydantic

from sorgu.errors import InputError
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.language.text import fold, tokens
from sorgu.textfile import read_text

Part = TypeVar("Part", Table, Column)


class _Entry(pydantic.BaseModel, extra="forbid"):
    description: str = pydantic.Field(default="", max_length=500)
    synonyms: list[str] = []

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_text(cls, entry: Any) -> Any:
        return {"description": entry} if isinstance(entry, str) else entry

    def describe(self, part: Part) -> Part:
        description = self.description or part.description
        return replace(part, description=description, synonyms=tuple(self.synonyms))


class _TableEntry(_Entry):
    columns: dict[str, _Entry] = {}


class Glossary(pydantic.BaseModel, extra="forbid"):
    version: Literal[1] = 1
    tables: dict[str, _TableEntry] = {}
    terms: dict[str, str] = {}

    def describe(self, catalog: Catalog) -> Catalog:
        entries = {fold(name): entry for name, entry in self.tables.items()}
        tables = []
        for table in catalog.tables:
            if entry := entries.get(fold(table.name)):
                own = {fold(name): column for name, column in entry.columns.items()}
                columns = [own.get(fold(c.name), _Entry()).describe(c) for c in table.columns]
                table = replace(entry.describe(table), columns=tuple(columns))
            tables.append(table)
        return Catalog(tuple(tables))

    def check(self, catalog: Catalog) -> None:
        for name, entry in self.tables.items():
            if not (table := catalog.table(name)):
                raise InputError(f"The glossary describes {name!r}, which is not a table here.")
            if unknown := [column for column in entry.columns if not table.column(column)]:
                raise InputError(f"The glossary describes {name}.{unknown[0]}, which is no column.")

    def terms_in(self, question: str) -> list[str]:
        """The definitions of the terms that `question` uses, with any suffixes."""
        words = tokens(question)

        def used(term: list[str]) -> bool:
            starts = range(len(words) - len(term) + 1) if term else ()
            return any(all(map(_inflects, words[at:], term)) for at in starts)

        return [f"{term} means {text}" for term, text in self.terms.items() if used(tokens(term))]


def _inflects(word: str, base: str) -> bool:
    # A suffix may soften the last consonant: kitap, kitabı.
    return word == base or (len(base) > 3 and word.startswith(base[: max(4, len(base) - 1)]))


def load_glossary(source: str | os.PathLike[str] | Mapping[str, Any] | None) -> Glossary:
    """Read a TOML or JSON file, or take a mapping of the same shape."""
    try:
        if source is None or isinstance(source, Mapping):
            return Glossary.model_validate(source or {})
        text = read_text(Path(source))
        if Path(source).suffix.lower() == ".json":
            return Glossary.model_validate_json(text)
        return Glossary.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The glossary {source} is not valid TOML: {error}.") from None
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its top level"
        raise InputError(f"The glossary is wrong at {place}: {fault['msg']}.") from None
