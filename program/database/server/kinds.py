"""Choose the class that serves a URL."""

import sqlalchemy as sa
from sqlglot import Dialect

from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.mysql import MySQL
from sorgu.database.server.oracle import Oracle
from sorgu.database.server.postgres import Postgres
from sorgu.database.server.sqlserver import SQLServer
from sorgu.errors import DatabaseError, InputError, MissingExtraError

_DIALECTS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql"}
_SERVERS: dict[str, type[AlchemyServer]] = {
    "postgres": Postgres,
    "mysql": MySQL,
    "tsql": SQLServer,
    "oracle": Oracle,
}
_EXTRAS = {"postgres": "postgres", "mysql": "mysql", "tsql": "sqlserver", "trino": "trino"}


def open_server(url: sa.URL, engine: sa.Engine | None) -> AlchemyServer:
    if "@" in f"{url.host}{url.database}{list(url.query)}":  # the rest of a password
        raise InputError("The URL has a second @: in a password, write it as %40.")
    url = url.set(drivername="postgresql") if url.drivername == "postgres" else url
    kind = url.get_backend_name()
    dialect = _DIALECTS.get(kind, kind)
    if not Dialect.get(dialect):
        raise DatabaseError(f"sorgu does not know the SQL of {kind} databases.")
    try:
        return _server_class(dialect)(url, engine, dialect)
    except (ModuleNotFoundError, sa.exc.NoSuchModuleError):
        if dialect in _EXTRAS and "+" not in url.drivername:
            raise MissingExtraError(_EXTRAS[dialect], f"A {kind} database") from None
        raise DatabaseError(f"SQLAlchemy's driver for {url.drivername} is not installed.") from None
    except ImportError as error:  # as pyodbc raises where the system has no ODBC library
        raise DatabaseError(f"The driver for {kind} cannot be loaded: {error}.") from None


def _server_class(dialect: str) -> type[AlchemyServer]:
    if dialect == "trino":
        from sorgu.database.server.trino import Trino  # imports an optional client

        return Trino
    return _SERVERS.get(dialect, AlchemyServer)
