import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorgu.sql.extract import extract_sql, statements

QUERIES = [
    "SELECT name FROM customer",
    "select count(*) from sale",
    "WITH a AS (SELECT 1 x), b AS (SELECT x FROM a) SELECT * FROM b",
    "WITH a AS (\n  SELECT 1 x\n)\n\nSELECT x\nFROM a",
    "SELECT id FROM product WHERE title = 'nut;bolt'",
    "SELECT id FROM product WHERE title = 'It''s big. Very big\nThis one'",
    "SELECT c.name\nFROM customer c\nLeft Join sale s\n  ON s.customer_id = c.id\nWHERE qty > 1.5",
    "SELECT `name` FROM customer -- who; it's fine\nORDER BY 1 DESC",
    "SELECT name FROM customer\nUNION\nSELECT title FROM product",
]
BEFORE = [
    "",
    "Here is the query:\n",
    "Sorgu şu:\n\n",
    "With this in mind, select the rows as follows.\n",
    "<think>Maybe SELECT 1; or DROP TABLE x</think>\n",
    "<thoughts>\nA first try:\nSELECT 1;\nThat misses a filter.\n</thoughts>\n",
    "<reason>SELECT 1</reason>",
]
WRAPS = ["{}", "{};", "```sql\n{}\n```", "```\n{};\n```", "<sql>\n{}\n</sql>", "SQL: {}"]
AFTER = [
    "",
    "\nThis query lists what you asked for.",
    "\n\nBu sorgu müşterileri listeler.",
    "\n\n**Note:** it's read-only; update me if it fails.",
]


@given(*map(st.sampled_from, (BEFORE, WRAPS, QUERIES, AFTER)))
def test_a_query_comes_out_whole_however_it_is_wrapped(before, wrap, sql, after):
    reply = before + wrap.format(sql) + after
    assert extract_sql(reply) == sql
    assert statements(reply) == [sql]


@given(st.sampled_from(QUERIES), st.sampled_from(["{}", "```json\n{}\n```"]), st.booleans())
def test_a_query_comes_out_of_json(sql, wrap, only_ascii):
    fields = {"note": "Select the rows.", "query": sql}
    assert extract_sql(wrap.format(json.dumps(fields, ensure_ascii=only_ascii, indent=2))) == sql


@given(st.permutations(QUERIES), st.sampled_from(WRAPS))
def test_two_readings_come_out_in_order(queries, wrap):
    first, second = (wrap.format(sql) for sql in queries[:2])
    reply = f"If you mean the net figure:\n{first}\n\n2. Brüt ise şöyle:\n{second}\nHangisi?"
    assert statements(reply) == queries[:2]


@pytest.mark.parametrize(
    "reply",
    [
        "Hangi yılı kastediyorsunuz?",
        "Please select a period.",
        "Select one",
        "Should I select customers from İzmir, or from every city?",
        "I cannot select salaries from this database, as it has none.",
        "CANNOT: there is no such table.",
        "",
    ],
)
def test_prose_holds_no_statement(reply):
    assert statements(reply) == []


@pytest.mark.parametrize("reply", ["SELECT a, FROM t WHERE (", "DROP TABLE sale", "SELECT 1"])
def test_a_faulty_or_refused_statement_is_still_one(reply):
    assert statements(reply) == [reply]


@given(st.text(alphabet="SELCT selct;'\"`\n-<>/*.", max_size=60))
def test_nothing_is_invented(reply):
    assert extract_sql(reply) in reply


CASES = {
    "a sentence on the same line": ("SELECT a FROM t. This lists them.", "SELECT a FROM t"),
    "inline code": ("Run `SELECT a FROM t` to see.", "SELECT a FROM t"),
    "an unclosed fence": ("```sql\nSELECT a FROM t", "SELECT a FROM t"),
    "a second query is dropped": ("SELECT 1; SELECT 2", "SELECT 1"),
    "a write stays, to be refused": ("SELECT 1; DELETE FROM sale",) * 2,
    "so does a later one": ("SELECT 1; SELECT 2; drop table sale",) * 2,
    "a write's SELECT is not taken for a query": ("INSERT INTO a SELECT * FROM b",) * 2,
    "a faulty clause is not dropped": ("SELECT a FROM t\nWHERE a is bigger than 3 (",) * 2,
    "unfinished reasoning holds no query": ("<think>SELECT 1", ""),
    "JSON within a query": ("""SELECT a FROM t WHERE j = '{"query": "select 1"}'""",) * 2,
    "a union in brackets": ("(SELECT a FROM t) UNION (SELECT b FROM u)",) * 2,
    "prose stays prose": ("no idea",) * 2,
}


@pytest.mark.parametrize(("reply", "expected"), CASES.values(), ids=CASES)
def test_cases(reply, expected):
    assert extract_sql(reply) == expected
