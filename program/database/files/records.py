"""Read rows from CSV, TSV, xlsx, JSON and JSON Lines files, as people save them."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sorgu.database.files.grids import Grid, read_grids
from sorgu.database.files.layout import TITLE_ROWS
from sorgu.database.files.readings import cell_text
from sorgu.errors import InputError
from sorgu.retrievers.language.text import tokens
from sorgu.textfile import read_text

Record = dict[str, Any]


def header(name: object) -> str:
    """Headers are compared without case, accents or separators."""
    return "_".join(tokens(str(name)))


def read_records(path: Path, needed: Sequence[Collection[str]]) -> list[tuple[str, Record]]:
    """Each row with its place in the file. One header from each group in `needed` must exist."""
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _from_json(path, read_text(path), needed)
    grids = read_grids(path)
    records = [record for grid in grids for record in _from_grid(grid, needed)]
    if not records:
        rows = [row for grid in grids for row in grid.rows[:TITLE_ROWS]]
        closest = min(rows, key=lambda row: len(_lacks(row, needed)), default=[])
        raise _unusable(path, _lacks(closest, needed))
    return records


def _from_grid(grid: Grid, needed: Sequence[Collection[str]]) -> Iterator[tuple[str, Record]]:
    """The header is known by its names. Cells stay text, and "Toplam" may open a question."""
    tops = (top for top, row in enumerate(grid.rows[:TITLE_ROWS]) if not _lacks(row, needed))
    top = next(tops, None)
    if top is None:
        return
    names = [header(cell_text(cell)) for cell in grid.rows[top]]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{grid.place} has two columns named {twice[0]!r}.")
    for number, row in enumerate(grid.rows[top + 1 :], top + 2):
        cells = list(map(cell_text, grid.fitted(row, len(names), number)))
        if any(cells) and list(map(header, cells)) != names:
            yield f"row {number}", dict(zip(names, cells, strict=True))


def _from_json(
    path: Path, text: str, needed: Sequence[Collection[str]]
) -> list[tuple[str, Record]]:
    items: list[Any] = []
    decoder, position = json.JSONDecoder(), 0
    try:  # one loop reads a JSON document and JSON Lines alike
        while position < len(text):
            if text[position].isspace():
                position += 1
                continue
            item, position = decoder.raw_decode(text, position)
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
        fields = {header(name): cell for name, cell in item.items() if not isinstance(cell, dict)}
        records.append((f"item {number}", fields))
    lacking = _lacks({name for _, record in records for name in record}, needed)
    if lacking or not records:
        raise _unusable(path, lacking if records else [])
    return records


def _lacks(names: Iterable[object], needed: Sequence[Collection[str]]) -> list[Collection[str]]:
    found = set(map(header, names))
    return [group for group in needed if found.isdisjoint(group)]


def _unusable(path: Path, lacking: list[Collection[str]]) -> InputError:
    if not lacking:
        return InputError(f"{path} has no rows.")
    return InputError(f"{path} has no column named {' or '.join(map(repr, lacking[0]))}.")
