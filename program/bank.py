"""The built-in examples, and the small databases that they are about."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import date
from functools import cache
from pathlib import Path

from sorgu.paths import DATA, cache_folder
from sorgu.retrievers.examples import Solved
from sorgu.retrievers.files import write_atomically
from sorgu.sql.parse import parse_query
from sorgu.sql.usage import operations

BANK = DATA / "bank.jsonl"
DEMO_GLOSSARY = DATA / "demo.toml"


@cache
def bank() -> list[Solved]:
    rows = [json.loads(line) for line in BANK.read_bytes().splitlines()]
    return [
        Solved(r["question"], r["query"], frozenset(operations(parse_query(r["query"], "sqlite"))))
        for r in rows
    ]


def shipped_database(name: str = "demo") -> Path:
    """Build one of the package's databases in the cache, and return its file.

    It is built again each day, at the same path, because the shop's sales are dated from today.
    """
    script = (DATA / f"{name}.sql").read_bytes()
    path = cache_folder() / "databases" / hashlib.sha256(script).hexdigest()[:12] / f"{name}.sqlite"
    if not path.exists() or date.fromtimestamp(path.stat().st_mtime) != date.today():
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(script.decode())
            write_atomically(path, connection.serialize())
    return path
