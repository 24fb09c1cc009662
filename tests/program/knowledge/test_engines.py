"""Learning and patterns write SQL of their own, so each engine must accept it."""

import tomllib
from datetime import date

from sorgu import TextToSQL
from sorgu.knowledge.learn import learn
from tests.support import Script, rows

REPORTS = """
-- Revenue by city
SELECT c.city, SUM(o.total) AS revenue FROM orders o JOIN customer c ON c.id = o.customer_id
WHERE o.status <> 'cancelled' GROUP BY c.city;
SELECT id FROM orders WHERE status <> 'cancelled';
SELECT max(total) AS largest FROM orders WHERE status <> 'cancelled';
"""


def test_what_is_learnt_runs_and_loads(right_shop, tmp_path):
    (tmp_path / "reports.sql").write_text(REPORTS)
    index, out = TextToSQL(right_shop.url).read("?").index, tmp_path / "glossary.toml"
    learnt = learn(index.database, index.catalog, [tmp_path / "reports.sql"], out)
    assert (learnt.skipped, learnt.faults) == ([], [])
    orders = tomllib.loads(out.read_text("utf-8"))["tables"]["orders"]
    assert (orders["joins"][0]["on"], orders["rules"][0]["keep"]) == (
        "customer_id = customer.id",
        "status <> 'cancelled'",
    )
    [term] = TextToSQL(right_shop.url, glossary=out).read("What is our revenue?").terms
    assert term.sql == "SUM(orders.total)"


def test_a_pattern_runs_with_only_its_slots_changed(right_shop):
    def count(city, year):
        return (
            "SELECT count(*) FROM orders o JOIN customer c ON c.id = o.customer_id "
            f"WHERE city = '{city}' "
            f"AND ordered_at >= '{year}-01-01' AND ordered_at < '{year + 1}-01-01'"
        )

    script = Script("SELECT 0")
    program = TextToSQL(right_shop.url, lm=script.lm)
    program.remember(
        "Ankara'da geçen yıl kaç sipariş", count("Ankara", 2024), today=date(2025, 5, 5)
    )
    answer = program("izmirde 2025 yılında kac siparis")
    assert (answer.sql, script.requests) == (count("İzmir", 2025), [])
    assert rows(answer)[0][0] > 0
