"""Wait for a model no longer than a limit, and no longer than the question is wanted."""

import contextvars
import copy
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import dspy
from dspy.lm15 import Response
from dspy.utils.callback import BaseCallback

from sorgu.models.failures import ModelFailedError, model_errors
from sorgu.models.profile import ModelProfile
from sorgu.progress import checkpoint

_CANCEL_SECONDS = 0.1  # between looks at whether the question was cancelled

Result = TypeVar("Result")


def call_model(
    lm: dspy.BaseLM, profile: ModelProfile, call: Callable[[dspy.BaseLM], Result]
) -> Result:
    """Run `call`, which must ask the model that it is given, and raise only sorgu's errors.

    For example: `call_model(lm, profile, lambda lm: predictor(question=question, lm=lm))`.
    """
    checkpoint()
    with model_errors(lm):
        if profile.embedded:  # it looks for a cancel itself, between tokens
            return call(lm)
        if not isinstance(getattr(lm, "engine", None), str):  # its own engine, its own limits
            return _unless_abandoned(lambda: call(lm), lm.model, seconds=float("inf"))
        return _call_over_http(lm, profile, call)


def _call_over_http(
    lm: dspy.BaseLM, profile: ModelProfile, call: Callable[[dspy.BaseLM], Result]
) -> Result:
    usage = _LongestPrompt()
    borrowed = copy.copy(lm)  # it shares the history and the connections
    borrowed.callbacks = [*lm.callbacks, usage]
    try:
        result = _unless_abandoned(lambda: call(borrowed), lm.model, profile.wait)
    finally:
        borrowed.num_retries = 0  # so that an abandoned call is not sent, and paid for, again
    if profile.cut_at and usage.tokens >= profile.cut_at:
        raise ModelFailedError(
            f"Ollama cut the prompt at the {profile.cut_at} tokens that it gives "
            f"{lm.model}: start it with a larger OLLAMA_CONTEXT_LENGTH.",
            "model_window",
        )
    return result


def _unless_abandoned(work: Callable[[], Result], model: str, seconds: float) -> Result:
    """Do `work` in a thread, since nothing can interrupt a blocked socket from outside."""
    if dspy.settings.send_stream is not None:  # chunks can be sent only from DSPy's own thread
        return work()
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # A daemon, which an executor's threads are not, lets the process end while a model hangs.
    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    deadline = time.monotonic() + seconds
    while not wait([outcome], _CANCEL_SECONDS).done:
        checkpoint()
        if time.monotonic() > deadline:
            raise ModelFailedError(
                f"The model {model} did not reply in time: set SORGU_TIMEOUT to wait longer "
                f"than {seconds:g} seconds.",
                "model_timeout",
            )
    return outcome.result()


class _LongestPrompt(BaseCallback):
    """The most tokens that the server says it read, whichever adapter made the requests."""

    tokens = 0

    def on_lm_end(self, call_id: str, outputs: Any, exception: Exception | None = None) -> None:
        if isinstance(outputs, Response):
            self.tokens = max(self.tokens, outputs.usage.input_tokens or 0)
