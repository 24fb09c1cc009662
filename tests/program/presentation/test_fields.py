from datetime import datetime
from decimal import Decimal

import pytest

from sorgu.presentation.fields import fields_of
from sorgu.retrievers.catalog import Catalog, Column, Key, Table

CATALOG = Catalog(
    (
        Table(
            "fatura",
            (
                Column("id", primary=True),
                Column("cari"),
                Column("tutar", unit="TL"),
                Column("NTAGR", synonyms=("net ağırlık",), unit="kg"),
                Column("durum", labels=((1, "Açık"), (3, "Kapalı"), (4, "Kapalı"))),
                *map(Column, ("tarih", "kur", "vade_ay", "kdv_orani")),
            ),
            keys=(Key("fatura", ("cari",), "cari", ("id",)),),
        ),
        Table("iade", (Column("durum", labels=((1, "Reddedildi"),)),)),
    )
)


def field(projection, cells, language="tr"):
    name = projection.rpartition(" AS ")[2]
    sql, records = f"SELECT {projection} FROM fatura", [[cell] for cell in cells]
    return fields_of([name], records, sql, CATALOG, "sqlite", language, {"ciro": "USD"})[0]


@pytest.mark.parametrize(
    ("projection", "cells", "kind", "decimals", "unit"),
    [
        ("SUM(tutar)", [18195505.12, 840140.9], "number", 2, "TRY"),
        ("tutar", [450.0, 60.0], "number", 2, "TRY"),
        ("SUM(tutar * kur) AS toplam_ciro", [Decimal("5.5000")], "number", 2, "USD"),
        ("SUM(tutar * kur) AS x", [1234.56789], "number", 2, ""),
        ("COUNT(tutar)", [2026], "number", 0, ""),
        ("COUNT(id) AS fatura_no", [1200], "number", 0, ""),
        ("NTAGR", [2.125, 3, None], "number", 3, "kg"),
        ("kur", [0.00041234567, 0.5], "number", 6, ""),
        ("kur", [float("inf"), Decimal("NaN"), 0.5], "number", 1, ""),
        ("cari", [120001], "code", 0, ""),
        ("100.0 * SUM(kur) / COUNT(*) AS oran", [0.5], "percent", 1, ""),
        ("SUM(kur) / COUNT(*) AS oran", [0.125], "fraction", 1, ""),
        ("SUM(kur) / COUNT(*) AS oran", [1.5], "number", 1, ""),
        ("kdv_orani", [0.5], "number", 1, ""),
        ("strftime('%Y', tarih)", ["2026"], "year", 0, ""),
        ("CAST(strftime('%m', tarih) AS INT)", [3], "month", 0, ""),
        ("vade_ay", [3, 6, 12], "number", 0, ""),
        ("strftime('%Y-%m', tarih)", ["2026-03"], "period", 0, ""),
        ("tarih", ["2023-01-01T00:00:00", "2023-01-02"], "date", 0, ""),
        ("tarih", [datetime(2023, 1, 1, 9)], "datetime", 0, ""),
        ("tarih", ["2023-13-45"], "text", 0, ""),
        ("tutar", [1, "yok"], "text", 0, ""),
    ],
)
def test_one_format_a_column(projection, cells, kind, decimals, unit):
    found = field(projection, cells)
    assert (found.kind, found.decimals, found.currency or found.unit) == (kind, decimals, unit)


@pytest.mark.parametrize(
    ("projection", "turkish", "english"),
    [
        ("COUNT(*)", "Adet", "Count"),
        ("ROUND(AVG(tutar), 2)", "Ortalama tutar", "Average tutar"),
        ("NTAGR", "Net ağırlık", "Net ağırlık"),
        ("kdv_orani", "KDV oranı", "KDV orani"),
        ("1 AS musteri_sayisi", "Müşteri sayısı", "Musteri sayisi"),
        ("1 AS iade", "İade", "Iade"),
        ("strftime('%Y', tarih)", "Yıl", "Year"),
        ("kur + 1", "Değer", "Value"),
    ],
)
def test_readable_headers(projection, turkish, english):
    assert [field(projection, [1], code).title for code in ("tr", "en")] == [turkish, english]


def test_a_stored_code_is_shown_by_its_label_but_a_sum_of_codes_is_not():
    assert [field("durum", [1, 2]).shown(cell) for cell in (1, 2)] == ["Açık", 2]
    assert field("SUM(durum)", [1]).shown(1) == 1
    assert field("durum", [3, 4]).shown(3) == "Kapalı (3)"


@pytest.mark.parametrize(
    ("sql", "shown"),
    [
        ("SELECT * FROM iade", "Reddedildi"),
        ("SELECT x AS durum FROM (SELECT durum AS x FROM fatura)", "Açık"),
        ("SELECT t.durum FROM fatura t WHERE EXISTS (SELECT 1 FROM iade t)", "Açık"),
        ("WITH t AS (SELECT tutar > 5 AS durum FROM fatura) SELECT durum FROM t", 1),
        ("WITH t AS (SELECT SUM(durum) AS durum FROM fatura) SELECT durum FROM t", 1),
        ("SELECT durum FROM fatura UNION ALL SELECT durum FROM iade", 1),
    ],
)
def test_a_label_belongs_to_the_column_that_the_cells_come_from(sql, shown):
    assert fields_of(["durum"], [[1]], sql, CATALOG)[0].shown(1) == shown


def test_a_unit_is_followed_through_a_subquery():
    sql = "WITH t AS (SELECT SUM(tutar) AS satis FROM fatura) SELECT satis FROM t"
    [found] = fields_of(["satis"], [[1]], sql, CATALOG)
    assert (found.title, found.currency) == ("Satis", "TRY")
