"""Read rows from CSV, TSV, xlsx, JSON and JSON Lines files, as people save them."""

import csv
import io
import json
import zipfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from sorgu.errors import InputError
from sorgu.retrievers.language.text import tokens
from sorgu.textfile import read_bytes, read_text

Record = dict[str, Any]

_TITLE_ROWS = 50


def header(name: object) -> str:
    """Headers are compared without case, accents or separators."""
    return "_".join(tokens(str(name)))


def read_records(path: Path, needed: Sequence[Collection[str]]) -> list[tuple[str, Record]]:
    """Each row with its place in the file. One header from each group in `needed` must exist."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _from_grids(path, _sheets(path), needed)
    text = read_text(path)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _from_json(path, text, needed)
    return _from_grids(path, [_split(text, separator) for separator in ",;\t|"], needed)


def _sheets(path: Path) -> list[list[list[str]]]:
    try:
        book = pd.read_excel(
            io.BytesIO(read_bytes(path)), None, header=None, dtype=str, na_filter=False
        )
    except (ValueError, KeyError, zipfile.BadZipFile):
        raise InputError(f"{path} is not an Excel workbook.") from None
    return [sheet.to_numpy().tolist() for sheet in book.values()]


def _split(text: str, separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []  # with the wrong separator, one quote can swallow the file


def _from_grids(
    path: Path, grids: list[list[list[str]]], needed: Sequence[Collection[str]]
) -> list[tuple[str, Record]]:
    """Grids are a workbook's sheets, or one text under each separator. Headers tell which count."""
    records = []
    for grid in grids:
        tops = (at for at, row in enumerate(grid[:_TITLE_ROWS]) if not _lacks(row, needed))
        if (top := next(tops, None)) is None:
            continue
        names = [header(cell) for cell in grid[top]]
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise InputError(f"{path} has two columns named {twice[0]!r}.")
        for number, row in enumerate(grid[top + 1 :], top + 2):
            if any(cell.strip() for cell in row[len(names) :]):
                raise InputError(
                    f"{path}, row {number}, has more cells than headers: put quotes around "
                    "cells that hold the separator."
                )
            if any(cell.strip() for cell in row) and list(map(header, row)) != names:
                records.append((f"row {number}", dict(zip(names, row, strict=False))))
    if not records:
        rows = [row for grid in grids for row in grid[:_TITLE_ROWS]]
        closest = min(rows, key=lambda row: len(_lacks(row, needed)), default=[])
        raise _unusable(path, _lacks(closest, needed))
    return records


def _from_json(
    path: Path, text: str, needed: Sequence[Collection[str]]
) -> list[tuple[str, Record]]:
    items: list[Any] = []
    decoder, at = json.JSONDecoder(), 0
    try:  # one loop reads a JSON document and JSON Lines alike
        while at < len(text):
            if text[at].isspace():
                at += 1
                continue
            item, at = decoder.raw_decode(text, at)
            items += item if isinstance(item, list) else [item]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}, is not JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    if len(items) == 1 and isinstance(items[0], dict) and _lacks(items[0], needed):
        lists = [value for value in items[0].values() if isinstance(value, list)]
        items = lists[0] if len(lists) == 1 else items  # {"data": [...]}
    records = []
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            raise InputError(f"{path}, item {number}, is not an object with named fields.")
        # Spider's `sql` is a syntax tree that would shadow its `query`.
        fields = {header(name): v for name, v in item.items() if not isinstance(v, dict)}
        records.append((f"item {number}", fields))
    lacking = _lacks({name for _, record in records for name in record}, needed)
    if lacking or not records:
        raise _unusable(path, lacking if records else [])
    return records


def _lacks(names: Iterable[str], needed: Sequence[Collection[str]]) -> list[Collection[str]]:
    found = set(map(header, names))
    return [group for group in needed if found.isdisjoint(group)]


def _unusable(path: Path, lacking: list[Collection[str]]) -> InputError:
    if not lacking:
        return InputError(f"{path} has no rows.")
    return InputError(f"{path} has no column named {' or '.join(map(repr, lacking[0]))}.")
