import pytest

from sorgu import Database
from sorgu.retrievers.catalog import Column, Kind
from sorgu.retrievers.profiles import profiled
from sorgu.retrievers.profiles.columns import profile_column
from tests.support import execute


def profile(name, cells, rows=None):
    texts = tuple(dict.fromkeys(cell for cell in cells if isinstance(cell, str) and cell))
    return profile_column(Column(name, pool=tuple(cells), values=texts), rows or len(cells))


def catalog_of(tmp_path, script):
    return profiled(Database(execute(tmp_path / "p.db", script)).catalog(values=True))


@pytest.mark.parametrize(
    ("name", "cells", "kind", "form"),
    [
        ("tutar", ["51.459,72", "12,00", ""], Kind.NUMBER_AS_TEXT, "1.234,5"),
        ("price", ["$1,200.50", "$3.00"], Kind.NUMBER_AS_TEXT, "$1,234.5"),
        ("tutar", ["1.250 TL", "750 TL"], Kind.NUMBER_AS_TEXT, "1.234,5 TL"),
        ("qty", ["5", "120"], Kind.NUMBER_AS_TEXT, "1234"),
        ("weight", ["1.250", "2.500"], Kind.TEXT, ""),
        ("price", ["$5", "€7"], Kind.TEXT, ""),
        ("plate", ["06", "34"], Kind.TEXT, ""),
        ("posta_kodu", ["34000", "6100"], Kind.TEXT, ""),
        ("x", ["03.02.2024", "28.12.2023"], Kind.DATE_AS_TEXT, "%d.%m.%Y"),
        ("x", ["02/03/2024 10:30", "12/28/2023 09:00"], Kind.DATE_AS_TEXT, "%m/%d/%Y %H:%M"),
        ("order_date", [20240203, 0], Kind.DATE_AS_TEXT, "%Y%m%d"),
        ("order_no", [20240203, 20240204], Kind.WHOLE, ""),
        ("x", ["2024-02-03", None], Kind.DATE, ""),
        ("x", ["2024-02-03 10:00:00"], Kind.TIMESTAMP, ""),
        ("created_at", [1700000000, 0], Kind.EPOCH_SECONDS, ""),
        ("ts", [1700000000000], Kind.EPOCH_MILLISECONDS, ""),
        ("revenue", [1700000000, 1500000000], Kind.WHOLE, ""),
        ("x", [1.5, 2, float("nan")], Kind.NUMBER, ""),
        ("x", [None, " "], Kind.UNUSED, ""),
    ],
)
def test_kinds_and_formats(name, cells, kind, form):
    found = profile(name, cells)
    assert (found.kind, found.format) == (kind, form)


def test_ranges_go_by_meaning_and_not_by_spelling():
    dates, amounts = profile("x", ["03.02.2024", "28.12.2023"]), profile("x", ["9,5", "1.000,0"])
    assert (dates.low, dates.high) == ("28.12.2023", "03.02.2024")
    assert (amounts.low, amounts.high) == (9.5, 1000)


def test_a_sample_proves_neither_that_a_column_is_unused_nor_that_codes_are_all():
    assert profile("x", [None] * 500, rows=50_000).kind is Kind.UNKNOWN
    whole, sample = (profile("x", [7, 21, 21, 21], rows) for rows in (4, 50_000))
    assert (whole.categories, whole.may_have_more, sample.may_have_more) == ((21, 7), False, True)


def test_json_keys():
    cells = [
        '{"lang": "tr", "to": {"city": "Bursa"}}',
        '{"lang": "en", "items": [{"sku": 1}]}',
        "{cut",
    ]
    assert profile("x", cells).json_keys == ("lang", "to.city", "items[].sku")


def test_a_dictionary_table_labels_the_columns_that_it_names(tmp_path):
    script = """
        CREATE TABLE employee (id int PRIMARY KEY, sex int, marital_status int, fuel int);
        INSERT INTO employee VALUES (1, 1, 1, 40), (2, 2, 2, 55);
        CREATE TABLE d (id int PRIMARY KEY, sort int, kind text, value text, label text);
        INSERT INTO d VALUES (1, 1, 'marital_status', '2', 'Bekar'),
            (2, 2, 'marital_status', '1', 'Evli'),
            (3, 1, 'sys_employee_sex', '1', 'Kadın'), (4, 2, 'sys_employee_sex', '2', 'Erkek'),
            (5, 1, 'fuel', '1', 'Dizel');
    """
    _, sex, status, fuel = catalog_of(tmp_path, script)["employee"].columns
    assert (status.labels, status.dictionary) == (((2, "Bekar"), (1, "Evli")), "d")
    assert (sex.labels, fuel.labels) == (((1, "Kadın"), (2, "Erkek")), ())


def test_families_archives_and_backups(tmp_path):
    days = {
        "sale_202401": "2024-01",
        "sale_202402": "2024-02",
        "visit": "2025-01",
        "visit_2023": "2023-01",
        "invoice": "2025-01",
        "invoice_20250630": "2025-01",
        "INVOICE_BAK_20260630": "2025-01",
        "yedek_invoice": "2025-01",
        "invoice_ahmet": "2025-01",
        "invoice_return": "2025-02",
    }
    script = "".join(
        f"CREATE TABLE {name} (id, day); "
        f"INSERT INTO {name} VALUES (1, '{month}-01'), (2, '{month}-02'), (3, '{month}-03');"
        for name, month in days.items()
    )
    tables = catalog_of(tmp_path, script + "CREATE TABLE invoice_test (id, score, passed)").tables
    assert {t.name: t.family for t in tables if t.family} == {
        "sale_202401": "sale_*",
        "sale_202402": "sale_*",
        "visit": "visit*",
        "visit_2023": "visit*",
    }
    copies = ["invoice_20250630", "INVOICE_BAK_20260630", "yedek_invoice", "invoice_ahmet"]
    assert {t.name: t.copy_of for t in tables if t.copy_of} == dict.fromkeys(copies, "invoice")


@pytest.mark.parametrize(("title", "copies"), [("Deneme Firması", 3), ("Ege Şubesi", 0)])
def test_a_test_company_is_a_copy_and_a_second_company_is_not(tmp_path, title, copies):
    script = f"CREATE TABLE firms (nr, title); INSERT INTO firms VALUES (5, 'Ana'), (7, '{title}');"
    for name in ("CARDS", "ITEMS", "BILLS"):
        script += (
            f"CREATE TABLE F_005_{name} (id, x{name}); CREATE TABLE F_007_{name} (id, x{name});"
        )
        script += (
            f"INSERT INTO F_005_{name} VALUES (1, 'a'); INSERT INTO F_007_{name} VALUES (1, 'b');"
        )
    found = {t.name: t.copy_of for t in catalog_of(tmp_path, script).tables if t.copy_of}
    assert list(found.values()) == [name.replace("007", "005") for name in found]
    assert len(found) == copies
