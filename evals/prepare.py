"""Pair TURSpider's Turkish questions with Spider's English rows."""

import json
import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from sqlglot.errors import SqlglotError

from sorgu.database.files.records import read_records
from sorgu.errors import InputError
from sorgu.evals.datasets import load_examples
from sorgu.retrievers.files import write_atomically
from sorgu.sql.names import table_names

_SHAPE = re.compile(
    r"\b(?:select|distinct|from|join|where|group|having|order|limit|union|except|intersect)\b"
    r"|\b(?:count|avg|sum|min|max)(?=\s*\()"
)
_PAIRED_SHARE = 0.8  # of the rows, at least, if the two files are one split
_TEXT = re.compile("'[^']*'|\"[^\"]*\"")


def prepare(spider: Path, turspider: Path, out: Path, databases: Path | None) -> tuple[int, int]:
    """Write the paired rows as JSON Lines, and return how many there are and how many were not.

    TURSpider translated the schemas too, so its SQL shares only its shape with Spider's. Rows
    are paired by their order and that shape. With `databases`, the gold queries are run.
    """
    english, turkish = (
        [record for _, record in read_records(path, [["db_id"], ["question"], ["query"]])]
        for path in (spider, turspider)
    )
    matcher = SequenceMatcher(None, _shapes(english), _shapes(turkish), autojunk=False)
    pairs = [
        (first + step, second + step)
        for first, second, size in matcher.get_matching_blocks()
        for step in range(size)
    ]
    if len(pairs) < _PAIRED_SHARE * min(len(english), len(turkish)):
        raise InputError(f"{spider} and {turspider} do not seem to be the same split.")
    rows = {first: _row(english[first], turkish[second]) for first, second in pairs}
    if databases:
        ran = {example.row: example for example in load_examples(spider, databases)}
        rows = {
            number: row | {"tables": ran[number].tables, "gold_empty": ran[number].gold_empty}
            for number, row in rows.items()
            if number in ran
        }
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows.values()]
    write_atomically(out, "".join(lines).encode())
    return len(rows), len(english) - len(rows)


def _shapes(records: list[dict[str, Any]]) -> list[tuple[str, ...]]:
    return [tuple(_SHAPE.findall(_TEXT.sub("", record["query"].lower()))) for record in records]


def _row(english: dict[str, Any], turkish: dict[str, Any]) -> dict[str, Any]:
    try:
        tables = sorted(table_names(english["query"]))
    except SqlglotError:
        tables = []
    return {
        "db_id": english["db_id"],
        "question": english["question"].strip(),
        "question_tr": turkish["question"].strip(),
        "query": english["query"],
        "tables": tables,
        "hardness": turkish.get("hardness"),
    }
