"""What the rest of sorgu needs to know of a model: its size, its window and what it accepts."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import dspy
from dspy.clients.model_metadata import model_info

from sorgu.errors import InputError
from sorgu.models.batch import BatchEngine
from sorgu.models.facts import ModelFacts
from sorgu.models.hosted import OLLAMA, server_of, wait_seconds
from sorgu.models.local import CPU_WINDOW, LocalEngine, reply_limit
from sorgu.models.servers import OLLAMA_WINDOW, NotReadyError, served_facts

UNKNOWN_WINDOW = 32_000
SMALLEST_WINDOW = 1024

_LONGEST_REPLY = 4096  # with room for a model that thinks first
_REPLY_SHARE = 0.25  # of the window
_DESCRIPTION_SHARE = 0.6  # of the rest; instructions, demos and history need what remains

# The most that a database's description takes, unless the user states a window.
_HOSTED_BUDGET = 12_000
_CPU_BUDGET = 4000  # a CPU reads this once for each database, in about a minute
_SMALL_BUDGET = 1638  # a small model loses its way in more

log = logging.getLogger("sorgu")


@dataclass(frozen=True, kw_only=True)
class ModelProfile:
    """Size, transport and window are independent. Lengths are in tokens."""

    capable: bool  # it has 3B parameters or more, or its size is unknown
    window: int  # for a prompt and its reply together
    output_limit: int  # the part of the window to leave for the reply
    budget: int  # for a database's description, by the adapter's high estimate
    embedded: bool  # it runs in this process, and takes the extensions of `LocalEngine`
    takes_temperature: bool  # false for a hosted model, unless the user gave it one
    options: Mapping[str, Any]  # to send with each request, under the predictor's own
    wait: float  # seconds for a reply over HTTP, retries included
    cut_at: int | None  # where its server cuts a prompt in silence, if it does


def model_profile(lm: dspy.BaseLM, window: int | None = None) -> ModelProfile:
    """The profile of `lm`. Its file or its server is asked once, and no weights are loaded here.

    `window` replaces the model's own and lifts the cap on `budget`. It cannot pass what an
    embedded model was trained for, nor what Ollama would cut.
    """
    if window is not None and (not isinstance(window, int) or window < SMALLEST_WINDOW):
        raise InputError(f"window must be {SMALLEST_WINDOW} tokens or more, not {window!r}.")
    embedded = isinstance(getattr(lm, "engine", None), LocalEngine)
    facts = lm.engine.facts() if embedded else _remote_facts(lm)
    tokens = _window(lm.model, facts, window, embedded=embedded)

    longest_reply = reply_limit(facts) if embedded else _LONGEST_REPLY
    output_limit = min(longest_reply, int(tokens * _REPLY_SHARE))
    budget = int((tokens - output_limit) * _DESCRIPTION_SHARE)
    if window is None:
        budget = min(budget, _budget_cap(facts, embedded=embedded))

    return ModelProfile(
        capable=facts.capable,
        window=tokens,
        output_limit=output_limit,
        budget=budget,
        embedded=embedded,
        takes_temperature=_takes_temperature(lm, facts),
        options=_options(lm, facts, output_limit),
        wait=_wait(lm, facts),
        cut_at=facts.window if facts.cuts_prompts else None,
    )


def _window(model: str, facts: ModelFacts, stated: int | None, *, embedded: bool) -> int:
    if stated is None:
        window = facts.window or UNKNOWN_WINDOW
        return min(window, CPU_WINDOW) if embedded else window
    if facts.window and stated > facts.window and (embedded or facts.cuts_prompts):
        _warn_of_window(model, facts.window, stated)
        return facts.window
    return stated


@cache
def _warn_of_window(model: str, window: int, stated: int) -> None:
    log.warning("%s runs with a window of %d tokens, so %d cannot be used.", model, window, stated)


def _budget_cap(facts: ModelFacts, *, embedded: bool) -> int:
    if not facts.capable:
        return _SMALL_BUDGET
    return _CPU_BUDGET if embedded else _HOSTED_BUDGET


def _options(lm: dspy.BaseLM, facts: ModelFacts, output_limit: int) -> dict[str, Any]:
    """What the user set on the LM is left alone."""
    options: dict[str, Any] = {}
    if _takes_temperature(lm, facts) and lm.kwargs.get("temperature") is None:
        options["temperature"] = 0.0
    if not facts.capable and not lm.kwargs.get("max_tokens"):
        options["max_tokens"] = output_limit  # a small model may repeat itself without end
    return options


def _takes_temperature(lm: dspy.BaseLM, facts: ModelFacts) -> bool:
    """Many hosted models refuse one, and no list of them stays true."""
    if facts.self_hosted:
        return True
    if "max_completion_tokens" in lm.kwargs:  # DSPy's mark of a model whose temperature is fixed
        return False
    is_hosted = isinstance(getattr(lm, "engine", None), str | BatchEngine)
    return lm.kwargs.get("temperature") is not None or not is_hosted


def _wait(lm: dspy.BaseLM, facts: ModelFacts) -> float:
    """A longer `timeout` on the user's own LM is respected."""
    seconds = wait_seconds(self_hosted=facts.self_hosted)
    timeout = lm.kwargs.get("timeout")
    return max(seconds, timeout) if isinstance(timeout, int | float) else seconds


def _remote_facts(lm: dspy.BaseLM) -> ModelFacts:
    if not isinstance(getattr(lm, "engine", None), str):
        return ModelFacts()  # batch files, or the user's own engine
    provider, _, name = lm.model.partition("/")
    facts = ModelFacts()
    if server := server_of(lm):
        try:
            facts = served_facts(server, name)
        except NotReadyError:
            log.debug("The server of %s did not describe it.", lm.model)
    if facts.window or facts.self_hosted:
        return facts
    if provider in OLLAMA:
        return ModelFacts(window=OLLAMA_WINDOW, self_hosted=True, cuts_prompts=True)
    return ModelFacts(window=_listed_window(provider, name), self_hosted=provider == "hosted_vllm")


@cache
def _listed_window(provider: str, name: str) -> int | None:
    """DSPy goes through its whole list for a model that is not in it, which takes a millisecond."""
    return model_info(provider, name, namespaces=(provider,)).get("max_input_tokens")
