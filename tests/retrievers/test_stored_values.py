import pytest

from sorgu import Database
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.profiles import profiled
from sorgu.retrievers.stored_values import StoredValues
from tests.support import BOOKSHOP

STORED = (
    "ŞİMŞEK GIDA A.Ş.; Gıda; Kanat Kargo; İzmir; IZMIR; Van; Eylül; Aras; VE; TR; 1.5; A+; A-; "
    "Kuzey Yapı San. ve Tic. Ltd. Şti.; VOLTA DARBELİ MATKAP 750W; Matkap; 30 GÜN; INV-2026-0312"
).split("; ")


@pytest.fixture
def values():
    table = Table("t", (Column("c", values=tuple(STORED)),))
    return StoredValues(Catalog((table,)), probe=None)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Şimşek Gıda'ya kaç fatura kestik?", ["ŞİMŞEK GIDA A.Ş."]),
        ("simsek gidanin bakiyesi", ["ŞİMŞEK GIDA A.Ş."]),
        ("kuzey yapı ne aldı", ["Kuzey Yapı San. ve Tic. Ltd. Şti."]),
        ("izmirdeki ve vandaki müşteriler", ["İzmir", "IZMIR", "Van"]),
        ("Volta darbeli matkabı kim aldı?", ["VOLTA DARBELİ MATKAP 750W", "Matkap"]),
        ("INV-2026-0312 kimin?", ["INV-2026-0312"]),
        ("ülkesi TR olanlar", ["TR"]),
        ("kargoya verilen gönderiler", []),
        ("vana ve 15 ile 20 arasında", []),
        ("Eylül tahsilatı ve son 30 gün", []),
        ("İzmit'te kaç müşteri var?", []),
    ],
)
def test_what_a_question_names(values, question, expected):
    assert [value.value for value in values.named_in(question)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("izmir", ["İzmir", "IZMIR"]),
        ("Şimşek Gıda", ["ŞİMŞEK GIDA A.Ş."]),
        ("Şimşek Gıda Ltd. Şti.", []),
        ("15", []),
        ("a+", ["A+"]),
    ],
)
def test_spellings(values, text, expected):
    assert [value for _, _, value in values.spellings(text)] == expected


def test_a_value_added_later_is_found_once(values):
    for _ in range(2):
        values.add("t", "c", ["Çorum"])
    assert values.spellings("corum") == [("t", "c", "Çorum")]
    assert [value.words for value in values.named_in("Çorum'da kim var?")] == ["Çorum'da"]


def test_the_bookshops_values_that_need_no_translation(bookshop):
    database = Database(bookshop)
    values = StoredValues(profiled(database.catalog(values=True)), database.find_values)
    for case in BOOKSHOP:
        if case["values"] and case["kind"] != "translated value":
            named = {value.value for value in values.named_in(case["question"])}
            assert named == set(case["values"]), case["question"]


def test_a_value_past_the_indexed_ones_is_sought_in_the_questions_own_columns():
    def large(name):
        return Table(name, (Column("title", values=("x",), partial=True),))

    def probe(table, column, spellings):
        return [text for text in spellings if table == "supplier" and text == "İPEK TEKSTİL A.Ş."]

    catalog = Catalog((*(large(f"log_{n}") for n in range(20)), large("supplier")))
    [value] = StoredValues(catalog, probe).named_in("Is İpek Tekstil one of our suppliers?")
    assert (value.table, value.value, value.words) == (
        "supplier",
        "İPEK TEKSTİL A.Ş.",
        "İpek Tekstil",
    )
