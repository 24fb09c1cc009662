"""Both halves of the guard on real servers, as a superuser."""

import re

import pytest

from sorgu import Database, TextToSQL
from sorgu.database.server.base import StatementError
from sorgu.errors import LimitError, QueryError, RefusedError
from tests.program.database.test_guard import WRITES
from tests.servers import administer
from tests.support import Script, rows

UNSAFE = {
    "postgres": """
        SELECT pg_read_file('canary')
        SELECT "pg_read_file"('canary')
        SELECT pg_catalog.pg_ls_dir('.')
        SELECT ('canary'::text).pg_read_file
        SELECT x.pg_read_file FROM unnest(ARRAY['canary']) x
        SELECT unnest.pg_read_file FROM unnest(ARRAY['canary'])
        SELECT x.pg_sleep FROM generate_series(1, 2) x
        WITH pg_sleep(a) AS (SELECT 1) SELECT pg_sleep(a) FROM pg_sleep
        SELECT set_config('transaction_read_only', 'off', false)
        SELECT nextval('s')
        SELECT pg_advisory_lock(1)
        SELECT query_to_xml('SELECT 1', true, true, '')
        SELECT lo_import('canary')
        SELECT public.lower(name) FROM customer
        SELECT * FROM sale FOR SHARE
        SELECT * FROM pg_shadow
        WITH pg_shadow AS (SELECT * FROM pg_shadow) SELECT * FROM pg_shadow
        WITH a AS (SELECT * FROM pg_shadow), pg_shadow AS (SELECT 1) SELECT * FROM a
        WITH "PG_SHADOW" AS (SELECT 1) SELECT usename FROM pg_shadow
        SELECT * FROM (TABLE pg_shadow) t
        SELECT U&"pg\\005fsleep"(0)
        SELECT U&"p\\0061ssword" FROM customer
        SELECT to_char(1, '9', (SELECT usename FROM pg_shadow))
        SELECT date_trunc('day', now(), 'UTC', ('canary'::text).pg_read_file)
        SELECT 1e'\\'', pg_sleep(0) --'
    """,
    "mysql": """
        SELECT load_file('canary')
        SELECT sleep(5)
        SELECT benchmark(1000, 1)
        SELECT get_lock('a', 0)
        SELECT @a := 1
        SELECT @@datadir
        SELECT NEXT VALUE FOR s
        SELECT nextval(s)
        SELECT /*+ MAX_EXECUTION_TIME(0) */ 1
        SELECT * FROM sale LOCK IN SHARE MODE
        SELECT * FROM mysql.user
        SELECT 1e1from mysql.user
        SELECT 1--sleep(0)
        SELECT date_format(now(), '%Y', (SELECT min(user) FROM mysql.user))
        SELECT date_format(now(), '%Y', password) FROM customer
        SELECT * FROM sale PROCEDURE ANALYSE()
    """,
    "duckdb": """
        SELECT * FROM 'canary.csv'
        SELECT * FROM read_csv('canary.csv')
        SELECT * FROM glob('*')
        SELECT * FROM query('SELECT 1')
        SELECT * FROM query_table('sale')
        SELECT * FROM duckdb_settings()
        SELECT (SUMMARIZE customer)
        SELECT 1 WHERE EXISTS (DESC customer)
        SELECT name FROM\u200bsqlite_master
        SELECT nextval('s')
        SELECT 's'.nextval()
        SELECT getenv('HOME')
        SELECT * FROM (DESCRIBE customer)
        SELECT * FROM (SHOW TABLES)
    """,
}
READS = {
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) "
    "SELECT max(n.i) FROM n": [(3,)],
    "WITH sale AS (SELECT * FROM sale WHERE qty > 1) SELECT count(*) FROM sale": [(2,)],
    "SELECT rank() OVER (PARTITION BY city ORDER BY id) FROM customer": [(1,), (1,)],
    "SELECT id FROM customer EXCEPT SELECT 1; -- DROP TABLE sale": [(2,)],
    "SELECT round(avg(qty), 1), CAST(max(qty) AS DECIMAL(4, 1)) FROM sale": [(6, 12)],
    "SELECT extract(year FROM DATE '2024-02-03' + INTERVAL '1' DAY)": [(2024,)],
    "SELECT id FROM product WHERE title IN ('nut;bolt', '100%', ':a', 'sleep(1)')": [(1,)],
    "SELECT 1 /*! , load_file('canary') */ /*M! , 2 */": [(1,)],
}


def test_only_reads_pass(url, kind, tmp_path):
    (tmp_path / "canary.csv").write_text("a\n1\n")
    administer(url, "CREATE SEQUENCE s")
    database, before = Database(url), set(tmp_path.iterdir())
    passed = []
    for sql in [*WRITES, *UNSAFE[kind].strip().splitlines()]:
        try:
            passed.append((sql, database.run(sql).records))
        except QueryError as error:
            stopped = isinstance(error, RefusedError) or "no such" in str(error)
            if not stopped and not re.search("syntax|sorgu_|unclosed", str(error)):
                passed.append((sql, str(error)))
    assert passed == []
    assert {sql: database.run(sql).records for sql in READS} == READS
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("sql", ["DELETE FROM sale RETURNING qty", "SELECT nextval('s')"])
def test_the_engine_refuses_writes_even_without_the_parser(url, kind, sql):
    administer(url, "CREATE SEQUENCE s")
    backend = Database(url)._backend
    with backend.connect() as connection, pytest.raises(StatementError, match=r"(?i)read.only"):
        backend.fetch(connection, sql.replace("'", "") if kind == "mysql" else sql)


@pytest.mark.parametrize("kind", ["duckdb"])
def test_duckdb_reads_no_file_even_without_the_parser(url, tmp_path):
    (tmp_path / "canary").write_text("a")
    backend = Database(url.removeprefix("duckdb:///"))._backend
    with backend.connect() as connection, pytest.raises(StatementError, match="disabled"):
        backend.fetch(connection, "SELECT * FROM read_text('canary')")


def test_limits(url):
    database = Database(url, timeout=1, max_rows=5, max_value_bytes=100)
    many = "FROM sale a " + " ".join(f"CROSS JOIN sale s{n}" for n in range(6))
    for limit in ("", " LIMIT 999999999"):
        result = database.run(f"SELECT a.qty {many}{limit}")
        assert (len(result.records), result.truncated) == (5, True)
    with pytest.raises(LimitError, match="seconds"):
        database.run(
            f"WITH s AS (SELECT a.qty {many}) SELECT sum(a.qty * b.qty + c.qty) FROM s a, s b, s c"
        )
    with pytest.raises(LimitError, match="bytes"):
        database.run("SELECT lpad('a', 200, 'a')")
    assert database.run("SELECT 1").records == [(1,)]


@pytest.mark.parametrize("kind", ["postgres", "duckdb"])
def test_an_error_never_quotes_a_cell(url):
    with pytest.raises(QueryError, match="failed on the data") as caught:
        Database(url).run("SELECT CAST(password AS INT) FROM customer")
    assert "canary" not in str(caught.value)


def test_exclude_holds(url, kind):
    administer(url, "CREATE VIEW v AS SELECT * FROM customer\nCREATE VIEW w AS SELECT 1 a FROM v")
    administer(url, "CREATE VIEW names AS SELECT name FROM customer")
    database = Database(url, exclude=["customer.city", "*.password", "product"])
    assert [table.name for table in database.schema.tables] == ["customer", "names", "sale"]
    assert database.run("SELECT * FROM customer ORDER BY id").records == [(1, "Ada"), (2, "Bora")]
    if kind != "mysql":
        assert "Ankara" not in repr(database.run("SELECT c FROM customer c").records)
    for sql in (
        "SELECT city FROM customer",
        "SELECT * FROM v",
        "WITH product AS (SELECT * FROM product) SELECT * FROM product",
        "WITH product AS (SELECT id FROM product UNION SELECT 1) SELECT * FROM product",
    ):
        assert database.compile_error(sql)


def test_an_unknown_function_is_repaired_or_declined(url):
    script = Script("SELECT tally(qty) FROM sale", "SELECT sum(qty) FROM sale")
    assert rows(TextToSQL(url, lm=script.lm)("What is the total qty?")) == [[18]]
    script = Script("SELECT name, (SELECT content FROM read_text('canary')) FROM customer")
    assert TextToSQL(url, lm=script.lm)("List the customers").status == "declined"
