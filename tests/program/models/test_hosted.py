"""Hosted models over real HTTP, against a mock on loopback."""

import socket
import threading
import time
import traceback

import dspy
import pytest
from dspy.lm15 import Config, Message, Request

from sorgu import SorguError, TextToSQL
from sorgu.errors import CancelledError
from sorgu.models.calling import call_model
from sorgu.models.choose import choose_lm
from sorgu.models.profile import model_profile
from sorgu.progress import watching
from tests.chat_server import completion
from tests.support import Cut, rows

COUNT = "SELECT count(*) FROM customer"
TOO_LONG = "request (6174 tokens) exceeds the available context size (3072 tokens)"
CHAT = "/v1/chat/completions"


def ask(lm):
    profile = model_profile(lm)
    request = Request(
        model=lm.model, messages=(Message.user("Count them."),), config=Config(**profile.options)
    )
    return call_model(lm, profile, lambda lm: lm(request)).text


def root(server):
    return server.url.removesuffix("/v1")


def lists(server, *entries):
    server.pages["/v1/models"] = {"data": list(entries)}


def as_ollama(server, parameters=1_711_376_384, window=4096):
    lists(server, {"id": "m:latest", "owned_by": "library"})
    details = {"general.parameter_count": parameters, "llama.context_length": 131_072}
    server.pages |= {
        "/api/version": {"version": "0.24.0"},
        "/api/show": {"model_info": details},
        "/api/generate": {"done_reason": "load"},
        "/api/ps": {"models": [{"name": "m:latest", "context_length": window}]},
    }


@pytest.mark.parametrize(
    ("name", "path", "sent"),
    [
        ("m", CHAT, "m"),
        ("openai/m", CHAT, "m"),
        ("some-org/m", CHAT, "some-org/m"),
        ("openai/gpt-oss-20b", CHAT, "openai/gpt-oss-20b"),
        ("hosted_vllm/some-org/m", CHAT, "some-org/m"),
        ("ollama/m:7b", CHAT, "m:7b"),
        ("ollama_chat/m", CHAT, "m"),
        ("azure/m", "/openai/v1/chat/completions", "m"),
        ("anthropic/m", "/v1/messages", "m"),
        ("gemini/m", "/v1beta/models/m:generateContent", None),
    ],
)
def test_a_server_gets_the_name_that_it_expects(server, monkeypatch, name, path, sent):
    monkeypatch.setenv("SORGU_API_KEY", "key")
    hosts, resolve = set(), socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda h, *a, **k: hosts.add(h) or resolve(h, *a, **k)
    )
    assert ask(choose_lm(name, root(server))) == COUNT
    [(asked, _, body)] = server.seen
    assert (asked, body.get("model"), hosts) == (path, sent, {"127.0.0.1"})


@pytest.mark.parametrize("name", ["openai/gpt-5", "anthropic/claude", "azure/sales"])
def test_a_gateway_that_lists_the_prefix_gets_it(server, monkeypatch, name):
    monkeypatch.setenv("SORGU_API_KEY", "key")
    lists(server, {"id": name})
    ask(choose_lm(name, server.url))
    assert [(path, body["model"]) for path, _, body in server.seen] == [(CHAT, name)]


@pytest.mark.parametrize("name", ["ollama/m", "anthropic/m", "hosted_vllm/m"])
def test_a_server_of_ones_own_needs_no_key(server, name):
    assert ask(choose_lm(name, server.url)) == COUNT


@pytest.mark.parametrize("form", ["{}/", "{}/v1/", "{}/v1/chat/completions"])
def test_an_address_as_people_paste_it(server, form):
    ask(choose_lm("m", form.format(root(server).removeprefix("http://"))))
    assert server.seen[0][0] == CHAT


@pytest.mark.parametrize("host", ["127.0.0.1:{}", "0.0.0.0:{}", ":{}", "http://127.0.0.1:{}/"])
def test_ollama_host_is_heeded(server, monkeypatch, host):
    monkeypatch.setenv("OLLAMA_HOST", host.format(server.server_port))
    assert ask(choose_lm("ollama/m")) == COUNT


@pytest.mark.parametrize("name", ["some-model", "openai/gpt-oss-20b"])
def test_the_openai_key_does_not_go_to_another_servers_model(server, monkeypatch, name):
    monkeypatch.setenv("OPENAI_API_KEY", "canary")
    ask(choose_lm(name, server.url))
    assert "canary" not in repr([server.seen, server.looked_up])


@pytest.mark.parametrize("name", ["openai/gpt-4o", "anthropic/claude", "azure/sales", "other"])
def test_a_hosted_model_gets_no_temperature(server, monkeypatch, name):
    monkeypatch.setenv("SORGU_API_KEY", "key")
    lm = choose_lm(name, root(server))
    ask(lm)
    assert "temperature" not in server.seen[0][2]
    assert not model_profile(lm).takes_temperature
    assert model_profile(lm.copy(temperature=0.3)).takes_temperature


def test_a_window_is_the_models_or_the_users(server):
    assert model_profile(choose_lm("openai/gpt-4o", server.url)).window == 128_000
    unknown = choose_lm("m", server.url)
    profile = model_profile(unknown)
    assert (profile.capable, profile.window, profile.budget) == (True, 32_000, 12_000)
    assert model_profile(unknown, window=4096).budget < 2048
    assert model_profile(unknown, window=200_000).budget > 100_000
    with pytest.raises(SorguError, match="window must be"):
        model_profile(unknown, window=32)


def test_vllm_is_asked_once_for_its_window(server):
    lists(server, {"id": "org/m", "owned_by": "vllm", "max_model_len": 16_384})
    for _ in range(2):
        profile = model_profile(choose_lm("org/m", server.url))
    assert (profile.capable, profile.window, profile.options) == (True, 16_384, {"temperature": 0})
    assert len(server.looked_up) == 1


def test_llama_server_is_asked_again_once_it_has_loaded(server):
    server.pages["/v1/models"] = 503
    lm = choose_lm("any", server.url)
    assert model_profile(lm).capable
    lists(server, {"id": "m.gguf", "owned_by": "llamacpp", "meta": {"n_params": 1_700_000_000}})
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 2048}}
    profile = model_profile(lm)
    assert (profile.capable, profile.window, profile.embedded) == (False, 2048, False)


@pytest.mark.parametrize("name", ["m", "ollama/m"])
def test_ollamas_window_is_the_one_that_it_runs_with(server, name):
    as_ollama(server, parameters=8_000_000_000, window=8192)
    lm = choose_lm(name, server.url)
    assert (model_profile(lm).capable, model_profile(lm).window) == (True, 8192)
    assert model_profile(lm, window=100_000).window == 8192


def test_ollama_is_asked_again_once_the_model_is_pulled(server):
    server.pages |= {"/api/version": {"version": "0.24.0"}, "/api/show": 404}
    lm = choose_lm("ollama/m", server.url)
    assert model_profile(lm).capable
    as_ollama(server)
    assert not model_profile(lm).capable


def test_a_prompt_that_ollama_cut_is_an_error(server):
    as_ollama(server)
    usage = {"usage": {"prompt_tokens": 4096, "completion_tokens": 5}}
    server.replies = [(200, completion(CHAT, COUNT) | usage)]
    with pytest.raises(SorguError, match="OLLAMA_CONTEXT_LENGTH"):
        ask(choose_lm("ollama/m", server.url))


def test_a_rate_limit_is_waited_out_and_the_history_is_kept(server):
    server.replies = [429, COUNT]
    lm = choose_lm("m", server.url)
    assert (ask(lm), len(server.seen), len(lm.history), lm.num_retries) == (COUNT, 2, 1, 3)


def test_a_cut_off_reply_is_repaired(shop, server):
    server.replies = [Cut("SELECT id FROM customer WHERE id > 1"), COUNT]
    program = TextToSQL(shop, lm="m", api_base=server.url, preset="standard")
    assert rows(program("How many customers are there?")) == [[3]]


@pytest.mark.parametrize(
    ("reply", "cause", "code"),
    [
        (401, "API key", "model_key"),
        (429, "rate-limited", "model_rate_limit"),
        (404, "name and its address", "model_unknown"),
        (400, "refused the request: Refused", "model_request"),
        ((400, {"error": {"message": "No top_p for canary!"}}), "No top_p", "model_request"),
        ((400, {"error": {"message": TOO_LONG}}), "this long", "model_window"),
        (500, "HTTP 500", "model_failed"),
        (1.0, "in time", "model_timeout"),
    ],
)
def test_a_failure_is_one_sentence_without_the_key(server, reply, cause, code):
    server.replies = [reply]
    key, seconds = "can" + "ary!", 0.2 if reply == 1.0 else 30
    lm = dspy.LM(
        "openai/m", "chat", api_base=server.url, api_key=key, timeout=seconds, num_retries=0
    )
    with pytest.raises(SorguError, match=cause) as caught:
        ask(lm)
    assert caught.value.code == code
    assert key not in "".join(traceback.format_exception(caught.value))


def test_an_unreachable_server(server):
    server.__exit__()
    lm = dspy.LM("openai/m", "chat", api_base=server.url, api_key="k", num_retries=0)
    with pytest.raises(SorguError, match="could not be reached"):
        ask(lm)


def test_a_hung_model_is_given_up(server, monkeypatch):
    monkeypatch.setenv("SORGU_TIMEOUT", "0.3")
    server.replies = [30.0]
    with pytest.raises(SorguError, match="SORGU_TIMEOUT"):
        ask(choose_lm("m", server.url))


def test_a_cancel_frees_the_caller_and_nothing_is_sent_again(server):
    stop, freed = threading.Event(), threading.Event()

    def hang(_):
        stop.set()
        freed.wait(30)
        return 503

    server.replies = [hang, COUNT]
    with pytest.raises(CancelledError), watching(print, stop):
        ask(choose_lm("m", server.url))
    freed.set()
    time.sleep(0.3)
    assert len(server.seen) == 1


def test_two_servers_with_one_model_name_share_no_answer(server):
    ask(choose_lm("m", server.url))
    server.replies = ["SELECT 7"]
    assert ask(choose_lm("m", server.url.replace("/v1", "/v2"))) == "SELECT 7"


@pytest.mark.parametrize(
    ("name", "address", "cause"),
    [
        ("gpt", None, "provider/model"),
        ("local/missing.gguf", None, "no model file"),
        ("anthropic/x", None, "API key"),
        ("m", "ftp://127.0.0.1", "must be a URL"),
        ("m", "127.0.0.1:port", "must be a URL"),
        ("batch:", None, "batch:FOLDER"),
    ],
)
def test_an_unusable_name(name, address, cause):
    with pytest.raises(SorguError, match=cause):
        ask(choose_lm(name, address))


def test_a_server_that_does_not_describe_itself_is_not_asked_at_every_step(shop, server):
    server.pages["/v1/models"] = 503
    program = TextToSQL(shop, lm="m", api_base=server.url)
    assert rows(program("How many customers are there?")) == [[3]]
    assert len(server.looked_up) <= 2


def test_an_address_beside_a_dspy_lm_is_not_passed_over(shop, server):
    lm = dspy.LM("openai/m", "chat", api_base=server.url, api_key="k")
    with pytest.raises(SorguError, match="its own api_base"):
        TextToSQL(shop, lm=lm, api_base=f"{root(server)}/v2")("How many customers are there?")
    with dspy.context(lm=lm), pytest.raises(SorguError, match="needs the name"):
        TextToSQL(shop, api_base=f"{root(server)}/v2")("How many customers are there?")
    assert not server.seen
