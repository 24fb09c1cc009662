import pytest

from sorgu import TextToSQL
from sorgu.methods.assisted import shorthand
from sorgu.methods.assisted.mend import mend
from tests.support import execute

MENDED = {
    "a plural table": ("SELECT title FROM products WHERE id = 2", [("hammer",)]),
    "swapped letters": ('SELECT "nmae" FROM customer WHERE id = 1', [("Ada",)]),
    "the table's name in front": ("SELECT customer_name FROM customer WHERE id = 1", [("Ada",)]),
    "the wrong alias": (
        "SELECT s.name FROM sale s JOIN customer c ON c.id = s.customer_id WHERE qty = 5",
        [("Ada",)],
    ),
    "a table that was never joined": ("SELECT customer.name FROM sale WHERE qty = 5", [("Ada",)]),
    "a missing bridge": ("SELECT title FROM product WHERE city = 'Ankara'", [("nut;bolt",)]),
    "no join condition": ("SELECT name FROM customer JOIN sale WHERE qty = 12", [("Can",)]),
    "an invented key": (
        "SELECT qty FROM sale s JOIN product p ON s.item = p.id WHERE title = 'nut;bolt'",
        [(5,)],
    ),
    "TOP": ("SELECT TOP 2 qty FROM sale ORDER BY qty DESC", [(12,), (5,)]),
    "ALL": ("SELECT qty FROM sale WHERE qty > ALL (SELECT id FROM customer)", [(5,), (12,)]),
    "ALL of nothing": (
        "SELECT count(*) FROM sale WHERE qty > ALL (SELECT id FROM customer WHERE 0)",
        [(3,)],
    ),
    "ALL with a NULL": (
        "SELECT count(*) FROM sale WHERE qty > ALL (SELECT nullif(id, 1) FROM customer)",
        [(0,)],
    ),
    "ANY": ("SELECT qty FROM sale WHERE qty = ANY (SELECT id FROM customer)", [(1,)]),
    "YEAR": ("SELECT YEAR('2024-02-03') FROM sale LIMIT 1", [(2024,)]),
    "a count in WHERE": ("SELECT city FROM customer WHERE COUNT(*) > 1", [("İzmir",)]),
    "a stored spelling": ("SELECT count(*) FROM customer WHERE city = 'izmir'", [(2,)]),
}
UNTOUCHED = [
    "select  name from customer where city='Rize'",
    "SELECT salary FROM customer",
    "SELECT * FROM staff",
    "SELECT name, title FROM customer CROSS JOIN product",
    "SELECT name, title FROM customer, product",
    "SELECT name, title FROM customer JOIN product ON TRUE",
    "SELECT name, title FROM customer c JOIN product p ON p.id = c.id",
    "SELECT name FROM customer c, sale s WHERE c.id = s.customer_id",
    "SELECT a.name FROM customer a JOIN customer b ON a.city = b.city",
    "WITH t AS (SELECT qty q FROM sale) SELECT q, sum(q) OVER (ORDER BY q) FROM t",
    "SELECT YEAR() FROM sale",
    "DELETE FROM sales",
    "SELECT TOP 1 * INTO copied FROM sale",
]


def mended(path, question, sql):
    case = TextToSQL(path).case(question)
    return case.database.run(mend(sql, case.task)).records


@pytest.mark.parametrize(("sql", "expected"), MENDED.values(), ids=MENDED)
def test_mended(shop, sql, expected):
    assert mended(shop, "Which product titles did customers in Ankara buy?", sql) == expected


@pytest.mark.parametrize("sql", UNTOUCHED)
def test_untouched(shop, sql):
    assert mend(sql, TextToSQL(shop).case("Who lives in Rize?").task) == sql


def test_a_name_that_fits_two_tables_is_not_guessed(shop):
    execute(shop, "CREATE TABLE orders_a (x); CREATE TABLE orders_b (x)")
    sql = "SELECT x FROM orders_c"
    assert mend(sql, TextToSQL(shop).case("List the orders").task) == sql


TURKISH = {
    "every spelling": ("Iğdır'da kaç?", "SELECT count(*) FROM müşteri WHERE il = 'Iğdır'", 2),
    "every spelling, negated": ("Kaç?", "SELECT count(*) FROM müşteri WHERE il != 'istanbul'", 4),
    "another case of a name": ("Kaç müşteri?", "SELECT count(*) FROM MÜŞTERİ", 6),
    "a code": ("Bilim kurgu?", "SELECT count(*) FROM kitap WHERE tur = 'bilim kurgu'", 1),
    "a translated value": (
        "Almanya'dan olan yazarların adları nedir?",
        "SELECT ad FROM yazar WHERE ulke = 'Almanya'",
        "Jonas Feld",
    ),
    "thousands": (
        "Fiyatı 1.500 TL'den fazla olan kaç kitap var?",
        "SELECT count(*) FROM kitap WHERE fiyat > 1.500",
        1,
    ),
    "sorting dates": (
        "En son kaydolan kim?",
        "SELECT ad_soyad FROM müşteri ORDER BY kayit_tarihi DESC LIMIT 1",
        "Ece O'Neil",
    ),
    "the latest date": ("Son kayıt?", "SELECT max(kayit_tarihi) FROM müşteri", "02.04.2024"),
    "a range of dates": (
        "03.02.2024 tarihinden sonra kaç müşteri kaydoldu?",
        "SELECT count(*) FROM müşteri WHERE kayit_tarihi > '03.02.2024'",
        2,
    ),
    "a date in standard form": (
        "03.02.2024 tarihinde kim kaydoldu?",
        "SELECT ad_soyad FROM müşteri WHERE kayit_tarihi = '2024-02-03'",
        "Işıl Çınar",
    ),
    "the year of a date": (
        "2023 yılında kaç müşteri kaydoldu?",
        "SELECT count(*) FROM müşteri WHERE strftime('%Y', kayit_tarihi) = '2023'",
        2,
    ),
}


@pytest.mark.parametrize(("question", "sql", "cell"), TURKISH.values(), ids=TURKISH)
def test_turkish_data(bookshop, question, sql, cell):
    assert mended(bookshop, question, sql) == [(cell,)]


def test_marks_and_short_codes_keep_their_meaning(tmp_path):
    script = "CREATE TABLE t (grade); INSERT INTO t VALUES ('A+'), ('A-'), ('m'), ('M'), ('C++')"
    path = execute(tmp_path / "t.db", script)
    for grade, count in [("A+", 1), ("m", 1), ("C#", 0), ("A", 0)]:
        sql = f"SELECT count(*) FROM t WHERE grade = '{grade}'"
        assert mended(path, "How many have this grade?", sql) == [(count,)]


RIGHT_ALREADY = [
    ("1.000 liradan büyük olanların oranı", "SELECT sum(total > 1000) * 1.0 / count(*) FROM t"),
    ("1790000000000000457 numaralı kayıt", "SELECT name FROM t WHERE id = '1790000000000000457'"),
    ("Gülşen'in tutarı", "SELECT total FROM t WHERE name = 'Gülşen'"),
    ("aBcD kodlu kayıt", "SELECT total FROM t WHERE code = 'aBcD'"),
]


@pytest.mark.parametrize(("question", "sql"), RIGHT_ALREADY)
def test_right_constants_are_kept(tmp_path, question, sql):
    script = """CREATE TABLE t (id INTEGER PRIMARY KEY, name, code, total); INSERT INTO t VALUES
        (1790000000000000457, 'Gülşen', 'aBcD', 2000), (2, 'Gülsen', 'AbCd', 5)"""
    assert mend(sql, TextToSQL(execute(tmp_path / "t.db", script)).case(question).task) == sql


def test_a_query_that_cannot_be_translated_is_left_for_the_guard():
    sql = "SELECT 1 FROM sale WHERE qty = DATE()"
    assert shorthand.translate(sql, "duckdb") == sql
