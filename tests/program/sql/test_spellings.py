import sqlite3
from contextlib import closing
from dataclasses import replace

import duckdb
import pytest

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.stored_values import StoredValues
from sorgu.sql.spellings import match_stored
from tests.support import DATA

SELECT = "select  id /* who */ from customer where "
RESPELT = {
    "city = 'izmir'": "city = 'İzmir'",
    "'IZMIR' <> city": "'İzmir' <> city",
    "city not in ('ankara', 'Rize', 'izmir')": "city not in ('Ankara', 'Rize', 'İzmir')",
    "name = 'o''neil'": "name = 'O''Neil'",
    "case city when 'izmir' then 1 end": "case city when 'İzmir' then 1 end",
}
CASELESS = {
    "LOWER(job) LIKE LOWER('%inşaat%')": [1, 2, 3, 4],
    "upper(job) LIKE '%İNŞAAT%'": [1, 2, 3, 4],
    "LOWER(job) NOT LIKE '%inşaat%'": [5],
    "LOWER(TRIM(name)) = 'işil'": [3],
    "lower(city) IN ('muğla', 'izmir')": [1, 2, 4, 5],
    "LOWER(name || ' ' || job) LIKE '%şoför'": [5],
    "job LIKE '%inşaat%'": [1, 2, 3, 4],
    "job LIKE 'KIDEMLI%' ESCAPE '!'": [2],
    "name = 'ışıl' COLLATE NOCASE": [3],
}
UNTOUCHED = [
    "name = 'Gülşen'",
    "name = 'gulsen'",
    "city = 'Rize'",
    "grade = 'A'",
    "name = 'izmir'",
    "name LIKE 'c%'",
    "name LIKE 'Gül%'",
    "city LIKE '%rize%'",
    "LOWER(city) = 'İZMİR'",
    "job GLOB '*inşaat*'",
]


def matched(test, catalog, dialect="sqlite", unindexed=()):
    def probe(table, column, texts):
        return [text for text in texts if text in unindexed]

    return match_stored(SELECT + test, catalog, dialect, StoredValues(catalog, probe).spellings)


@pytest.mark.parametrize(("test", "expected"), RESPELT.items())
def test_a_text_becomes_its_one_stored_spelling(firm, test, expected):
    sql, changes = matched(test, firm.catalog)
    assert sql == SELECT + expected
    assert {change.code for change in changes} == {"spelling"}


@pytest.mark.parametrize(("test", "ids"), CASELESS.items())
def test_a_caseless_match_takes_turkish_letters_in_any_client(firm, test, ids):
    sql, [change] = matched(test, firm.catalog)
    with closing(sqlite3.connect(":memory:")) as client:
        client.executescript((DATA / "untidy_firm.sql").read_text("utf-8"))
        assert [row[0] for row in client.execute(sql)] == ids
    assert sql.startswith(SELECT) and change.code == "letter_case"
    assert matched(sql.removeprefix(SELECT), firm.catalog) == (sql, [])


@pytest.mark.parametrize("test", UNTOUCHED)
def test_untouched(firm, test):
    assert matched(test, firm.catalog) == (SELECT + test, [])


def test_elsewhere_only_ilike_ignores_case(firm):
    assert not matched("job LIKE '%inşaat%'", firm.catalog, "duckdb")[1]
    sql, _ = matched("job ILIKE '%KIDEMLI%'", firm.catalog, "duckdb")
    with duckdb.connect() as client:
        client.execute("CREATE TABLE customer AS SELECT 2 AS id, 'Kıdemli Usta' AS job")
        assert client.execute(sql).fetchall() == [(2,)]


def test_a_partly_indexed_column_is_asked_first(firm):
    customer = firm.catalog["customer"]
    city = replace(customer.column("city"), partial=True)
    catalog = Catalog((replace(customer, columns=(city,)),))
    assert not matched("city = 'iZmir'", catalog, unindexed=["iZmir"])[1]
    assert matched("city = 'iZmir'", catalog)[1]
