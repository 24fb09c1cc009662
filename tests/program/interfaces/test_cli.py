import io
import json
import subprocess
import sys

import pytest

from tests.support import execute


@pytest.fixture
def ask(command, server):
    return lambda *more: command("sorgu", "ask", *more, "--model", "m", "--api-base", server.url)


def test_it_prints_an_explanation_the_sql_a_table_and_the_model(ask):
    result = ask("--demo", "How many customers are there?")
    assert result.code == 0
    explanation, sql, *_ = result.out.splitlines()
    assert ("customer" in explanation, sql) == (True, "SELECT count(*) FROM customer")
    assert all(part in result.out for part in ("│ 10", "Model: openai/m"))


def test_json_keeps_every_kind_of_cell(ask, server, tmp_path):
    path = execute(
        tmp_path / "ö.db", "CREATE TABLE öğrenci (ad); INSERT INTO öğrenci VALUES ('Çağrı')"
    )
    server.replies = ["SELECT ad, NULL, x'00ff', 1e999, 7 FROM Öğrenci"]
    result = ask(path, "List the students", "--json")
    answer = json.loads(result.out)
    assert answer["rows"] == [["Çağrı", None, "0x00ff", "inf", 7]]
    assert {"status", "sql", "truncated", "confidence", "reason", "tables", "model"} < answer.keys()


def test_cells_stay_text(ask, server, shop):
    server.replies = ["SELECT '=1+1' AS a, -2 AS b, '[red]x' || char(27) || '[2J' AS c FROM sale"]
    assert ask(shop, "List sales", "--csv").out.startswith("a,b,c\n'=1+1,-2,")
    shown = ask(shop, "List sales").out
    assert "[red]x�[2J" in shown
    assert "\x1b" not in shown


def test_a_csv_for_a_turkish_spreadsheet(ask, server, shop):
    server.replies = ["SELECT 'Çay' AS a, 1.5 AS b"]
    lines = ask(shop, "Kaç?", "--csv", "--csv-language", "tr").out.splitlines()
    assert lines == ["\ufeffa;b", "Çay;1,5"]


def test_a_declined_question_exits_with_one(ask, server, shop):
    server.replies = ["DROP TABLE sale"]
    result = ask(shop, "List sales")
    assert (result.code, result.out.startswith("Declined: ")) == (1, True)


def test_the_prompt_loop_follows_up_and_outlives_a_bad_question(ask, server, shop, monkeypatch):
    lines = f"List the qty of sales\n\n{'x' * 2000}\nonly those above 5\n"
    monkeypatch.setattr(sys, "stdin", io.StringIO(lines))
    server.replies = [
        lambda body: "SELECT qty FROM sale" + " WHERE qty > 5" * ("Earlier question" in str(body))
    ]
    result = ask(shop, "--json")
    assert [json.loads(line)["rows"] for line in result.out.splitlines()] == [
        [[5], [1], [12]],
        [[12]],
    ]
    assert "longer than" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.db", "Kaç?"], "no database file"),
        (["notes.db", "Kaç?"], "not a database"),
        (["empty.db", "Kaç?"], "no tables"),
        (["shop.sqlite", ""], "empty"),
        (["shop.sqlite", "ç" * 5000], "longer"),
        (["shop.sqlite", "Kaç?", "--program", "missing.json"], "missing.json"),
        (["shop.sqlite", "Kaç?", "--embedder", "./missing", "--preset", "standard"], "embedder"),
        ([], "--demo"),
        (["shop.sqlite", "Kaç", "müşteri", "var?"], "in quotes"),
        (["shop.sqlite", "Kaç?", "--today", "dün"], "today"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_is_one_sentence(ask, shop, tmp_path, arguments, cause):
    (tmp_path / "notes.db").write_text("not a database " * 20)
    (tmp_path / "empty.db").touch()
    before = set(tmp_path.iterdir())
    result = ask(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
    assert set(tmp_path.iterdir()) == before


def test_an_unsure_answer_shows_no_figure_until_one_is_picked(ask, server, shop, monkeypatch):
    server.replies = ["SELECT count(*) * 111 FROM customer;\nSELECT sum(qty) FROM sale;"]
    result = ask(shop, "How many?")
    assert (result.code, "\n2. " in result.out, "333" in result.out) == (1, True, False)
    monkeypatch.setattr(sys, "stdin", io.StringIO("How many?\n2\nremember\nHow many?\n"))
    answers = [json.loads(line) for line in ask(shop, "--json").out.splitlines()]
    assert [(a["status"], a["rows"]) for a in answers] == [
        ("unsure", []),
        ("answered", [[18]]),
        ("answered", [[18]]),
    ]
    assert len(server.seen) == 2


def test_a_turkish_question_is_followed_by_turkish_prompts(ask, server, shop, monkeypatch):
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)"
    server.replies = [f"SELECT count(*) FROM customer;\n{many} SELECT i FROM n;"]
    terminal = io.StringIO("2\nEvet\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    result = ask(shop, "Kaç tane var?")
    assert "Emin değilim: Soru birden fazla" in result.out
    assert "60 satırın ilk 50 tanesi" in result.out
    assert all(part in result.err for part in ("1-2 arasından", "[e/H]", "Hatırlanacak."))


def test_several_spreadsheets_and_a_row_limit(ask, server, tmp_path):
    (tmp_path / "kasa.csv").write_text("No;Tutar\n1;1.250,50\n2;3,25\n")
    (tmp_path / "fis.csv").write_text("No;Ad\n1;a\n2;b\n")
    server.replies = ["SELECT Ad, Tutar FROM kasa JOIN fis USING (No) ORDER BY 1"]
    answer = json.loads(ask("kasa.csv", "fis.csv", "Tutarlar?", "--max-rows", 1, "--json").out)
    [[name, amount]] = answer["rows"]
    assert (name, float(amount), answer["truncated"]) == ("a", 1250.5, True)


def test_the_demos_glossary_may_name_what_is_hidden(ask, server):
    assert ask("--demo", "--exclude", "sale", "Kaç müşteri var?").code == 0
    assert "cancelled" not in str(server.seen)


def test_tables_shows_scores_clusters_and_values(command, shop):
    result = command("sorgu", "tables", shop, "Ankara'da kaç müşteri var?")
    assert all(word in result.out for word in ("score", "cluster", "needed", "customer.city"))
    found = json.loads(command("sorgu", "tables", shop, "Kaç ürün var?", "--json").out)
    assert (found["tables"], found["scores"][0]["cluster"]) == (["product"], 0)


def test_remember_and_forget(command, shop):
    assert command("sorgu", "remember", shop, "Kaç?", "SELECT 41").code == 0
    assert "SELECT 41" in command("sorgu", "remembered", shop).out
    assert [command("sorgu", "forget", shop, "kaç").code for _ in range(2)] == [0, 2]


def test_importing_the_commands_loads_nothing_heavy():
    code = (
        "import sys, sorgu, sorgu.interfaces.cli, sorgu.evals.cli;"
        "print([name for name in ('torch', 'dspy', 'pandas', 'llama_cpp') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
