"""Keep a tool's reply within what an agent's context can take, and say when it was cut."""

import json
from bisect import bisect_right
from typing import Any, TypeAlias

Reply: TypeAlias = dict[str, Any]

MAX_CHARACTERS = 50_000  # of JSON
MAX_CELL = 1000  # characters, once a reply is too long


def bounded(reply: Reply, key: str) -> Reply:
    """`reply` with as much of the list or text at `key` as fits, and `truncated`."""
    reply = {"truncated": False} | reply
    if _size(reply) <= MAX_CHARACTERS:
        return reply

    def cut(length: int) -> Reply:
        return reply | {key: reply[key][:length], "truncated": True}

    lengths = range(1, len(reply[key]) + 1)
    return cut(bisect_right(lengths, MAX_CHARACTERS, key=lambda length: _size(cut(length))))


def bounded_rows(reply: Reply) -> Reply:
    """Long cells give way first, so that one document does not crowd out every row."""
    if _size(reply) > MAX_CHARACTERS:
        rows = [list(map(_shortened, row)) for row in reply["rows"]]
        reply = reply | {"rows": rows, "truncated": True}
    return bounded(reply, "rows")


def _shortened(cell: Any) -> Any:
    if isinstance(cell, str) and len(cell) > MAX_CELL:
        return f"{cell[:MAX_CELL]}… [{len(cell):,} characters in all]"
    return cell


def _size(reply: Reply) -> int:
    return len(json.dumps(reply, ensure_ascii=False))
