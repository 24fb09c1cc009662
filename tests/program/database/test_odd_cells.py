"""Names, cells and files that a driver would misread or stumble on."""

import os
import shutil
import sqlite3
import tempfile
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from sorgu import Database, TextToSQL
from sorgu.database import result
from sorgu.tabular import table_json
from tests.servers import AS_ROOT
from tests.support import Script, execute, rows

NOBODY = 65534


def test_a_column_without_a_name(tmp_path):
    script = """CREATE TABLE t ("" INT, city TEXT, b INT); INSERT INTO t VALUES (7, 'Rize', 1)"""
    path = execute(tmp_path / "t.db", script)
    program = TextToSQL(path, lm=Script('SELECT "", city FROM t').lm, exclude="t.b")
    assert rows(program("Rize kayıtları")) == [[7, "Rize"]]


def test_dates_that_python_does_not_have(new_database):
    script = """CREATE TABLE deal (ends DATE, seen TIMESTAMPTZ)
        INSERT INTO deal VALUES ('infinity', '-infinity'), ('0044-03-15 BC', NULL), ('2026-02-03', NULL)"""  # noqa: E501
    answer = TextToSQL(new_database("postgres", script), lm=Script("SELECT * FROM deal").lm)("?")
    assert answer.to_json()["rows"] == [
        ["infinity", "-infinity"],
        ["0044-03-15 BC", None],
        ["2026-02-03", None],
    ]


def test_bits_and_negative_times(new_database):
    url = new_database(
        "mysql",
        """CREATE TABLE account (name VARCHAR(30), active BIT(1), flags BIT(8), late TIME)
        INSERT INTO account VALUES ('Ada', 1, 49, '-01:30:00'), ('Bora', 0, 2, '00:10:00')""",
    )
    script = Script("SELECT name, active, flags FROM account")
    assert rows(TextToSQL(url, lm=script.lm)("Hesaplar")) == [["Ada", 1, 49], ["Bora", 0, 2]]
    assert "\0" not in script.everything and "\1" not in script.everything
    summary = Database(url).run("SELECT max(active), min(active), min(late) FROM account")
    assert table_json(summary.rows)["rows"] == [[1, 0, "-1:30:00"]]


def test_text_in_the_old_turkish_encoding(tmp_path):
    cells = ", ".join(
        f"(CAST(x'{city.encode('cp1254').hex()}' AS TEXT))" for city in ("İzmir", "Muş")
    )
    script = f"CREATE TABLE t (city TEXT); INSERT INTO t VALUES {cells}, ('Ağrı')"
    database = Database(execute(tmp_path / "t.db", script))
    assert database.catalog(4, values=True)["t"].columns[0].values == ("İzmir", "Muş", "Ağrı")
    found = database.run("SELECT city FROM t WHERE city IN ('İzmir', 'Ağrı')")
    assert found.records == [("İzmir",), ("Ağrı",)]


@pytest.mark.skipif(os.name == "nt", reason="folders have no such modes")
@pytest.mark.parametrize("with_log", [False, True])
def test_a_wal_database_in_a_read_only_folder(tmp_path, with_log):
    with tempfile.TemporaryDirectory() as name:  # pytest's own folders are closed to other users
        folder = Path(name)
        with closing(sqlite3.connect(tmp_path / "w.db", isolation_level=None)) as writer:
            writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 7 AS a")
            if not with_log:
                writer.execute("PRAGMA wal_checkpoint")
            for file in ["w.db", "w.db-wal"] if with_log else ["w.db"]:
                shutil.copy(tmp_path / file, folder)
        before = sorted(folder.iterdir())
        Database(tmp_path / "w.db").run("SELECT a FROM t")  # all imports, while they can be read
        folder.chmod(0o555)
        if AS_ROOT:
            os.seteuid(NOBODY)
        try:
            assert Database(folder / "w.db").run("SELECT a FROM t").records == [(7,)]
        finally:
            os.seteuid(os.getuid())
        assert sorted(folder.iterdir()) == before


def test_large_cells_are_not_fetched_far_past_the_limit(right_shop):
    cell = {"sqlite": "printf('%.100000c', 'x')"}.get(right_shop.kind, "repeat('x', 100000)")
    database = Database(right_shop.url)
    limits = result.Limits(seconds=60, rows=2000, value_bytes=10**6, total_bytes=2 * 10**6)
    tracemalloc.start()
    with database._execute(f"SELECT {cell} FROM order_item LIMIT 500", limits) as stream:
        kept = list(stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(kept), stream.truncated) == (19, True)
    assert peak < 15 * 10**6  # of the 50 MB that the query gives
