"""A right query gives the engine's own rows: the guard neither refuses nor rewrites it."""

import re

from sorgu import Database, SorguError
from sorgu.database.secrets import keeper
from tests.servers import rows_of
from tests.support import DATA

ORDINARY = (DATA / "ordinary_sql.txt").read_text("utf-8").split("\n# ")[1:]
ORDINARY = {part.splitlines()[0]: part.strip().splitlines()[1:] for part in ORDINARY}


def differences(database, url, queries):
    found = []
    for sql in queries:
        expected = rows_of(url, sql)
        try:
            if sorted(map(repr, database.run(sql).records)) != sorted(map(repr, expected)):
                found.append((sql, "other rows"))
            if error := database.compile_error(sql):
                raise error
        except SorguError as error:
            found.append((sql, str(error)))
    return found


def test_an_analysts_queries(right_shop):
    queries = [case.sql for case in right_shop.cases]
    assert len(queries) >= 58
    assert differences(Database(right_shop.url), right_shop.url, queries) == []


def test_each_engines_ordinary_functions_and_syntax(right_shop):
    queries = ORDINARY[right_shop.kind]
    assert differences(Database(right_shop.url), right_shop.url, queries) == []


def test_a_hidden_column_changes_no_query_that_does_not_use_it(right_shop):
    database = Database(right_shop.url, exclude=["orders.shipped_at", "customer.referrer_id"])
    uses_one = re.compile(r"shipped_at|referrer_id|SELECT \*|\.\*").search
    queries = [case.sql for case in right_shop.cases[::3] if not uses_one(case.sql)]
    assert differences(database, right_shop.url, queries) == []


def test_a_secret_column_changes_no_query_that_does_not_use_it(right_shop, monkeypatch):
    secret = {"birth_date", "shipped_at", "hire_date", "stock", "discount"}
    monkeypatch.setattr(keeper, "is_named_secret", lambda column: column.name in secret)
    uses_one = re.compile("|".join([*secret, r"SELECT \*|\.\*"])).search
    queries = [case.sql for case in right_shop.cases] + ORDINARY[right_shop.kind]
    queries = [sql for sql in queries if not uses_one(sql) and not re.search("COLUMNS\\(|#2", sql)]
    database = Database(right_shop.url)
    assert database.run("SELECT stock FROM product").masked == ("stock",)
    assert differences(database, right_shop.url, queries) == []
