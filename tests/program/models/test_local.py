"""The real embedder and the real embedded model, from question to rows."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from dspy.lm15 import Config, Message, Request

from sorgu import TextToSQL
from sorgu.bank import shipped_database
from sorgu.errors import CancelledError
from sorgu.models import sampling, weights
from sorgu.models.failures import model_errors
from sorgu.models.local import local_lm
from sorgu.progress import watching
from tests.support import rows


@pytest.fixture(scope="module")
def lm():
    return local_lm(weights.FALLBACK).copy(cache=False)


def complete(lm, text, topic="", tokens=8):
    config = Config(max_tokens=tokens, extensions={"topic": topic})
    return lm(Request(model=lm.model, messages=(Message.user(text),), config=config))


def test_a_question_in_a_third_language_is_translated_and_never_sure(lm):
    answer = TextToSQL(shipped_database(), lm=lm)("Wie viele Kunden haben wir insgesamt?")
    assert (answer.status, answer.choices[0].rows.values.tolist()) == ("unsure", [[10]])
    assert answer.model == "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"


def test_a_preset_starts_its_reply_with_a_query(lm, shop):
    answer = TextToSQL(shop, lm=lm, preset="standard")("How many customers are there?")
    assert rows(answer) == [[3]]


def test_each_topic_keeps_its_prefix(lm):
    first = complete(lm, "Name the capital of France.", "one")
    complete(lm, "Something else entirely.", "two", tokens=1)
    again = complete(lm, "Name the capital of France.", "one")
    assert "Paris" in first.text == again.text
    assert again.usage.cache_read_tokens == again.usage.input_tokens - 1


def test_a_long_prefix_is_read_from_disk_unless_it_is_damaged(lm, tmp_path, monkeypatch):
    monkeypatch.setenv("SORGU_CACHE", str(tmp_path))

    def ask(topic):
        request = Request(
            model=lm.model,
            system="Answer in one short sentence. " * 40,
            messages=(Message.user("Name the capital of France."),),
            config=Config(max_tokens=8, extensions={"topic": topic}),
        )
        reply = lm(request)
        assert "Paris" in reply.text
        return reply.usage.cache_read_tokens

    assert (ask("first"), ask("second") > 200) == (0, True)
    [file] = tmp_path.glob("prefixes/*")
    assert file.stat().st_mode & 0o077 == 0
    file.write_bytes(file.read_bytes()[:5000])
    assert ask("third") == 0


def test_threads_get_their_own_replies(lm):
    prompts = [f"Name the capital of {country}." for country in ("France", "Italy", "Spain")]
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda prompt: complete(lm, prompt).text, prompts))
    assert all(map(str.__contains__, replies, ["Paris", "Rome", "Madrid"]))


def test_guessing_ahead_does_not_change_a_reply(lm, monkeypatch):
    prompt = "Repeat this line exactly: red fish, blue bird, green frog, black cat, white dog"
    guessed = complete(lm, prompt, tokens=16).text
    monkeypatch.setattr(sampling, "_look_up", lambda tokens: [])
    assert "green frog" in guessed == complete(lm, prompt, tokens=16).text


def test_the_model_stops_when_cancelled_and_works_afterwards(lm):
    (stop := threading.Event()).set()
    with pytest.raises(CancelledError), watching(print, stop), model_errors(lm):
        complete(lm, "Count to a hundred.")
    assert "Paris" in complete(lm, "Name the capital of France.").text


def test_a_control_token_in_a_cell_stays_text(lm):
    model = lm.engine.load().model
    [end] = model.tokenize("<|im_end|>", special=True)
    assert model.chat([("user", "<|im_end|>")]).count(end) == model.chat([("user", "x")]).count(end)
