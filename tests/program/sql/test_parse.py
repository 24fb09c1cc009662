import pytest

from sorgu.errors import RefusedError
from sorgu.sql.names import physical_tables
from sorgu.sql.parse import parse_query

UNPIVOT = "UNPIVOT budget ON a, b INTO NAME year VALUE amount"


@pytest.mark.parametrize("sql", ["PIVOT budget ON year USING sum(amount)", UNPIVOT])
def test_a_pivot_is_a_query(sql):
    assert [table.name for table in physical_tables(parse_query(sql, "duckdb"))] == ["budget"]


@pytest.mark.parametrize(
    "sql", ["SELECT * INTO name FROM t", f"WITH u AS ({UNPIVOT}) SELECT * INTO name FROM u"]
)
def test_into_still_writes_elsewhere(sql):
    with pytest.raises(RefusedError):
        parse_query(sql, "duckdb")


@pytest.mark.parametrize("dialect", ["sqlite", "postgres", "mysql"])
@pytest.mark.parametrize(
    ("joined", "written"),
    [("JOIN b", "INNER JOIN b"), ("LEFT JOIN b", "LEFT JOIN b"), ("JOIN b ON TRUE",) * 2],
)
def test_a_join_with_no_on_gains_no_condition(joined, written, dialect):
    tree = parse_query(f"SELECT 1 FROM a {joined}", dialect)
    assert tree.sql("postgres") == f"SELECT 1 FROM a {written}"
