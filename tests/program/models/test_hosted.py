"""Hosted models over real HTTP, against a mock on loopback."""

import socket
import traceback

import dspy
import pytest

from sorgu import SorguError, TextToSQL
from tests.support import Cut, rows

COUNT = "SELECT count(*) FROM customer"
QUESTION = "How many customers are there?"


def ask(shop, lm, **options):
    return TextToSQL(shop, lm=lm, preset="standard", **options)(QUESTION)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("openai/some-model", "/v1/chat/completions"),
        ("some-org/some-model", "/v1/chat/completions"),
        ("ollama/some-model", "/v1/chat/completions"),
        ("anthropic/some-model", "/v1/messages"),
        ("gemini/some-model", "/v1/models/some-model:generateContent"),
    ],
)
def test_each_provider_is_asked_once_and_nothing_else_is(shop, server, monkeypatch, name, path):
    TextToSQL(shop, preset="standard").retrieve("warm")
    monkeypatch.setenv("SORGU_API_KEY", "key")
    hosts, resolve = set(), socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda h, *a, **k: hosts.add(h) or resolve(h, *a, **k)
    )
    answer = ask(shop, name, api_base=server.url)
    assert (rows(answer), answer.model.endswith("some-model")) == ([[3]], True)
    assert ([seen[0] for seen in server.seen], hosts) == ([path], {"127.0.0.1"})


def test_the_openai_key_does_not_go_to_another_servers_model(shop, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    ask(shop, "some-model", api_base=server.url)
    assert "canary" not in repr(server.seen)


def test_a_rate_limit_is_waited_out(shop, server):
    server.replies = [429, COUNT]
    assert rows(ask(shop, "m", api_base=server.url)) == [[3]]
    assert len(server.seen) == 2


def test_a_cut_off_reply_is_repaired(shop, server):
    server.replies = [Cut("SELECT id FROM customer WHERE id > 1"), COUNT]
    assert rows(ask(shop, "m", api_base=server.url)) == [[3]]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(401, "API key"), (429, "rate-limited"), (500, "HTTP 500"), (1.0, "in time")],
)
def test_a_failure_is_one_sentence_without_the_key(shop, server, reply, cause):
    server.replies = [reply]
    key = "sk-" + "canary"
    lm = dspy.LM("openai/m", "chat", api_base=server.url, api_key=key, timeout=0.2, num_retries=0)
    with pytest.raises(SorguError, match=cause) as caught:
        ask(shop, lm)
    assert key not in "".join(traceback.format_exception(caught.value))


def test_an_unreachable_server(shop, server):
    server.__exit__()
    lm = dspy.LM("openai/m", "chat", api_base=server.url, api_key="k", num_retries=0)
    with pytest.raises(SorguError, match="could not be reached"):
        ask(shop, lm)


def test_two_servers_with_one_model_name_share_no_answer(shop, server):
    ask(shop, "m", api_base=server.url)
    server.replies = ["SELECT 7"]
    assert rows(ask(shop, "m", api_base=server.url.replace("/v1", "/v2"))) == [[7]]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gpt", "provider/model"),
        ("local/missing.gguf", "no model file"),
        ("anthropic/x", "API key"),
    ],
)
def test_an_unusable_name(shop, name, cause):
    with pytest.raises(SorguError, match=cause):
        ask(shop, name)
