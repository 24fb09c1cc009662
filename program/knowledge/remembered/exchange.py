"""Remembered queries as a file of JSON lines, to keep, review or carry to another machine."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pydantic

from sorgu.errors import InputError
from sorgu.knowledge.remembered.store import Entry
from sorgu.textfile import read_text

_ENTRY = pydantic.TypeAdapter(Entry)


def as_lines(entries: Iterable[Entry]) -> str:
    records = [{k: v for k, v in entry.to_json().items() if k != "id"} for entry in entries]
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def read_lines(path: Path) -> list[Entry]:
    """Only `question` and `sql` are needed on each line."""
    entries = []
    text = read_text(path).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            entry = _ENTRY.validate_json(line)
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            field = f"{fault['loc'][0]}: " if fault["loc"] else ""
            raise InputError(f"{path} is wrong on line {number}: {field}{fault['msg']}.") from None
        entries.append(replace(entry, id=0, question=" ".join(entry.question.split())))
    return entries
