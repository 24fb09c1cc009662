import pytest

from sorgu.errors import QueryError
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.sql.fixes import fix
from sorgu.sql.fixes.names import fix_names
from sorgu.sql.fixes.translate import translate

FIXED = {
    "select  products.title from products -- all": "select  product.title from product -- all",
    'SELECT "nmae" FROM customer': "SELECT name FROM customer",
    "SELECT c.customer_name FROM customer c": "SELECT c.name FROM customer c",
    "SELECT customer.name FROM customer c": "SELECT c.name FROM customer c",
    "SELECT ratıng FROM shop.customer": "SELECT rating FROM customer",
    "SELECT invoiceDueDate FROM invoice": "SELECT due_date FROM invoice",
    "SELECT i.name FROM invoice i JOIN customer c ON c.id = i.customer_id": (
        "SELECT c.name FROM invoice i JOIN customer c ON c.id = i.customer_id"
    ),
    "SELECT invoice_id FROM payment p JOIN shipment s ON p.invoice_id = s.invoice_id": (
        "SELECT p.invoice_id FROM payment p JOIN shipment s ON p.invoice_id = s.invoice_id"
    ),
    "SELECT TOP 2 title FROM products ORDER BY price DESC": (
        "SELECT title FROM product ORDER BY price DESC LIMIT 2"
    ),
}
TRANSLATED = {
    "SELECT id FROM invoice WHERE total > ALL (SELECT total - 1 FROM invoice)": [(2,)],
    "SELECT EXTRACT(MONTH FROM due_date), YEAR(due_date) FROM invoice WHERE id = 3": [(4, 2026)],
    "SELECT id FROM invoice WHERE created_at::date = '2026-01-31'": [(2,)],
    "SELECT DATE_FORMAT(due_date, '%Y-%m') FROM invoice WHERE id = 3": [("2026-04",)],
    "SELECT id FROM product WHERE title ILIKE 'PE%'": [(1,)],
}
UNTOUCHED = [
    "select  name from customer where city='Rize'",
    "SELECT salary FROM customer",
    "SELECT * FROM staff",
    "SELECT title FROM customer",
    "SELECT id FROM customer JOIN invoice ON customer_id = customer.id",
    "SELECT 1 FROM invoice i JOIN customer c ON c.customer_id = i.name",
    "SELECT TOP 1 name + ' ' + city FROM customer",
    "SELECT created_at::timestamp FROM invoice",
    "SELECT YEAR() FROM invoice",
    "DELETE FROM products",
    "SELECT TOP 1 * INTO copied FROM product",
]


def fixed(sql, firm):
    return fix(sql, firm.catalog, "sqlite", firm.database.compile_error)


@pytest.mark.parametrize(("sql", "expected"), FIXED.items())
def test_fixed(firm, sql, expected):
    text, changes = fixed(sql, firm)
    assert text == expected
    assert changes


@pytest.mark.parametrize(("sql", "rows"), TRANSLATED.items())
def test_another_dialect_is_translated(firm, sql, rows):
    text, changes = fixed(sql, firm)
    assert firm.database.run(text).records == rows
    assert [change.code for change in changes] == ["dialect"]


@pytest.mark.parametrize("sql", UNTOUCHED)
def test_untouched(firm, sql):
    assert fixed(sql, firm) == (sql, [])


def table(schema, name, *columns):
    return Table(f"{schema}.{name}", tuple(map(Column, columns)), schema=schema, qualified=True)


SERVER = Catalog(
    (
        table("shop", "Sale", "Qty", "order", "city"),
        table("shop", "stock", "qty"),
        table("depot", "stock", "qty"),
    )
)
ON_POSTGRES = {
    'SELECT Sale.qty AS "N", s.Qty FROM Sale, Sale s WHERE s.city = "Ankara" ORDER BY n': (
        'SELECT "Sale"."Qty" AS "N", s."Qty" FROM shop."Sale", shop."Sale" s '
        "WHERE s.city = 'Ankara' ORDER BY \"N\""
    ),
    "WITH t AS (SELECT Qty FROM shop.sales) SELECT Qty FROM t": (
        'WITH t AS (SELECT "Qty" FROM shop."Sale") SELECT "Qty" FROM t'
    ),
    "SELECT qty FROM stock": "SELECT qty FROM stock",
    "SELECT 1 FROM depot.sale": "SELECT 1 FROM depot.sale",
}


@pytest.mark.parametrize(("sql", "expected"), ON_POSTGRES.items())
def test_schemas_case_and_quotes(sql, expected):
    assert fix_names(sql, SERVER, "postgres")[0] == expected


@pytest.mark.parametrize("target", ["postgres", "mysql", "duckdb"])
@pytest.mark.parametrize(
    "call", ["date('now', 'start of month')", "strftime('%Y', 'now', '-1 year')"]
)
def test_a_translation_that_loses_an_argument_is_an_error(call, target):
    with pytest.raises(QueryError):
        translate(f"SELECT {call}", "sqlite", target)


def test_year_is_translated_for_postgres():
    translated = translate("SELECT YEAR(day) FROM sale", "postgres", "postgres")
    assert translated == "SELECT EXTRACT(YEAR FROM day) FROM sale"


def test_now_is_translated():
    assert "now" not in translate("SELECT strftime('%Y', 'now'), date('now')", "sqlite", "mysql")
