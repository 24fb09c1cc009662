"""PostgreSQL, MariaDB and DuckDB for real: their catalogs, their cells and questions on them."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest
import sqlalchemy as sa

from sorgu import Database, SorguError, TextToSQL
from sorgu.database.server import cells
from sorgu.database.server.alchemy import AlchemyServer
from sorgu.errors import DatabaseError
from tests.servers import PASSWORD, administer, free_port, patiently
from tests.support import Script, rows


def only(*kinds):
    return pytest.mark.parametrize("kind", kinds)


def test_the_catalog_and_its_cells(url, kind):
    mood = {"postgres": "mood", "mysql": "ENUM('iyi', 'it''s')", "duckdb": "ENUM('iyi', 'it''s')"}
    blob = "BYTEA" if kind == "postgres" else "BLOB"
    comments = (
        """COMMENT ON TABLE "Öğrenci" IS 'pupils'\nCOMMENT ON COLUMN "Öğrenci".fee IS 'lira'"""
    )
    if kind == "mysql":
        comments = (
            """ALTER TABLE "Öğrenci" COMMENT 'pupils', MODIFY fee DECIMAL(6, 2) COMMENT 'lira'"""
        )
    if kind == "postgres":
        administer(url, "CREATE TYPE mood AS ENUM ('iyi', 'it''s')")
    administer(
        url,
        f"""CREATE TABLE "Öğrenci" (a INT, b INT, fee DECIMAL(6, 2), born DATE, tags JSON, \
            photo {blob}, mood {mood[kind]}, "order" TEXT, PRIMARY KEY (b, a))
        {comments}
        CREATE TABLE mark (x INT, y INT, FOREIGN KEY (y, x) REFERENCES "Öğrenci" (b, a))
        CREATE VIEW words AS SELECT password AS word FROM customer
        INSERT INTO "Öğrenci" VALUES (1, 2, 10.5, '2024-02-03', '[1]', 'ab', 'iyi', 'Çağrı 5%')""",
    )
    database = Database(url)
    catalog = database.catalog(4, values=True)
    pupils = catalog["Öğrenci"]
    assert (pupils.description, pupils.column("fee").description) == ("pupils", "lira")
    assert [column.name for column in pupils.columns if column.primary] == ["a", "b"]
    assert (pupils.column("mood").values, pupils.column("order").values) == (
        ("iyi", "it's"),
        ("Çağrı 5%",),
    )
    assert list(pupils.samples[0].values())[2:6] == [
        Decimal("10.5"),
        "2024-02-03",
        "[1]",
        "(binary)",
    ]
    assert [(key.target, key.pairs) for key in catalog["mark"].keys] == [
        ("Öğrenci", [("y", "b"), ("x", "a")])
    ]
    assert catalog["words"].view
    assert "canary" not in repr(
        [(t.samples, [c.values for c in t.columns]) for t in catalog.tables]
    )
    reply = 'SELECT fee, born, tags, photo, "order" FROM öğrenci WHERE "order" LIKE \'%5%\''
    answer = TextToSQL(database, lm=Script(reply).lm)("Öğrencileri listele")
    assert rows(answer) == [[Decimal("10.5"), date(2024, 2, 3), "[1]", b"ab", "Çağrı 5%"]]
    assert json.loads(json.dumps(answer.to_json()))["rows"] == [
        ["10.50", "2024-02-03", "[1]", "0x6162", "Çağrı 5%"]
    ]


@only("postgres", "duckdb")
def test_schema_prefixes_and_quoting_survive(url, kind):
    administer(
        url,
        """CREATE SCHEMA shop
        CREATE TABLE shop."Customer" ("Id" INT PRIMARY KEY, "Nickname" TEXT)
        CREATE TABLE shop."Sale" ("CustomerId" INT REFERENCES shop."Customer" ("Id"), "Tip" INT)
        INSERT INTO shop."Customer" VALUES (7, 'Zeki')
        INSERT INTO shop."Sale" VALUES (7, 30)""",
    )
    script = Script("SELECT nickname, tip FROM shop.Sale JOIN shop.Customer ON Id = CustomerId")
    answer = TextToSQL(url, lm=script.lm)("List each customer's nickname and tip")
    assert rows(answer) == [["Zeki", 30]]
    mark = '"' if kind == "postgres" else ""
    assert f"FROM shop.{mark}Sale{mark} JOIN shop.{mark}Customer{mark} ON" in answer.sql
    assert f"shop.{mark}Customer{mark}" in script.everything
    hidden = Database(url, exclude=["shop.Sale", "customer.nickname"])
    assert hidden.run('SELECT * FROM shop."Customer"').records == [(7,)]
    assert hidden.run("SELECT count(*) FROM sale").records == [(4,)]
    assert "no such table" in str(hidden.compile_error('SELECT * FROM shop."Sale"'))


@only("mysql")
def test_with_no_database_in_the_url_every_one_is_a_schema(url):
    server, name = url.rsplit("/", 1)
    assert Database(server).run(f"SELECT count(*) FROM {name}.sale").records == [(4,)]
    assert Database(url).compile_error("SELECT * FROM mysql.user")


def test_the_next_question_finds_a_new_table_or_value(url):
    program = TextToSQL(url)
    index = program.read("warm").index
    assert program.read("still warm").index is index
    administer(url, "INSERT INTO customer VALUES (4, 'Ece', 'Trabzon', '')")
    assert program.retrieve("Trabzon'da kim var?").values[0].value == "Trabzon"
    administer(url, "CREATE TABLE warehouse (size INT)")
    assert program.retrieve("What is the size of each warehouse?").tables == ["warehouse"]


def test_a_huge_table_is_searched_only_through_an_index(url, monkeypatch):
    administer(url, "CREATE TABLE code (a VARCHAR(9) PRIMARY KEY, b VARCHAR(9))")
    administer(url, "INSERT INTO code VALUES ('x', 'x'), ('y', 'y'), ('z', 'z')")
    assert Database(url).find_values("code", "b", ["z", "w"]) == ["z"]
    monkeypatch.setattr(cells, "HUGE", 2)
    assert [Database(url).find_values("code", column, ["z"]) for column in "ab"] == [["z"], []]


@only("postgres", "mysql")
def test_what_the_role_may_not_read_is_not_there(url, kind):
    role = "reader_" + url.rsplit("/")[-1]
    user = f"{role}@localhost" if kind == "mysql" else role
    administer(
        url,
        f"""CREATE USER {user} {"IDENTIFIED BY" if kind == "mysql" else "PASSWORD"} '{PASSWORD}'
        GRANT SELECT ON sale TO {user}
        GRANT SELECT (id, name) ON customer TO {user}
        GRANT INSERT ON product TO {user}""",
    )
    catalog = Database(url.replace("boss", role)).catalog(4)
    assert {table.name: table.column_names for table in catalog.tables} == {
        "customer": ("id", "name"),
        "sale": ("customer_id", "product_id", "qty"),
    }
    assert len(catalog["customer"].samples) == 2


def test_an_engine_is_read_and_stays_its_owners(url, kind):
    driver = {"postgres": "+psycopg", "mysql": "+pymysql", "duckdb": ""}[kind]
    engine = sa.create_engine(url.replace("://", f"{driver}://"))
    engine.connect().close()
    database = Database(engine)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(database.run, [f"SELECT {n} FROM product LIMIT 1" for n in range(12)])
    assert [result.records for result in results] == [[(n,)] for n in range(12)]
    with engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM sale")
    assert database.run("SELECT count(*) FROM sale").records == [(0,)]


@only("postgres", "mysql")
def test_a_dropped_connection_is_named_and_the_next_query_works(url, kind):
    database = Database(url, timeout=60)
    slow = "SELECT count(*) AS slow FROM sale " + " ".join(
        f"CROSS JOIN sale s{n}" for n in range(7)
    )
    slow = f"WITH s AS ({slow.replace('count(*)', '1')}) SELECT count(*) FROM s a, s b"
    running = {
        "postgres": "SELECT pid FROM pg_stat_activity WHERE state = 'active' AND query ^@ 'FETCH' "
        "AND now() - query_start > '0.2 s'",
        "mysql": "SELECT id FROM information_schema.processlist WHERE info LIKE 'WITH%'",
    }
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(database.run, slow)
        own = patiently(lambda: administer(url, running[kind])[0][0])
        administer(url, f"KILL {own}" if kind == "mysql" else f"SELECT pg_terminate_backend({own})")
        with pytest.raises(DatabaseError, match="was lost"):
            job.result()
    assert database.run("SELECT count(*) FROM sale").records == [(4,)]


@only("postgres", "mysql")
def test_the_password_is_written_nowhere(url, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("SORGU_CACHE", str(tmp_path / "cache"))
    program = TextToSQL(url, lm=Script("SELECT count(*) FROM sale").lm)
    program.remember("How many sales are there?", "SELECT count(*) FROM sale")
    said = [repr(program("How many sales are there?")), repr(program.indexes.database(None))]
    program.save("program.json")
    closed = sa.make_url(url).set(port=free_port(), password=None, query={"password": PASSWORD})
    for wrong in (f"{url}x", closed):
        with pytest.raises(SorguError, match="Cannot connect") as caught:
            Database(wrong)
        said.append(str(caught.value))
    said += [f"{file}{file.read_bytes()}" for file in tmp_path.rglob("*") if file.is_file()]
    assert PASSWORD not in " ".join(said) + caplog.text


@only("postgres")
def test_the_path_for_other_dialects_reads_the_catalog(url):
    server = AlchemyServer(sa.make_url(url).set(drivername="postgresql+psycopg"), None, "postgres")
    catalog = server.schema().catalog
    assert [key.target for key in catalog["sale"].keys] == ["customer"]
    assert catalog["product"].columns[0].primary


def test_an_evaluation_runs_on_a_server(url, command, server, tmp_path):
    pair = {"question": "What is the mean qty of a sale?", "query": "SELECT avg(qty) FROM sale"}
    (tmp_path / "q.json").write_text(json.dumps([pair]))
    server.replies = ["SELECT sum(qty) / 3.0 FROM sale"]
    result = command(
        "sorgu-eval", "run", "q.json", "--databases", url, "--json",
        "--model", "mock", "--api-base", server.url,
    )  # fmt: skip
    assert json.loads(result.out)["ex"] == 1
    assert all(PASSWORD not in file.read_text() for file in tmp_path.glob("runs/*/*"))
