"""A capable model is informed and trusted. The scripted one here tests control flow alone."""

import json
import pickle
import subprocess
import sys
from datetime import date

import pytest

from sorgu import SorguError, TextToSQL
from sorgu.prompts.budget import estimate_tokens
from tests.support import Cut, Script, execute, rows

COUNT = "SELECT count(*) FROM customer"
FIRM = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, code TEXT, city TEXT, joined TEXT);
CREATE TABLE staff (id INTEGER PRIMARY KEY, manager_id REFERENCES staff, salary INTEGER);
CREATE TABLE account (id INTEGER PRIMARY KEY, manager_id REFERENCES staff);
CREATE TABLE rate (vat REAL);
CREATE TABLE carrier (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id REFERENCES customer, total REAL);
INSERT INTO customer VALUES (1, 'Gülşen', 'aBcD', 'Ankara', '2025-01-05'),
  (2, 'Gülsen', 'AbCd', 'İzmir', '2025-06-05'), (3, 'ŞİMŞEK GIDA A.Ş.', 'x', 'İzmir', '2025-07-01');
INSERT INTO staff VALUES (1, NULL, 30), (2, 1, 20), (3, 1, 10);
INSERT INTO account VALUES (2, 1), (9, 1);
INSERT INTO rate VALUES (1.2);
INSERT INTO carrier VALUES (1, 'Kanat Kargo');
INSERT INTO orders VALUES (1, 1, 500), (2, 1, 1500), (3, 2, 2000), (4, 3, 3000);
"""


@pytest.fixture
def firm(tmp_path):
    return execute(tmp_path / "firm.sqlite", FIRM)


def ask(path, question, *replies, **options):
    script = Script(*replies)
    return TextToSQL(path, lm=script.lm)(question, **options), script


RIGHT_QUERIES = [
    (
        "1.000 liradan büyük siparişlerin oranı",
        "SELECT sum(total > 1000) * 1.0 / count(*) FROM orders",
        [[0.75]],
    ),
    ("Gülşen kim?", "SELECT id FROM customer WHERE name = 'Gülşen'", [[1]]),
    ("aBcD kodlu müşteri", "SELECT id FROM customer WHERE code = 'aBcD'", [[1]]),
    ("Hesabı olan personel", "SELECT s.id FROM staff s JOIN account a ON s.id = a.id", [[2]]),
    ("KDV dahil en büyük tutar", "SELECT max(total * vat) FROM orders, rate", [[3600]]),
    ("KDV dahil en büyük tutar", "SELECT max(total * vat) FROM orders JOIN rate ON TRUE", [[3600]]),
    ("%20 KDV ile en küçük tutar", "SELECT min(total) * 1.2 FROM orders", [[600]]),
    ("3. maaş", "SELECT salary FROM staff ORDER BY salary DESC LIMIT 1 OFFSET 2", [[10]]),
    ("Ankara dahil kaç müşteri var?", COUNT, [[3]]),
    ("Sipariş tablosunda kaç kayıt var?", "SELECT count(*) FROM orders", [[4]]),
    ("Stok durumunu çıkar", "SELECT count(*) FROM orders", [[4]]),
    ("Müşterileri yaş gruplarına ayır", COUNT, [[3]]),
]


@pytest.mark.parametrize(("question", "sql", "expected"), RIGHT_QUERIES)
def test_a_right_query_runs_as_written_after_one_call(firm, question, sql, expected):
    answer, script = ask(firm, question, sql, hint="İzmir is a city")
    assert (answer.status, answer.sql, rows(answer)) == ("answered", sql, expected)
    assert (len(script.requests), answer.changes, answer.confidence) == (1, [], None)


def test_the_whole_database_comes_first_and_does_not_change(firm):
    script = Script(COUNT)
    program = TextToSQL(firm, lm=script.lm)
    answer = program("Kaç müşteri var?")
    program("Ankara'da geçen ay kaç sipariş verildi?", today=date(2026, 3, 11))
    first, second = (prompt.partition("\nDialect: SQLite\n")[0] for prompt in script.prompts)
    assert first == second
    assert len(answer.context) == first.count("CREATE TABLE") == 6
    assert [len(request.messages) for request in script.requests] == [1, 1]


def test_the_prompt_holds_facts(firm):
    question = "Şimşek Gıda'ya geçen ay 1.500 liradan büyük kaç fatura kestik?"
    answer, script = ask(firm, question, COUNT, today=date(2026, 3, 11))
    for fact in (
        "Today: 2026-03-11, a Wednesday",
        '"geçen ay" is >= 2026-02-01 and < 2026-03-01',
        '"1.500" is 1500',
        "customer.name = 'ŞİMŞEK GIDA A.Ş.'",
        "customer_id REFERENCES customer (id)",
    ):
        assert fact in script.prompts[0]
    assert answer.to_json()["periods"][0]["end"] == "2026-03-01"


def test_the_prompt_holds_no_guess(firm):
    answer, script = ask(firm, "Kargoya verilen gönderiler", "SELECT id FROM orders")
    assert script.prompts[0].partition("\nToday:")[2].count("Kanat") == 0
    assert (answer.status, answer.english) == ("answered", "")


def test_the_day_is_the_real_one_unless_given(firm):
    assert f"Today: {date.today()}" in ask(firm, "Kaç müşteri var?", COUNT)[1].prompts[0]
    with pytest.raises(SorguError, match="today"):
        ask(firm, "Kaç müşteri var?", COUNT, today="yesterday")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name FROM customer WHERE joined >= '2026-02-01'",
        "SELECT sum(total) FROM orders WHERE 0",
    ],
)
def test_no_rows_is_an_answer(firm, sql):
    answer, script = ask(firm, "Geçen ay katılanlar", sql, "SELECT name FROM customer")
    assert (answer.status, answer.sql, rows(answer), len(script.requests)) == ("empty", sql, [], 1)


def test_a_change_is_listed(firm):
    answer, _ = ask(firm, "Kaç izmirli var?", "SELECT count(*) FROM customers WHERE city = 'izmir'")
    assert (rows(answer), len(answer.changes)) == ([[2]], 2)
    assert "'İzmir'" in answer.sql


class TestFindings:
    DIVIDED = "SELECT id / salary FROM staff WHERE id = 2"

    def test_one_goes_back_to_the_model(self, firm):
        right = self.DIVIDED.replace("id /", "1.0 * id /")
        answer, script = ask(firm, "Oran nedir?", self.DIVIDED, right)
        assert (rows(answer), answer.findings, len(script.requests)) == ([[0.1]], [], 2)
        assert f"{self.DIVIDED}\n-- " in script.prompts[1]

    @pytest.mark.parametrize("second", [DIVIDED, "NONE", "SELECT nope", "DROP TABLE staff"])
    def test_it_never_vetoes_and_the_answer_says_that_it_stands(self, firm, second):
        answer, script = ask(firm, "Oran nedir?", self.DIVIDED, second)
        assert (answer.status, answer.sql, len(script.requests)) == ("answered", self.DIVIDED, 2)
        assert answer.findings[0].text("tr") in answer.summary()

    def test_the_query_stands_if_the_model_then_fails(self, firm):
        answer, _ = ask(firm, "Oran nedir?", self.DIVIDED, lambda _: 1 / 0)
        assert (answer.status, len(answer.findings)) == ("answered", 1)


class TestOtherReplies:
    @pytest.mark.parametrize(
        "reply",
        [
            "NONE: Stok tutulmuyor.",
            "**NONE:** Stok tutulmuyor.",
            "none: Stok tutulmuyor.",
            "Tablolara baktım.\n\nNONE: Stok tutulmuyor.",
            "Stok tutulmuyor.\nNONE",
            "Stok tutulmuyor.",
        ],
    )
    def test_a_refusal_gives_its_reason(self, firm, reply):
        answer, _ = ask(firm, "Stokta ne var?", reply)
        assert (answer.status, answer.reason, answer.sql) == ("declined", "Stok tutulmuyor.", None)

    @pytest.mark.parametrize("reply", ["İki anlam var.\nASK: Brüt mü, net mi?", "Brüt mü, net mi?"])
    def test_a_question_is_passed_on_and_its_answer_goes_back(self, firm, reply):
        first, _ = ask(firm, "Ciro ne kadar?", reply)
        assert (first.status, first.reason, first.choices) == ("unsure", "Brüt mü, net mi?", [])
        _, script = ask(firm, "net", COUNT, history=[first])
        assert "Ciro ne kadar?\nYou asked: Brüt mü, net mi?" in script.prompts[0]

    def test_two_readings_are_choices(self, firm):
        other = "SELECT count(*) FROM orders"
        answer, _ = ask(firm, "Kaç tane var?", f"{COUNT};\n{other};")
        assert (answer.status, answer.sql, answer.rows.empty) == ("unsure", COUNT, True)
        assert [(c.sql, rows(c)) for c in answer.choices] == [(COUNT, [[3]]), (other, [[4]])]
        assert len({choice.explanation for choice in answer.choices}) == 2
        picked = answer.choose(1)
        assert (picked.status, picked.sql, rows(picked)) == ("answered", other, [[4]])
        assert json.loads(json.dumps(answer.to_json()))["choices"][1]["rows"] == [[4]]

    def test_two_readings_that_agree_are_an_answer(self, firm):
        answer, _ = ask(firm, "Kaç müşteri var?", f"{COUNT};\nSELECT count(id) FROM customer;")
        assert (answer.status, rows(answer)) == ("answered", [[3]])

    def test_a_second_reading_does_not_stand_in_for_a_faulty_first(self, firm):
        answer, _ = ask(firm, "Kaç?", "SELECT zzz FROM orders;\nSELECT max(id) FROM orders;", COUNT)
        assert (answer.status, answer.sql) == ("answered", COUNT)

    def test_a_syntax_error_is_given_as_the_cause(self, firm):
        answer, _ = ask(firm, "Hava nasıl?", "SELECT name FROM customer WHERE (")
        assert (answer.status, "syntax error" in answer.reason) == ("failed", True)

    def test_a_cut_reply_is_repaired(self, firm):
        assert ask(firm, "Kaç?", Cut("SELECT id FROM orders WHERE id > 1"), COUNT)[0].sql == COUNT


@pytest.mark.parametrize("mark", ["", "-- follow-up\n"])
def test_the_model_decides_what_is_a_follow_up(firm, mark):
    history = [("Sadece İzmir", "SELECT * FROM customer WHERE city = 'İzmir'")]
    answer, script = ask(firm, "Aylara böl", mark + COUNT, history=history)
    assert (answer.follows_up, answer.sql) == (bool(mark), COUNT)
    assert history[0][1] in script.prompts[0]
    assert "may stand alone" in script.prompts[0]


class TestLargeDatabase:
    WINDOW = 4096

    @pytest.fixture(scope="class")
    @classmethod
    def large(cls, tmp_path_factory):
        things = "volcano glacier orchid comet violin falcon canyon recipe tunnel opera".split()
        script = "".join(
            f"CREATE TABLE {a}_{b} (id INTEGER PRIMARY KEY, {a}_height REAL, {b}_colour TEXT);"
            f"INSERT INTO {a}_{b} VALUES (1, 2, '{a} {b}');"
            for a in things
            for b in things
        )
        path = execute(tmp_path_factory.mktemp("large") / "large.sqlite", FIRM + script)
        return execute(path, "CREATE TABLE zq7 (k INTEGER); INSERT INTO zq7 VALUES (77)")

    def ask(self, large, *replies):
        script = Script(*replies)
        return TextToSQL(large, lm=script.lm, window=self.WINDOW)("Kaç müşteri var?"), script

    def test_retrieval_picks_tables_and_the_rest_are_named(self, large):
        answer, script = self.ask(large, COUNT)
        assert (rows(answer), len(script.requests)) == ([[3]], 1)
        assert "customer" in answer.context
        assert len(answer.context) < 50
        assert "The database has 107 tables" in script.prompts[0]
        assert estimate_tokens(script.prompts[0]) < self.WINDOW

    def unseen(self, large):
        context = self.ask(large, COUNT)[0].context
        return next(name for name in ("zq7", "opera_comet", "comet_opera") if name not in context)

    def test_the_model_can_ask_for_more_once(self, large):
        name = self.unseen(large)
        answer, script = self.ask(large, f"NEED: {name}", f"SELECT count(*) FROM {name}")
        assert (rows(answer), name in answer.context) == ([[1]], True)
        assert f"CREATE TABLE {name} " in script.prompts[1]
        assert self.ask(large, f"NEED: {name}")[0].status == "declined"

    @pytest.mark.parametrize("first", ["NONE", "SELECT count(*) FROM missed"])
    def test_a_miss_gets_a_second_try_with_more_tables(self, large, first):
        before = self.ask(large, COUNT)[0].context
        answer, _ = self.ask(large, first, COUNT)
        assert rows(answer) == [[3]]
        assert set(answer.context) - set(before)


def test_an_answer_can_be_pickled(firm):
    answer = pickle.loads(pickle.dumps(ask(firm, "Kaç müşteri var?", COUNT)[0]))
    assert (rows(answer), answer.tables, answer.found.tables[0]) == (
        [[3]],
        ["customer"],
        "customer",
    )


def test_a_small_database_needs_no_embedder(firm, server):
    code = (
        "import sys, sorgu\n"
        f"program = sorgu.TextToSQL({str(firm)!r}, lm='m', api_base={server.url!r})\n"
        "answer = program('Ankara’da geçen ay kaç müşteri vardı?').to_json()\n"
        "print(answer['rows'], 'torch' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "[[3]] False\n"


def test_a_query_that_reads_the_clock_goes_back_when_asked_as_of_another_day(firm):
    by_clock = f"{COUNT} WHERE joined >= date('now', 'start of month')"
    by_day = f"{COUNT} WHERE joined >= '2025-07-01'"
    question, today = "Bu ay kaç müşteri katıldı?", date(2025, 7, 11)
    mended, _ = ask(firm, question, by_clock, by_day, today=today)
    assert (rows(mended), list(mended.findings)) == ([[1]], [])
    kept, _ = ask(firm, question, by_clock, by_clock, today=today)
    assert (kept.sql, [finding.code for finding in kept.findings]) == (by_clock, ["other_day"])
