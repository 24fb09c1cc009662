"""The glossary and remembered queries as a user meets them."""

import json
from datetime import date

import pytest

from sorgu import TextToSQL
from tests.support import DATA, Script, rows

REVENUE = (
    "SELECT sum(net) FROM lin JOIN hdr ON href = hdr.ref JOIN crd ON cref = crd.ref "
    "WHERE cnc = 0 AND cty = 'Van' AND dt >= '2026-02-01' AND dt < '2026-03-01'"
)
GLOSSARY = DATA / "formats" / "glossary-2.toml"


@pytest.fixture
def script():
    return Script("SELECT 0")


@pytest.fixture
def program(firm_path, script):
    program = TextToSQL(firm_path, lm=script.lm)
    program.remember("Van'da bu ay ciro", REVENUE, today=date(2026, 2, 28), author="finance")
    return program


def test_a_pattern_answers_with_no_model_and_no_embedder(program, script):
    answer = program("sinopta gecen ay ciro", today=date(2026, 2, 11))
    assert (rows(answer), answer.confidence, script.requests) == ([[200]], 1, [])
    assert program.read("?").index._retriever is None
    assert program("Van'da bu ay ciro", today=date(2026, 3, 11)).status == "empty"


@pytest.mark.parametrize(
    ("question", "hint"), [("Van hariç bu ay ciro", ""), ("Van'da bu ay ciro", "Without returns")]
)
def test_in_doubt_it_is_only_an_example(program, script, question, hint):
    assert rows(program(question, hint=hint, today=date(2026, 2, 28))) == [[0]]
    assert REVENUE in script.everything and "asked on 2026-02-28" in script.everything


def test_a_question_on_test_never_meets_its_own_answer(program, script):
    program.is_on_test = True
    assert rows(program("vanda bu ay ciro", today=date(2026, 2, 28))) == [[0]]
    assert REVENUE not in script.everything


def test_a_follow_up_is_answered_only_in_its_own_conversation(program):
    van, sinop = (
        [(city, f"SELECT ttl FROM crd WHERE cty = '{city}'")] for city in ("Van", "Sinop")
    )
    program.remember("Kaç tane?", "SELECT count(*) FROM crd WHERE cty = 'Van'", history=van)
    answer = program("kac tane", history=van)
    assert (rows(answer), answer.follows_up) == ([[1]], True)
    assert rows(program("kac tane", history=sinop)) == [[0]]


def test_patterns_that_disagree_give_no_answer(program):
    other = REVENUE.replace("Van", "Sinop").replace("sum(net)", "sum(net) / 100")
    program.remember("Sinop'ta bu ay ciro", other, today=date(2026, 2, 28))
    assert rows(program("İstanbul'da bu ay ciro", today=date(2026, 2, 28))) == [[0]]


def test_a_fourth_pattern_that_disagrees_is_not_overlooked(firm_path, script):
    program = TextToSQL(firm_path, lm=script.lm)
    for number, shown in [
        (101, "count(*)"),
        (102, "count(net)"),
        (103, "count(ref)"),
        (104, "max(ref)"),
    ]:
        program.remember(f"{number} üstü satırlar", f"SELECT {shown} FROM lin WHERE net > {number}")
    assert rows(program("300 üstü satırlar")) == [[0]]


@pytest.mark.parametrize(
    ("question", "term"), [("cirmuz ne kadar", "ciro"), ("vadesi geçen faturalar", "vadesi geçmiş")]
)
def test_a_term_is_found_despite_its_spelling(firm_path, question, term):
    assert [t.name for t in TextToSQL(firm_path, glossary=GLOSSARY).read(question).terms] == [term]


def test_a_missed_rule_goes_back_to_the_model(firm_path):
    script = Script("SELECT count(*) FROM hdr", "SELECT count(*) FROM hdr WHERE cnc = 0")
    assert rows(TextToSQL(firm_path, lm=script.lm, glossary=GLOSSARY)("Kaç iade var?")) == [[5]]
    assert "lacks the standing rule hdr.cnc = 0" in script.everything
    assert "İade listesi" in script.everything


def test_queries_follow_a_database_that_has_moved(program, firm_path, command, tmp_path):
    [entry] = program.memory().entries()
    moved = firm_path.rename(tmp_path / "moved.sqlite")
    assert "import-remembered" in command("sorgu", "remembered", moved).err
    assert command("sorgu", "import-remembered", moved, firm_path).out == "Imported 1 of 1.\n"
    command("sorgu", "export-remembered", firm_path, "--out", "queries.jsonl")
    assert json.loads((tmp_path / "queries.jsonl").read_bytes())["author"] == "finance"
    assert command("sorgu", "import-remembered", moved, "queries.jsonl").out == "Imported 0 of 1.\n"
    [carried] = TextToSQL(moved).memory().entries()
    assert carried.to_json() | {"id": entry.id} == entry.to_json()


def test_learning_can_show_the_model_no_cell(firm_path, command, tmp_path):
    options = "--sample-rows", 0, "--exclude", "lin.net", "--model", "batch:batch"
    command("sorgu", "learn", firm_path, *options)
    requests = (tmp_path / "batch" / "requests.jsonl").read_text("utf-8")
    assert " cty TEXT" in requests
    assert [text for text in ("Sinop", "2026-01", " net ") if text in requests] == []


def test_learning_through_batch_files_takes_one_round(firm_path, command, tmp_path):
    arguments = "sorgu", "learn", firm_path, "--model", "batch:batch"
    assert command(*arguments).code != 0
    lines = (tmp_path / "batch" / "requests.jsonl").read_text("utf-8").splitlines()
    assert (len(lines), (tmp_path / "glossary.toml").exists()) == (2, False)
    message = {"role": "assistant", "content": '{"metrics": {"adet": "COUNT(hdr.ref)"}}'}
    body = {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
    results = [
        {"custom_id": json.loads(line)["custom_id"], "response": {"status_code": 200, "body": body}}
        for line in lines
    ]
    (tmp_path / "batch" / "results.jsonl").write_text("\n".join(map(json.dumps, results)))
    assert "1 metrics" in command(*arguments).out
    assert TextToSQL(firm_path, glossary="glossary.toml").read("Adet?").terms[0].kind == "metric"
