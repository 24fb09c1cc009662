import pytest

from sorgu import TextToSQL
from sorgu.methods.assisted import run_candidates
from sorgu.methods.assisted.candidate import Candidate
from sorgu.methods.assisted.solve import linked


@pytest.mark.parametrize(
    ("question", "sql", "problem"),
    [
        ("Rize'deki müşterilerin adları nedir?", "SELECT ad_soyad FROM müşteri", "ignores Rize"),
        ("En son kaydolan müşterinin adı nedir?", "SELECT parola_hash FROM müşteri", "parola_hash"),
    ],
)
def test_a_beam_may_not_drop_a_name_or_show_a_secret_unasked(bookshop, question, sql, problem):
    asked, task = linked(TextToSQL(bookshop).read(question))
    tester = run_candidates.Trial(asked.database, asked.settings, task)
    assert problem in tester.attempts([Candidate(sql, sql, logprob=0.0)])[0].problem


@pytest.mark.parametrize(("test", "ignored"), [(">= 4", False), ("= 4", True)])
def test_a_bound_may_stand_for_the_next_number(shop, test, ignored):
    asked, task = linked(TextToSQL(shop).read("Which sales have a quantity of 4 or 5?"))
    sql = f"SELECT * FROM sale WHERE qty {test}"
    [tried] = run_candidates.Trial(asked.database, asked.settings, task).attempts(
        [Candidate(sql, sql)]
    )
    assert ("ignores 5" in tried.problem) == ignored


def test_a_slow_database_gets_no_query_past_the_first_that_works(shop, monkeypatch):
    monkeypatch.setattr(run_candidates, "_PATIENCE", 0)
    asked, task = linked(TextToSQL(shop).read("List the customers' names"))
    beams = ["SELECT salary FROM staff", "SELECT name FROM customer", "SELECT city FROM customer"]
    tester = run_candidates.Trial(asked.database, asked.settings, task)
    tried = tester.attempts(Candidate(sql, sql, logprob=-5.0) for sql in beams)
    assert [attempt.sql for attempt in tried] == beams[:2]
