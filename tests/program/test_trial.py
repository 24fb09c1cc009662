import pytest

from sorgu import TextToSQL
from sorgu.answer import Attempt
from sorgu.trial import Trial


@pytest.mark.parametrize(
    ("question", "sql", "problem"),
    [
        ("Rize'deki müşterilerin adları nedir?", "SELECT ad_soyad FROM müşteri", "ignores Rize"),
        ("En son kaydolan müşterinin adı nedir?", "SELECT parola_hash FROM müşteri", "parola_hash"),
    ],
)
def test_a_beam_may_not_drop_a_name_or_show_a_secret_unasked(bookshop, question, sql, problem):
    case = TextToSQL(bookshop).case(question)
    trial = Trial(case.database, case.settings, case.task)
    assert problem in trial.attempts([Attempt(sql, sql, logprob=0.0)])[0].problem
