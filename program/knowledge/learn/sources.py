"""Read the files that a firm hands over: saved SQL, question and SQL pairs, models and prose."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from sorgu.database.secrets import screened_text
from sorgu.errors import InputError
from sorgu.knowledge.learn.scripts import SavedQuery, split_script
from sorgu.retrievers.language.text import fold
from sorgu.textfile import read_text

PROSE = (".md", ".markdown", ".txt", ".rst")
RECORDS = (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv")
SUFFIXES = (".sql", *RECORDS, *PROSE)
MAX_CHARACTERS = 5_000_000

_QUESTION_FIELDS = ("question", "soru")
_SQL_FIELDS = ("sql", "query", "sorgu")


@dataclass
class Sources:
    names: list[str] = field(default_factory=list)
    queries: list[SavedQuery] = field(default_factory=list)
    semantic_models: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)
    prose: dict[str, str] = field(default_factory=dict)


def read_sources(paths: Iterable[Path]) -> Sources:
    """A folder stands for the files in it that are of a known kind."""
    sources = Sources()
    for name, path in _files(paths):
        suffix = path.suffix.lower()
        if suffix not in SUFFIXES:
            raise InputError(f"Cannot learn from {path}: save it as one of {', '.join(SUFFIXES)}.")
        text = re.sub(r"\r\n?", "\n", read_text(path)).removeprefix("\ufeff")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{path} has more than {MAX_CHARACTERS:,} characters.")
        sources.names.append(name)
        if suffix == ".sql":
            sources.queries += split_script(text, name)
        elif suffix in PROSE:
            sources.prose[name] = f"{sources.prose.get(name, '')}\n\n{screened_text(text)}".strip()
        else:
            _add_records(sources, name, _records(path, text))
    return sources


def _files(paths: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    for path in paths:
        if not path.is_dir():
            yield path.name, path
            continue
        found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in SUFFIXES]
        if not found:
            raise InputError(f"The folder {path} has no file to learn from.")
        yield from ((file.relative_to(path).as_posix(), file) for file in found)


def _records(path: Path, text: str) -> Any:
    suffix = path.suffix.lower()
    try:
        if suffix == ".jsonl":
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        if suffix == ".json":
            return json.loads(text)
        if suffix in (".csv", ".tsv"):
            # SQL is full of commas and semicolons, so only the header can show the separator.
            text = re.sub(r"\Asep=.\n", "", text).lstrip()
            separator = max(",;\t", key=text.partition("\n")[0].count)
            return list(csv.DictReader(io.StringIO(text), delimiter=separator))
        return yaml.safe_load(text)
    except (ValueError, csv.Error, yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is not valid {suffix[1:].upper()}: {cause}.") from None


def _add_records(sources: Sources, name: str, content: Any) -> None:
    if isinstance(content, Mapping) and ("semantic_model" in content or "datasets" in content):
        models = content.get("semantic_model", content)
        for model in models if isinstance(models, list) else [models]:
            sources.semantic_models.append((name, model))
        return
    pairs = []
    for number, record in enumerate(content if isinstance(content, list) else [], start=1):
        question, sql = _field(record, _QUESTION_FIELDS), _field(record, _SQL_FIELDS)
        if question and sql:
            pairs.append(SavedQuery(source=f"{name}:{number}", title=question, sql=sql))
    if not pairs:
        raise InputError(
            f"{name} holds neither an Ossie `semantic_model` nor records with `question` and `sql`."
        )
    sources.queries += pairs


def _field(record: object, names: tuple[str, ...]) -> str:
    fields = record.items() if isinstance(record, Mapping) else ()
    values = [value for name, value in fields if fold(str(name)).strip() in names]
    return next((value.strip() for value in values if isinstance(value, str)), "")
