"""Right analyst queries, and cases rebuilt from other tools' bug reports, through the program."""

import json
from datetime import date

import pytest

from sorgu import TextToSQL
from sorgu.sql.compare import same_rows
from tests.support import DATA, Script, execute, rows

REPORTS = [json.loads(line) for line in (DATA / "reports.jsonl").read_bytes().splitlines()]
SCRIPTED = [case for case in REPORTS if case["path"] == "scripted"]
# Their replies run but are wrong, so the right query is the second reply.
WITH_FINDINGS = ("fanout", "integer_division", "sheet_bare_year")
# Their replies are guesses, so the prompt is judged.
IN_PROMPT = {
    "date_not_in_prompt": [str(date.today())],
    "dict_table_unseen": ["sys_dict", "Evli"],
    "follow_forgets": ["has_pool = 1"],
    "json_key_unseen": ["delivery_city"],
    "shards_all_time": ["24 tables", "sale_202401", "sale_202512"],
}


def test_a_right_query_gives_the_engines_own_rows(right_shop):
    """In one call, unless a finding sends it back."""
    script, findings = Script(), []
    program = TextToSQL(right_shop.url, lm=script.lm)
    for case in right_shop.cases:
        script.replies, script.requests = [case.sql], []
        answer, expected = program(case.question), case.rows()
        if expected == [(None,)]:
            expected = []
        assert answer.status == ("answered" if expected else "empty"), (case.sql, answer.reason)
        assert same_rows(expected, rows(answer)), case.sql
        assert len(script.requests) == 1 + bool(answer.findings), case.sql
        findings += [finding.code for finding in answer.findings]
    # One query does mean to put the unshipped orders on top.
    assert findings == (["nulls_first"] if right_shop.kind == "postgres" else [])


@pytest.fixture
def source(case, tmp_path, request):
    if case["engine"] == "csv":
        (tmp_path / case["file_name"]).write_text(case["csv"], "utf-8")
        return tmp_path / case["file_name"]
    if case["engine"] == "sqlite":
        return execute(tmp_path / "case.sqlite", case["schema"])
    kind = {"postgresql": "postgres", "mysql": "mysql"}[case["engine"]]
    return request.getfixturevalue("new_database")(kind, case["schema"])


@pytest.mark.parametrize("case", SCRIPTED, ids=lambda case: case["name"])
def test_a_reported_case(case, source):
    name = case["name"]
    script = Script(case["reply"], case.get("right_sql", "NONE"))
    program = TextToSQL(source, lm=script.lm)
    answer = program(case["question"], hint=case.get("hint"), history=case.get("history"))
    assert not any(text in script.everything for text in case.get("forbidden_in_prompt", ()))
    if name in IN_PROMPT:
        assert [text for text in IN_PROMPT[name] if text not in script.prompts[0]] == []
    else:
        assert (answer.status, rows(answer)) == (case["expected_status"], case["expected_rows"])
        assert len(script.requests) == (2 if name in WITH_FINDINGS else 1)


def test_a_local_date_is_not_read_month_first(new_database):
    url = new_database(
        "postgres", "CREATE TABLE visit (seen DATE)\nINSERT INTO visit VALUES ('2024-02-03')"
    )
    sql = "SELECT count(*) FROM visit WHERE seen = '{}'"
    script = Script(sql.format("03.02.2024"), sql.format("2024-02-03"))
    assert rows(TextToSQL(url, lm=script.lm)("03.02.2024 tarihinde kaç ziyaret oldu?")) == [[1]]
