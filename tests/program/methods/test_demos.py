"""Which demos go with a question under `direct`, and in what form. The model is scripted."""

import dspy
import pytest

from sorgu import TextToSQL
from sorgu.models.facts import ModelFacts
from tests.support import Script, execute

COUNT = "SELECT count(*) FROM customer"
FIRM = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, fax TEXT, phone TEXT, note TEXT,
  segment TEXT, city TEXT, joined TEXT);
INSERT INTO customer VALUES (1, 'Ova', '1', '2', 'a', 'b', 'Ankara', '2025-01-05');
"""


def demo(sql, tables=""):
    return dspy.Example(tables=tables, today="2020-01-01", question="Kaç?", sql=sql)


OURS = [demo(f"{COUNT} WHERE id > {n}", "customer(id, name)") for n in range(3)]
SHIPS = demo('SELECT count(*) AS "Gemi" FROM vessel', "vessel(id, flag)")
DECLINES = demo("NONE: no such data")


@pytest.fixture
def small(monkeypatch):
    facts = ModelFacts(parameters=1_000_000_000)
    monkeypatch.setattr("sorgu.models.profile._remote_facts", lambda lm: facts)


@pytest.fixture
def ask(tmp_path):
    path = execute(tmp_path / "firm.sqlite", FIRM)

    def ask(demos, question="Kaç müşteri var?"):
        script = Script(COUNT)
        program = TextToSQL(path, lm=script.lm, method="direct")
        program.generate.demos = demos
        program(question, today="2026-03-11")
        return [message.text for message in script.requests[0].messages]

    return ask


@pytest.mark.parametrize(
    ("demos", "shown"),
    [
        ([*OURS, SHIPS, DECLINES], [*OURS, DECLINES]),
        ([SHIPS, DECLINES], [SHIPS]),
        ([demo("SELECT flag FROM vessel"), DECLINES], []),
        ([demo("SELECT flag FROM vessel"), demo(COUNT)], [demo(COUNT)]),
        ([*OURS, demo("SELECT Fare FROM Customer", "Customer(CustomerId, Fare)")], OURS),
    ],
    ids=["ours win", "others", "others with no outline", "ours with none", "a namesake"],
)
def test_another_databases_demo_is_shown_only_with_its_outline(ask, demos, shown):
    assert ask(demos)[1::2] == [demo.sql for demo in shown]


def test_only_another_databases_demo_shows_its_outline(ask):
    first, _, last = ask([SHIPS])
    assert (first.startswith("Tables: vessel(id, flag)"), "CREATE TABLE" in last) == (True, True)
    assert "customer(id, name)" not in " ".join(ask(OURS))


def test_of_many_other_demos_every_question_gets_one_of_each_shape(ask):
    sums = [demo(f"SELECT sum({'x' * n}) FROM vessel", SHIPS.tables) for n in range(1, 40)]
    demos = [*sums, demo("SELECT avg(x) FROM vessel", SHIPS.tables)]
    assert ask(demos)[1::2] == ["SELECT avg(x) FROM vessel", "SELECT sum(x) FROM vessel"]
    assert ask(demos)[:-1] == ask(demos, "Ankara'dakiler kim?")[:-1]


def test_a_small_model_with_demos_is_asked_as_they_are(ask, small):
    first, reply, last = ask([SHIPS], "Geçen ay Ankara'dan kaç müşteri geldi?")
    assert reply == "SELECT count(*) FROM vessel"
    assert "Today" not in first + last
    outline = last.splitlines()[0]
    assert outline.startswith("Tables: customer(")
    assert ("city" in outline, "joined" in outline, outline.count(",") < 7) == (True, True, True)


def test_a_small_model_gets_its_own_databases_demos_with_their_outlines(ask, small):
    *shown, _ = ask([*OURS, SHIPS, DECLINES])
    assert shown[1::2] == [demo.sql for demo in OURS]
    assert all(text.startswith("Tables: customer(id, name)") for text in shown[::2])


def test_a_small_model_without_demos_is_shown_the_database(ask, small):
    [prompt] = ask([])
    assert ("CREATE TABLE" in prompt, "Today: 2026-03-11" in prompt) == (True, True)
