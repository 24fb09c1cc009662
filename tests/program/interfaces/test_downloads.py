import io
import os
import re
import subprocess
from datetime import UTC, date, datetime, time
from decimal import Decimal

import openpyxl
import pytest

from sorgu import Database, TextToSQL
from sorgu.database import Result
from sorgu.interfaces.spreadsheet import as_csv, write_xlsx
from sorgu.presentation.fields import fields_of
from tests.servers import program
from tests.support import execute

MIXED = """
SELECT '=1+1' AS "@a", 'Çağrı; Işık' AS ad, -1.5 AS tutar_tl, 1234567890123456 AS kart_id,
       '2026-03-04' AS gun, '2026-03-04T09:30:00' AS an, 0.0000001 AS az, NULL AS bos
"""
NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {}) SELECT i FROM n"


@pytest.fixture
def client(serve, shop):
    return serve(TextToSQL(shop))


def export(client, sql, **options):
    return client.post("/api/export", json={"sql": sql} | options)


def sheet_rows(content):
    return list(openpyxl.load_workbook(io.BytesIO(content)).active.values)


def test_a_csv_has_commas_unless_it_is_turkish(client):
    assert export(client, MIXED).content.decode().splitlines() == [
        "\ufeff'@a,ad,tutar_tl,kart_id,gun,an,az,bos",
        "'=1+1,Çağrı; Işık,-1.5,1234567890123456,2026-03-04,2026-03-04T09:30:00,1e-07,",
    ]
    assert export(client, MIXED, language="tr").content.decode().splitlines() == [
        "\ufeff'@a;ad;tutar_tl;kart_id;gun;an;az;bos",
        '\'=1+1;"Çağrı; Işık";-1,5;1234567890123456;2026-03-04;2026-03-04 09:30:00;0,0000001;',
    ]
    rows = Result(["a", "b"], [(Decimal("1.10"), "1.10")]).rows
    assert (as_csv(rows), as_csv(rows, "tr")) == ("a,b\n1.10,1.10\n", "\ufeffa;b\n1,10;1.10\n")


def test_a_workbook_has_dates_and_numbers_and_no_formula(client):
    content = export(client, MIXED, format="xlsx").content
    cells = openpyxl.load_workbook(io.BytesIO(content)).active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        ("Çağrı; Işık", "s"),
        (-1.5, "n"),
        ("1234567890123456", "s"),
        (datetime(2026, 3, 4), "d"),
        (datetime(2026, 3, 4, 9, 30), "d"),
        (1e-07, "n"),
        (None, "n"),
    ]


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        (Decimal("1234.5000000000000001"), 1234.5),
        (Decimal("12345678901234567890"), "12345678901234567890"),
        (datetime(2026, 3, 4, 9, 30, tzinfo=UTC), datetime(2026, 3, 4, 9, 30)),
        (date(1899, 1, 1), "1899-01-01"),
        (time(9, 30), time(9, 30)),
        (float("inf"), "inf"),
        (True, True),
        (b"\x01", "0x01"),
        ("<r>a & b</r>", "<r>a & b</r>"),
        ("https://example.com", "https://example.com"),
    ],
)
def test_each_kind_of_cell_in_a_workbook(cell, read):
    out = io.BytesIO()
    write_xlsx(out, ["a"], fields_of(["a"], [[cell]]), [[cell]], "en")
    assert sheet_rows(out.getvalue()) == [("a",), (read,)]


def test_a_late_cell_is_not_shown_rounded():
    out, rows = io.BytesIO(), [[1, date(2026, 1, 1)], [2.5, datetime(2026, 1, 1, 9)]]
    write_xlsx(out, ["a", "b"], fields_of(["a", "b"], rows[:1]), rows, "en")
    cells = openpyxl.load_workbook(out).active[3]
    assert [cell.number_format for cell in cells] == ["#,##0.00", "yyyy-mm-dd hh:mm:ss"]


def test_a_download_is_whole_up_to_its_limit(serve, shop):
    client = serve(TextToSQL(shop), download_rows=120_000)
    whole, cut = (export(client, NUMBERS.format(count)) for count in (120_000, 120_001))
    assert whole.text.split()[1:] == [str(number) for number in range(1, 120_001)]
    assert 'filename="sorgu.csv"' in whole.headers["content-disposition"]
    assert 'filename="sorgu-partial.csv"' in cut.headers["content-disposition"]
    assert cut.text == whole.text


def test_a_download_holds_the_rows_that_were_shown_or_says_that_it_ran_again(serve, shop):
    labels = {"tables": {"customer": {"columns": {"city": {"labels": {"Ankara": "Başkent"}}}}}}
    client = serve(TextToSQL(Database(shop, max_rows=3), glossary=labels))
    sql = "SELECT name, city FROM customer"
    result = client.post("/api/run", json={"sql": sql, "language": "tr"}).json()["view"]["result"]
    execute(shop, "INSERT INTO customer VALUES (4, 'Defne', 'Van')")
    shown = export(client, sql, result=result, order=[2, 0, 1], language="tr", readable=True)
    assert shown.text.split() == ["\ufeffAd;Şehir", "Can;İzmir", "Ada;Başkent", "Bora;İzmir"]
    assert shown.headers["sorgu-source"] == "held"
    assert export(client, sql, result=result, order=[0, 0, 1]).status_code == 400

    cut = client.post("/api/run", json={"sql": sql, "language": "tr"}).json()["view"]["result"]
    for stale in (cut, "expired"):
        again = export(client, sql, result=stale)
        assert (again.headers["sorgu-source"], again.headers["sorgu-rows"]) == ("query", "4")


def test_a_failure_halfway_is_an_error_and_not_a_short_file(client):
    sql = f"SELECT json(CASE WHEN i < 5000 THEN i ELSE '{{' END) FROM ({NUMBERS.format(6000)})"
    assert export(client, sql).json()["code"] == "query"
    long_cell = export(client, "SELECT hex(zeroblob(20000))", format="xlsx")
    assert (long_cell.status_code, long_cell.json()["code"]) == (400, "cell_too_long")


def test_secrets_are_masked_in_a_download(serve, shop):
    execute(shop, "ALTER TABLE customer ADD tc_no; UPDATE customer SET tc_no = '10000000146'")
    client, sql = serve(TextToSQL(shop)), "SELECT * FROM customer"
    view = client.post("/api/run", json={"sql": sql, "language": "tr"}).json()["view"]
    assert view["masked"] == [view["fields"][-1]["title"]]
    text = export(client, sql).text
    assert ("Ada" in text, "10000000146" in text) == (True, False)


@pytest.mark.skipif(not os.environ.get("SORGU_TEST_CALC"), reason="set SORGU_TEST_CALC=1")
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_libreoffice_reads_both_under_turkish_settings(client, tmp_path, kind):
    file = tmp_path / f"rows.{kind}"
    file.write_bytes(export(client, MIXED, format=kind, language="tr").content)
    # Semicolons, double quotes, UTF-8, from line 1, in Turkish, detecting dates.
    reader = ["--infilter=CSV:59,34,76,1,,1055,false,true"] if kind == "csv" else []
    command = [
        program("soffice"),
        f"-env:UserInstallation={tmp_path.as_uri()}/profile",
        "--headless",
    ]
    turkish = os.environ | {"LC_ALL": "tr_TR.UTF-8"}
    subprocess.run([*command, *reader, "--convert-to", "fods", file], check=True, env=turkish)

    text = file.with_suffix(".fods").read_text("utf-8")
    cells = re.findall(r"<table:table-cell .*?</table:table-cell>", text, re.DOTALL)[8:]
    read = [re.search(r'office:(?:date-)?value="(.*?)"|<text:p>(.*?)<', cell) for cell in cells]
    values = [found[1] or found[2] for found in read]
    assert "table:formula" not in text
    assert values[1:3] == ["Çağrı; Işık", "-1.5"]
    assert values[4:7] == ["2026-03-04", "2026-03-04T09:30:00", "0.0000001"]
    if kind == "xlsx":
        assert ">-₺1,50<" in cells[2]
        assert ">04.03.2026<" in cells[4]
