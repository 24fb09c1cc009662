"""Files as a source: names, folders, changes, limits and what a query can reach."""

from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest

from sorgu import Database, SorguError, TextToSQL
from sorgu.database.files import backend, grids, listing
from sorgu.database.files.names import table_names
from tests.support import Script, rows

BUDGET = "Department ,2023,2024,2025\nSatış,100,150,170\nDepo,40,60,65\nDestek,20,30,45\n"


def write(name, text="Ad;Adet\nAli;1\n"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def names(database):
    return sorted(table.name for table in database.schema.tables)


@pytest.mark.parametrize("name", ["budget.csv", "budget.xlsx"])
def test_a_question_is_answered_from_a_sheet(name):
    pd.read_csv(write("budget.csv", BUDGET)).to_excel("budget.xlsx", index=False)
    program = TextToSQL(name, lm=Script('SELECT SUM("2024") FROM budget').lm)
    answer = program("2024 yılı toplam bütçesi nedir?")
    assert (answer.status, rows(answer)) == ("answered", [[240]])


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        (["a.csv:", "b.xlsx:Sayfa1", "c.xlsx:Ocak"], ["a", "b", "Ocak"]),
        (["a.xlsx:Sayfa1", "a.xlsx:Sayfa2"], ["Sayfa1", "Sayfa2"]),
        (["a.xlsx:Rapor", "b.xlsx:RAPOR"], ["a_Rapor", "b_RAPOR"]),
        (["a.csv:", "a.parquet:"], ["a_csv", "a_parquet"]),
        (["x/a.csv:", "y/a.csv:"], ["x_a", "y_a"]),
        (["kasa.xlsx:Kasa", "kasa.xlsx:Banka"], ["Kasa", "Banka"]),
        (["satis\u0327.csv:"], ["satiş"]),
    ],
)
def test_table_names(places, expected):
    pairs = [place.split(":") for place in places]
    assert table_names([(Path(file), sheet) for file, sheet in pairs]) == expected


def test_a_folder_and_a_list_join_every_kind_of_file():
    write("veri/kişi.csv")
    for ignored in ("~$kitap.xlsx", ".eski.csv", "beni oku.txt", "eski/a.csv"):
        write(f"veri/{ignored}")
    duckdb.connect().execute("COPY (SELECT 'Ali' AS Ad, 7 AS Puan) TO 'veri/puan[1].parquet'")
    book = openpyxl.Workbook()
    book.active.append(["Yıllık rapor"])
    for title in ("İller", "Gizli"):
        sheet = book.create_sheet(title)
        sheet.append(["Ad", "İl"])
        sheet.append(["Ali", "Van"])
    book["Gizli"].sheet_state = "hidden"
    book.save("veri/kitap.xlsx")
    query = 'SELECT Adet, Puan, İl FROM kişi JOIN "puan[1]" USING (Ad) JOIN İller USING (Ad)'
    for source in ("veri", ["veri/kişi.csv", Path("veri/kitap.xlsx"), "veri/puan[1].parquet"]):
        assert names(Database(source)) == ["kişi", "puan[1]", "İller"]
        assert Database(source).run(query).records == [(1, 7, "Van")]


def test_a_changed_file_is_read_again_and_never_written():
    database = Database(Path(write("veri/a.csv")).parent)
    write("veri/a.csv", "Ad;Adet;İl\nAli;1;Van\nCan;2;Muş\n")
    write("veri/b.csv")
    before = {file: file.read_bytes() for file in Path("veri").iterdir()}
    assert database.run("SELECT SUM(Adet), MAX(İl) FROM a").records == [(3, "Van")]
    assert names(database) == ["a", "b"]
    with pytest.raises(SorguError, match="reads"):
        database.run("DELETE FROM a")
    assert {file: file.read_bytes() for file in Path("veri").iterdir()} == before
    write("veri/b.csv", 'a\n"')
    with pytest.raises(SorguError, match="never closed"):  # never the earlier rows
        database.run("SELECT * FROM b")


def test_a_query_reaches_no_other_file():
    database = Database(write("a.csv"))
    write("other.csv")
    for source in ("'other.csv'", "read_csv('other.csv')", "read_text('other.csv')", "glob('*')"):
        with pytest.raises(SorguError):
            database.run(f"SELECT * FROM {source}")
        # The engine would refuse it, too, if the parser let it by.
        with database._backend.connect() as connection, pytest.raises(duckdb.PermissionException):
            connection.execute(f"SELECT * FROM {source}")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.csv", "no file at"),
        ("page.xls", "not an Excel workbook"),
        ("text.parquet", "as Parquet"),
        ("empty", "holds no spreadsheet"),
        ([], "one or more files"),
        (["a.csv", "postgresql://u:hunter2@127.0.0.1/db"], "no URL"),
        (["a.csv", "shop.sqlite"], "beside other files"),
    ],
)
def test_a_bad_source_is_explained(source, message):
    for name in ("a.csv", "page.xls", "text.parquet", "shop.sqlite", "empty/notes.md"):
        write(name)
    with pytest.raises(SorguError, match=message):
        Database(source)


@pytest.mark.parametrize(
    ("module", "limit", "source", "message"),
    [
        (grids, "MAX_CELLS", "a.csv", "more than 1 cells"),
        (grids, "MAX_CELLS", "a.xlsx", "more than 1 cells"),
        (grids, "MAX_UNPACKED_BYTES", "a.xlsx", "unpacks to more"),
        (backend, "MAX_PARQUET_CELLS", "a.parquet", "more than 1 cells"),
        (listing, "MAX_FILES", ".", "at most 1 "),
    ],
)
def test_limits(monkeypatch, module, limit, source, message):
    pd.read_csv(write("a.csv", BUDGET)).to_excel("a.xlsx")
    duckdb.connect().execute("COPY (FROM 'a.csv') TO 'a.parquet'")
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(SorguError, match=message):
        Database(source)


def test_a_cell_in_the_far_corner_does_not_exhaust_memory():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", "b"
    book.save("far.xlsx")
    with pytest.raises(SorguError, match="delete what lies outside"):
        Database("far.xlsx")
