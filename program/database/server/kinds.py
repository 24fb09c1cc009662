"""Choose the class that serves a URL."""

import sqlalchemy as sa
from sqlglot import Dialect

from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.mysql import MySQL
from sorgu.database.server.postgres import Postgres
from sorgu.errors import DatabaseError, InputError, MissingExtraError

_DIALECTS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql"}
_TESTED: dict[str, type[AlchemyServer]] = {"postgres": Postgres, "mysql": MySQL}


def open_server(url: sa.URL, engine: sa.Engine | None) -> AlchemyServer:
    if "@" in f"{url.host}{url.database}{list(url.query)}":  # the rest of a password
        raise InputError("The URL has a second @: in a password, write it as %40.")
    url = url.set(drivername="postgresql") if url.drivername == "postgres" else url
    kind = url.get_backend_name()
    dialect = _DIALECTS.get(kind, kind)
    if not Dialect.get(dialect):
        raise DatabaseError(f"sorgu does not know the SQL of {kind} databases.")
    try:
        return _TESTED.get(dialect, AlchemyServer)(url, engine, dialect)
    except (ImportError, sa.exc.NoSuchModuleError):
        if dialect in _TESTED and "+" not in url.drivername:
            raise MissingExtraError(dialect, f"A {kind} database") from None
        raise DatabaseError(f"SQLAlchemy's driver for {url.drivername} is not installed.") from None
