"""The SQL that SQL Server and Oracle are sent. No server runs here: the driver is a fake."""

import sys
import threading
from types import SimpleNamespace

import pytest
import sqlalchemy
import sqlglot

from sorgu import Database, SorguError
from sorgu.database.server.oracle import Oracle, OracleCells
from sorgu.errors import LimitError
from sorgu.retrievers.catalog import Column, Table
from tests.program.database.cancelling import assert_cancel_stops

URL = "mssql://ada:hunter2@127.0.0.1/erp"
COLUMNS = [
    ("dbo", "Cari", 0, "Müşteriler", "Id", "int", None),
    ("dbo", "Cari", 0, "Müşteriler", "İl", "nvarchar", "Fatura ili"),
    ("dbo", "Cari", 0, "Müşteriler", "Açılış", "datetime", None),
    ("satis", "Fatura", 0, None, "CariId", "int", None),
    ("satis", "Fatura", 0, None, "Sürüm", "timestamp", None),
]
# The rows for a statement, by the first of these texts that it holds.
REPLIES = {
    "serverproperty": [("16.0.1000.6",)],
    "select schema_name()": [("dbo",)],
    "transaction_isolation_level": [("READ COMMITTED",)],
    "sys.system_views": [("dm_exec_sessions",)],
    "has_perms_by_name": COLUMNS,
    "sys.foreign_key_columns": [("satis", "Fatura", 1, "f", "CariId", "dbo", "Cari", "Id")],
    "sys.indexes": [("dbo", "Cari", "", "p", "Id", "", "", "")],
    "object_definition": [],
    "sys.computed_columns": [],
    "group by t.schema_name": [("dbo", "Cari", 1)],
    "top 1000 id": [(1, "İzmir", "2026-02-03 00:00:00.000")],
    "top 1000 cariid": [(1, "(binary)")],
    "": [(1,)],
}


class OdbcError(Exception):
    pass


class Cursor:
    description, rowcount = None, -1

    def __init__(self, sent):
        self.sent, self.rows, self.cancelled = sent, [], threading.Event()

    def execute(self, sql, *_):
        self.sent.append(sql)
        if "Slow" in sql and "sp_describe" not in sql:
            assert self.cancelled.wait(30)
            raise OdbcError("HY008", "[HY008] Operation canceled (0) (SQLExecDirectW)")
        if "nope" in sql:
            raise OdbcError("42S22", "[42S22] [SQL Server]Invalid column name 'nope'. (207)")
        self.rows = list(next(rows for text, rows in REPLIES.items() if text in sql.lower()))
        self.description = [("", str, *[None] * 5)] * len(self.rows[0] if self.rows else "1")

    def fetchone(self):
        return self.rows.pop(0) if self.rows else None

    def fetchall(self):
        return list(iter(self.fetchone, None))

    def fetchmany(self, _size=None):
        return self.fetchall()

    def cancel(self):
        self.cancelled.set()

    def close(self):
        pass


@pytest.fixture
def sent(monkeypatch):
    """All that reaches the driver: the connection string, each statement, and each ending."""
    sent = []

    def connect(text, **_):
        sent.append(text)
        return SimpleNamespace(
            cursor=lambda: Cursor(sent),
            rollback=lambda: sent.append("ROLLBACK"),
            commit=lambda: sent.append("COMMIT"),
            close=lambda: None,
            add_output_converter=lambda *_: None,
        )

    driver = SimpleNamespace(connect=connect, version="5.2.0", paramstyle="qmark")
    driver.Error = driver.ProgrammingError = OdbcError
    driver.Cursor = Cursor
    driver.SQL_VARCHAR, driver.SQL_WVARCHAR = 12, -9
    monkeypatch.setitem(sys.modules, "pyodbc", driver)
    return sent


def test_schemas_comments_and_keys(sent):
    database = Database(URL)
    customer, invoice = database.schema.tables
    assert (customer.description, customer.columns[1].description) == ("Müşteriler", "Fatura ili")
    assert (invoice.name, invoice.keys[0].target) == ("satis.Fatura", "Cari")
    assert sent[0].startswith("DRIVER={ODBC Driver 18 for SQL Server};Server=127.0.0.1;")
    assert "hunter2" not in database.name
    for sql in sent:
        if "WITH t AS" in sql:
            assert sqlglot.parse_one(sql, "tsql").ctes


def test_cells_are_read_as_unicode_of_a_stated_length(sent):
    database = Database(URL)
    assert database.catalog(1, values=True)["Cari"].column("İl").values == ("İzmir",)
    database.find_values("Cari", "İl", ["Muş", "Van"])
    assert (
        "SELECT TOP 1000 Id, CONVERT(NVARCHAR(4000), İl, 121), "
        "CONVERT(NVARCHAR(4000), Açılış, 121) FROM Cari"
    ) in sent
    assert "SELECT TOP 1000 CariId, '(binary)' FROM satis.Fatura" in sent
    assert any(sql.endswith("WHERE İl IN (N'Muş', 'Van')") for sql in sent)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT Id FROM Cari WHERE İl = N'Ankara'",
        "SELECT TOP 5 [Id] FROM dbo.Cari WITH (NOLOCK) ORDER BY Id DESC",
        "SELECT CAST(İl AS VARCHAR) FROM Cari UNION SELECT STR(CariId) FROM satis.Fatura",
        "SELECT COUNT_BIG(*) FROM Cari WHERE Açılış >= DATEFROMPARTS(2026, 2, 1)",
        "SELECT ISNULL(TRY_CONVERT(decimal(18, 2), STUFF(İl, 1, 1, '')), 0) FROM Cari",
        "SELECT FORMAT(EOMONTH(DATEADD(month, -1, GETDATE())), 'd', 'tr-TR')",
        "SELECT STRING_AGG(İl, ', ') WITHIN GROUP (ORDER BY İl) FROM Cari",
        "SELECT Id FROM Cari ORDER BY İl COLLATE Turkish_CI_AS OFFSET 5 ROWS",
        "SELECT f.CariId FROM Cari c OUTER APPLY (SELECT TOP 1 CariId FROM satis.Fatura) f",
    ],
)
def test_a_query_is_sent_as_written_and_rolled_back(sent, sql):
    Database(URL, max_rows=50).run(sql)
    position = sent.index(f"SET ROWCOUNT 51; {sql}")
    assert sent[position - 1].startswith("SET ROWCOUNT 0; SET QUOTED_IDENTIFIER ON; SET DATEFORMAT")
    assert sent[position + 1] == "ROLLBACK" and "COMMIT" not in sent


def test_a_query_is_compiled_without_being_run(sent):
    assert Database(URL).compile_error("SELECT Id FROM Cari WHERE İl = N'Muş'") is None
    assert [sql for sql in sent if "Muş" in sql] == [
        "EXEC sys.sp_describe_first_result_set N'SELECT Id FROM Cari WHERE İl = N''Muş'''"
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1 DELETE FROM Cari",
        "SELECT 1COMMIT",
        "SELECT 1 SHUTDOWN",
        "SELECT Id INTO #copy FROM Cari",
        "SELECT Id FROM Cari WITH (TABLOCKX)",
        "SELECT Id FROM other.dbo.Cari",
        "SELECT * FROM OPENROWSET(BULK 'a.txt', SINGLE_CLOB) t",
    ],
)
def test_what_is_not_one_plain_query_is_never_sent(sent, sql):
    with pytest.raises(SorguError):
        Database(URL).run(sql)
    assert not any(text.startswith(("SET ROWCOUNT 1", "EXEC")) for text in sent)


def test_a_cancel_stops_the_statement(sent):
    assert_cancel_stops(Database(URL, timeout=60), "SELECT Id AS Slow FROM Cari")


def test_the_time_limit_cancels_the_statement(sent):
    database = Database(URL, timeout=0.3)
    with pytest.raises(LimitError, match=r"0\.3 seconds"):
        database.run("SELECT Id AS Slow FROM Cari")
    assert any(sql.endswith("SET LOCK_TIMEOUT 300") for sql in sent)
    assert database.run("SELECT Id FROM Cari").records == [(1,)]


def test_a_missing_column_is_named(sent):
    with pytest.raises(SorguError, match="no such column: nope"):
        Database(URL).run("SELECT nope FROM Cari")


STAFF = ["TcNo", "Pay", "Head", "Twice", "Tail"]  # Tail is made from a column that is denied


def masked_columns(database):
    return [column.name for column in database.catalog(1).tables[0].columns if column.secret]


@pytest.mark.parametrize(
    ("formulas", "masked"),
    [
        (
            ["(CONVERT([char](6),[TcNo]))", "([Pay]*(2))", "(right([Parola],(3)))"],
            ["TcNo", "Head", "Tail"],
        ),
        ([None, None, None], ["TcNo", "Head", "Twice", "Tail"]),  # without VIEW DEFINITION
    ],
)
def test_a_computed_column_is_as_secret_as_its_formula(sent, monkeypatch, formulas, masked):
    columns = [("dbo", "Staff", 0, None, name, "int", None) for name in STAFF]
    computed = [("dbo", "Staff", *pair) for pair in zip(STAFF[2:], formulas, strict=True)]
    replies = {"top 1000 pay": [(5, 100000, 10, 123)], **REPLIES}
    replies |= {"has_perms_by_name": columns, "sys.computed_columns": computed}
    monkeypatch.setitem(globals(), "REPLIES", replies)
    database = Database(URL)
    assert masked_columns(database) == masked
    assert database.run("SELECT Head FROM Staff").records == [("******",)]


def test_oracles_virtual_column_is_as_secret_as_its_formula(monkeypatch):
    """SQLAlchemy gives ALL_TAB_COLS.DATA_DEFAULT as it is, and a column's name in lower case."""
    formulas = ['SUBSTR("TCNO",1,6)', '"PAY"*2', 'SUBSTR("PAROLA",-3)']
    columns = [{"name": name.lower(), "type": "NUMBER"} for name in STAFF]
    for column, formula in zip(columns[2:], formulas, strict=True):
        column["computed"] = {"sqltext": formula}
    inspector = SimpleNamespace(
        default_schema_name="erp",
        get_view_names=list,
        get_multi_pk_constraint=dict,
        get_multi_foreign_keys=dict,
        get_multi_columns=lambda kind: {(None, "staff"): columns},
    )
    server = Oracle(sqlalchemy.make_url("sqlite://"), None, "oracle")
    monkeypatch.setattr(sqlalchemy, "inspect", lambda _: inspector)
    monkeypatch.setattr(server, "fetch", lambda *_: [(5, 100000, 10, 123)])
    monkeypatch.setattr("sorgu.database.database.open_backend", lambda _: server)
    assert masked_columns(Database("oracle://127.0.0.1")) == ["tcno", "head", "tail"]


def test_oracle_is_told_the_length_of_a_text():
    sent, city = [], Column("il", "VARCHAR2(30)")
    cells = OracleCells(lambda sql, _: sent.append(sql), "oracle", {})
    cells.first_rows(Table("cari", (city,)), [city])
    assert sent == [
        "SELECT CAST(SUBSTR(il, 1, 1000) AS VARCHAR2(4000)) FROM cari FETCH FIRST 1000 ROWS ONLY"
    ]
