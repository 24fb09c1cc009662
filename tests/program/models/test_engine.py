"""The embedded engine's control flow, on tiny random models in the real llama.cpp."""

import asyncio
import pickle
import threading
from dataclasses import replace

import dspy
import pytest
from dspy.lm15 import Config, Message, Request
from dspy.utils.exceptions import AdapterParseError

from sorgu.errors import CancelledError, ModelError
from sorgu.models.failures import model_errors
from sorgu.models.local import local_lm
from sorgu.models.profile import model_profile
from sorgu.progress import watching
from tests.program.models.tiny_models import CHATML, tiny_model

TABLES = "Schema: " + "sale(id, total) " * 20


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.setenv("SORGU_CACHE", str(tmp_path))

    def make(name="tiny", **options):
        return local_lm(tiny_model(tmp_path / f"{name}.gguf", **options)).copy(cache=False)

    return make


def ask(lm, text, system=None, tokens=20, **extensions):
    config = Config(max_tokens=tokens, extensions=extensions or None)
    with model_errors(lm):
        messages = (Message.user(text),)
        return lm(Request(model=lm.model, system=system, messages=messages, config=config))


def spelt(model, tokens):
    return b"".join(model._piece(token, special=True) for token in tokens).decode(errors="replace")


def test_a_profile_comes_from_the_header_and_loads_no_weights(tiny):
    lm = tiny(window=2048)
    profile = model_profile(lm)
    assert (profile.capable, profile.embedded, profile.window) == (False, True, 2048)
    assert model_profile(lm, window=100_000).window == 2048
    assert lm.engine._prefixes is None


def test_a_large_file_is_capable_and_has_room_for_a_long_query(tiny):
    lm = tiny(window=262_144)
    assert ask(lm, "q", tokens=None).usage.output_tokens == 256
    lm.engine._facts = replace(lm.engine.facts(), parameters=4_022_468_096)
    profile = model_profile(lm)
    assert (profile.capable, profile.window, profile.budget) == (True, 8192, 4000)
    assert ask(lm, "q", tokens=None).usage.output_tokens == profile.output_limit == 1024


def test_the_window_is_the_models_own(tiny):
    assert ask(tiny("long", window=16_384), "x" * 8300, tokens=1).usage.input_tokens > 8192
    with pytest.raises(ModelError, match="the model reads 1024") as caught:
        ask(tiny("short", window=1024), "x" * 1100)
    assert caught.value.code == "model_window"


@pytest.mark.parametrize("hybrid", [False, True])
def test_a_reply_does_not_depend_on_the_questions_before_it(tiny, hybrid):
    bare = "{{ messages[-1].content }}"  # a random model heeds little but the last few tokens
    lm, fresh = (tiny(name, hybrid=hybrid, template=bare) for name in ("used", "fresh"))
    assert lm.engine.load().model.can_rewind is not hybrid
    first = ask(lm, TABLES + "\nsale(id, total) sale", stable=TABLES)
    second = ask(lm, TABLES + "\nHow many?", stable=TABLES)
    assert first.text != second.text == ask(fresh, TABLES + "\nHow many?").text
    assert first.usage.cache_read_tokens == 0
    assert second.usage.cache_read_tokens >= len(TABLES)


def test_the_stable_text_is_read_from_disk_by_a_new_context(tiny):
    lm = tiny()
    ask(lm, TABLES + "\nOne?", stable=TABLES[8:], topic="one")
    again = ask(lm, TABLES + "\nTwo?", stable=TABLES[8:], topic="two")
    assert again.usage.cache_read_tokens >= len(TABLES)


@pytest.mark.parametrize("in_system", [False, True])
def test_demos_after_the_stable_text_write_no_new_file(tiny, tmp_path, in_system):
    lm = tiny()
    for demo in ("One?", "Two?"):
        first = demo if in_system else TABLES + demo
        request = Request(
            model=lm.model,
            system=TABLES if in_system else None,
            messages=(Message.user(first), Message.assistant("1"), Message.user("q")),
            config=Config(max_tokens=1, extensions={"stable": TABLES, "topic": demo}),
        )
        reply = lm(request)
    assert reply.usage.cache_read_tokens >= len(TABLES)
    assert len(list(tmp_path.glob("prefixes/*"))) == 1


@pytest.mark.parametrize(
    ("ending", "wanted"),
    [
        ("{% if enable_thinking is false %}off{% else %}<think>{% endif %}", "assistant\noff"),
        ("{{ '<think>\\n' }}", "<think>\n\n</think>\n\n"),
        ("<|start|>assistant", "<|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_a_template_leads_past_thinking(tiny, ending, wanted):
    model = tiny(template=CHATML + ending).engine.load().model
    assert spelt(model, model.chat([("user", "q")])).endswith(wanted)


def test_a_model_that_starts_to_think_unasked_is_led_past_it(tiny):
    lm = tiny(always="<think>")
    ask(lm, "q", tokens=1)
    prefixes = lm.engine.load()
    read = spelt(prefixes.model, prefixes.context("", [], 0).tokens)
    assert read.endswith("assistant\n<think>\n\n</think>\n\n")


def test_instructions_reach_a_model_whose_template_refuses_a_system_message(tiny):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    model = tiny(template=refusal + CHATML).engine.load().model
    prompt = spelt(model, model.chat([("system", "Be brief."), ("user", "q")]))
    assert prompt.startswith("<|im_start|>user\nBe brief.\n\nq<|im_end|>")


def test_a_file_that_is_no_model_is_named(tmp_path):
    (tmp_path / "page.gguf").write_text("<html>")
    with pytest.raises(ModelError, match=r"page\.gguf is not a GGUF model"):
        model_profile(local_lm(str(tmp_path / "page.gguf")))


def test_awaiting_and_streaming_give_the_same_reply(tiny):
    lm = tiny().copy(max_tokens=10)

    class Echo(dspy.Module):
        def forward(self):
            return dspy.Prediction(text=lm("q")[0])

        async def aforward(self):
            return dspy.Prediction(text=(await lm.acall("q"))[0])

    async def streamed(**options):
        return [chunk async for chunk in dspy.streamify(Echo(), **options)()]

    [wanted] = lm("q")
    assert asyncio.run(lm.acall("q")) == [wanted]
    for is_async in (False, True):
        *chunks, last = asyncio.run(streamed(is_async_program=is_async))
        assert chunks
        assert last.text == wanted


def test_a_pinned_model_is_saved_by_its_name(tiny):
    predictor = dspy.Predict("question -> answer")
    predictor.set_lm(tiny())
    predictor.lm.engine.load()
    predictor.save("saved.json")
    loaded = dspy.Predict("question -> answer")
    loaded.load("saved.json", allow_unsafe_lm_state=True)
    assert loaded.lm.engine is pickle.loads(pickle.dumps(predictor.lm)).engine
    assert loaded.lm.engine is predictor.lm.engine


def test_a_question_that_waits_for_its_turn_can_be_cancelled(tiny):
    lm, stop = tiny(), threading.Event()
    holder = threading.Thread(target=lm.engine._lock.acquire)  # it never lets go
    holder.start()
    holder.join()
    stop.set()
    with pytest.raises(CancelledError), watching(print, stop):
        ask(lm, "q")


@pytest.mark.parametrize("adapter", [dspy.ChatAdapter(), dspy.JSONAdapter(), dspy.XMLAdapter()])
def test_a_stock_adapter_reaches_the_model(tiny, adapter):
    lm = tiny().copy(max_tokens=5)
    with dspy.context(lm=lm, adapter=adapter), pytest.raises(AdapterParseError):
        dspy.Predict("question -> answer")(question="q")  # random weights follow no format
    assert lm.history[0]["response"].usage.output_tokens == 5
