from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorgu.retrievers.language.commands import asks_for_write
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.numbers import quantities
from sorgu.retrievers.language.periods import periods
from sorgu.retrievers.language.words import Likeness, find_phrase, likeness

TODAY = date(2026, 3, 11)
LINES = (Path(__file__).parent / "data" / "periods.txt").read_text("utf-8").splitlines()
CASES = [tuple(map(str.strip, line.split("|"))) for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("turns", "expected"), CASES)
def test_periods(turns, expected):
    found = []
    for question in turns.split(" >> "):
        found = periods(question, TODAY, earlier=found)
    written = [f"{p.start or ''}..{p.end or ''}{'' if p.sure else '?'}" for p in found]
    assert ", ".join(written) == expected


def test_a_period_knows_its_words():
    [period] = periods("İzmir'de 2024'ten sonra kaç müşteri geldi?", TODAY)
    assert (period.words, period.span) == ("2024'ten sonra", (9, 23))


WORDS = sorted({word for turns, _ in CASES for word in turns.split()} | {"9999", "0", "²", "-"})


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_any_words_give_sound_periods_and_quantities(question):
    for period in periods(question, TODAY):
        assert question[slice(*period.span)] == period.words != ""
        assert (period.start or date.min) < (period.end or date.max)
    for quantity in quantities(question):
        assert question[slice(*quantity.span)] == quantity.written


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("cirosu 2,5 milyonu geçen müşteriler", [("2,5 milyonu", 2_500_000)]),
        ("on bin liradan büyük kaç fatura var", [("on bin", 10_000)]),
        ("yüz elli bin TL üstü kaç sipariş", [("yüz elli bin", 150_000)]),
        ("bir buçuk milyon ciro", [("bir buçuk milyon", 1_500_000)]),
        ("1 milyon 250 bin TL ciro", [("1 milyon 250 bin", 1_250_000)]),
        ("tutarı 10-20 bin arası faturalar", [("10", 10_000), ("20 bin", 20_000)]),
        ("üç binada kaç daire var", [("üç", 3)]),
        ("50k üstü siparişler", [("50k", 50_000)]),
        ("üçten fazla siparişi olan onbeş müşteri", [("üçten", 3), ("onbeş", 15)]),
        ("1790000000000000457 nolu kayıt", [("1790000000000000457", 1790000000000000457)]),
        ("100 TL altı bir ürün yüzde kaç, ön ödemeli mi", [("100", 100)]),
        ("orders over twenty-five thousand on hold", [("twenty-five thousand", 25_000)]),
        ("which sales are above 1.2 million", [("1.2 million", 1_200_000)]),
    ],
)
def test_amounts(question, expected):
    assert [(q.written, q.value) for q in quantities(question)] == expected


@pytest.mark.parametrize("written", ["yüzde 15", "%15", "% 15", "15%", "yüzde on beş"])
def test_percents(written):
    [quantity] = quantities(f"iskontosu {written} olan faturalar")
    assert (quantity.written, quantity.value, quantity.percent) == (written, 15, True)


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("toplam ciro", "tr"),
        ("kac musteri var", "tr"),
        ("stok durumu", "tr"),
        ("Ankara'dakiler", "tr"),
        ("led zeppelin albumlerini listele", "tr"),
        ("total sales", "en"),
        ("How many rows has the table fatura?", "en"),
        ("Wie viele Kunden gibt es?", "de"),
        ("¿Cuántos clientes hay en Ankara?", "es"),
    ],
)
def test_language(question, code):
    assert language(question) == code


@pytest.mark.parametrize(
    ("word", "base", "expected"),
    [
        ("CİRO", "ciro", Likeness.SAME),
        ("ciromuzdaki", "ciro", Likeness.INFLECTED),
        ("stoğu", "stok", Likeness.INFLECTED),
        ("şehri", "sehir", Likeness.INFLECTED),
        ("categories", "category", Likeness.INFLECTED),
        ("iadeleri", "iadesi", Likeness.SAME_STEM),
        ("geçen", "geçmiş", Likeness.SAME_STEM),
        ("cirmuz", "ciro", Likeness.MISSPELT),
        ("tahsilatnın", "tahsilat", Likeness.MISSPELT),
        ("faturlardan", "fatura", Likeness.MISSPELT),
        ("ödenmemiş", "ödenmiş", Likeness.NONE),
        ("kart", "kâr", Likeness.NONE),
        ("aynı", "ay", Likeness.NONE),
        ("satın", "satış", Likeness.NONE),
        ("cari", "ciro", Likeness.NONE),
    ],
)
def test_likeness(word, base, expected):
    assert likeness(word, base) is expected


def test_a_phrase_is_found_in_any_order_but_not_scattered():
    [match] = find_phrase("vadesi geçmiş", "Kimin vadesi çoktan geçen borcu var?")
    assert (match.positions, match.span) == ((1, 3), (6, 25))
    assert find_phrase("net satış", "satışların neti")
    assert not find_phrase("net satış", "net maaşı en yüksek satış temsilcisi")


@pytest.mark.parametrize(
    ("question", "writes"),
    [
        ("müşterileri sil", True),
        ("Fiyatları güncelle.", True),
        ("eski kayıtları siler misin?", True),
        ("tüm fiyatları %10 artır", True),
        ("Ali'nin adresini Ankara olarak değiştir", True),
        ("Ayşe adında yeni bir müşteri ekle", True),
        ("Please delete the old orders", True),
        ("Stok durumunu çıkar", False),
        ("müşterileri yaş gruplarına ayır", False),
        ("silinen müşteriler", False),
        ("şehri de ekle", False),
        ("iptalleri listeden sil", False),
        ("bunu 3 yap", False),
        ("Deleted orders by month", False),
        ("Add up the sales", False),
        ("Drop in sales by month", False),
    ],
)
def test_a_command_to_write(question, writes):
    assert asks_for_write(question) is writes
