"""Keep a description of tables within a budget of tokens."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sorgu.retrievers.catalog import Table
from sorgu.retrievers.found import Pair

Writer = Callable[[Sequence[Table]], str]

_TOKEN = re.compile(r"[A-Za-z]{1,4}|[^ ]")
_NARROWEST = 12  # columns; below this, whole tables are given up instead


def estimate_tokens(text: str) -> int:
    """A high estimate, for any tokenizer: digits, marks and bytes past ASCII count one each."""
    return len(_TOKEN.findall(text)) + len(text.encode(errors="replace")) - len(text)


def fit(tables: Sequence[Table], write: Writer, budget: int, need: Mapping[Pair, float]) -> str:
    """Write `tables`, giving up sample rows, then the least needed columns, then whole tables."""
    text = write(tables)
    if estimate_tokens(text) <= budget:
        return text
    tables = [replace(table, samples=()) for table in tables]
    width = max(len(table.columns) for table in tables)
    text = write(tables)
    while estimate_tokens(text) > budget:
        if width > _NARROWEST:
            width = width * 3 // 4
            tables = [narrow(table, width, need) for table in tables]
        elif len(tables) > 1:
            tables = tables[: len(tables) * 3 // 4]
        else:
            return text[: budget // 3]  # names or descriptions of absurd length
        text = write(tables)
    return text


def narrow(table: Table, width: int, need: Mapping[Pair, float]) -> Table:
    """Keep the `width` most needed columns, in their own order."""
    ranked = sorted(table.columns, key=lambda c: -need.get((table.name, c.name), c.primary))
    kept = {column.name for column in ranked[:width]}
    return replace(
        table,
        columns=tuple(column for column in table.columns if column.name in kept),
        keys=tuple(key for key in table.keys if kept.issuperset(key.columns)),
    )
