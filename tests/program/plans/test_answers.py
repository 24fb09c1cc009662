"""The assisted method through the program. The scripted model must never be needed."""

import json
import subprocess
import sys
from datetime import date

import pytest

from sorgu import Database, TextToSQL
from sorgu.bank import DEMO_GLOSSARY, shipped_database
from sorgu.methods.assisted import sure_plan
from sorgu.sql.compare import holds_gold
from tests.support import DATA, Script, execute, rows

TODAY = date(2026, 3, 11)
LEDGER = """
CREATE TABLE musteri (id INTEGER PRIMARY KEY, unvan TEXT, sehir TEXT, kayit_tarihi TEXT);
INSERT INTO musteri VALUES (1, 'ŞİMŞEK GIDA A.Ş.', 'İzmir', '2025-01-05'),
  (2, 'Ova Yapı', 'Ankara', '2025-06-01'), (3, 'Kule Tekstil', 'İzmir', '2026-01-20');
CREATE TABLE fatura (id INTEGER PRIMARY KEY, musteri_id INTEGER REFERENCES musteri (id),
  tarih TEXT, tutar TEXT, iptal INTEGER);
INSERT INTO fatura VALUES (1, 1, '2026-02-28 17:30:00', '51.459,72', 0),
  (2, 2, '2026-02-01 09:00:00', '1.000,28', 0), (3, 2, '2026-01-15 10:00:00', '2.500,00', 0),
  (4, 2, '2025-12-15 23:10:00', '540,00', 1);
CREATE TABLE parca (id INTEGER PRIMARY KEY, ad TEXT, milliseconds INTEGER);
CREATE TABLE personel (id INTEGER PRIMARY KEY, maas REAL, kdv_orani REAL, ise_giris_tarihi TEXT);
INSERT INTO personel VALUES (1, 40000, 0.1, '2024-03-01'), (2, 55000, 0.2, '2025-06-01');
INSERT INTO parca VALUES (1, 'Sabah', 200000), (2, 'Gece', 340000), (3, 'Yol', 290000);
"""
# Each question with its right rows. It may also be unsure, but never answered wrongly.
OPEN_FAULTS = {
    "Şimşek Gıda'ya kaç fatura kestik?": [(1,)],
    "Geçen ay toplam fatura tutarı ne kadar?": [(52460.0,)],
    "1-15 Aralık 2025 arasında kaç fatura kesildi?": [(1,)],
    "5 dakikadan uzun kaç parça var?": [(1,)],
    "Geçen ay katılan müşteriler": [],
    "2019'da toplam fatura tutarı ne kadar?": [],
    "Fatura tablosunda kaç kayıt var?": [(4,)],
    "Bu yıl hiç faturası olmayan müşteriler": [("Kule Tekstil",)],
}
REPORTS = [json.loads(line) for line in (DATA / "reports.jsonl").read_bytes().splitlines()]


def assisted(database, **options):
    return TextToSQL(database, lm=Script(*["NONE"] * 9).lm, method="assisted", **options)


@pytest.fixture
def ledger(tmp_path):
    return execute(tmp_path / "ledger.sqlite", LEDGER)


@pytest.fixture
def demo():
    return assisted(shipped_database(), glossary=DEMO_GLOSSARY)


def is_answered(answer, right):
    """Fails the test if a wrong result was given as an answer."""
    if answer.status == "unsure":
        return False
    assert answer.status == ("answered" if right else "empty"), answer.question
    assert not right or holds_gold(right, rows(answer)), answer.sql
    return True


def test_the_open_faults_are_right_or_unsure_and_mostly_answered(ledger):
    program = assisted(ledger)
    answered = [is_answered(program(q, today=TODAY), right) for q, right in OPEN_FAULTS.items()]
    assert sum(answered) >= len(answered) / 2


def test_the_reported_cases_are_right_or_unsure_and_mostly_answered(new_database):
    answered = []
    for case in (case for case in REPORTS if case["path"] == "embedded"):
        url = new_database(case["engine"].replace("postgresql", "postgres"), case["schema"])
        answered.append(is_answered(assisted(url)(case["question"]), case["expected_rows"]))
    assert sum(answered) >= len(answered) / 2 > 0


def test_the_demos_examples_are_answered_as_its_glossary_does(demo):
    shop = Database(shipped_database())
    for example in demo.indexes.glossary.entries.examples:
        right = shop.run(example.sql.replace("CURRENT_DATE", f"'{date.today()}'")).records
        assert is_answered(demo(example.question), right), example.question


def test_a_sure_plan_loads_neither_model():
    code = (
        "import sys; from sorgu import TextToSQL; from sorgu.bank import *\n"
        "from sorgu.methods.assisted import sure_plan\n"
        "program = TextToSQL(shipped_database(), glossary=DEMO_GLOSSARY)\n"
        "outcome = sure_plan(program.read('Geçen ay ciromuz ne kadar?'))\n"
        "print(outcome.chosen.result.records, {'torch', 'llama_cpp'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[(3470.0,)] set()"


@pytest.mark.parametrize("question", ["Geçen ay bayram ciromuz ne kadar?", "Müşterileri sil"])
def test_no_plan_is_sure_of_an_unknown_word_or_a_write(demo, question):
    assert sure_plan(demo.read(question)) is None


def test_an_unknown_word_is_named_and_the_choices_differ(demo):
    answer = demo("Kaç zırzop müşterimiz var?")
    assert (answer.status, answer.unknown_words, rows(answer)) == ("unsure", ["zırzop"], [])
    results = [str(choice.rows.values.tolist()) for choice in answer.choices]
    assert results[0] == "[[10]]"
    assert len(set(results)) == len(results) <= 3


@pytest.mark.parametrize(
    "question",
    ["Toplam KDV ne kadar?", "En fazla 2 faturası olan müşteriler", "Yıllık toplam maaş ne kadar?"],
)
def test_a_question_that_no_plan_fits_is_not_answered(ledger, question):
    assert assisted(ledger)(question).status != "answered"


@pytest.mark.parametrize("question", ["Rize'de kaç müşteri var?", "rizede kac musteri var"])
def test_a_city_that_is_not_stored_is_not_taken_for_another(demo, question):
    assert demo(question).status == "unsure"


def test_a_quotation_with_no_word_is_not_passed_over(demo):
    assert demo('Adı "%" içeren müşteriler').status == "unsure"


def test_a_hint_or_a_prose_term_is_never_passed_over(ledger):
    program = assisted(ledger, glossary={"terms": {"müşteri": "only those with two invoices"}})
    assert program("Kaç müşteri var?").status == "unsure"
    assert assisted(ledger)("Kaç müşteri var?", hint="Toptancıları sayma").status == "unsure"


@pytest.mark.parametrize("question", ["müşterileri sil", "fiyatları güncelle", "Mercek nedir?"])
def test_a_write_or_another_subject_is_declined(demo, question):
    assert demo(question).status == "declined"


def test_a_follow_up_edits_the_earlier_plan_and_a_new_question_does_not(ledger):
    program, history = assisted(ledger), []
    for question, follows_up, right in [
        ("Bu yıl toplam fatura tutarı ne kadar?", False, [(54960.0,)]),
        ("sadece Ankara", True, [(3500.28,)]),
        ("aylara böl", True, [("2026-01", 2500.0), ("2026-02", 1000.28)]),
        ("İptaller dahil toplam fatura tutarı ne kadar?", False, [(55500.0,)]),
    ]:
        answer = program(question, history=history, today=TODAY)
        assert answer.follows_up == follows_up, question
        assert holds_gold(right, Database(ledger).run(answer.sql).records), answer.sql
        history.append((question, answer.sql))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("En çok ciro yapan 3 ürün", "Toplam ciro ne kadar?"),
        ("En çok ciro yapan 3 ürün", "Geçen ay ciromuz ne kadar?"),
        ("Geçen ay ciromuz ne kadar?", "Aylara göre ciro"),
        ("Geçen ay ciromuz ne kadar?", "En çok ciro yapan 3 ürün"),
        ("İzmir'de kaç müşterimiz var?", "Ankara'daki müşterileri listele"),
    ],
)
def test_a_question_that_stands_alone_inherits_nothing(first, second):
    program = assisted(shipped_database(), glossary=DEMO_GLOSSARY)
    answer = program(second, history=[program(first)])
    assert (answer.status, answer.follows_up) == ("answered", False)
    assert answer.sql == program(second).sql


def test_a_follow_up_to_sql_that_no_plan_gives_is_unsure(ledger):
    history = [("Kaç fatura var?", "SELECT COUNT(*) FROM fatura WHERE id > 2")]
    assert assisted(ledger)("sadece Ankara", history=history).status == "unsure"


def test_a_standing_rule_holds_until_the_question_lifts_it(ledger):
    rule = {"keep": "iptal = 0", "unless": ["iptal"]}
    program = assisted(ledger, glossary={"version": 2, "tables": {"fatura": {"rules": [rule]}}})
    counts = [
        Database(ledger).run(program(question).sql).records
        for question in ("Kaç fatura var?", "İptaller dahil kaç fatura var?")
    ]
    assert counts == [[(3,)], [(4,)]]
