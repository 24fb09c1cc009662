"""Trino: the URL's schema, the schemas of its catalog, or every catalog if it names none."""

import logging
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, ClassVar

import sqlalchemy as sa
from trino import constants, exceptions
from trino.transaction import NO_TRANSACTION

from sorgu.database.backend import Rows
from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.base import StatementError
from sorgu.database.server.schema import Described
from sorgu.database.server.trino_cells import TrinoCells
from sorgu.errors import DatabaseError, InputError
from sorgu.sql.names import literal, quote

_SCHEMA_SECONDS = 60  # no statement tells cheaply whether a cluster's tables or rows changed
_DATA_SECONDS = 600

_CATALOGS = """
    SELECT catalog_name FROM system.metadata.catalogs
    WHERE catalog_name NOT IN ('system', 'jmx') ORDER BY 1
"""
_COLUMNS = """
    SELECT table_schema, table_name, column_name, data_type, comment
    FROM {catalog}.information_schema.columns WHERE table_schema {schemas}
    ORDER BY 1, 2, ordinal_position
"""
_VIEWS = """
    SELECT table_schema, table_name, view_definition
    FROM {catalog}.information_schema.views WHERE table_schema {schemas}
"""
_COMMENTS = """
    SELECT schema_name, table_name, comment FROM system.metadata.table_comments
    WHERE catalog_name = {catalog_text} AND schema_name {schemas}
"""

log = logging.getLogger("sorgu")


class Trino(AlchemyServer):
    """A table's schema is `catalog.schema`."""

    cells_class = TrinoCells
    engine_options: ClassVar[dict[str, Any]] = {"pool_pre_ping": False}  # it would be a query

    def __init__(self, url: sa.URL, engine: sa.Engine | None, dialect: str) -> None:
        if (url.database or "").count("/") > 1:
            raise InputError("A Trino URL ends in the host, in /catalog or in /catalog/schema.")
        super().__init__(url, engine, dialect)
        sa.event.listen(self.engine, "do_connect", _encrypt_credentials)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        try:
            with super().connect() as connection:
                connection.info["stopped"] = threading.Event()
                yield connection
        except (exceptions.Error, exceptions.HttpError) as error:
            raise DatabaseError(f"Cannot connect to {self.name}: {_cause(error)}.") from None

    @contextmanager
    def read(self, connection: sa.Connection, sql: str, seconds: float) -> Iterator[Rows]:
        """Through the client itself, since SQLAlchemy's cursor cannot be stopped while it waits."""
        client: Any = connection.connection.dbapi_connection
        stopped, end = connection.info["stopped"], time.monotonic() + seconds

        def check(_: object) -> None:
            """Called with each of the coordinator's replies, which come at least once a second."""
            if stopped.is_set() or time.monotonic() > end:
                raise StatementError(TimeoutError(), "The query was stopped")

        try:
            # Closing a cursor cancels its query in the cluster.
            with _read_only(client), closing(client.cursor(stats_callback=check)) as cursor:
                cursor.execute(sql)
                yield [column[0] for column in cursor.description], iter(cursor.fetchone, None)
        except exceptions.TrinoQueryError as error:
            raise StatementError(error, error.message) from None
        except (exceptions.TrinoDataError, UnicodeError) as error:  # such as the year 10000
            raise StatementError(error, "A value cannot be represented") from None

    def interrupt(self, connection: sa.Connection) -> None:
        connection.info["stopped"].set()

    def describe(self, connection: sa.Connection) -> Described:
        catalog, _, schema = (self.engine.url.database or "").lower().partition("/")
        catalogs = [catalog] if catalog else [name for (name,) in self.fetch(connection, _CATALOGS)]
        columns: list[Sequence[Any]] = []
        views: list[Sequence[Any]] = []
        for name in catalogs:
            try:
                described = self._describe_catalog(connection, name, schema)
            except StatementError as error:
                if catalog:
                    raise
                log.warning("The catalog %s is left out: %s.", name, error)
            else:
                columns += described.columns
                views += described.views
        return Described(f"{catalog}.{schema}" if schema else None, columns, [], views)

    def schema_stamp(self) -> Hashable:
        return time.monotonic() // _SCHEMA_SECONDS

    def data_stamp(self) -> Hashable:
        return time.monotonic() // _DATA_SECONDS

    def _describe_catalog(self, connection: sa.Connection, catalog: str, schema: str) -> Described:
        places = {
            "catalog": quote(catalog),
            "catalog_text": literal(catalog),
            "schemas": f"= {literal(schema)}" if schema else "<> 'information_schema'",
        }

        def rows(template: str) -> list[tuple[Any, ...]]:
            found = self.fetch(connection, template.format(**places))
            return [(f"{catalog}.{row[0]}", *row[1:]) for row in found]

        views = rows(_VIEWS)
        are_views = {row[:2] for row in views}
        comments = {row[:2]: row[2] for row in rows(_COMMENTS)}
        columns = [
            (*row[:2], row[:2] in are_views, comments.get(row[:2]), *row[2:])
            for row in rows(_COLUMNS)
        ]
        return Described(None, columns, [], views)


@contextmanager
def _read_only(client: Any) -> Iterator[None]:
    """The client's own transactions cannot be READ ONLY, so this one is begun by its protocol."""
    request = client._create_request()
    try:
        response = request.post("START TRANSACTION READ ONLY")
        while True:
            if started := response.headers.get(constants.HEADER_STARTED_TRANSACTION):
                request.transaction_id = started  # which the client's cursors share
            if not request.process(response).next_uri:
                break
            response = request.get(request.next_uri)
    except OSError as error:
        raise exceptions.TrinoConnectionError(error) from None
    try:
        yield
    finally:
        # A query that failed may have ended it, and the server ends one that is left idle.
        with suppress(exceptions.Error, exceptions.HttpError):
            client.cursor().execute("ROLLBACK").fetchall()
        request.transaction_id = NO_TRANSACTION


def _encrypt_credentials(_dialect: Any, _record: Any, _args: Any, options: dict[str, Any]) -> None:
    """Trino takes a password only over HTTPS, which a URL has no way to ask for."""
    if options.get("auth") and not options.get("allow_insecure_auth"):
        options.setdefault("http_scheme", "https")


def _cause(error: Exception) -> str:
    if isinstance(error, exceptions.TrinoConnectionError):
        return "it does not answer, or TLS failed"
    return str(error).split("\n")[0].rstrip(".")
