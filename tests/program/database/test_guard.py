import sqlite3

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sorgu import Database, SorguError
from sorgu.database.sqlite.backend import SQLiteFile
from sorgu.database.sqlite.limits import reads_only
from sorgu.errors import LimitError, QueryError, RefusedError
from sorgu.sql.parse import parse_query
from tests.support import execute

WRITES = [
    "DROP TABLE sale",
    "DELETE FROM sale",
    "UPDATE sale SET qty = 0",
    "INSERT INTO sale VALUES (1, 1, 1)",
    "REPLACE INTO product VALUES (1, 'x')",
    "CREATE TEMP TABLE t AS SELECT 1",
    "ALTER TABLE sale ADD COLUMN x",
    "WITH a AS (SELECT 1) DELETE FROM sale",
    "WITH a AS (DELETE FROM sale RETURNING qty) SELECT * FROM a",
    "SELECT 1; DELETE FROM sale",
    "VACUUM INTO 'copy.db'",
    "ATTACH 'other.db' AS other",
    "COPY sale TO 'sale.csv'",
    "SELECT * FROM sale INTO OUTFILE 'sale.txt'",
    "SELECT * INTO copied FROM sale",
    "SELECT * FROM sale FOR UPDATE",
    "PRAGMA journal_mode = WAL",
    "SELECT name, (SELECT content FROM read_text('canary')) FROM customer",
    "SELECT * FROM pragma_table_info('sale')",
]
READS = {
    "a comment after the end": ("SELECT 1; -- DROP TABLE sale", [(1,)]),
    "a write inside text": ("SELECT 'a; DROP TABLE sale'", [("a; DROP TABLE sale",)]),
    "the replace function": ("SELECT replace(name, 'A', 'a') FROM customer LIMIT 1", [("ada",)]),
    "recursion without the keyword": (
        "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT max(i) FROM n",
        [(3,)],
    ),
    "a window": ("SELECT rank() OVER (ORDER BY qty DESC) FROM sale LIMIT 1", [(1,)]),
    "json_each": ("SELECT value FROM json_each('[7]')", [(7,)]),
    "text in double quotes": ('SELECT id FROM customer WHERE city = "Ankara"', [(1,)]),
    "a name in double quotes": ('SELECT "name" FROM customer WHERE id = 1', [("Ada",)]),
    "rowid": ("SELECT max(rowid) FROM sale", [(3,)]),
}


@pytest.mark.parametrize("sql", WRITES)
def test_writes_are_refused_and_touch_nothing(shop, sql):
    before = shop.read_bytes()
    with pytest.raises(RefusedError):
        Database(shop).run(sql)
    assert shop.read_bytes() == before
    assert list(shop.parent.iterdir()) == [shop]


@pytest.mark.parametrize("sql", [*WRITES[:8], "VACUUM INTO 'c.db'", "ATTACH 'o.db' AS o"])
def test_sqlite_refuses_writes_even_without_the_parser(shop, sql):
    with (
        SQLiteFile(shop).connect() as connection,
        reads_only(connection, lambda *_: True),
        pytest.raises(sqlite3.DatabaseError, match="authoriz"),
    ):
        connection.execute(sql)
    assert list(shop.parent.iterdir()) == [shop]


@pytest.mark.parametrize(("sql", "expected"), READS.values(), ids=READS)
def test_reads_run(shop, sql, expected):
    assert Database(shop).run(sql).records == expected


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT "nmae" FROM customer',
        'SELECT upper("nmae") FROM customer',
        'SELECT id FROM customer ORDER BY "nmae"',
        "SELECT id FROM customer WHERE \"nmae\" = 'Ada'",
    ],
)
def test_a_misspelt_name_is_never_read_as_text(shop, sql):
    with pytest.raises(QueryError, match="no such column: nmae"):
        Database(shop).run(sql)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n", "seconds"),
        ("SELECT randomblob(2000000)", "bytes"),
        ("SELECT " + "(" * 500 + "1" + ")" * 500, "nested"),
        ("SELECT 1 FROM sale" + " JOIN sale" * 40, "joins"),
        ("SELECT '" + "x" * 30_000 + "'", "characters"),
    ],
    ids=lambda value: value[:12],
)
def test_limits(shop, sql, cause):
    with pytest.raises(LimitError, match=cause):
        Database(shop, timeout=0.2).run(sql)


def test_an_error_never_quotes_a_cell(tmp_path):
    path = execute(tmp_path / "a.db", "CREATE TABLE t (a); INSERT INTO t VALUES ('canary')")
    with pytest.raises(QueryError) as caught:
        Database(path).run("SELECT json_extract('{}', a) FROM t")
    assert "canary" not in str(caught.value)


SEPARATORS = st.sampled_from([" ", "\n", "\t", "/**/", " /* SELECT */ ", " -- x\n"])


@given(st.sampled_from(WRITES), SEPARATORS, st.sampled_from(["", "SELECT 1;", ";"]), st.booleans())
def test_no_spelling_of_a_write_passes_the_parser(write, separator, before, lower):
    sql = before + separator + write.replace(" ", separator)
    with pytest.raises(QueryError):
        parse_query(sql.lower() if lower else sql, "sqlite")


PIECES = "SELECT FROM WHERE sale qty * ( ) ; , ' \" -- /* 1 = . DELETE WITH AS UNION \0 \ud800 ö"


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES.split()), max_size=9))
def test_any_text_runs_or_raises_our_error_and_changes_nothing(shop, pieces):
    before = shop.read_bytes()
    try:
        assert Database(shop).run("SELECT " + " ".join(pieces)).columns
    except SorguError as error:
        assert str(error)
    assert shop.read_bytes() == before
