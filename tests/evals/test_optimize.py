"""Each optimiser end to end. The models are scripted, so no figure here is an accuracy."""

import json
import re
import subprocess
import sys

import dspy
import pytest

from sorgu import TextToSQL
from sorgu.bank import BANK
from sorgu.evals.optimize import compile_program, feedback_metric, gain, split, verdict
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
    program = TextToSQL(lm=student.lm, preset="standard")
    compile_program(program, train, optimizer, teacher=teacher.lm, budget=30).save("compiled.json")
    loaded = TextToSQL(lm=student.lm)
    loaded.load("compiled.json")
    result = gain(program, loaded, unseen)
    assert (result["first"], result["second"]) == (0, 1)


def test_only_right_sql_becomes_a_demo(examples, gold):
    def reply(request):
        repairing = "Faulty queries" in request.messages[-1].text
        return gold[question_in(request)] if repairing else "SELECT broken"

    program = TextToSQL(lm=Script(reply).lm, preset="standard")
    compiled = compile_program(program, examples[:3], "bootstrap")
    assert [demo.sql for demo in compiled.generate.demos] == [e.query for e in examples[:3]]
    program = TextToSQL(lm=Script(WRONG).lm, preset="standard")
    assert compile_program(program, examples[:3], "bootstrap").generate.demos == []


def test_the_split_keeps_databases_and_repeated_queries_apart(examples):
    for given, key in [
        (examples, "db_id"),
        ([e for e in examples if e.db_id == "demo"] * 2, "query"),
    ]:
        train, unseen = split(given, 0.3)
        assert len(train) + len(unseen) == len(given) > len(train) > 0
        assert {e[key] for e in train}.isdisjoint(e[key] for e in unseen)


def test_feedback_gives_errors_and_differences_but_no_cell(shop):
    gold = dspy.Example(database=str(shop), query="SELECT name FROM customer")
    script = Script("SELECT nope FROM customer", "SELECT name FROM customer LIMIT 1")
    result = feedback_metric(gold, TextToSQL(shop, lm=script.lm, preset="standard")("Who?"))
    assert result.score == 0
    assert "no such column: nope" in result.feedback
    assert "has 1 rows; 3 are expected" in result.feedback
    assert "Bora" not in result.feedback


def test_no_gain_is_said():
    result = {"questions": 9, "first": 0.5, "second": 0.5, "difference": 0, "interval": (0, 0)}
    assert "no gain" in verdict(result)


def test_a_compiled_program_works_in_a_new_process(command, server, databases, gold):
    server.replies = [
        lambda body: next(q for k, q in gold.items() if k in body["messages"][-1]["content"])
    ]
    model = "--model", "m", "--api-base", server.url
    options = "--databases", databases, "--rows", ":8", "--preset", "standard", *model
    assert "no gain" in command("sorgu-eval", "optimize", BANK, *options).out
    ask = "ask", "--demo", "How many products do we have?", "--program", "compiled.json", "--json"
    answer = json.loads(subprocess.check_output([sys.executable, "-m", "sorgu", *ask, *model]))
    assert answer["rows"] == [[9]]
    assert len(server.seen[-1][2]["messages"]) > 2
