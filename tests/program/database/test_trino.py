"""Trino for real. Opt in by setting SORGU_TEST_TRINO to the path of `trino-server`."""

import json
import os

import pytest

from sorgu import Database, SorguError, TextToSQL
from sorgu.database.cells import ROWS_SCANNED
from sorgu.database.server.base import StatementError
from sorgu.errors import LimitError
from tests import trino_server
from tests.program.database.cancelling import assert_cancel_stops
from tests.servers import patiently
from tests.support import DATA, Script, rows
from tests.trino_server import administer

pytestmark = pytest.mark.skipif(
    trino_server.VARIABLE not in os.environ, reason=f"{trino_server.VARIABLE} is not set"
)

QUESTIONS = [json.loads(line) for line in (DATA / "tpch.jsonl").read_bytes().splitlines()]
ENDLESS = "SELECT max(l_comment) FROM lineitem"  # of six billion rows, in sf1000


@pytest.fixture(scope="module")
def port():
    with trino_server.server() as port:
        administer(
            port,
            "CREATE SCHEMA memory.crm",
            "CREATE TABLE memory.crm.target (nationkey bigint, \"şehir\" varchar COMMENT 'merkez', "
            "tags array(varchar)) COMMENT 'hedefler'",
            "INSERT INTO memory.crm.target VALUES (7, 'İzmir', ARRAY['a'])",
            'CREATE VIEW memory.crm.cities AS SELECT "şehir" FROM memory.crm.target',
        )
        yield port


def url(port, path=""):
    return f"trino://ada@127.0.0.1:{port}{path}"


def has_stopped(port):
    running = 'SELECT query FROM system.runtime.queries WHERE "user" = \'ada\' AND "end" IS NULL'
    assert administer(port, running) == []


def test_the_url_chooses_a_schema_a_catalog_or_all(port):
    def names(path):
        return {table.name for table in Database(url(port, path)).schema.tables}

    assert names("/memory/crm") == {"target", "cities"}
    assert names("/memory") == {"memory.crm.target", "memory.crm.cities"}
    assert {"memory.crm.target", "tpch.tiny.orders", "tpch.sf1.orders"} < names("")
    assert {name.split(".")[0] for name in names("")} == {"memory", "tpch"}


def test_comments_views_and_cells(port):
    catalog = Database(url(port, "/memory/crm")).catalog(3, values=True)
    target, city = catalog["target"], catalog["target"].column("şehir")
    assert (target.description, city.description, city.values) == ("hedefler", "merkez", ("İzmir",))
    assert target.samples == ({"nationkey": 7, "şehir": "İzmir", "tags": '["a"]'},)
    assert catalog["cities"].view


def test_a_query_joins_two_catalogs_and_sees_only_what_is_offered(port):
    offered = ["tpch.tiny.*", "memory.crm.target"]
    database = Database(url(port), include=offered, exclude="memory.crm.target.tags")
    joined = "SELECT n_name, t.* FROM tpch.tiny.nation JOIN memory.crm.target t "
    joined += "ON nationkey = n_nationkey"
    assert database.run(joined).records == [("GERMANY", 7, "İzmir")]
    for table in ("tpch.sf1.nation", "system.runtime.queries", "memory.information_schema.columns"):
        with pytest.raises(SorguError, match="no such table"):
            database.run(f"SELECT * FROM {table}")


def test_nothing_is_written_even_past_the_parser(port):
    database, write = Database(url(port, "/memory/crm")), "INSERT INTO target SELECT * FROM target"
    with pytest.raises(SorguError, match="reads"):
        database.run(write)
    backend = database._backend
    with backend.connect() as connection, pytest.raises(StatementError, match=r"read.only"):
        backend.fetch(connection, write)
    assert database.run("SELECT count(*) FROM target").records == [(1,)]


def test_the_limits_stop_the_query_in_the_cluster(port):
    database = Database(url(port, "/tpch/sf1000"), timeout=3, max_rows=5)
    with pytest.raises(LimitError, match="3 seconds"):
        database.run(ENDLESS)
    patiently(has_stopped, port)
    assert database.run("SELECT l_orderkey FROM lineitem").truncated
    patiently(has_stopped, port)


def test_a_cancel_stops_the_query_in_the_cluster(port):
    assert_cancel_stops(Database(url(port, "/tpch/sf1000"), timeout=90), ENDLESS, after=2)
    patiently(has_stopped, port)


def test_sampling_never_scans_a_large_table(port):
    [[before]] = administer(port, "SELECT max(query_id) FROM system.runtime.queries")
    database = Database(url(port, "/tpch/sf1000"), include="orders")
    orders = database.catalog(3, values=True)["orders"]
    assert "1-URGENT" in orders.column("o_orderpriority").values
    assert database.find_values("orders", "o_clerk", ["Clerk#000000001"]) == []
    sent = administer(
        port,
        f"SELECT query, error_code FROM system.runtime.queries WHERE query_id > '{before}' "
        "AND \"user\" = 'ada' AND query LIKE 'SELECT%FROM orders%'",
    )
    assert sent
    for query, error in sent:
        limit = int(query.split("FROM orders LIMIT ")[1].split(")")[0])
        assert limit <= ROWS_SCANNED + 1 and error is None


def test_a_short_tables_samples_do_not_vary(port):
    database = Database(url(port, "/tpch/tiny"), include=["orders", "nation"])
    assert database.catalog(3) == database.catalog(3)


def test_turkish_questions_run_through_the_pipeline(port):
    """The model is scripted with the gold SQL, so this says nothing of accuracy."""
    script = Script("")
    program = TextToSQL(url(port, "/tpch/tiny"), lm=script.lm)
    for case in QUESTIONS:
        script.replies = [case["query"]]
        answer = program(case["question"])
        expected = administer(port, "USE tpch.tiny", case["query"])
        assert answer.status == "answered", case["question"]
        assert sorted(rows(answer)) == [pytest.approx(row) for row in sorted(expected)]
    assert "Trino" in script.requests[-1].system + script.everything
