"""Refitting the plans on a user's own questions."""

import pytest

from sorgu import TextToSQL
from sorgu.errors import InputError
from sorgu.evals.datasets import load_examples
from sorgu.evals.fit import write_weights
from sorgu.evals.fit_plans import fit_plans, invented
from sorgu.methods.assisted.planning import plans_for

MONTHS = "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık".split()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    invented.build(path := tmp_path_factory.mktemp("invented"))
    return path


def test_every_invented_question_has_a_gold_query_that_runs(folder):
    file = folder / "questions.jsonl"
    assert len(load_examples(file, folder)) == len(file.read_bytes().splitlines()) > 250


def test_a_refit_learns_which_date_a_firm_means(folder, tmp_path):
    """This hotel counts a booking in the month of its check-in, not of its making."""
    database, file = folder / "hotels.sqlite", tmp_path / "own.csv"
    lines = [
        f"{month} {year} rezervasyon sayısı,"
        f"SELECT COUNT(*) FROM Bookings WHERE CheckInDate LIKE '{year}-{number:02}%'"
        for year in (2024, 2025, 2026)
        for number, month in enumerate(MONTHS, start=1)
    ][:32]
    file.write_text("\n".join(["question,query", *lines]), "utf-8")
    examples = load_examples(file, database)

    def first_plan(**options):
        question = TextToSQL(database, **options).read("Geçen ay rezervasyon sayısı")
        return plans_for(question, guess=False).queries[0].sql

    with pytest.raises(InputError, match="at least 30"):
        fit_plans(TextToSQL(database), examples[:29])
    write_weights(tmp_path / "weights.json", fit_plans(TextToSQL(database), examples))
    assert "BookingDate" in first_plan()
    assert "CheckInDate" in first_plan(weights=tmp_path / "weights.json")
