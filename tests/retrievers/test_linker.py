from datetime import date

import pytest

from sorgu import Database, TextToSQL
from sorgu.database import cells
from sorgu.retrievers.examples import Solved, by_shape
from sorgu.retrievers.keys import with_inferred_keys
from sorgu.retrievers.language.numbers import quantities
from sorgu.retrievers.language.text import name_words
from sorgu.retrievers.vectors.embedders import SentenceEmbedder
from tests.support import BOOKSHOP, execute


@pytest.mark.parametrize(
    "case", [case for case in BOOKSHOP if case["values"]], ids=lambda c: c["kind"]
)
def test_every_bookshop_value_is_found(bookshop, case):
    found = TextToSQL(bookshop).retrieve(case["question"])
    assert set(case["values"]) <= {value.value for value in found.values[:8]}


def test_a_typo_still_finds_its_value(bookshop):
    best = TextToSQL(bookshop).retrieve("Şanlurfa'da kaç müşteri var?").values[0]
    assert (best.table, best.column, best.value) == ("müşteri", "il", "Şanlıurfa")


def test_a_value_in_a_column_too_large_to_index(shop, monkeypatch):
    monkeypatch.setattr(cells, "VALUES_PER_COLUMN", 50)
    execute(
        shop,
        "WITH n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n LIMIT 500) "
        "INSERT INTO customer SELECT i, 'Person ' || i, 'Van' FROM n;"
        "INSERT INTO customer VALUES (999, 'Zeynep Işıklı', 'Van')",
    )
    program = TextToSQL(shop)
    assert program.retrieve("Zeynep Işıklı'nın şehri nedir?").values[0].value == "Zeynep Işıklı"
    assert len(program.case("Kim?").index.catalog["customer"].column("name").values) == 50


@pytest.mark.parametrize(
    "question",
    [
        "Ankara'daki müşteriler hangi ürünleri aldı?",
        "Welche Produkte haben Kunden aus Ankara gekauft?",
        "¿Qué productos compraron los clientes de Ankara?",
        "Какие товары купили клиенты из Анкары?",
    ],
)
def test_a_join_in_several_languages(shop, question):
    assert set(TextToSQL(shop).retrieve(question).context) == {"customer", "sale", "product"}


def test_undeclared_keys_give_the_bridge(bookshop):
    found = TextToSQL(bookshop).retrieve("İzmir'deki müşteriler hangi başlıklı kitapları aldı?")
    assert set(found.tables) == {"müşteri", "siparis", "kitap"}


def test_keys_are_inferred_from_names_and_values_unless_the_data_disagrees(tmp_path):
    script = """
        CREATE TABLE cities (id INTEGER PRIMARY KEY); INSERT INTO cities VALUES (1), (2);
        CREATE TABLE team (id INTEGER PRIMARY KEY); INSERT INTO team VALUES (1), (2);
        CREATE TABLE port (code TEXT PRIMARY KEY); INSERT INTO port VALUES ('AA'), ('BB'), ('CC');
        CREATE TABLE trip (id INTEGER PRIMARY KEY, home_city_id INT, team_id INT, origin TEXT);
        INSERT INTO trip VALUES (1, 1, 70, 'AA'), (2, 2, 80, 'BB'), (3, 2, 90, 'CC');
    """
    database = Database(execute(tmp_path / "k.db", script))
    catalog = with_inferred_keys(database.catalog(values=True), database.containment)
    keys = [(key.table, *key.columns, key.target) for table in catalog.tables for key in table.keys]
    assert keys == [("trip", "home_city_id", "cities"), ("trip", "origin", "port")]


def test_the_last_column_of_a_wide_table_is_found(shop):
    columns = ", ".join(f"field_{n}" for n in range(200))
    execute(shop, f"CREATE TABLE t1 ({columns}); CREATE TABLE t2 ({columns}, rainfall)")
    assert TextToSQL(shop).retrieve("What is the average rainfall?").tables == ["t2"]


def test_a_large_catalog_is_narrowed_by_faiss(shop):
    execute(shop, "".join(f"CREATE TABLE log_{n} (id, level, message);" for n in range(150)))
    found = TextToSQL(shop).retrieve("Ankara'daki müşteriler hangi ürünleri aldı?")
    assert set(found.tables) == {"customer", "sale", "product"}


def test_an_embedder_needs_only_a_name_and_embed(shop):
    class Plain:
        name = "plain"
        embed = SentenceEmbedder().embed

    assert TextToSQL(shop, embedder=Plain()).retrieve("Kaç ürün var?").tables == ["product"]


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Fiyatı 1.500 TL'den fazla olan kitaplar nelerdir?", [1500]),
        ("Boyu 1,85 ya da 1.90 olan kişiler kimlerdir?", [1.85, 1.9]),
        ("Toplamı 1.234.567,5 olan siparişler hangileridir?", [1234567.5]),
        ("Which books cost more than 1.500 or 2,500?", [1.5, 2500]),
        ("03.02.2024 tarihinde kaç sipariş verildi?", [date(2024, 2, 3)]),
        ("Who joined on 03/02/2024 or 25/12/2023?", [date(2024, 3, 2), date(2023, 12, 25)]),
        ("Which of the B52 flights took 10-20 hours at -5 degrees?", [10, 20, -5]),
    ],
)
def test_numbers_and_dates(question, values):
    assert [quantity.value for quantity in quantities(question)] == values


def test_the_words_of_a_name():
    for name in ("CustomerID", "customer_id", "customer id", "CUSTOMER_ID"):
        assert name_words(name) == ("customer", "id")
    assert name_words("İlçeAdı2") == ("ilçe", "adı", "2")


def test_examples_are_chosen_by_shape_in_any_language(shop):
    bank = [Solved(name, "", frozenset({name})) for name in ("count", "avg", "not")]
    for question in ("Ortalama satış miktarı nedir?", "Wie hoch ist die durchschnittliche Menge?"):
        expected = TextToSQL(shop).retrieve(question).links.operations
        assert [solved.question for solved in by_shape(bank, expected, 1)] == ["avg"]
