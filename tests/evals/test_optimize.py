"""Each optimiser end to end. The models are scripted, so no figure here is an accuracy."""

import json
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import dspy
import pytest

from sorgu import SorguError, TextToSQL
from sorgu.bank import BANK
from sorgu.evals.compiling.feedback import score_with_feedback
from sorgu.evals.compiling.holdout import gain, split, verdict
from sorgu.evals.compiling.job import Job
from sorgu.evals.compiling.optimizers import Recipe, compile_program
from tests.chat_server import completion
from tests.support import Script, question_in

BETTER = "Think of the keys."
WRONG = "SELECT 'wrong'"


@pytest.fixture
def student(gold):
    """Right only with demos or the better instruction."""

    def reply(request):
        taught = len(request.messages) > 1 or BETTER in request.system
        return gold[question_in(request)] if taught else WRONG

    return Script(reply)


@pytest.fixture
def teacher(gold):
    def reply(request):
        if request.messages[-1].text.endswith("SQL:"):
            return gold[question_in(request)]
        fields = dict.fromkeys(re.findall(r"<(\w+)>", request.system or ""))
        if "new_instruction" in (request.system or ""):
            return json.dumps({"new_instruction": BETTER})
        return "".join(f"<{name}>{BETTER}</{name}>" for name in fields)

    return Script(reply)


@pytest.mark.parametrize("optimizer", ["bootstrap", "mipro", "gepa", "labelled"])
def test_each_optimiser_gains_on_an_unseen_database(examples, student, teacher, optimizer):
    train, unseen = split(examples[:20], 0.3)
    program = TextToSQL(lm=student.lm)
    recipe = Recipe(optimizer, teacher=teacher.lm, budget=40)
    compile_program(program, train, recipe).save("compiled.json")
    assert "CREATE TABLE" not in Path("compiled.json").read_text("utf-8")
    loaded = TextToSQL(lm=student.lm)
    loaded.load("compiled.json")
    result = gain(program, loaded, unseen)
    assert (result["first"], result["second"]) == (0, 1)


def test_only_right_sql_becomes_a_demo(examples, gold):
    def reply(request):
        repairing = "Faulty queries" in request.messages[-1].text
        return gold[question_in(request)] if repairing else "SELECT broken"

    program = TextToSQL(lm=Script(reply).lm)
    compiled = compile_program(program, examples[:3], Recipe("bootstrap"))
    assert [demo.sql for demo in compiled.generate.demos] == [e.query for e in examples[:3]]
    program = TextToSQL(lm=Script(WRONG).lm)
    assert compile_program(program, examples[:3], Recipe("bootstrap")).generate.demos == []


def test_the_split_keeps_databases_and_repeated_queries_apart(examples):
    for given, key in [
        (examples, "db_id"),
        ([e for e in examples if e.db_id == "demo"] * 2, "query"),
    ]:
        train, unseen = split(given, 0.3)
        assert len(train) + len(unseen) == len(given) > len(train) > 0
        assert {e[key] for e in train}.isdisjoint(e[key] for e in unseen)


def test_feedback_gives_errors_and_differences_but_no_cell(shop):
    gold = dspy.Example(database=str(shop), query="SELECT name FROM customer", tables=[])
    script = Script("SELECT nope FROM customer", "SELECT name FROM customer LIMIT 1")
    result = score_with_feedback(
        "spider", gold, TextToSQL(shop, lm=script.lm, preset="standard")("Who?")
    )
    assert result.score == 0
    assert "no such column: nope" in result.feedback
    assert "has 1 rows; 3 are expected" in result.feedback
    assert "Bora" not in result.feedback


def test_no_gain_is_said():
    result = {"questions": 9, "first": 0.5, "second": 0.5, "difference": 0, "interval": (0, 0)}
    assert "no gain" in verdict(result)


def test_a_compiled_program_that_does_worse_is_not_written(examples, gold, tmp_path):
    script = Script(lambda r: WRONG if len(r.messages) > 1 else gold[question_in(r)])
    out = tmp_path / "compiled.json"
    result = Job(TextToSQL(lm=script.lm), Recipe("labelled"), examples[:20], 0.3, out).run()
    assert (result["difference"], "did harm" in result["verdict"]) == (-1, True)
    assert json.loads(out.read_bytes())["predictors"]["generate"]["demos"] == []


@pytest.mark.parametrize("optimizer", ["bootstrap", "labelled"])
def test_a_demo_keeps_an_outline_of_the_tables_that_it_reads(shop, optimizer):
    sql = "SELECT max(qty) FROM sale"
    example = dspy.Example(question="En çok kaç adet?", database=str(shop), query=sql)
    given = [example.with_inputs("question", "database")]
    [demo] = compile_program(TextToSQL(lm=Script(sql).lm), given, Recipe(optimizer)).generate.demos
    assert demo.tables == "sale(customer_id, product_id, qty)"


def test_a_compiled_program_works_in_a_new_process(command, server, databases, gold):
    server.replies = [
        lambda body: next(q for k, q in gold.items() if k in body["messages"][-1]["content"])
    ]
    model = "--model", "m", "--api-base", server.url
    options = "--databases", databases, "--rows", ":8", *model
    assert "no gain" in command("sorgu-eval", "optimize", BANK, *options).out
    ask = "ask", "--demo", "How many products do we have?", "--program", "compiled.json", "--json"
    answer = json.loads(subprocess.check_output([sys.executable, "-m", "sorgu", *ask, *model]))
    assert answer["rows"] == [[9]]
    assert len(server.seen[-1][2]["messages"]) > 2


def test_feedback_has_the_findings_and_the_kind_of_difference(shop):
    sql = "SELECT max(qty) * 1.0 / count(*) FROM sale"
    gold = dspy.Example(database=str(shop), query=sql, tables=["sale"])
    answer = TextToSQL(shop, lm=Script("SELECT min(qty) / count(*) FROM sale").lm)("Oran?")
    feedback = score_with_feedback("spider", gold, answer).feedback
    assert (answer.findings[0] in feedback, "too low" in feedback) == (True, True)


def test_many_demos_are_picked_by_likeness_and_follow_the_tables(shop):
    script = Script("SELECT 1")
    program = TextToSQL(shop, lm=script.lm, window=2048)
    topics = ["iade tutarı", *(f"depo {n} stoku" for n in range(60))]
    program.generate.demos = [dspy.Example(question=f"{t}?", sql=f"SELECT '{t}'") for t in topics]
    program("Geçen ayın iadeleri ne kadar?")
    first, *_, likest, last = (message.text for message in script.requests[0].messages)
    assert (first.startswith("Tables:\nCREATE"), "CREATE" in last) == (True, False)
    assert (likest, len(script.requests[0].messages) < 60) == ("SELECT 'iade tutarı'", True)


def test_a_question_with_a_secret_becomes_no_demo(examples):
    typed = examples[0].copy(question="10000000146 numaralı kişi kim?")
    given = [typed.with_inputs("question", "database"), examples[1]]
    compiled = compile_program(TextToSQL(lm=Script().lm), given, Recipe("labelled"))
    assert [demo.question for demo in compiled.generate.demos] == [examples[1].question]


def test_a_stopped_compilation_resumes_without_asking_again(command, server, databases, gold):
    def reply(body):
        return next(q for k, q in gold.items() if k in body["messages"][-1]["content"])

    options = BANK, "--databases", databases, "--rows", ":4", "--holdout", 0
    options += "--model", "m", "--api-base", server.url
    server.replies = [reply, reply, 401]
    stopped = command("sorgu-eval", "optimize", *options)
    assert (stopped.code, stopped.err.startswith("Expect about 4 model calls")) == (2, True)
    server.replies, server.seen = [reply], []
    assert (command("sorgu-eval", "optimize", *options).code, len(server.seen)) == (0, 2)


@pytest.mark.parametrize("optimizer", ["bootstrap", "mipro", "gepa"])
def test_batch_files_go_on_in_rounds(command, databases, student, teacher, tmp_path, optimizer):
    def answer_pending(folder, script):
        path = tmp_path / folder / "requests.jsonl"
        requests = (
            [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []
        )
        with (
            (tmp_path / f"{folder}/results.jsonl").open("a") if requests else nullcontext() as file
        ):
            for request in requests:
                system, *turns = (m["content"] for m in request["body"]["messages"])
                asked = SimpleNamespace(
                    system=system, messages=[SimpleNamespace(text=t) for t in turns]
                )
                response = {"status_code": 200, "body": completion("", script.replies[0](asked))}
                print(
                    json.dumps({"custom_id": request["custom_id"], "response": response}), file=file
                )
        return len(requests)

    options = BANK, "--databases", databases, "--rows", ":12", "--optimizer", optimizer, "--json"
    options += "--model", "batch:student", "--teacher", "batch:teacher", "--budget", 10
    sizes = []
    while "pending" in (result := json.loads(command("sorgu-eval", "optimize", *options).out)):
        sizes.append(answer_pending("student", student) + answer_pending("teacher", teacher))
        assert sizes[-1] and len(sizes) < 25
    assert (result["first"], result["second"], max(sizes) > 1) == (0, 1, True)


@pytest.mark.parametrize("out", [".", "folder", "file/compiled.json"])
def test_a_path_that_cannot_be_written_is_refused_before_any_call(examples, tmp_path, out):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    script = Script(WRONG)
    with pytest.raises(SorguError, match="Cannot write"):
        Job(TextToSQL(lm=script.lm), Recipe("bootstrap"), examples[:2], 0, Path(out)).run()
    assert not script.requests
