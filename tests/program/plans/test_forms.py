"""Each form that a question can ask for is among the first plans, and right on every engine.

Which of them comes first is the ranking's part, which the evaluations measure.
"""

from datetime import date

import pytest

from sorgu import TextToSQL
from sorgu.methods.assisted.planning import plans_for
from sorgu.sql.compare import holds_gold

DEPOT = """
CREATE TABLE employee (id INTEGER PRIMARY KEY, name VARCHAR(20), manager_id INTEGER, FOREIGN KEY (manager_id) REFERENCES employee (id));
CREATE TABLE customer (id INTEGER PRIMARY KEY, name VARCHAR(20), city VARCHAR(20), credit_limit INTEGER);
CREATE TABLE product (id INTEGER PRIMARY KEY, title VARCHAR(20), stock INTEGER, reorder_level INTEGER);
CREATE TABLE tag (id INTEGER PRIMARY KEY, name VARCHAR(20));
CREATE TABLE product_tag (product_id INTEGER, tag_id INTEGER, PRIMARY KEY (product_id, tag_id), FOREIGN KEY (product_id) REFERENCES product (id), FOREIGN KEY (tag_id) REFERENCES tag (id));
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, product_id INTEGER, order_date DATE, due_date DATE, shipped_date DATE, total INTEGER, freight INTEGER, FOREIGN KEY (customer_id) REFERENCES customer (id), FOREIGN KEY (product_id) REFERENCES product (id));
INSERT INTO employee VALUES (1, 'Deniz', NULL);
INSERT INTO employee VALUES (2, 'Emre', 1);
INSERT INTO employee VALUES (3, 'Filiz', 2);
INSERT INTO customer VALUES (1, 'Ada', 'Ankara', 500), (2, 'Bora', 'Bursa', 200), (3, 'Ece', 'Ankara', 900);
INSERT INTO product VALUES (1, 'Hammer', 4, 10), (2, 'Pliers', 30, 5);
INSERT INTO tag VALUES (1, 'Steel'), (2, 'Garden');
INSERT INTO product_tag VALUES (1, 1), (2, 1), (2, 2);
INSERT INTO orders VALUES (1, 1, 1, '2025-03-10', '2025-03-15', '2025-03-12', 100, 10), (2, 1, 2, '2026-01-05', '2026-01-10', '2026-01-15', 50, 10), (3, 2, 2, '2026-02-20', '2026-02-25', '2026-02-23', 250, 20), (4, 3, 1, '2026-02-21', '2026-03-01', NULL, 400, 40);
"""  # noqa: E501
CASES = {
    "Her şehirde en çok ciro yapan müşteri": [("Ankara", "Ece"), ("Bursa", "Bora")],
    "Birden fazla siparişi olan kaç müşteri var?": [(1,)],
    "Stoğu yeniden sipariş seviyesinin altında olan ürünler": [("Hammer",)],
    "Sipariş toplamı kredi limitini aşan müşteriler": [("Bora",)],
    "Cironun yüzde 5'i ne kadar?": [(40,)],
    "Navlunun ciroya oranı": [(0.1,)],
    "Etiketlere göre ciro": [("Steel", 800), ("Garden", 300)],
    "Hem 2025'te hem 2026'da sipariş veren müşteriler": [("Ada",)],
    "Kaç sipariş geç sevk edildi?": [(1,)],
    "Siparişler ortalama kaç günde sevk ediliyor?": [(5,)],
    "Emre'ye bağlı çalışanlar": [("Filiz",)],
}
BOOKS = """
CREATE TABLE fatura (id INTEGER PRIMARY KEY, tur TEXT, tutar INTEGER, iptal INTEGER);
INSERT INTO fatura VALUES (1, 'Satış', 100, 0), (2, 'Satış', 20, 1), (3, 'Alış', 7, 0);
INSERT INTO fatura VALUES (4, 'Satış', 300, 0), (5, 'Alış', 9, 0);
"""


def first_results(program, text):
    question = program.read(text, today=date(2026, 3, 11))
    queries = plans_for(question, guess=False).queries[:4]
    return {query.sql: question.database.run(query.sql).records for query in queries}


@pytest.mark.parametrize("kind", ["sqlite", "duckdb", "postgres", "mysql"])
def test_the_form_is_built(new_database, kind):
    program = TextToSQL(new_database(kind, DEPOT))
    missed = {}
    for text, right in CASES.items():
        results = first_results(program, text)
        if not any(holds_gold(right, records) for records in results.values()):
            missed[text] = results
    assert not missed


def test_revenue_leaves_out_purchases_and_cancelled_rows(new_database):
    results = first_results(TextToSQL(new_database("sqlite", BOOKS)), "Toplam ciro ne kadar?")
    assert next(iter(results.values())) == [(400,)]


def test_a_metric_that_the_firm_has_defined_is_one_figure_and_no_count(new_database):
    metric = {"tables": ["product"], "sql": "SUM(stock)"}
    glossary = {"version": 2, "metrics": {"ürün adedi": metric}}
    program = TextToSQL(new_database("sqlite", DEPOT), glossary=glossary)
    results = first_results(program, "Toplam ürün adedi ne kadar?")
    assert next(iter(results.values())) == [(34,)]


def test_kilograms_are_given_in_tons_when_asked(new_database):
    loads = """
    CREATE TABLE shipment (id INTEGER PRIMARY KEY, weight_kg INTEGER);
    INSERT INTO shipment VALUES (1, 1500), (2, 2500), (3, 500);
    """
    results = first_results(TextToSQL(new_database("sqlite", loads)), "Toplam kaç ton sevk ettik?")
    assert [(4.5,)] in results.values()


def test_the_fastest_has_the_shortest_time(new_database):
    races = """
    CREATE TABLE courier (id INTEGER PRIMARY KEY, name TEXT, duration_minutes INTEGER);
    INSERT INTO courier VALUES (1, 'Ada', 50), (2, 'Bora', 20), (3, 'Ece', 35);
    """
    program = TextToSQL(new_database("sqlite", races))
    results = first_results(program, "Süresi en hızlı olan kurye")
    assert holds_gold([("Bora",)], next(iter(results.values())))
