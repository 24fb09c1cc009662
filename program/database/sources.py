"""Tell what kind of database a source is."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from sorgu.database.backend import Backend
from sorgu.database.files.listing import SUFFIXES
from sorgu.database.sqlite.backend import SQLiteFile, SQLiteMemory
from sorgu.errors import DatabaseError, InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from sqlalchemy import URL, Engine

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "FilePath | Sequence[FilePath] | URL | Engine | DuckDBPyConnection"

_SQLITE_SUFFIXES = (".sqlite", ".sqlite3")
_DUCKDB_SUFFIXES = (".duckdb", ".ddb")
# A DuckDB file is three headers of 4 KiB, then blocks whose size is a multiple of 16 KiB.
_DUCKDB_HEADERS, _DUCKDB_BLOCK = 3 * 4096, 16 * 1024
_PRINT_MAGIC = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read(12)[8:])"


def open_backend(source: Source) -> Backend:
    """DuckDB and SQLAlchemy are slow to import, so each is imported where it is needed."""
    if type(source) in (list, tuple):  # exactly these, since a URL is a named tuple
        paths = cast(Sequence[FilePath], source)
        return open_backend(paths[0]) if len(paths) == 1 else _open_files(paths)
    if isinstance(source, os.PathLike | str) and _is_path(source):
        return _open_path(Path(source).expanduser())
    if type(source).__name__ == "DuckDBPyConnection":
        from sorgu.database.server.duck import DuckDBConnection

        return DuckDBConnection(source)
    return _open_url(source)


def _is_path(source: object) -> bool:
    return isinstance(source, os.PathLike) or (isinstance(source, str) and "://" not in source)


def _open_files(paths: Sequence[FilePath]) -> Backend:
    from sorgu.database.files.backend import Files

    if not paths or not all(map(_is_path, paths)):
        raise InputError("A list of sources must name one or more files or folders, and no URL.")
    return Files([Path(path).expanduser() for path in paths])


def _open_path(path: Path, kind: str = "") -> Backend:
    suffix = path.suffix.lower()
    if not kind and (suffix in SUFFIXES or path.is_dir()):
        return _open_files([path])
    if not path.is_file():
        # A mistyped URL lands here too.
        raise DatabaseError(f"There is no database file at {str(path).split('@')[-1]}.")
    if kind == "duckdb" or (not kind and _is_duckdb(path)):
        from sorgu.database.server.duck import DuckDBFile

        return DuckDBFile(path)
    return SQLiteFile(path)


def _is_duckdb(path: Path) -> bool:
    """Another process reads the first bytes: closing a file drops this one's locks on it."""
    suffix = path.suffix.lower()
    if suffix in _DUCKDB_SUFFIXES + _SQLITE_SUFFIXES:
        return suffix in _DUCKDB_SUFFIXES
    if path.stat().st_size % _DUCKDB_BLOCK != _DUCKDB_HEADERS:
        return False
    command = [sys.executable, "-I", "-S", "-c", _PRINT_MAGIC, str(path)]
    return subprocess.run(command, capture_output=True).stdout == b"DUCK"


def _open_url(source: Source) -> Backend:
    import sqlalchemy

    engine = source if isinstance(source, sqlalchemy.Engine) else None
    try:
        url = engine.url if engine else sqlalchemy.make_url(source)  # type: ignore[arg-type]
    except (sqlalchemy.exc.ArgumentError, ValueError):
        # The text is not repeated: it may hold a password.
        raise InputError(
            "The database must be a path, a list of paths, a SQLAlchemy URL or an Engine."
        ) from None
    kind = url.get_backend_name()
    if kind not in ("sqlite", "duckdb"):
        from sorgu.database.server.kinds import open_server

        return open_server(url, engine)
    if engine and kind == "duckdb":
        from sorgu.database.server.duck import DuckDBConnection

        return DuckDBConnection(engine.raw_connection())
    path = (url.database or "").removeprefix("file:" if url.query.get("uri") else "")
    if path and not path.startswith(":memory:") and url.query.get("mode") != "memory":
        return _open_path(Path(path), kind)
    if not engine:
        raise DatabaseError("A new in-memory database has no tables: pass its Engine instead.")
    return SQLiteMemory(engine)
