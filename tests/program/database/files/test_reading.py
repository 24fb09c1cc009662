"""Files as people save them. Each case is a file, then its header and rows as they are read."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorgu import Database, SorguError

SALES = ["Ad|Tutar", "Ali|1250.50", "Veli|3.00"]
LEDGER = "Hesap Kodu;Ad;Borç;Alacak\n"
ACCOUNTS = ["Hesap Kodu|Ad|Borç|Alacak", "100.01|TL|70|5", "100.02|Döviz|30|0", "102.01|Ak|9|2"]
CITIES = ["İl|Ad|Adet", "Van|A|1", "Van|B|2", "Muş|C|4"]
READ = {
    "semicolons": ("Ad;Tutar\nAli;1.250,50\nVeli;3", SALES),
    "English": ('Ad,Tutar\nAli,"1,250.50"\nVeli,3\n', SALES),
    "tabs and padding": (" Ad \tTutar \r\nAli \t 1 250,50\r\nVeli\t3\r\n", SALES),
    "a declared separator": ("sep=|\nAd|Tutar\nAli|1250.50\nVeli|3", SALES),
    "a title": ("Kasa, Şubat\nAnkara, Merkez\n\nAd;Tutar\nAli;1250,50\nVeli;3", SALES),
    "a title as wide": ("Tarih:;03.02.2026\nFirma:;Efe\nAd;Tutar\nAli;1250,50\nVeli;3", SALES),
    "empty rows and columns": (";;;\n;Ad;;Tutar\n;;;\n;Ali;;1250,50\n\n;Veli;;3\n;;;", SALES),
    "a header on each page": ("Ad;Tutar\nAli;1250,50\n\nAd;Tutar\nVeli;3", SALES),
    "a total": ("Ad;Tutar\nAli;1250,50\nVeli;3\nGENEL TOPLAM:;1.253,50", SALES),
    "an English total": ("Ad,Tutar\nAli,1250.50\nVeli,3\nTotal,1253.50", SALES),
    "a total with no label": ("Ad;Tutar\nAli;1250,50\nVeli;3\n;1253,50", SALES),
    "a total on top": ("Ad;Tutar\nToplam;1253,50\nAli;1250,50\nVeli;3", SALES),
    "notes": ("Ad;Tutar\nAli;1250,50\nVeli;3\nToplam;1253,50\n\nHazırlayan: Efe\n2 kayıt", SALES),
    "subtotals": (
        "İl;Ad;Adet\nVan;A;1\nVan;B;2\nVan Toplamı;;3\nMuş;C;4\nMuş Toplamı;;4\nToplam;3 kayıt;7",
        CITIES,
    ),
    "subtotals in short, and counts": (
        "İl;Ad;Adet\nVan;A;1\nVan;B;2\nVan Top.;;3\nKayıt Sayısı;;2\nMuş;C;4\nMUŞ TOP.;;4\n"
        "G.Top.;;7\nKAYIT SAYISI;3;",
        CITIES,
    ),
    "subtotals among the names": (
        "Ad;Tutar\nAli;1250,50\nVan Top.;1250,50\nVeli;3\nMuş Top.;3",
        SALES,
    ),
    **{
        row: (f"Ad;Tutar\nAli;1250,50\nVeli;3\n{row}", SALES)
        for row in (
            "Kayıt Sayısı;2",
            "Kayıt Sayısı: 2;1253,50",
            "2 kayıt;1253,50",
            "Fatura Adedi;2\nToplam;1253,50",
            "Ortalama;626,75",
            "En Yüksek;1250,50\nEn Düşük;3",
            "Count;2",
        )
    },
    "indicators and goods named like summaries": (
        "Ad;Adet\nRaket;1\nFile;2\nTop;3\nKayıt Sayısı;120\nOrtalama;8",
        ["Ad|Adet", "Raket|1", "File|2", "Top|3", "Kayıt Sayısı|120", "Ortalama|8"],
    ),
    "a trial balance": (
        f"{LEDGER}1;Dönen;109;7\n10;Hazır;109;7\n100;Kasa;100;5\n100.01;TL;70;5\n"
        "100.02;Döviz;30;0\n102;Banka;9;2\n102.01;Ak;9;2\nTotal;;109;7",
        ACCOUNTS,
    ),
    "parents under their accounts": (
        f"{LEDGER}100.01;TL;70;5\n100.02;Döviz;30;0\n100;Kasa;100;5\n102.01;Ak;9;2\n102;Banka;9;2",
        ACCOUNTS,
    ),
    "parents that end in zeros": (
        f"{LEDGER}100.00;Kasa;100;5\n100.01;TL;70;5\n100.02;Döviz;30;0\n102.0;B;9;2\n102.01;Ak;9;2",
        ACCOUNTS,
    ),
    "a parent that nets its balances": (
        "Hesap;Borç;Alacak;Borç Bakiye;Alacak Bakiye\n120 Alıcılar;9;4;5;\n120 01 Ada;9;;9;\n"
        "120 02 Efe;;4;;4\n600 Satış;;5;;5",
        [
            "Hesap|Borç|Alacak|Borç Bakiye|Alacak Bakiye",
            "120 01 Ada|9|None|9|None",
            "120 02 Efe|None|4|None|4",
            "600 Satış|None|5|None|5",
        ],
    ),
    "a trial balance for each month": (
        "Ay;Hesap;Borç\nOcak;100;5\nOcak;100.01;5\nMart;100;7\nMart;100.01;7",
        ["Ay|Hesap|Borç", "Ocak|100.01|5", "Mart|100.01|7"],
    ),
    **{
        case: (text, text.replace(";", "|").splitlines())
        for case, text in {
            "a journal": "Gün;Hesap;Borç\n2026-02-03;100;5\n2026-02-04;100.01;7",
            "a product and its variant": "Kod;Fiyat\n7;50\n7-A;50\n8;20\n8-A;20\n8-B;25",
            "an account that ends in zeros": "Hesap;Borç\n100.00;5\n100.01;7\n100.02;9",
            "a branch": "Kod;Bakiye\n1.7;5\n1.7.1;7\n2.1;1\n2.2;4\n2.3;9",
            "indicators": "Ad;Değer\nCiro;9\nGider;2\nŞube Sayısı;2\nKâr;7\nAraç Sayısı;9",
            "a chart of accounts": "Hesap Kodu;Ad\n100;Kasa\n100.01;TL\n100.02;Döviz",
            "customers sorted as text": "Kod;Ad;Bakiye\n1;Ada;5\n10;Efe;7\n11;Can;9\n2;Su;4",
        }.items()
    },
    "firms named like totals": (
        "Firma;Adet\nOpet;5\nToplam Gıda;2\nTotal;4",
        ["Firma|Adet", "Opet|5", "Toplam Gıda|2", "Total|4"],
    ),
    **{
        label: (f"Ad;Tutar\nAli;1250,50\nVeli;3\n{label};1253,50", SALES)
        for label in ("YEKÜN", "NAKLİ YEKÜN", "GENELTOPLAM", "T O P L A M", "T O T A L")
    },
    **{
        f"{firm}, with no note": (
            f"Firma;Tutar;Not\nAda;100;x\nBora;30;q\n{firm};250;\nCan;70;y",
            ["Firma|Tutar|Not", "Ada|100|x", "Bora|30|q", f"{firm}|250|None", "Can|70|y"],
        )
        for firm in ("Total Oil Türkiye", "Toplam Gıda A.Ş.", "Total")
    },
    "totals that add up nothing above them": (
        "İl;Ad;Adet\nToplam Satış;;3\nVan;A;1\nVan;B;2\nToplam (KDV dahil);;4\n"
        "Muş Toplamı;;5\nMuş;C;5",
        ["İl|Ad|Adet", "Van|A|1", "Van|B|2", "Muş|C|5"],
    ),
    **{
        f"a word among amounts after a gap, in {city}": (
            f"Ad;İl;Tutar\nA;Van;5\nB;Van;7\n\nC;{city};bekliyor\nD;Ordu;3\nE;Ordu;4",
            ["Ad|İl|Tutar", "A|Van|5", "B|Van|7", f"C|{city}|bekliyor", "D|Ordu|3", "E|Ordu|4"],
        )
        for city in ("Van", "Muş")
    },
    "years in two digits": (
        "Doğum Tarihi;Vade\n03.02.65;03.02.35\n03.02.05;03.02.2065\n3 Şubat 48;03.02.99",
        [
            "Doğum Tarihi|Vade",
            "1965-02-03|2035-02-03",
            "2005-02-03|2065-02-03",
            "1948-02-03|1999-02-03",
        ],
    ),
    "a zero among percents": ("Ad;KDV\na;%18\nb;0", ["Ad|KDV", "a|0.18", "b|0.00"]),
    "a last row with no amount": ("Ad;Adet\nAli;1\nCan Er;", ["Ad|Adet", "Ali|1", "Can Er|None"]),
    "a row of units": ("Ad;Tutar\n;(TL)\nAli\xa0;1250,50\nVeli\0;３", SALES),
    "days as Excel counts them": ("Tarih;Adet\n46056;46056", ["Tarih|Adet", "2026-02-03|46056"]),
    "a bank's statement": (
        "Hesap;123456;;Şube;Moda\nİlk gün;01.02.2026;;Son gün;28.02.2026\n"
        "Tarih;Açıklama;Borç;Alacak;Bakiye\n;Devir;;;100\n03.02.2026;Toplam faiz;;10;110\n"
        "Rapor 05.03.2026 günü alındı;;;;",
        [
            "Tarih|Açıklama|Borç|Alacak|Bakiye",
            "None|Devir|None|None|100",
            "2026-02-03|Toplam faiz|None|10|110",
        ],
    ),
    "totals that go on": (
        "Ad;Tutar\nAli;1250,50\nVeli;3\nToplam;1253,5\nKDV'li toplam;1504",
        SALES,
    ),
    "a last row with no name": (
        "Sıra;Ad;Adet\n1;A;5\n2;B;7\n3;;9",
        ["Sıra|Ad|Adet", "1|A|5", "2|B|7", "3|None|9"],
    ),
    "thousands, among whole numbers": ("a;b\nx;1.250\ny;750", ["a|b", "x|1250", "y|750"]),
    "one column": ("Tutar\n1,5\n2,25", ["Tutar", "1.50", "2.25"]),
    "only text": ("Liste\n\nAd;İl\nAli;Van\nCan;", ["Ad|İl", "Ali|Van", "Can|None"]),
    "no header": ("Ali;5\nCan;7", ["column_1|column_2", "Ali|5", "Can|7"]),
    "years as headers": ("Plan\nAd;2024;2025\nA;1;7", ["Ad|2024|2025", "A|1|7"]),
    "odd headers": (',"Net\nTutar",ad,AD\n0,5,a,b', ["column_1|Net Tutar|ad|AD_2", "0|5|a|b"]),
    "a header of two rows": (
        "Ad;Ocak;;Mart;\n;Borç;Alacak;Borç;Alacak\nA;1;5;3;9",
        ["Ad|Ocak Borç|Ocak Alacak|Mart Borç|Mart Alacak", "A|1|5|3|9"],
    ),
    "codes": (
        'Posta;Hesap Kodu;Yer;Tel;Ref\n06100;120.10;1.2;+905321112233;="007"\n'
        "34000;120.11;1.2.1;+905321112234;12",
        [
            "Posta|Hesap Kodu|Yer|Tel|Ref",
            "06100|120.10|1.2|+905321112233|007",
            "34000|120.11|1.2.1|+905321112234|12",
        ],
    ),
    "long whole numbers": (
        "a,b\n179000000000000457,17900000000000004571",
        ["a|b", "179000000000000457|17900000000000004571"],
    ),
    "signs and currencies": (
        "Ad;Tutar\na;₺1.250,50\nb;(3,00 TL)\nc;4,5-\nd;−₺2\ne;-\nf;#SAYI/0!",
        ["Ad|Tutar", "a|1250.50", "b|-3.00", "c|-4.50", "d|-2.00", "e|None", "f|None"],
    ),
    "percents": ("Ad;KDV\na;%18\nb;1,5%", ["Ad|KDV", "a|0.180", "b|0.015"]),
    "thousands, by their column": ("a;b\nx;1.250\ny;1.000.000", ["a|b", "x|1250", "y|1000000"]),
    "thousands, by another column": ("a;b\n1.250;2,5", ["a|b", "1250|2.5"]),
    "thousands, by the dates": ("a;b\n1.250;03.02.2026", ["a|b", "1250|2026-02-03"]),
    "three decimals": ("a,b\n1.250,2.5", ["a|b", "1.250|2.5"]),
    "dates": (
        "a;b\nx;03.02.2026\ny;3 Şubat 2026\nz;Feb 3, 2026\nw;03-Feb-26\nv;2026/2/3",
        ["a|b", *(f"{name}|2026-02-03" for name in "xyzwv")],
    ),
    "the month first": ("a\n02/03/2026\n02/13/2026", ["a", "2026-02-03", "2026-02-13"]),
    "the day first": ("a\n03/02/2026\n13/02/2026", ["a", "2026-02-03", "2026-02-13"]),
    "times": (
        "a\n03.02.2026 14:05\n2/13/2026 12:05:09 AM",
        ["a", "2026-02-03 14:05:00", "2026-02-13 00:05:09"],
    ),
    "words that look missing": ("a;b\nNA;yok\nTR;var", ["a|b", "NA|yok", "TR|var"]),
}
REFUSED = {
    "thousands or decimals": ("Ad,Tutar\na,1.250", r"'Tutar', row 2, .* 1250 or 1\.250: set SORGU"),
    "a point among semicolons": ("Enlem;Tutar\n41.0082;1.250", "column 'Tutar'"),
    "both marks in a column": ("Ad;Tutar\na;1,5\nb;1.5\nc;1.250", "'Tutar', row 4"),
    "a fraction among whole numbers": ("Adet;Tutar\n3;1,5\n1,200;2", "'Adet', row 3"),
    "day or month": ("Ad,Vade\na,03/02/2026", "'Vade', row 2, .* 2026-02-03 or 2026-03-02"),
    "a typo": ("Ad;Tutar\na;1,5\nb;2,5\nc;1O,5", "'Tutar', row 4, has '1O,5' among numbers"),
    "no such day": ("Vade\n01.02.2026\n02.02.2026\n31.02.2026", "'Vade', row 4"),
    "either century": ("Ad;Tarih\na;03.02.65", "'Tarih', row 2, .* in 1965 or in 2065"),
    "two scales": ("Ad;KDV Oranı\na;%18\nb;20\nc;%8", "'KDV Oranı', row 3, has '20' among perc"),
    "a parent that is no sum": (
        f"{LEDGER}100;Kasa;120;5\n100.01;TL;70;5\n100.02;Döviz;10;0",
        r"row 2, has 100, which may be the total of 100\.01",
    ),
    "a parent that is no sum in one month": (
        "Ay;Hesap;Borç\nA;100;5\nA;100.01;2\nA;100.02;3\nB;100;9\nB;100.01;4\nB;100.02;4",
        "row 5, has 100,",
    ),
    "a bare separator": ("Ad,Adet\nAli,1\nCan, Er,2", "row 3, has more cells"),
    "an unclosed quote": ('Ad,Adet\n"Ali,1\nCan,2', "row 2, has a quote"),
    "nothing": ("\n;;\n", "no table"),
}


def read(source, table="kasa"):
    result = Database(source).run(f'SELECT * FROM "{table}"')
    return ["|".join(map(str, row)) for row in [result.columns, *result.records]]


def save(text, encoding="utf-8"):
    Path("kasa.csv").write_bytes(text.encode(encoding))
    return "kasa.csv"


def workbook(rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("kasa.xlsx")
    return "kasa.xlsx"


@pytest.mark.parametrize("case", READ)
def test_a_text_file_is_read(case):
    text, expected = READ[case]
    assert read(save(text)) == expected


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_unclear_is_named(case):
    text, message = REFUSED[case]
    with pytest.raises(SorguError, match=message):
        Database(save(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1254", "utf-16"])
def test_encodings(encoding):
    assert read(save("Şehir;Adet\nIğdır;1", encoding)) == ["Şehir|Adet", "Iğdır|1"]


@pytest.mark.parametrize(
    ("locale", "row"),
    [("tr", "1250|2026-02-03"), ("en-GB", "1.250|2026-02-03"), ("en-US", "1.250|2026-03-02")],
)
def test_the_locale_settles_what_is_ambiguous(monkeypatch, locale, row):
    monkeypatch.setenv("SORGU_LOCALE", locale)
    assert read(save("a,b\n1.250,03/02/2026")) == ["a|b", row]


def test_a_column_with_words_or_two_currencies_cannot_be_summed_by_mistake(caplog):
    database = Database(save("Prim;Fiyat\n1.250,50;5 TL\n2;6 TL\nbekliyor;$7"))
    for column in ("Prim", "Fiyat"):
        assert f"column '{column}'" in caplog.text
        with pytest.raises(SorguError, match="VARCHAR"):
            database.run(f"SELECT SUM({column}) FROM kasa")
    assert "TRY_CAST it to DECIMAL(38, 2)" in database.schema["kasa"].columns[0].description
    total = database.run("SELECT SUM(TRY_CAST(Prim AS DECIMAL(38, 2))) FROM kasa")
    assert total.records == [(Decimal("1252.50"),)]


@pytest.mark.parametrize(
    "second",
    [
        "Giderler\nTür;Aylık\nKira;9",
        "Tür;Tutar\nKira;9",
        "Ad;Puan\nEfe;9",
        "Tür;Son gün\nKira;2026-02-03",
    ],
)
def test_a_second_table_under_the_first_is_a_table_of_its_own(second):
    source = save(f"Ad;Adet\nAli;1\nCan;2\n\n{second}")
    assert read(source) == ["Ad|Adet", "Ali|1", "Can|2"]
    assert read(source, "kasa_2") == second.replace(";", "|").splitlines()[-2:]


def test_a_workbooks_cells_keep_their_types():
    header = ["Kod", "Tutar", "Gün", "An", "Saat", "Süre", "Ödendi", 2024]
    first = ["007", 0.1 + 0.2, date(2026, 2, 3), datetime(2026, 2, 3, 9, 30), time(9, 30)]
    first += [timedelta(hours=30), True, 1.125]
    second = [12, "1.250,50", "04.02.2026", date(2026, 2, 4), None, None, False, "#N/A"]
    result = Database(workbook([["Kasa"], [], header, first, second])).run("SELECT * FROM kasa")
    assert result.columns == list(map(str, header))
    assert result.records == [
        ("007", Decimal("0.3"), *first[2:]),
        ("12", 1250.5, date(2026, 2, 4), datetime(2026, 2, 4), None, None, False, None),
    ]


def test_a_merged_label_is_repeated_and_a_merged_amount_is_not():
    rows = [["İl", "Ad", "Kira"], ["Van", "A", 5], [None, "B"], ["Toplam", None, "=SUM(C2:C3)"]]
    assert read(workbook(rows, "A2:A3", "C2:C3")) == ["İl|Ad|Kira", "Van|A|5", "Van|B|None"]


@settings(max_examples=15)
@given(st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=6), st.booleans())
def test_amounts_sum_exactly_in_either_convention(tmp_path_factory, amounts, is_turkish):
    marks = str.maketrans(",.", ".,") if is_turkish else {}
    lines = [f"{name}\t{amount:,.2f}" for name, amount in zip("abcdef", amounts, strict=False)]
    text = "\n".join(["Ad\tTutar", *lines, f"Toplam\t{sum(amounts):,.2f}"]).translate(marks)
    file = tmp_path_factory.mktemp("amounts") / "kasa.tsv"
    file.write_text(text)
    assert Database(file).run("SELECT SUM(Tutar) FROM kasa").records == [(sum(amounts),)]


def test_a_password_that_looks_like_a_number_is_in_no_message(tmp_path):
    (tmp_path / "k.csv").write_text("Ad;Şifre\nA;1.250\nB;2.345\n", "utf-8")
    assert Database(tmp_path / "k.csv").run("SELECT * FROM k").records[0] == ("A", "******")
