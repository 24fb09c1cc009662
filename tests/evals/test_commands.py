"""`sorgu-eval` from files to reports, with a scripted model behind real HTTP."""

import json
import threading

import pytest

from sorgu import TextToSQL
from sorgu.bank import BANK
from sorgu.weights import load_weights
from tests.chat_server import completion
from tests.support import execute


@pytest.fixture
def evaluate(command, server, databases, gold):
    def reply(body):
        prompt = body["messages"][-1]["content"]
        question = max((q for q in gold if q in prompt), key=prompt.rindex, default="")
        return "SELECT '<script>'" if "Ankara" in question else gold.get(question, "Hello")

    server.replies = [reply]
    common = [BANK, "--databases", databases, "--model", "m", "--api-base", server.url]
    return lambda name, *more: command("sorgu-eval", name, *common, "--rows", ":4", *more)


def test_retrieval_calls_no_model(evaluate, server):
    result = json.loads(evaluate("retrieval", "--question-field", "question_tr", "--json").out)
    assert {"precision", "recall", "f1", "complete", "context_size", "values"} < result.keys()
    assert (result["questions"], result["complete"], server.seen) == (4, 1, [])


def test_a_run_counts_calls_and_tokens_and_names_its_model(evaluate):
    result = json.loads(evaluate("run", "--preset", "standard", "--json").out)
    expected = {
        "ex": 0.75,
        "calls": 1,
        "prompt_tokens": 10,
        "output_tokens": 5,
        "model": "openai/m",
    }
    assert {name: result[name] for name in expected} == expected


def test_only_the_question_reaches_the_model(evaluate, server, databases, gold):
    question, sql = next(iter(gold.items()))
    turkish = json.loads(BANK.read_bytes().splitlines()[0])["question_tr"]
    TextToSQL(databases / "demo" / "demo.sqlite").remember(turkish, sql)
    evaluate("run", "--question-field", "question_tr", "--rows", ":1")
    prompts = " ".join(body["messages"][-1]["content"] for *_, body in server.seen)
    assert turkish in prompts
    assert question not in prompts
    assert sql not in prompts


def test_a_stopped_run_resumes_but_not_under_other_settings(evaluate, server, tmp_path):
    [reply] = server.replies
    server.replies = [reply, reply, 401]
    options = "--preset", "standard", "--threads", "1", "--out", "run", "--json"
    assert evaluate("run", *options).code == 2
    records = tmp_path / "run" / "records.jsonl"
    records.write_bytes(records.read_bytes() + b'{"row": 2, "db')  # as a kill would leave it
    server.replies, server.seen = [reply], []
    assert json.loads(evaluate("run", *options).out)["questions"] == 4
    assert len(server.seen) == 2
    for change, name in [(["--set", "repairs=1"], "repairs"), (["--rows", ":5"], "questions")]:
        refused = evaluate("run", *options, *change)
        assert (refused.code, name in refused.err) == (2, True)
    assert len(records.read_bytes().splitlines()) == 4


def test_a_hosted_model_is_asked_in_threads(evaluate, server):
    together = threading.Barrier(4, timeout=30)
    server.replies = [lambda _: f"SELECT {together.wait()}"]
    assert json.loads(evaluate("run", "--preset", "standard", "--json").out)["runs"] == 1


def test_ablate_compare_and_report(evaluate, command, tmp_path):
    table = json.loads(evaluate("ablate", "--json").out)
    studies = "sample-rows hybrid-query embedder store threshold fixed-k repair-temperature"
    assert list(dict.fromkeys(row["study"] for row in table)) == studies.split()
    assert [row["context_size"] for row in table if row["variant"] == "top-2"] == [2]
    evaluate("run", "--preset", "standard", "--out", "runs/one")
    compared = command("sorgu-eval", "compare", "runs/one", "runs/one", "--json")
    assert json.loads(compared.out)["difference"] == 0
    assert "gold tables" in command("sorgu-eval", "report", "runs").out
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(part in page for part in ("By database", "Ablations", "<circle", "&lt;script&gt;"))
    assert not any(part in page for part in ("<script", "http:", "https:", "src="))


def test_peers_use_their_own_prompts(evaluate, server):
    results = [json.loads(line) for line in evaluate("peers", "--json").out.splitlines()]
    assert [(r["peer"], r["ex"], r["calls"]) for r in results] == [
        ("plain", 0.75, 1),
        ("llamaindex", 0.75, 1),
        ("vanna", 0.75, 1),
    ]
    first, last = server.seen[4][2], server.seen[-1][2]
    assert "SQLResult" in str(first)
    assert "Response Guidelines" in str(last)
    assert not any("stop" in body for *_, body in server.seen)


def test_refitted_weights_are_used(command, databases, tmp_path):
    common = BANK, "--databases", databases
    assert command("sorgu-eval", "fit", *common, "--without", "values").code == 0
    refitted = command("sorgu-eval", "retrieval", *common, "--weights", "weights.json", "--json")
    assert json.loads(refitted.out)["f1"] > 0.9
    program = TextToSQL(databases / "demo" / "demo.sqlite", weights=tmp_path / "weights.json")
    assert not any(value.words for value in program.retrieve("Who lives in Ankara?").values)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--rows", "a"], "--rows"),
        (["--set", "speed=2"], "speed"),
        (["--set", "top_k=2.5"], "whole number"),
        (["--set", "threshold=null"], "threshold"),
        (["--set", 'translate="no"'], "true or false"),
        (["--rule", "mine"], "mine"),
        (["--question-field", "frage"], "frage"),
    ],
)
def test_a_bad_option_is_named(evaluate, more, cause):
    result = evaluate("run", *more)
    assert (result.code, cause in result.err) == (2, True)


def test_a_batch_run_says_what_is_pending_and_resumes(command, shop, tmp_path):
    history = [{"question": "Ankara'dakiler?", "sql": "SELECT 5"}]
    questions = [
        {
            "question": "Kaç müşteri?",
            "query": "SELECT 3",
            "today": "2026-03-11",
            "history": history,
        },
        {"question": "Hava nasıl?", "query": None},
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, questions)))
    run = "run", "q.jsonl", "--databases", shop, "--model", "batch:work", "--rule", "workplace"
    first = command("sorgu-eval", *run, "--json")
    assert (json.loads(first.out)["pending"], "2 of 2" in first.err) == (2, True)

    def answer(word, reply):
        requests = map(json.loads, (tmp_path / "work/requests.jsonl").read_bytes().splitlines())
        [request] = [r for r in requests if word in r["body"]["messages"][-1]["content"]]
        response = {"status_code": 200, "body": completion("", reply)}
        result = {"custom_id": request["custom_id"], "response": response}
        (tmp_path / f"work/{word}.jsonl").write_text(json.dumps(result))
        return request["body"]["messages"][-1]["content"]

    prompt = answer("Kaç", "SELECT 'all', count(*) FROM customer")
    assert "2026-03-11" in prompt
    assert "SELECT 5" in prompt
    second = json.loads(command("sorgu-eval", *run, "--json").out)
    assert (second["questions"], second["pending"], second["ex"]) == (1, 1, 1)
    answer("Hava", "NONE")
    third = json.loads(command("sorgu-eval", *run, "--json").out)
    assert (third["questions"], third["ex"], third["answered"]) == (2, 1, 0.5)
    assert "pending" not in third


@pytest.fixture
def own_questions(command, server, shop, tmp_path):
    """An owner's spreadsheet, on which the model is right, wrong, unsure and declines."""
    execute(
        shop, "ALTER TABLE customer ADD password; UPDATE customer SET password = 'canary' || id"
    )
    replies = {
        "Kaç müşteri?": "SELECT count(*) FROM customer",
        "Parolalar?": "SELECT title FROM product",
        "Kaç tane?": "SELECT 1;\nSELECT 2;",
        "Kaç ürün?": "NONE",
    }
    server.replies = [lambda body: replies[body["messages"][-1]["content"].split(": ")[-1][:-5]]]
    (tmp_path / "q.csv").write_text(
        "Soru;SQL;Birim\nKaç müşteri?;SELECT 3;Satış\n"
        "Parolalar?;SELECT name, password FROM customer;Satış\n"
        "Kaç tane?;SELECT 2 WHERE '10000000146' != '';Depo\nKaç ürün?;SELECT 2;Depo\n",
        "utf-8",
    )
    options = "q.csv", "--databases", shop, "--model", "m", "--api-base", server.url, "--json"
    return lambda *more: command("sorgu-eval", "run", *options, *more)


def test_verdicts_are_counted_apart_and_by_a_column(own_questions):
    result = own_questions("--by", "Birim", "--min-ex", 0.5)
    summary = json.loads(result.out)
    assert [summary[name] for name in ("right", "wrong", "unsure", "declined")] == [0.25] * 4
    assert [(row["Birim"], row["wrong"]) for row in summary["by"]["Birim"]] == [
        ("Depo", 0),
        ("Satış", 0.5),
    ]
    assert (summary["ex_with_choices"], result.code) == (0.5, 1)
    assert own_questions("--min-ex", 0.25).code == 0


def test_the_report_shows_failures_rows_in_turkish_and_no_secret(own_questions, command, tmp_path):
    own_questions("--out", "run")
    assert "Depo" in command("sorgu-eval", "report", "run", "--language", "tr", "--by", "birim").out
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(part in page for part in ("Uyarı vermeden yanlış", "%25", "Bora", "hammer", "Depo"))
    written = page + (tmp_path / "run/records.jsonl").read_text("utf-8")
    assert ("canary" in written, "10000000146" in written) == (False, False)


def test_remembered_queries_help_but_never_a_questions_own(own_questions, server, shop):
    program = TextToSQL(shop)
    program.remember("Kaç ürün?", "SELECT 1 + 1")
    program.remember("Kaç müşteri geldi?", "SELECT 41 + 1")
    summary = json.loads(own_questions("--remembered", "--exclude", "customer.city").out)
    assert (summary["declined"], summary["calls"]) == (0.25, 1)
    assert "41 + 1" in str(server.seen)
    assert "Ankara" not in str(server.seen)


def test_plans_are_refitted_on_a_users_own_pairs(command, databases, tmp_path):
    common = "fit", BANK, "--databases", databases, "--question-field", "question_tr", "--plans"
    assert "at least 30" in command("sorgu-eval", *common, "--rows", ":29").err
    assert command("sorgu-eval", *common, "--rows", ":30").code == 0
    refitted = load_weights(tmp_path / "weights.json")
    assert refitted["plans"] != load_weights(None)["plans"]
