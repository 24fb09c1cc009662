"""Oracle, written from its documentation: the default schema, through python-oracledb."""

from math import ceil
from typing import Any

import sqlalchemy as sa
from sqlglot import exp

from sorgu.database.server.alchemy import AlchemyServer
from sorgu.database.server.cells import ServerCells

_LONGEST_TEXT = 1000  # characters; a VARCHAR2 holds 4,000 bytes, and a character may take four


class OracleCells(ServerCells):
    def as_text(self, cell: exp.Expr, length: int) -> exp.Expr:
        """A cast to VARCHAR2 must give its length."""
        number = exp.Literal.number
        start = exp.Substring(this=cell, start=number(1), length=number(min(length, _LONGEST_TEXT)))
        return exp.cast(start, "VARCHAR(4000)")


class Oracle(AlchemyServer):
    cells_class = OracleCells

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        _client(connection).call_timeout = ceil(seconds * 1000)
        connection.rollback()  # SET TRANSACTION must be a transaction's first statement
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")

    def interrupt(self, connection: sa.Connection) -> None:
        _client(connection).cancel()


def _client(connection: sa.Connection) -> Any:
    return connection.connection.dbapi_connection
