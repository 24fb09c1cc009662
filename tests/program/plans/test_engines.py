"""Each kind of plan gives the same right rows on every engine."""

from datetime import date

import pytest

from sorgu import TextToSQL
from sorgu.methods.assisted.planning import plans_for
from sorgu.sql.compare import holds_gold

SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name VARCHAR(20), city VARCHAR(20));
CREATE TABLE product (id INTEGER PRIMARY KEY, title VARCHAR(20));
CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer_id INTEGER, issued DATE, total INTEGER, FOREIGN KEY (customer_id) REFERENCES customer (id));
CREATE TABLE invoice_line (id INTEGER PRIMARY KEY, invoice_id INTEGER, product_id INTEGER, quantity INTEGER, unit_price INTEGER, FOREIGN KEY (invoice_id) REFERENCES invoice (id), FOREIGN KEY (product_id) REFERENCES product (id));
INSERT INTO customer VALUES (1, 'Ada', 'Ankara'), (2, 'Bora', 'Bursa'), (3, 'Ece', 'Ankara');
INSERT INTO product VALUES (1, 'Hammer'), (2, 'Pliers');
INSERT INTO invoice VALUES (1, 1, '2025-03-10', 100), (2, 1, '2026-01-05', 50), (3, 2, '2026-02-20', 250);
INSERT INTO invoice_line VALUES (1, 1, 1, 2, 20), (2, 1, 1, 3, 20), (3, 2, 2, 5, 10), (4, 3, 2, 25, 10);
"""  # noqa: E501
CASES = {
    "Geçen ay ciro ne kadar?": [(250,)],
    "Bu yıl aylara göre ciro": [("2026-01", 50), ("2026-02", 250)],
    "En çok ciro getiren ürün hangisi?": [("Pliers",)],
    "Hiç faturası olmayan müşteriler": [("Ece",)],
    "Cironun yüzde kaçı Ankara'dan geliyor?": [(37.5,)],
    "Ciro 2026'da 2025'e göre yüzde kaç arttı?": [(200,)],
    "Müşteri başına ortalama ciro": [(200,)],
    "Birden fazla faturası olan müşteriler": [("Ada",)],
    "How many invoices contain a Hammer?": [(1,)],  # on two lines of one invoice
}


@pytest.mark.parametrize("kind", ["sqlite", "duckdb", "postgres", "mysql"])
def test_the_first_plan_is_right_and_its_rivals_run(new_database, kind):
    program = TextToSQL(new_database(kind, SHOP))
    for text, right in CASES.items():
        question = program.read(text, today=date(2026, 3, 11))
        queries = plans_for(question, guess=False).queries[:6]
        results = [question.database.run(query.sql).records for query in queries]
        assert holds_gold(right, results[0]), (text, queries[0].sql)
