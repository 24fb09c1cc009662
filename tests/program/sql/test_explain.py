from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorgu.retrievers.catalog import Catalog
from sorgu.sql import stored_forms
from sorgu.sql.explain import explain
from tests.support import DATA

TODAY = date(2026, 3, 11)
# Blocks of a query, its Turkish and its English.
CASES = [
    block.splitlines()
    for name in ("explanations.txt", "explanations_of_plans.txt")
    for block in (DATA / name).read_text("utf-8").split("\n\n")
]


def explained(sql, catalog, language="tr", dialect="sqlite", terms=None):
    return explain(sql, catalog, dialect, language, terms, TODAY)


@pytest.mark.parametrize(("sql", "turkish", "english"), CASES, ids=[case[0] for case in CASES])
def test_cases(firm, sql, turkish, english):
    assert explained(sql, firm.catalog) == turkish
    assert explained(sql, firm.catalog, "en") == english


@pytest.mark.parametrize("dialect", ["sqlite", "postgres", "mysql", "duckdb"])
def test_stored_forms_read_as_the_plain_column(firm, dialect):
    amount, day = (firm.catalog["payment"].column(name) for name in ("amount", "paid_on"))
    total = stored_forms.as_number("amount", amount, dialect)
    test = stored_forms.in_range("paid_on", day, date(2026, 1, 1), date(2026, 4, 1), dialect)
    for grain in ("week", "month", "quarter", "year"):
        bucket = stored_forms.time_bucket("paid_on", day, grain, dialect)
        sql = f"SELECT {bucket}, SUM({total}) FROM payment WHERE {test} GROUP BY 1"
        assert explained(sql, firm.catalog, "en", dialect) == (
            f"Computes the sum of amount from the payment records, for each {grain} of paid date. "
            "Condition: paid date is from 1 January 2026 to 31 March 2026 inclusive."
        )


@pytest.mark.parametrize("dialect", ["sqlite", "postgres", "mysql", "duckdb", "trino", "tsql"])
def test_seconds_that_are_divided_read_as_days(firm, dialect):
    seconds = stored_forms.seconds_between("created_at", "due_date", dialect)
    assert explained(f"SELECT {seconds} / 86400.0 FROM invoice", firm.catalog, "en", dialect) == (
        "Computes days from created date to due date from the invoice records."
    )


def test_part_of_a_key_does_not_hide_other_groupings(firm):
    line = firm.catalog["invoice_line"]
    columns = tuple(replace(column, primary=column.name.endswith("_id")) for column in line.columns)
    catalog = Catalog((firm.catalog["invoice"], replace(line, columns=columns)))
    sql = "SELECT COUNT(*) FROM invoice_line GROUP BY invoice_id, quantity"
    assert explained(sql, catalog, "en").endswith("for each invoice and quantity.")


def test_a_join_that_has_no_wording_is_quoted(firm):
    sql = "SELECT name FROM customer c ANTI JOIN invoice i ON i.customer_id = c.id"
    assert "[not put in words: ANTI JOIN invoice" in explained(sql, firm.catalog, "en", "duckdb")


def test_the_glossarys_words_are_used(firm):
    invoice = firm.catalog["invoice"]
    columns = (
        replace(invoice.column("total"), synonyms=("matrah",), unit="TL"),
        replace(invoice.column("status"), labels=(("void", "İptal"),)),
    )
    catalog = Catalog((replace(invoice, columns=columns, synonyms=("fiş",)),))
    terms = {"ciro": "SUM(invoice.total * 1.2)", "büyük": "invoice.total > 100"}
    sql = "SELECT SUM(1.2 * i.total) FROM invoice i WHERE status <> 'void' AND (total > 100)"
    assert explained(sql, catalog, terms=terms) == (
        "Fiş kayıtlarından ciro hesaplandı. "
        "Koşullar: büyük (matrah 100 TL üzerinde); durum “İptal” (void) değil."
    )


# Each # becomes a number of its own, and each @ another test.
TESTS = [
    "i.total > #",
    "i.status = 'v#'",
    "i.status NOT IN ('v#', 'v#')",
    "i.status NOT LIKE '%v#_'",
    "i.total BETWEEN # AND #",
    "i.due_date >= '#-01-01'",
    "strftime('%Y', i.created_at) = '#'",
    "i.total % # = unheard_of(#)",
    "COALESCE(i.total, #) <> i.id + #",
    "i.total IS NOT #",
]
NESTINGS = [
    "@ AND @",
    "(@ OR @)",
    "NOT (@)",
    "NOT EXISTS (SELECT 1 FROM payment p WHERE p.invoice_id = i.id AND @)",
    "i.id IN (SELECT invoice_id FROM payment WHERE @ GROUP BY 1 HAVING COUNT(*) > #)",
    "i.total > (SELECT AVG(price) FROM product WHERE @)",
    "EXISTS (SELECT 1 FROM customer WHERE id IN (SELECT referrer_id FROM customer WHERE @))",
    "CASE WHEN @ THEN # END = #",
]
QUERIES = [
    "SELECT i.id FROM invoice i WHERE @",
    "SELECT SUM(CASE WHEN @ THEN i.total END), COUNT(*) FILTER (WHERE @) FROM invoice i WHERE @",
    "SELECT c.name FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id AND @ WHERE @",
    "SELECT c.city FROM customer c JOIN invoice i ON @ GROUP BY 1 HAVING SUM(@) > # LIMIT #",
    "WITH t AS (SELECT * FROM invoice i WHERE @) SELECT COUNT(*) FROM t i WHERE @",
    "SELECT i.id FROM invoice i WHERE @ EXCEPT SELECT i.id FROM invoice i WHERE @",
    "SELECT n FROM (SELECT COUNT(*) n FROM invoice i WHERE @) ORDER BY n > #",
    "SELECT COUNT(*) FROM (SELECT 1 FROM invoice i WHERE @ GROUP BY status HAVING SUM(@) > #)",
    "SELECT id FROM (SELECT i.id, RANK() OVER (PARTITION BY @ ORDER BY SUM(@)) AS place "
    "FROM invoice i WHERE @ GROUP BY i.id HAVING SUM(@) > #) WHERE place <= # LIMIT #",
]


def filled(template, inner):
    pieces = template.split("@")
    tests = st.lists(inner, min_size=len(pieces), max_size=len(pieces))
    return tests.map(lambda drawn: "".join(map(str.__add__, pieces, [*drawn[1:], ""])))


def one_of(templates, inner):
    return st.sampled_from(templates).flatmap(lambda template: filled(template, inner))


CONDITIONS = st.recursive(
    st.sampled_from(TESTS), lambda inner: one_of(NESTINGS, inner), max_leaves=4
)


@given(one_of(QUERIES, CONDITIONS), st.sampled_from(["tr", "en"]))
def test_no_filter_is_left_out(firm, template, language):
    numbers = range(3001, 3001 + template.count("#"))
    sql = template.replace("#", "{}").format(*numbers)
    text = explained(sql, firm.catalog, language)
    assert [number for number in numbers if str(number) not in text] == []


@pytest.mark.parametrize(
    "sql", ["", "no idea", "DROP TABLE invoice", "SELECT " + "1 + " * 900 + "1"]
)
def test_it_never_raises(firm, sql):
    assert explained(sql, firm.catalog) == "Bu sorgu söze dökülemedi."
