"""The small databases that the package ships, with their glossary and questions."""

import hashlib
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

from sorgu.paths import DATA, cache_folder
from sorgu.retrievers.files import write_atomically

BANK = DATA / "bank.jsonl"
DEMO_GLOSSARY = DATA / "demo.toml"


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
