"""Tell what kind of database a path, URL or Engine is."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sorgu.database.backend import Backend
from sorgu.database.sqlite.backend import SQLiteFile, SQLiteMemory
from sorgu.errors import DatabaseError, InputError, needs_extra

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

Source: TypeAlias = "str | os.PathLike[str] | URL | Engine"


def open_backend(source: Source) -> Backend:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and "://" not in source):
        return _open_file(Path(source).expanduser(), Path(source).suffix[1:].lower())
    import sqlalchemy  # slow to import, and a path does not need it

    engine = source if isinstance(source, sqlalchemy.Engine) else None
    try:
        url = source.url if isinstance(source, sqlalchemy.Engine) else sqlalchemy.make_url(source)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        # The text is not repeated: it may hold a password.
        raise InputError("The database must be a path, a SQLAlchemy URL or an Engine.") from None
    kind = url.get_backend_name()
    if kind not in ("sqlite", "duckdb"):
        from sorgu.database.server.kinds import open_server

        return open_server(url, engine)
    path = (url.database or "").removeprefix("file:" if url.query.get("uri") else "")
    in_memory = not path or path.startswith(":memory:") or url.query.get("mode") == "memory"
    if engine and kind == "duckdb":
        return _duckdb(None if in_memory else Path(path), engine)
    if not in_memory:
        return _open_file(Path(path), kind)
    if not engine:
        raise DatabaseError("A new in-memory database has no tables: pass its Engine instead.")
    return SQLiteMemory(engine)


def _open_file(path: Path, kind: str) -> Backend:
    """The file's first bytes are not read: closing it would drop this process's locks on it."""
    if not path.is_file():
        # A mistyped URL lands here too.
        raise DatabaseError(f"There is no database file at {str(path).split('@')[-1]}.")
    return _duckdb(path, None) if kind in ("duckdb", "ddb") else SQLiteFile(path)


def _duckdb(path: Path | None, engine: "Engine | None") -> Backend:
    with needs_extra("duckdb", "DuckDB"):
        from sorgu.database.server.duck import DuckDB
    return DuckDB(path, engine)
