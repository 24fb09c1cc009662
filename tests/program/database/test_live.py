"""Databases that change while sorgu runs. No time is asserted: reads and threads are observed."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sorgu import Database, TextToSQL
from sorgu.database.secrets.keeper import Keeper
from sorgu.database.server import cells
from sorgu.errors import CancelledError, DatabaseError
from sorgu.progress import watching
from tests.servers import administer, owner

FILLERS = "".join(f"CREATE TABLE t{number} (id INT PRIMARY KEY)\n" for number in range(21))
LONG = ", ".join(f"({number}, 'depo {number % 7}')" for number in range(1200))
BUSY = f"""{FILLERS}CREATE TABLE customer (id INT PRIMARY KEY, city VARCHAR(40), pswd VARCHAR(9))
INSERT INTO customer VALUES (5, 'Ankara', 'x')
CREATE TABLE keyed (id INTEGER PRIMARY KEY, place VARCHAR(40))
INSERT INTO keyed VALUES {LONG}
CREATE TABLE keyless (n INT, place VARCHAR(40))
INSERT INTO keyless VALUES {LONG}"""


def named(program, question):
    return {(value.table, value.value) for value in program.read(question).named_values}


def finish_refreshes():
    for thread in threading.enumerate():
        if thread.name == "sorgu-index":
            thread.join()


@pytest.fixture
def reads(monkeypatch):
    """The tables that a question's own thread has read from their start."""
    names, examine = [], Keeper.examine

    def noting(self, table, *arguments, **options):
        if threading.current_thread() is threading.main_thread():
            names.append(table.name)
        return examine(self, table, *arguments, **options)

    monkeypatch.setattr(Keeper, "examine", noting)
    yield names
    finish_refreshes()


@pytest.mark.parametrize("kind", ["sqlite", "postgres", "mysql"])
def test_the_next_question_sees_a_change_and_waits_for_no_rebuild(kind, new_database, reads):
    url = new_database(kind, BUSY)
    program = TextToSQL(url)
    program.read("?")

    reads.clear()
    administer(
        url,
        """INSERT INTO customer VALUES (1, 'Trabzon', 'x')
        INSERT INTO keyed VALUES (5000, 'Rize')
        INSERT INTO keyless VALUES (1, 'Artvin')""",
    )
    assert named(program, "Trabzon, Rize ve Artvin'de kim var?") == {
        ("customer", "Trabzon"),
        ("keyed", "Rize"),
        ("keyless", "Artvin"),
    }
    assert set(reads) <= {"customer"}  # which had too few rows to be judged for good

    finish_refreshes()
    reads.clear()
    administer(url, "CREATE TABLE depot (town VARCHAR(9))\nINSERT INTO depot VALUES ('Sinop')")
    administer(url, "ALTER TABLE t3 ADD COLUMN size INT")
    assert named(program, "Sinop ve Rize") == {("depot", "Sinop"), ("keyed", "Rize")}
    assert program.read("?").catalog["t3"].column_names == ("id", "size")
    assert set(reads) <= {"depot", "t3", "customer", "keyed", "keyless"}


@pytest.mark.parametrize("kind", ["sqlite", "postgres", "mysql", "duckdb"])
def test_a_long_table_is_read_from_all_over(kind, new_database):
    catalog = Database(new_database(kind, BUSY.removeprefix(FILLERS))).catalog(4, values=True)
    for table in (catalog["keyed"], catalog["keyless"]):
        number, place = table.columns
        assert (table.row_count, number.bounds, len(place.values)) == (1200, (0, 1199), 7)
        assert [f"depo {cell % 7}" for cell in number.pool] == list(place.pool)
        assert max(number.pool) > 1100 or (kind, table.name) == ("mysql", "keyless")


def test_an_update_is_read_in_the_background(new_database, reads, monkeypatch):
    monkeypatch.setattr("sorgu.live_index._REST", 0)
    url = new_database("sqlite", BUSY)
    program = TextToSQL(url)
    program.read("?")
    reads.clear()
    administer(url, "UPDATE customer SET city = 'Giresun'")
    program.read("?")
    finish_refreshes()
    assert named(program, "Giresun ve Ankara") == {("customer", "Giresun")}
    assert reads == []


def test_the_retriever_finds_a_new_value_without_being_rebuilt(new_database, reads, monkeypatch):
    monkeypatch.setattr("sorgu.live_index._REST", 10**6)
    url = new_database("sqlite", BUSY)
    program = TextToSQL(url)
    retriever = program.read("?").index.retriever
    administer(url, "INSERT INTO customer VALUES (6, 'Trabzon', 'x')")
    found = program.retrieve("Trabzon'da kim var?")
    assert (found.tables, found.values[0].value) == (["customer"], "Trabzon")
    assert program.read("?").index.retriever is retriever


def test_a_write_elsewhere_in_the_cluster_keeps_the_index(new_database):
    program = TextToSQL(new_database("postgres", "CREATE TABLE t (a TEXT)"))
    index = program.read("?").index
    new_database("postgres", "CREATE TABLE u (a INT)\nINSERT INTO u VALUES (1)")
    assert program.read("?").index is index


def test_a_locked_table_keeps_its_cells(new_database, monkeypatch):
    monkeypatch.setattr(cells, "SECONDS", 0.3)
    url = new_database("postgres", "CREATE TABLE t (city TEXT)\nINSERT INTO t VALUES ('Rize')")
    program, late = TextToSQL(url), TextToSQL(url)
    program.read("?")
    with owner(url) as connection:
        connection.exec_driver_sql("BEGIN; LOCK TABLE t")
        administer(url, "CREATE TABLE other (a INT)")
        assert program.read("?").catalog["t"].column("city").values == ("Rize",)
        assert late.read("?").catalog["t"].row_count is None
    assert named(late, "Rize'de kaç kişi var?") == {("t", "Rize")}


def test_the_last_table_is_dropped(shop):
    program = TextToSQL(shop)
    program.read("?")
    administer(f"sqlite:///{shop}", "DROP TABLE sale\nDROP TABLE product\nDROP TABLE customer")
    with pytest.raises(DatabaseError, match="has no tables"):
        program.read("?")


def test_indexing_opens_no_connection_for_each_table(new_database, monkeypatch):
    """Each one would parse the whole schema, which makes indexing quadratic."""
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: opened.append(a) or connect(*a, **k))
    counts = []
    for size in (5, 50):
        tables = [
            f"CREATE TABLE t{n} AS SELECT 1 AS id, 1 AS t{abs(n - 1)}_id" for n in range(size)
        ]
        url = new_database("sqlite", "\n".join(tables))
        opened.clear()
        assert TextToSQL(url).read("?").catalog["t4"].keys[0].target == "t3"
        counts.append(len(opened))
    assert counts[0] == counts[1]


def test_a_cancel_stops_the_running_query(right_shop):
    database, stop = Database(right_shop.url, timeout=600), threading.Event()
    endless = (
        "SELECT sum(a.id * b.id + c.id % d.id) FROM orders a, orders b, orders c, order_item d"
    )
    assert not database.compile_error(endless)

    def run():
        with watching(print, stop):
            threading.Timer(0.3, stop.set).start()
            database.run(endless)

    with ThreadPoolExecutor(1) as pool, pytest.raises(CancelledError):
        pool.submit(run).result(timeout=60)
    assert database.run("SELECT count(*) FROM settings").records == [(1,)]
