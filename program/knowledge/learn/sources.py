"""Read the files that a firm hands over: saved SQL, question and SQL pairs, models and prose."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import yaml

from sorgu.database.files.records import header, read_records
from sorgu.errors import InputError
from sorgu.knowledge.learn.passwords import screened_prose, speaks_of_password
from sorgu.knowledge.learn.scripts import SavedQuery, split_script
from sorgu.textfile import read_text

PROSE = (".md", ".markdown", ".txt", ".rst")
YAML = (".yaml", ".yml")
SUFFIXES = (".sql", ".csv", ".tsv", ".xlsx", ".json", ".jsonl", *YAML, *PROSE)
MAX_CHARACTERS = 5_000_000

_DATASETS = re.compile(r'"datasets"\s*:')
_QUESTION_FIELDS = ("question", "soru")
_SQL_FIELDS = ("sql", "query", "sorgu")


@dataclass
class Sources:
    names: list[str] = field(default_factory=list)
    queries: list[SavedQuery] = field(default_factory=list)
    semantic_models: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)
    prose: dict[str, str] = field(default_factory=dict)
    withheld: list[str] = field(default_factory=list)  # files and lines that speak of a password


def read_sources(paths: Iterable[Path]) -> Sources:
    """A folder stands for the files in it that are of a known kind."""
    sources = Sources()
    for name, path in _files(list(paths)):
        suffix = path.suffix.lower()
        if suffix not in SUFFIXES:
            raise InputError(f"Cannot learn from {path}: save it as one of {', '.join(SUFFIXES)}.")
        sources.names.append(name)
        if suffix == ".sql":
            sources.queries += split_script(_text(path), name)
        elif suffix in PROSE:
            _add_prose(sources, name, _text(path))
        elif suffix in YAML or (suffix == ".json" and _DATASETS.search(_text(path))):
            _add_document(sources, name, _document(path))
        else:
            records = read_records(path, [_QUESTION_FIELDS, _SQL_FIELDS])
            _add_pairs(sources, name, [(place.split()[-1], record) for place, record in records])
    return sources


def _files(paths: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    for path in paths:
        if not path.is_dir():
            is_ambiguous = [other.name for other in paths].count(path.name) > 1
            yield path.as_posix() if is_ambiguous else path.name, path
            continue
        found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in SUFFIXES]
        if not found:
            raise InputError(f"The folder {path} has no file to learn from.")
        yield from ((file.relative_to(path.parent).as_posix(), file) for file in found)


def _text(path: Path) -> str:
    text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", read_text(path)))
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} has more than {MAX_CHARACTERS:,} characters.")
    return text


def _document(path: Path) -> Any:
    is_yaml = path.suffix.lower() in YAML
    try:
        return yaml.safe_load(_text(path)) if is_yaml else json.loads(_text(path))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is not valid {'YAML' if is_yaml else 'JSON'}: {cause}.") from None


def _add_prose(sources: Sources, name: str, text: str) -> None:
    if speaks_of_password(PurePath(name).name):
        sources.withheld.append(name)
        return
    # Markdown's marks would part a secret from the word that gives it away.
    sources.prose[name], lines = screened_prose(re.sub(r"\*\*|`", "", text))
    sources.withheld += [f"{name}:{line}" for line in lines]


def _add_document(sources: Sources, name: str, content: Any) -> None:
    if isinstance(content, Mapping) and ("semantic_model" in content or "datasets" in content):
        models = content.get("semantic_model", content)
        for model in models if isinstance(models, list) else [models]:
            sources.semantic_models.append((name, model))
    else:
        items = enumerate(content if isinstance(content, list) else [], start=1)
        _add_pairs(sources, name, [(str(number), item) for number, item in items])


def _add_pairs(sources: Sources, name: str, records: Iterable[tuple[str, object]]) -> None:
    pairs = []
    for number, record in records:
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
    values = [value for name, value in fields if header(name) in names]
    return next((value.strip() for value in values if isinstance(value, str)), "")
