"""Batch files, as a provider would read and write them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sorgu import SorguError
from sorgu.models.batch import PendingError
from sorgu.models.batch_folder import BatchFolder
from sorgu.models.choose import choose_lm
from sorgu.models.failures import model_errors
from sorgu.models.profile import model_profile
from tests.chat_server import completion
from tests.support import Cut


@pytest.fixture
def lm():
    return choose_lm("batch:run,model=org/some-model")


def ask(lm, text, **options):
    with model_errors(lm):
        return lm(text, **options)[0]


def leave(lm, text, **options):
    with pytest.raises(PendingError):
        ask(lm, text, **options)


def listed():
    return [json.loads(line) for line in Path("run/requests.jsonl").read_bytes().splitlines()]


def reply(request, text):
    response = {"status_code": 200, "body": completion("", text)}
    return {"custom_id": request["custom_id"], "response": response, "error": None}


def write(name, *records, encoding="utf-8", ending="\n"):
    lines = "".join(json.dumps(record, ensure_ascii=False) + ending for record in records)
    Path("run", name).write_bytes(lines.encode(encoding))


def test_a_request_is_listed_once_and_dropped_when_answered(lm):
    for text in ("Kaç satış?", "Kaç ürün?", "Kaç satış?"):
        leave(lm, text)
    first, second = listed()
    assert first == {
        "custom_id": first["custom_id"],
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": {
            "model": "org/some-model",
            "messages": [{"role": "user", "content": "Kaç satış?"}],
        },
    }
    assert Path("run/requests.jsonl").stat().st_mode & 0o077 == 0
    write("sent.jsonl", first, second)
    write("out.jsonl", reply(first, Cut("SELECT 1")))
    assert (ask(lm, "Kaç satış?"), listed()) == ("SELECT 1", [second])
    response = lm.history[-1]["response"]
    assert (response.finish_reason, response.usage.input_tokens) == ("length", 10)


def test_it_is_a_capable_hosted_model(lm):
    profile = model_profile(lm)
    assert (profile.capable, profile.takes_temperature, profile.options) == (True, False, {})


def test_another_rollout_is_another_request(lm):
    leave(lm, "q")
    leave(lm, "q", rollout_id=1)
    leave(lm.copy(rollout_id=1), "q")
    plain, rolled = listed()
    write("out.jsonl", reply(plain, "one"), reply(rolled, "two"))
    assert (ask(lm, "q"), asyncio.run(lm.acall("q", rollout_id=1))) == ("one", ["two"])


def test_a_refusal_is_final_but_a_passing_failure_is_listed_again(lm):
    leave(lm, "bad")
    leave(lm, "late")
    bad, late = listed()
    refusal = {"status_code": 400, "body": {"error": {"message": "No such model."}}}
    expiry = {"code": "batch_expired", "message": "It expired."}
    write(
        "z-errors.jsonl",
        {"custom_id": bad["custom_id"], "response": refusal, "error": None},
        {"custom_id": late["custom_id"], "response": None, "error": expiry},
    )
    with pytest.raises(SorguError, match=r"was refused: No such model\.$"):
        ask(lm, "bad")
    with pytest.raises(PendingError, match="It expired"):
        ask(lm, "late")
    assert listed() == [late]
    write("second.jsonl", reply(late, "SELECT 1"))
    assert (ask(lm, "late"), listed()) == ("SELECT 1", [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n\r\n", ""])
def test_results_as_people_save_them(lm, encoding, ending):
    leave(lm, "q")
    write("empty.jsonl")
    write("out.jsonl", reply(listed()[0], "'Şişli\u2028'"), encoding=encoding, ending=ending)
    assert ask(lm, "q") == "'Şişli\u2028'"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("out.jsonl", '\n{"custom_id": "a", "resp', r"Line 2 of .*out\.jsonl is not one whole"),
        ("out.jsonl", '{"question": "q"}', "no custom_id"),
        ("requests.jsonl", '{"custom_id": "a", "response": {}}', "another file name"),
    ],
)
def test_a_damaged_or_misplaced_file_is_named(lm, name, text, cause):
    leave(lm, "q")
    Path("run", name).write_text(text)
    with pytest.raises(SorguError, match=cause):
        ask(lm, "q")


def test_a_request_is_not_joined_to_a_last_line_that_an_editor_left_open(lm):
    leave(lm, "one")
    write("requests.jsonl", *listed(), ending="")
    leave(lm, "two")
    assert len(listed()) == 2


def test_writers_that_share_only_the_folder_list_each_request_once():
    def list_all(_):
        folder = BatchFolder(Path("run"))
        for number in range(20):
            folder.result_or_list(str(number), {})

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(list_all, range(3)))
    assert sorted(int(request["custom_id"]) for request in listed()) == list(range(20))
