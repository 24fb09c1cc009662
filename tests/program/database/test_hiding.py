"""Routes by which an excluded column could still be read, and queries that must not suffer."""

import pytest

from sorgu import Database
from sorgu.errors import UnknownFunctionError
from tests.servers import administer

EMP = """CREATE TABLE emp (id INT, name VARCHAR(9), salary INT)
INSERT INTO emp VALUES (1, 'Ada', 7001), (2, 'Bora', 7002)
CREATE TABLE band (salary INT)
INSERT INTO band VALUES (7001), (7002)
CREATE VIEW names AS SELECT substring(trim(coalesce(name, '')), 1, 2) AS name FROM emp
CREATE VIEW by_using AS SELECT name, band.salary FROM emp JOIN band USING (salary)
CREATE VIEW by_natural AS SELECT band.salary AS pay FROM band NATURAL JOIN emp
"""
MORE_VIEWS = {
    "sqlite": "",
    "postgres": """CREATE FUNCTION pay() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT max(salary) FROM emp'
        CREATE VIEW by_function AS SELECT pay()""",  # noqa: E501
    "mysql": """CREATE FUNCTION pay() RETURNS INT DETERMINISTIC RETURN (SELECT max(salary) FROM emp)
        CREATE VIEW by_function AS SELECT pay() AS p""",
    "duckdb": """CREATE MACRO pay() AS (SELECT max(salary) FROM emp)
        CREATE VIEW by_function AS SELECT pay()
        CREATE VIEW by_position AS SELECT #3 AS p FROM emp""",
}


def tables(database):
    return {table.name: table.column_names for table in database.schema.tables}


@pytest.mark.parametrize("kind", MORE_VIEWS)
def test_a_view_or_a_function_over_the_column_is_hidden(kind, new_database):
    database = Database(new_database(kind, EMP + MORE_VIEWS[kind]), exclude="emp.salary")
    assert tables(database) == {"band": ("salary",), "emp": ("id", "name"), "names": ("name",)}
    for sql in ("SELECT pay()", "SELECT #3 FROM emp", "SELECT * FROM by_using"):
        assert database.compile_error(sql), sql


@pytest.mark.parametrize("hidden", ["emp.salary", "boss.salary"])
def test_a_parent_and_its_child_hide_the_column_together(new_database, hidden):
    script = "CREATE TABLE emp (id INT, salary INT)\nCREATE TABLE boss (car INT) INHERITS (emp)"
    database = Database(new_database("postgres", script), exclude=hidden)
    assert tables(database) == {"boss": ("id", "car"), "emp": ("id",)}


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_what_is_renamed_stays_hidden(kind, new_database):
    url = new_database(kind, EMP.split("CREATE VIEW")[0])
    database = Database(url, exclude=["emp.salary", "band"])
    administer(url, "ALTER TABLE emp RENAME COLUMN salary TO pay\nALTER TABLE band RENAME TO scale")
    assert tables(database) == {"emp": ("id", "name")}
    administer(url, "ALTER TABLE emp RENAME TO staff")
    assert database.run("SELECT * FROM staff ORDER BY id").records == [(1, "Ada"), (2, "Bora")]


@pytest.mark.parametrize("kind", ["sqlite", "duckdb"])
def test_row_ids_survive_an_exclusion(kind, new_database):
    database = Database(new_database(kind, EMP), exclude="emp.salary")
    last = database.run("SELECT * FROM emp ORDER BY rowid DESC LIMIT 1")
    assert (last.columns, last.records) == (["id", "name"], [(2, "Bora")])
    ends = database.run(
        "SELECT e.rowid, name FROM emp e WHERE rowid = (SELECT max(rowid) FROM emp)"
    )
    assert (ends.columns, ends.records[0][1]) == (["rowid", "name"], "Bora")


def test_the_owners_functions(new_database):
    url = new_database(
        "postgres",
        """CREATE TABLE product (price numeric)
        INSERT INTO product VALUES (100)
        CREATE FUNCTION with_vat(numeric) RETURNS numeric LANGUAGE sql IMMUTABLE AS 'SELECT round($1 * 1.2)'
        CREATE FUNCTION twice(x numeric) RETURNS numeric IMMUTABLE RETURN 2 * with_vat(x)
        CREATE FUNCTION year_of(d date) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN extract(year FROM d); END'
        CREATE FUNCTION rate() RETURNS numeric LANGUAGE sql STABLE AS 'SELECT max(price) FROM product'
        CREATE FUNCTION liar() RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT current_setting(''port'')'
        CREATE FUNCTION pg_sleep(boolean) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 1'""",  # noqa: E501
    )
    database = Database(url)
    sql = "SELECT with_vat(price), public.twice(price), year_of('2026-02-03') FROM product"
    assert database.run(sql).records == [(120, 240, 2026)]
    for call in ("rate()", "liar()", "pg_sleep(0)"):
        assert isinstance(database.compile_error(f"SELECT {call}"), UnknownFunctionError)
    assert Database(url, functions="Rate").run("SELECT rate()").records == [(100,)]
