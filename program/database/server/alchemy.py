"""Any database that SQLAlchemy and sqlglot both know. Every transaction is rolled back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind

from sorgu.database.backend import Rows
from sorgu.database.server.base import Server, StatementError
from sorgu.database.server.schema import Described
from sorgu.errors import DatabaseError

# Of a URL's query, only these are kept in a name: any other might be a credential.
_PLACES = ("host", "port", "unix_socket", "dbname", "service", "options")
_BATCH_ROWS = 50  # a batch is in memory before its size is checked, and a cell may be 1 MB


class AlchemyServer(Server):
    driver: ClassVar[str] = ""  # used where the URL names none
    engine_options: ClassVar[dict[str, Any]] = {}

    def __init__(self, url: sa.URL, engine: sa.Engine | None, dialect: str) -> None:
        super().__init__()
        kind, query = url.get_backend_name(), {k: v for k, v in url.query.items() if k in _PLACES}
        self.name = str(sa.URL.create(kind, url.username, None, *url[3:6], query))
        self.dialect = dialect
        hidden = [v for k, vs in url.normalized_query.items() if k not in _PLACES for v in vs]
        self._secrets = [str(secret) for secret in (url.password, *hidden) if secret]
        options = dict(self.engine_options)
        if engine:  # a pool of our own, so that our session settings never reach the owner's
            options["pool"] = engine.pool.recreate()
        else:
            options.setdefault("pool_pre_ping", True)
            if self.driver and "+" not in url.drivername:
                url = url.set(drivername=f"{kind}+{self.driver}")
                url = url.set(query={"connect_timeout": "10", **url.query})
        self.engine = sa.create_engine(url, **options)

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        """Make the transaction read-only and bound its time, where the engine has a way."""

    def decoded(self, result: sa.CursorResult[Any]) -> Iterable[Sequence[Any]]:
        """The rows, with any cell mended that the driver gives in an odd form."""
        return result

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            if getattr(error, "connection_invalidated", False):
                raise DatabaseError(f"The connection to {self.name} was lost: ask again.") from None
            cause = _message(getattr(error, "orig", error)).split("\n")[0]
            for secret in self._secrets:
                cause = cause.replace(secret, "…")
            raise DatabaseError(f"Cannot connect to {self.name}: {cause.rstrip('.')}.") from None

    @contextmanager
    def read(self, connection: sa.Connection, sql: str, seconds: float) -> Iterator[Rows]:
        with self._execute(connection, sql, seconds, streams=True) as rows:
            yield rows

    @contextmanager
    def _execute(
        self, connection: sa.Connection, sql: str, seconds: float, *, streams: bool
    ) -> Iterator[Rows]:
        options = {"stream_results": streams, "max_row_buffer": _BATCH_ROWS, "no_parameters": True}
        try:
            self.begin(connection, seconds)
            with connection.exec_driver_sql(sql, execution_options=options) as result:
                yield list(result.keys()), self.decoded(result)
        except sa.exc.DBAPIError as error:
            if error.connection_invalidated:
                raise
            raise StatementError(error.orig or error, _message(error.orig or error)) from None
        except UnicodeError as error:
            raise StatementError(error, "The query holds text that is not Unicode") from None
        finally:
            connection.rollback()

    def describe(self, connection: sa.Connection) -> Described:
        """The default schema alone, since each engine has other names for its system schemas."""
        inspector = sa.inspect(connection)
        schema, names = inspector.default_schema_name or "", inspector.get_view_names()
        primary, foreign = inspector.get_multi_pk_constraint(), inspector.get_multi_foreign_keys()
        columns, keys, formulas = [], [], []
        for place, listed in inspector.get_multi_columns(kind=ObjectKind.ANY).items():
            table = schema, place[1]
            columns += [
                (*table, place[1] in names, "", c["name"], str(c["type"]), c.get("comment"))
                for c in listed
            ]
            formulas += [
                (*table, c["name"], c["computed"]["sqltext"]) for c in listed if "computed" in c
            ]
            first = primary[place]["constrained_columns"] if place in primary else []
            keys += [(*table, "", "p", name, "", "", "") for name in first]
            for number, key in enumerate(foreign.get(place, [])):
                target = key["referred_schema"] or schema, key["referred_table"]
                pairs = zip(key["constrained_columns"], key["referred_columns"], strict=True)
                keys += [(*table, str(number), "f", name, *target, other) for name, other in pairs]
        views = [(schema, name, "") for name in names]
        return Described(schema, columns, keys, views, formulas=formulas)


def _message(error: BaseException) -> str:
    """MySQL's drivers put a number before the text."""
    return str(error.args[-1]) if error.args else type(error).__name__
