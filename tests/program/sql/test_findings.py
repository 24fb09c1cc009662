from dataclasses import replace
from datetime import date

import pytest

from sorgu.retrievers.catalog import Catalog
from sorgu.sql.empty import is_empty
from sorgu.sql.findings import findings
from sorgu.sql.parse import parse_query
from tests.support import DATA

LINES = "FROM invoice i JOIN invoice_line l ON l.invoice_id = i.id"
PAYMENTS = "JOIN payment p ON p.invoice_id = i.id"
PLANNED = DATA / "explanations_of_plans.txt"

FOUND = {
    "repeated_rows": [
        f"SELECT SUM(i.total) {LINES}",
        f"SELECT i.status, AVG(i.total) {LINES} GROUP BY 1",
        f"SELECT COUNT(i.id) {LINES}",
        f"SELECT SUM(l.quantity) {LINES} {PAYMENTS}",
        f"SELECT COUNT(*) {LINES} {PAYMENTS}",
        f"SELECT SUM(CASE WHEN l.quantity > 1 THEN i.total END) {LINES}",
        "SELECT SUM(total) FROM invoice, invoice_line WHERE invoice.id = invoice_id",
        "WITH i AS (SELECT id, total FROM invoice) "
        "SELECT SUM(i.total) FROM i JOIN invoice_line l ON l.invoice_id = i.id",
    ],
    "whole_division": [
        "SELECT total / id FROM invoice",
        "SELECT 100 * SUM(status = 'open') / COUNT(*) FROM invoice",
        "SELECT SUM(total) / COUNT(*) * 100.0 FROM invoice",
        "SELECT n / m FROM (SELECT COUNT(*) AS n, SUM(total) AS m FROM invoice)",
        "SELECT (SELECT COUNT(*) FROM invoice) / (SELECT COUNT(*) FROM customer)",
    ],
    "number_for_column": ["SELECT SUM(2024) FROM budget"],
    "text_as_number": [
        "SELECT SUM(amount) FROM payment",
        "SELECT SUM(CAST(amount AS REAL)) FROM payment",
        "SELECT id FROM payment WHERE amount > 100",
        "SELECT amount FROM payment ORDER BY 1 DESC",
        "SELECT MAX(a) FROM (SELECT amount AS a FROM payment)",
    ],
    "text_as_date": [
        "SELECT MAX(paid_on) FROM payment",
        "SELECT id FROM payment WHERE paid_on >= '2026-01-01'",
        "SELECT id FROM payment WHERE paid_on = '2026-01-15'",
        "SELECT strftime('%Y', paid_on) FROM payment",
    ],
    "local_date": ["SELECT id FROM invoice WHERE created_at >= '03.02.2026'"],
    "lost_last_day": [
        "SELECT id FROM invoice WHERE created_at BETWEEN '2026-01-01' AND '2026-01-31'",
        "SELECT id FROM invoice WHERE created_at <= '2026-01-31'",
        "SELECT id FROM invoice WHERE created_at = '2026-01-31'",
    ],
    "other_unit": ["SELECT title FROM product WHERE duration_ms > 5"],
    "nulls_first": ["SELECT name FROM customer ORDER BY rating LIMIT 1"],
    "not_in_nulls": ["SELECT id FROM customer WHERE id NOT IN (SELECT referrer_id FROM customer)"],
    "equals_null": ["SELECT name FROM customer WHERE rating = NULL"],
    "copied_table": ["SELECT title FROM product_bak"],
    "unstored_text": ["SELECT name FROM customer WHERE city = 'mugla'"],
}
RIGHT = [
    f"SELECT SUM(l.quantity * i.total), COUNT(*), COUNT(DISTINCT i.id), MAX(i.total) {LINES}",
    f"SELECT i.id, COUNT(i.id), AVG(i.total) {LINES} GROUP BY i.id",
    f"SELECT l.product_id, SUM(i.total) {LINES} GROUP BY l.product_id",
    f"SELECT SUM(i.total) {LINES} WHERE l.product_id = 1",
    f"SELECT SUM(i.status = 'open') {LINES}",
    f"SELECT SUM(i.total) {LINES} JOIN product p ON p.id = l.product_id WHERE p.title = 'pen'",
    f"SELECT SUM(i.total * p.price) {LINES} JOIN product p ON p.id = l.product_id",
    "SELECT COUNT(*) FROM customer a JOIN customer b ON a.city = b.city",
    "SELECT SUM(i.total) FROM invoice i JOIN shipment s ON s.invoice_id = i.id",
    f"SELECT SUM(total) FROM invoice i LEFT {PAYMENTS} WHERE p.id IS NULL",
    "SELECT SUM(i.total), SUM(l.q) FROM invoice i JOIN (SELECT invoice_id, SUM(quantity) q "
    "FROM invoice_line GROUP BY 1) l ON l.invoice_id = i.id",
    "SELECT 1.0 * total / id, total / 100 * 100, CAST(total / 7 AS INTEGER) FROM invoice",
    "SELECT price / id, duration_ms / 60000, duration_ms % 60000 FROM product",
    "SELECT (strftime('%m', due_date) + 2) / 3 FROM invoice",
    'SELECT SUM("2024"), SUM(1) FROM budget',
    "SELECT SUM(CAST(REPLACE(REPLACE(amount, '.', ''), ',', '.') AS REAL)) FROM payment",
    "SELECT amount FROM payment WHERE paid_on = '15.01.2026' ORDER BY substr(paid_on, 7)",
    "SELECT id FROM invoice WHERE date(created_at) <= '2026-01-31' AND due_date <= '2026-02-28'",
    "SELECT id FROM invoice WHERE created_at <= '2026-01-31 23:59:59'",
    "SELECT title FROM product WHERE duration_ms > 5 * 60000 OR id > 5",
    "SELECT name FROM customer ORDER BY rating DESC LIMIT 1",
    "SELECT name FROM customer WHERE rating IS NOT NULL ORDER BY rating LIMIT 1",
    "SELECT name FROM customer WHERE id NOT IN (SELECT customer_id FROM invoice)",
    "SELECT title FROM product EXCEPT SELECT title FROM product_bak",
    "WITH payment AS (SELECT 1 AS amount) SELECT SUM(amount) FROM payment",
    "SELECT name FROM customer WHERE city = 'Rize'",
    "not SQL at all",
    *(block.splitlines()[0] for block in PLANNED.read_text("utf-8").split("\n\n")),
]
QUESTION = "5 dakikadan uzun olanlar hangileri?"


def codes(sql, catalog, dialect="sqlite", question=QUESTION):
    return {finding.code for finding in findings(sql, catalog, dialect, question)}


@pytest.mark.parametrize(("code", "sql"), [(code, sql) for code in FOUND for sql in FOUND[code]])
def test_found(firm, code, sql):
    assert codes(sql, firm.catalog) == {code}


@pytest.mark.parametrize("sql", RIGHT)
def test_nothing_is_found_in_right_queries(firm, sql):
    assert codes(sql, firm.catalog) == set()


@pytest.mark.parametrize(
    ("dialect", "found"),
    [("postgres", {"whole_division", "nulls_first"}), ("mysql", set()), ("duckdb", set())],
)
def test_a_finding_holds_only_on_its_engines(firm, dialect, found):
    sql = "SELECT rating / id FROM customer ORDER BY rating DESC LIMIT 1"
    assert codes(sql, firm.catalog, dialect) == found


SUSPECTED = [
    f"SELECT SUM(i.total) {LINES} WHERE i.id > {{}}",
    "WITH t AS (SELECT {} AS n) SELECT name FROM customer WHERE id > (SELECT 2 * n FROM t) "
    "ORDER BY rating LIMIT 1",
    "SELECT 1 FROM customer WHERE id NOT IN (SELECT rating FROM customer WHERE id > 2 * {})",
]


@pytest.mark.parametrize("template", SUSPECTED)
def test_the_data_confirms_or_clears_a_suspicion(firm, template):
    def run(sql):
        return firm.database.run(sql).records

    assert findings(template.format(0), firm.catalog, "sqlite", "", run)
    assert findings(template.format(1), firm.catalog, "sqlite", "")
    assert not findings(template.format(1), firm.catalog, "sqlite", "", run)


def test_a_backup_may_be_asked_for(firm):
    assert not codes("SELECT title FROM product_bak", firm.catalog, question="Yedekteki ürünler")


def test_a_label_is_not_its_code(firm):
    invoice = firm.catalog["invoice"]
    status = replace(invoice.column("status"), labels=(("void", "Geçersiz, İptal"),))
    catalog = Catalog((replace(invoice, columns=(status,)),))
    [finding] = findings("SELECT 1 FROM invoice WHERE status = 'iptal'", catalog, "sqlite", "")
    assert "'void'" in finding and "'void'" in finding.text("tr")


EMPTY = {
    "SELECT total FROM invoice WHERE id = 9": True,
    "SELECT SUM(total) FROM invoice WHERE id = 9": True,
    "SELECT COUNT(*), AVG(total) FROM invoice WHERE id = 9": True,
    "SELECT s / 2.0 FROM (SELECT SUM(total) AS s FROM invoice WHERE id = 9)": True,
    "SELECT COUNT(*) FROM invoice WHERE id = 9": False,
    "SELECT SUM(total - total) FROM invoice": False,
    "SELECT rating FROM customer WHERE id = 2": False,
    "SELECT rating FROM customer WHERE id = (SELECT MIN(id) + 1 FROM customer)": False,
}


@pytest.mark.parametrize(("sql", "empty"), EMPTY.items())
def test_an_empty_answer(firm, sql, empty):
    assert is_empty(parse_query(sql, "sqlite"), firm.database.run(sql).records) == empty


@pytest.mark.parametrize(
    ("dialect", "day"),
    [
        ("sqlite", "date('now', 'start of month')"),
        ("postgres", "date_trunc('month', CURRENT_DATE)"),
        ("mysql", "CURDATE()"),
        ("duckdb", "today()"),
        ("tsql", "GETDATE()"),
        ("oracle", "TRUNC(SYSDATE)"),
    ],
)
def test_the_clock_is_a_finding_only_as_of_another_day(firm, dialect, day):
    def codes(day, today):
        sql = f"SELECT COUNT(*) FROM invoice WHERE due_date >= {day}"
        return [found.code for found in findings(sql, firm.catalog, dialect, "", today=today)]

    assert codes(day, date(2020, 3, 11)) == ["other_day"]
    assert codes(day, date.today()) == codes("'2020-03-01'", date(2020, 3, 11)) == []
