import pytest
from sqlglot import exp

from sorgu.errors import RefusedError
from sorgu.sql.names import physical_tables
from sorgu.sql.parse import lacks_condition, parse_query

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
    ("joined", "lacks"),
    [("JOIN b", True), ("LEFT JOIN b", True), (", b", False), ("JOIN b ON TRUE", False)],
)
def test_only_a_join_with_no_on_lacks_its_condition(joined, lacks, dialect):
    join = parse_query(f"SELECT 1 FROM a {joined}", dialect).find(exp.Join)
    assert lacks_condition(join) == lacks
