"""DuckDB files as their owners keep them."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import pytest

from sorgu import Database, SorguError
from sorgu.database.server import duck
from tests.program.database.cancelling import assert_cancel_stops

TOTAL = "SELECT sum(qty) FROM sale"


@pytest.fixture
def file():
    with closing(duckdb.connect("store.db")) as owner:
        owner.execute("CREATE TABLE sale AS SELECT 5 AS qty")
    return "store.db"


def test_a_file_named_db_is_known_by_its_content(file):
    database = Database(file)
    with ThreadPoolExecutor(4) as pool:
        assert [result.records for result in pool.map(database.run, [TOTAL] * 12)] == [[(5,)]] * 12


@pytest.mark.parametrize("read_only", [False, True])
def test_a_file_that_this_process_has_open_stays_its_owners(file, read_only):
    with closing(duckdb.connect(file, read_only=read_only)) as owner:
        database = Database(file)
        assert database.run(TOTAL).records == [(5,)]
        assert owner.execute("SELECT current_setting('enable_external_access')").fetchone()[0]
        writer = [sys.executable, "-c", f"import duckdb; duckdb.connect({file!r})"]
        assert b"lock" in subprocess.run(writer, capture_output=True).stderr
        if not read_only:
            owner.execute("INSERT INTO sale VALUES (2)")
            assert database.run(TOTAL).records == [(7,)]


def test_an_owner_with_settings_of_its_own_passes_its_connection(file):
    with closing(duckdb.connect(file, config={"threads": 1})) as owner:
        with pytest.raises(SorguError, match="pass that connection"):
            Database(file)
        assert Database(owner).run(TOTAL).records == [(5,)]


def test_views_read_their_files_and_nothing_else_does(tmp_path):
    (tmp_path / "parts").mkdir()
    with closing(duckdb.connect("lake.duckdb")) as owner:
        for name in ("one.parquet", "other.parquet", "parts/a.parquet"):
            owner.execute(f"COPY (SELECT 5 AS qty, 'Van' AS city) TO '{name}'")
        owner.execute("CREATE VIEW one AS SELECT * FROM 'one.parquet'")
        owner.execute(f"CREATE VIEW sale AS FROM read_parquet('{tmp_path}/parts/*.parquet')")
    database = Database("lake.duckdb")
    assert database.run("SELECT qty FROM one").records == [(5,)]
    assert database.catalog(3, values=True)["sale"].columns[1].values == ("Van",)
    duckdb.connect().execute("COPY (SELECT 2 AS qty, 'Muş' AS city) TO 'parts/b.parquet'")
    assert database.run(TOTAL).records == [(7,)]
    with pytest.raises(SorguError, match="no such table"):
        database.run("SELECT * FROM 'other.parquet'")
    with database._backend.connect() as connection, pytest.raises(duckdb.PermissionException):
        connection.execute("SELECT * FROM 'other.parquet'")


def test_a_cancel_stops_the_query(file):
    assert_cancel_stops(Database(file, timeout=60), "SELECT sum(range) FROM range(1000000000000)")


def test_huge_cells_are_stopped_by_the_limit_on_memory(monkeypatch):
    with closing(duckdb.connect("fat.duckdb")) as owner:
        owner.execute("CREATE TABLE t AS SELECT repeat(md5(range::text), 9000) c FROM range(300)")
    monkeypatch.setitem(duck._FILE_SETTINGS, "memory_limit", "32MB")
    database = Database("fat.duckdb")
    with pytest.raises(SorguError, match="OutOfMemory"):
        database.run("SELECT * FROM t")
    assert database.run("SELECT count(*) FROM t").records == [(300,)]
