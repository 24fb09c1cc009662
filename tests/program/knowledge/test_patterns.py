"""A case is a remembered question and its SQL, another question, and its SQL or None for doubt."""

from datetime import date

import pytest

from sorgu import Database
from sorgu.knowledge.remembered.patterns import Asked
from sorgu.knowledge.remembered.search import queries_for
from sorgu.knowledge.remembered.store import Entry
from sorgu.retrievers.profiles import profiled
from sorgu.retrievers.stored_values import StoredValues
from tests.support import execute

THEN, TODAY = date(2026, 1, 15), date(2026, 3, 11)
SALES = """
CREATE TABLE s (id INTEGER PRIMARY KEY, city TEXT, who TEXT, day DATE, at TIMESTAMP, n, kind, sex);
INSERT INTO s VALUES
    (1, 'Van', 'Gülşen', '2026-01-05', '2026-01-05 10:00:00', 10, 5, 'K'),
    (2, 'Sinop', 'Gülsen', '2026-02-05', '2026-02-28 11:00:00', 20, 6, 'E'),
    (3, 'İstanbul', 'O''Neil', '2026-03-05', '2026-03-05 12:00:00', 30, 5, 'K'),
    (4, 'Rize', 'ŞİMŞEK GIDA A.Ş.', '2026-03-06', '2026-03-06 12:00:00', 40, 5, 'K'),
    (5, 'RİZE', 'Ada Yapı Ltd. Şti.', '2026-03-06', '2026-03-06 13:00:00', 50, 5, 'E');
ALTER TABLE s ADD ay INTEGER;
"""
START = "SELECT sum(n) FROM s WHERE "
VAN = "Van'da bu ay ciro", "city = 'Van' AND day >= '2026-01-01' AND day < '2026-01-16'"
SINOP = "city = 'Sinop' AND day >= '2026-02-01' AND day < '2026-03-01'"
LAST_MONTH = "Geçen ay ciro"
DECEMBER = "day BETWEEN '2025-12-01' AND '2025-12-31'"

CASES = [
    # Values
    (*VAN, "sinopta gecen ay ciro", SINOP),
    (*VAN, "SİNOP’TA GEÇEN AY CİRO?", SINOP),
    (*VAN, "Van hariç bu ay ciro", None),
    (*VAN, "Van'dan bu ay ciro", None),
    (*VAN, "Van ve Sinop'ta bu ay ciro", None),
    (*VAN, "Muş'ta bu ay ciro", None),
    (*VAN, "Rize'de bu ay ciro", None),
    (*VAN, "Gülşen'de bu ay ciro", None),
    (*VAN, "Van'da ciro", None),
    (*VAN, "Van'da bu ay ciro değil", None),
    ("Gülşen'in cirosu", "who = 'Gülşen'", "Gülşen’in cirosu", "who = 'Gülşen'"),
    ("Gülşen'in cirosu", "who = 'Gülşen'", "Gülsen'in cirosu", None),
    ("Gülşen'in cirosu", "who = 'Gülşen'", "O'Neil'in cirosu", "who = 'O''Neil'"),
    (
        "Şimşek Gıda'ya satış",
        "who = 'ŞİMŞEK GIDA A.Ş.'",
        "ada yapıya satış",
        "who = 'Ada Yapı Ltd. Şti.'",
    ),
    ("Van cirosu", "city = 'Van' OR id = 65", "Sinop cirosu", None),
    ("Van cirosu", "city = 'Van' AND who NOT LIKE '%van%'", "Sinop cirosu", None),
    ("Van cirosu", "city LIKE 'Van%'", "Sinop cirosu", None),
    ("Rize cirosu", "city IN ('Rize', 'RİZE')", "Sinop cirosu", None),
    ("Rize cirosu", "city IN ('Rize', 'RİZE')", "rize cirosu", "city IN ('Rize', 'RİZE')"),
    ("Van cirosu", "city = 'Van' AND kind = 5", "Sinop cirosu", None),
    (
        "Van cirosu",
        "city = 'Van' AND kind = 5",
        "İstanbul cirosu",
        "city = 'İstanbul' AND kind = 5",
    ),
    ("Gülşen'in cirosu", "who LIKE 'Gülşen%'", "Gülsen'in cirosu", None),
    ("Gülşen'in cirosu", "who LIKE 'Gülşen%'", "GÜLŞEN'İN CİROSU", "who LIKE 'Gülşen%'"),
    # Numbers
    ("1.000'den büyük satışlar", "n > 1000", "2,5 milyondan büyük satışlar", "n > 2500000"),
    ("1.000'den büyük satışlar", "n > 1000", "1.000'den küçük satışlar", None),
    ("n > 5 satışlar", "n > 5", "n < 5 satışlar", None),
    ("5 üstü satışlar", "n > 5", "-5 üstü satışlar", "n > -5"),
    ("5 üstü satışlar", "n > 5", "%5 üstü satışlar", None),
    ("İlk 5 satış", "1 LIMIT 5", "ilk on satış", "1 LIMIT 10"),
    ("İlk 5 satış", "kind = 5 LIMIT 5", "İlk 3 satış", None),
    ("5 koliden çok satış", "kind = 5 AND n > 60", "6 koliden çok satış", None),
    ("1 büyük satış", "1 LIMIT 1", "2 büyük satış", None),
    ("2 numaralı satış", "id = 2", "3 numaralı satış", "id = 3"),
    ("10 ile 20 arası", "n BETWEEN 10 AND 20", "20 ile 30 arası", "n BETWEEN 20 AND 30"),
    # Periods
    (LAST_MONTH, DECEMBER, LAST_MONTH, "day BETWEEN '2026-02-01' AND '2026-02-28'"),
    (LAST_MONTH, DECEMBER, "2024 ciro", "day BETWEEN '2024-01-01' AND '2024-12-31'"),
    (LAST_MONTH, DECEMBER.replace("day", "at"), LAST_MONTH, None),
    (LAST_MONTH, f"{DECEMBER} AND n / 31 > 0", LAST_MONTH, None),
    (LAST_MONTH, f"{DECEMBER} OR day = '2025-11-30'", LAST_MONTH, None),
    (LAST_MONTH, "day LIKE '2025-12%'", LAST_MONTH, "day LIKE '2026-02%'"),
    (LAST_MONTH, "day LIKE '2025-12%'", "Geçen hafta ciro", None),
    (LAST_MONTH, "strftime('%m', day) = '12'", LAST_MONTH, None),
    (LAST_MONTH, "n > 1764547200", LAST_MONTH, None),
    ("Bu ay ciro", "substr(day, 1, 7) = '2026-01'", "bu ay ciro", "substr(day, 1, 7) = '2026-03'"),
    ("Bu ay ciro", "day >= '2026-01-01'", "bu ay ciro", "day >= '2026-03-01'"),
    ("Bu ay ciro", "day >= '2026-01-01'", LAST_MONTH, "day >= '2026-02-01' AND day < '2026-03-01'"),
    (
        "Bu ay ciro",
        "at >= '2026-01-01 00:00:00' AND at <= '2026-01-31 23:59:59'",
        "Bu ay ciro",
        "at >= '2026-03-01 00:00:00' AND at <= '2026-03-31 23:59:59'",
    ),
    ("Dün ciro", "day = '2026-01-14'", "Dün ciro", "day = '2026-03-10'"),
    ("Bu ay ciro", "day >= '2026-01-01' AND day < '2026-01-08'", "Bu ay ciro", None),
    (LAST_MONTH, f"{DECEMBER} AND id IN (SELECT id FROM s AS s_2025)", LAST_MONTH, None),
    ("Dün ciro", "day = '2026-01-14'", LAST_MONTH, None),
    ("2025 cirosu", "strftime('%Y', day) = '2025'", "2024 cirosu", "strftime('%Y', day) = '2024'"),
    (
        "Bu ay ciro",
        "day >= date('now', 'start of month')",
        "Bu ay ciro",
        "day >= date('2026-03-11', 'start of month')",
    ),
    ("Bu ay ciro", "day >= date('now', 'start of month')", LAST_MONTH, None),
    ("Vadesi geçenler", "day < '2026-01-15'", "vadesi gecenler", "day < '2026-03-11'"),
    ("2025 geç kalanlar", "day LIKE '2025%' AND day < '2025-10-17'", "2025 geç kalanlar", None),
    ("Uyuyan müşteriler", "day < '2025-10-17'", "Uyuyan müşteriler", None),
]


@pytest.fixture(scope="module")
def fill(tmp_path_factory):
    database = Database(execute(tmp_path_factory.mktemp("patterns") / "s.sqlite", SALES))
    catalog = profiled(database.catalog(4, values=True))
    values = StoredValues(catalog, database.find_values)

    def fill(
        question,
        condition,
        asked,
        earlier=None,
        today=THEN,
        history=(),
        start=START,
        asked_on=TODAY,
    ):
        turns = tuple((text, start + sql) for text, sql in history)
        entry = Entry(question=question, sql=start + condition, today=today, history=turns)
        asked = Asked(text=asked, today=asked_on, earlier_sql=earlier and start + earlier)
        queries = queries_for(asked, [entry], catalog, "sqlite", values)
        return queries[0].removeprefix(start) if queries else None

    return fill


@pytest.mark.parametrize(("question", "condition", "asked", "expected"), CASES)
def test_a_pattern_is_filled_or_left_in_doubt(fill, question, condition, asked, expected):
    assert fill(question, condition, asked) == expected


VALUE = "Van cirosu", "Sinop cirosu", "city = 'Van'", "city = 'Sinop'"
NUMBER = "30 ve üstü satışlar", "25 ve üstü satışlar", "n >= 30", "n >= 25"
PERIOD = LAST_MONTH, LAST_MONTH, DECEMBER, "day BETWEEN '2026-02-01' AND '2026-02-28'"
# In each query, {} is the slot's own test.
TIED = [
    (VALUE, "SELECT sum(n) * 36.5 FROM s WHERE {}"),
    (VALUE, "SELECT sum(n / CAST('36.5' AS REAL)) FROM s WHERE {}"),
    (VALUE, "SELECT sum(n) - 1000 FROM s WHERE {}"),
    (VALUE, "WITH r AS (SELECT 36 AS rate) SELECT sum(n * rate) FROM s, r WHERE {}"),
    (VALUE, "SELECT sum({}) FROM s WHERE city <> 'Sinop'"),
    (VALUE, "SELECT sum(n) AS vandaki_ciro FROM s WHERE {}"),
    (VALUE, "SELECT sum(n) AS ToplamVan FROM s WHERE {}"),
    (VALUE, "SELECT 'Doğu', sum(n) FROM s WHERE {}"),
    (VALUE, "SELECT '$' || sum(n) FROM s WHERE {}"),
    (NUMBER, "SELECT who FROM s WHERE {} AND n < 31"),
    (NUMBER, "SELECT who FROM s WHERE {} AND NOT round(s.n) > 39"),
    (NUMBER, "SELECT n - 29 FROM s WHERE {}"),
    (NUMBER, "SELECT count(*) AS over30 FROM s WHERE {}"),
    (NUMBER, "SELECT count(*) AS otuz_ustu FROM s WHERE {}"),
    (NUMBER, "SELECT CASE WHEN {} THEN '30+' END FROM s"),
    (PERIOD, "SELECT sum(n) * 36.5 FROM s WHERE {}"),
    (PERIOD, "SELECT sum(n) AS aralik_cirosu FROM s WHERE {}"),
    (PERIOD, "SELECT sum(n) AS december_sales FROM s WHERE {}"),
    (PERIOD, "SELECT sum(n) AS q4 FROM s WHERE {}"),
    (PERIOD, "SELECT 'Aralık 2025', sum(n) FROM s WHERE {}"),
    (PERIOD, "SELECT sum(n) FROM s WHERE {} AND strftime('%m', day) = '12'"),
    (PERIOD, "SELECT sum(n) FROM s WHERE {} AND ay = 12"),
]
UNTIED = [
    "SELECT round(100.0 * sum({}) / count(*), 2) AS oran FROM s",
    "SELECT sum(n) * 1.0 / 100 AS toplam_tutar FROM s WHERE {} AND kind <> 9 AND sex <> 'X'",
    "SELECT substr(who, 1, 3), coalesce(sum(n), 0) * 0.01 FROM s WHERE {} GROUP BY 1 ORDER BY 2",
    "SELECT who || ' ' || sex, CASE WHEN kind > 5 THEN 'Açık' END FROM s AS t1 WHERE {} LIMIT 20",
]


@pytest.mark.parametrize(("slot", "query"), TIED)
def test_a_slot_is_not_swapped_while_something_tied_to_it_stays(fill, slot, query):
    question, asked, old, _ = slot
    assert fill(question, query.format(old), asked, start="") is None
    assert fill(question, query.format(old), question, start="", asked_on=THEN)


@pytest.mark.parametrize("query", UNTIED)
@pytest.mark.parametrize("slot", [VALUE, NUMBER, PERIOD])
def test_ordinary_constants_stop_no_pattern(fill, slot, query):
    question, asked, old, new = slot
    assert fill(question, query.format(old), asked, start="") == query.format(new)


def test_a_name_for_a_period_may_stay_while_it_is_true(fill):
    *_, old, new = PERIOD
    start = "SELECT sum(n) AS gecen_ay FROM s WHERE "
    assert fill(LAST_MONTH, old, LAST_MONTH, start=start) == new
    assert fill(LAST_MONTH, old, "2024 ciro", start=start) is None


def test_an_entry_without_a_day_answers_only_where_the_day_cannot_matter(fill):
    assert fill(LAST_MONTH, DECEMBER, LAST_MONTH, today=None) is None
    assert fill("Aralık 2025 ciro", DECEMBER, "aralik 2025 ciro", today=None) == DECEMBER
    year = date.today().year - 1
    whole_year = f"day >= '{year}-01-01' AND day < '{year + 1}-01-01'"
    assert fill(f"{year} cirosu", whole_year, f"{year} cirosu", today=None) == whole_year
    assert fill("Geçen yıl ciro", whole_year, "Geçen yıl ciro", today=None) is None


def test_a_follow_up_answers_only_after_the_same_query(fill):
    entry = "Sadece kadınlar", "city = 'Van' AND sex = 'K'", "sadece kadinlar"
    history = [("Van'daki satışlar", "city = 'Van'")]
    assert fill(*entry, "city = 'Van'", history=history) == entry[1]
    assert fill(*entry, "city = 'Sinop'", history=history) is None
    assert fill(*entry, history=history) is None


@pytest.mark.parametrize(
    ("question", "condition", "found"),
    [
        ("Toplam ciro ne kadar?", "n > 0", True),
        ("Van'da ciro ne kadar?", "city = 'Van'", True),
        ("Aralık cirosu ne kadar?", DECEMBER, False),
        ("Sadece kadınlar", "sex = 'K'", False),
        ("Kadın personel", "city = 'Van' AND sex = 'K'", False),
    ],
)
def test_later_in_a_conversation(fill, question, condition, found):
    assert fill(question, condition, question, "city = 'Sinop'") == (condition if found else None)
