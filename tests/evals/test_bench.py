"""Only that each part runs and reports what it should. No time is asserted."""

import json
import subprocess
import sys

import pytest

from sorgu import Database
from sorgu.bank import BANK
from sorgu.evals.bench import generated


@pytest.fixture
def figures(server):
    server.replies = ["SELECT count(*) FROM truck"]

    def run(part, *more):
        small = "--count", 1, "--tables", 12, "--model", "mock", "--api-base", server.url
        arguments = "-m", "sorgu.evals", "bench", *more, "--part", part, *small, "--json"
        printed = subprocess.check_output([sys.executable, *map(str, arguments)])
        records = map(json.loads, printed.splitlines())
        return {(record["case"], record["measure"]): record["value"] for record in records}

    return run


def test_generated_questions_differ_and_their_queries_run(tmp_path):
    generated.write_database(tmp_path / "g.db", 40, 5)
    database, asked = Database(tmp_path / "g.db"), dict(generated.questions(220))
    assert (len(database.schema.tables), len(asked)) == (40, 220)
    assert not any(map(database.compile_error, asked.values()))


def test_every_interface_and_peer_is_timed(figures):
    found = figures("interfaces")
    systems = {case.split(",")[0] for case, _ in found}
    assert systems == {"Python", "command line", "HTTP", "MCP", "Plain", "LlamaIndex", "Vanna"}
    assert len(found) == 14 and None not in found.values()


def test_help_and_import_load_no_model_library(figures):
    found = figures("startup")
    assert found["import sorgu", "model libraries loaded"] == 0
    assert found["sorgu --help", "model libraries loaded"] == 0
    assert {"cold sorgu ask", "bare script, served"} < {case for case, _ in found}


def test_a_new_column_embeds_only_its_own_texts(figures, databases):
    found = figures("indexing", BANK, "--databases", databases, "--rows", ":1")
    assert ("demo", "seconds") in found
    # Its phrase, its two words, and its table's outline.
    assert found["a new column among 110 tables", "texts embedded"] == 4


def test_retrieval_overhead_and_throughput(figures):
    assert [case for case, _ in figures("overhead")] == ["11 tables", "12 tables"]
    assert [case for case, _ in figures("retrieval")] == ["11 tables", "12 tables", "120 tables"]
    assert ("16 at a time", "questions a second") in figures("throughput")


def test_answers_are_timed_beside_the_peers(figures, databases):
    found = figures("answers", BANK, "--databases", databases, "--rows", ":2")
    for system in ("default", "enriched", "llamaindex", "vanna"):
        assert 0 < found[system, "share outside the model"] < 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--part", "x"], "no part 'x'"), (["--part", "answers"], "needs a file"), ([BANK], "--data")],
)
def test_bad_options_are_named(command, arguments, cause):
    result = command("sorgu-eval", "bench", *arguments)
    assert result.code == 2 and cause in result.err
