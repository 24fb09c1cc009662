import json
from datetime import date

import pytest

from sorgu import TextToSQL
from sorgu.database import sampling
from sorgu.errors import InputError
from sorgu.retrievers.language.numbers import quantities
from sorgu.retrievers.language.text import name_words
from sorgu.retrievers.vectors.embedders import SentenceEmbedder
from sorgu.weights import load_weights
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
    monkeypatch.setattr(sampling, "VALUES_PER_COLUMN", 50)
    execute(
        shop,
        "WITH n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n LIMIT 500) "
        "INSERT INTO customer SELECT i, 'Person ' || i, 'Van' FROM n;"
        "INSERT INTO customer VALUES (999, 'Zeynep Işıklı', 'Van')",
    )
    program = TextToSQL(shop)
    assert program.retrieve("Zeynep Işıklı'nın şehri nedir?").values[0].value == "Zeynep Işıklı"
    assert len(program.read("Kim?").index.catalog["customer"].column("name").values) == 50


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


def test_copies_and_empty_tables_do_not_displace_the_live_table(shop):
    execute(
        shop,
        "CREATE TABLE sale_bak_20260630 AS SELECT * FROM sale;"
        "CREATE TABLE sales (customer_id, product_id, qty)",
    )
    program = TextToSQL(shop)
    found = program.retrieve("Toplam kaç satış var?")
    assert (found.tables, found.ranked[-2:]) == (["sale"], ["sales", "sale_bak_20260630"])
    assert program.retrieve("sale_bak_20260630 kaç satır?").context[0] == "sale_bak_20260630"


def test_a_family_counts_as_one_table(shop):
    months = [f"visit_2025{month:02}" for month in range(1, 13)]
    for name in months:
        execute(shop, f"CREATE TABLE {name} (page, seconds); INSERT INTO {name} VALUES ('home', 5)")
    found = TextToSQL(shop).retrieve("Toplam ziyaret sayısı nedir?")
    assert found.tables == months
    assert sum(score.table in months for score in found.scores) == 1


def test_a_label_brings_its_table_and_its_dictionary(shop):
    execute(
        shop,
        "CREATE TABLE t7 (id, mrst); INSERT INTO t7 VALUES (1, 1), (2, 2);"
        "CREATE TABLE d1 (kind, code, label);"
        "INSERT INTO d1 VALUES ('mrst', 1, 'Evli'), ('mrst', 2, 'Bekar'), ('fuel', 1, 'Dizel')",
    )
    assert {"t7", "d1"} <= set(TextToSQL(shop).retrieve("Evlilerin sayısı kaç?").context)


def test_required_tables_are_kept_and_bridged(shop):
    linker = TextToSQL(shop).read("?").index.retriever
    found = linker.retrieve("Kaç müşteri var?", "", 0.08, None, required=["product"])
    assert found.tables == ["product", "customer"]
    assert set(found.context) == set(found.ranked) == {"product", "customer", "sale"}


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"words": {"plian": 1}}, "'plian', which is no feature of the stage 'words'"),
        ({"wrods": {"plain": 1}}, "'wrods', which is no stage"),
        ({"words": {"plain": float("nan")}}, "not a number"),
    ],
)
def test_a_name_that_was_never_a_feature_is_refused(tmp_path, stages, message):
    (tmp_path / "w.json").write_text(json.dumps({"version": 2, "weights": stages}))
    with pytest.raises(InputError, match=message):
        load_weights(tmp_path / "w.json")


def test_a_column_with_no_name(shop):
    execute(shop, """CREATE TABLE t ("" INT, town TEXT); INSERT INTO t VALUES (7, 'Rize')""")
    assert TextToSQL(shop).retrieve("Rize kayıtları").values[0].value == "Rize"
