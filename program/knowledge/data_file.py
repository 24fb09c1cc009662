"""Open one of sorgu's own SQLite files, in the folder of what users asked it to keep."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from sorgu.errors import SorguError
from sorgu.paths import data_folder

_WAIT = 30  # seconds, for another writer


@dataclass(frozen=True, kw_only=True)
class DataFile:
    name: str
    contents: str  # as an error names them
    version: int
    upgrades: Mapping[int, Sequence[str]]  # from each earlier version; a new file's is 0

    @contextmanager
    def open(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. Reading creates no file. Writers take turns, across processes too."""
        path = data_folder() / self.name
        try:
            if write and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                path.touch(mode=0o600)
            location = path if path.exists() else ":memory:"
            with closing(sqlite3.connect(location, timeout=_WAIT)) as connection, connection:
                if write or _version(connection) != self.version:
                    connection.execute("BEGIN IMMEDIATE")
                version = _version(connection)  # another process may just have upgraded it
                if version > self.version:
                    raise SorguError(f"{path} was written by a newer sorgu: upgrade it.")
                if version < self.version:
                    for statement in self.upgrades[version]:
                        connection.execute(statement)
                    connection.execute(f"PRAGMA user_version = {self.version}")
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise SorguError(f"Cannot use the {self.contents} in {path}: {error}.") from None


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]
