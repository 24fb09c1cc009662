"""Turn a model's failure into one sentence that names its cause, and a code for programs."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import dspy
from dspy.utils import exceptions

from sorgu.errors import ModelError, SorguError

CAUSES = {
    "model_key": "refused the API key, or has none: check the provider's key variable",
    "model_billing": "refused the request: check the account's billing",
    "model_rate_limit": "is still rate-limited after several tries: ask again later",
    "model_timeout": "did not reply in time",
    "model_unreachable": "could not be reached: check its address and that it is running",
    "model_window": "cannot read a prompt this long",
    "model_unknown": "is unknown to its provider: check its name and its address",
}
_CODES = {
    exceptions.LMAuthError: "model_key",
    exceptions.LMNotConfiguredError: "model_key",
    exceptions.LMBillingError: "model_billing",
    exceptions.LMRateLimitError: "model_rate_limit",
    exceptions.LMTimeoutError: "model_timeout",
    exceptions.LMTransportError: "model_unreachable",
    exceptions.ContextWindowExceededError: "model_window",
    exceptions.LMUnsupportedModelError: "model_unknown",
}

_QUOTED_CHARACTERS = 240
_SHORTEST_SECRET = 6  # a shorter value, such as the placeholder "none", is also a plain word
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET")
_KEY_SHAPES = re.compile(r"(?:Bearer|Basic) \S+|\bsk-\S+|(?=[\w-]*\d)[\w-]{32,}")


class ModelFailedError(ModelError):
    """`code` names the cause, and stays the same when the sentence is reworded."""

    def __init__(self, message: str, code: str = "model_failed") -> None:
        super().__init__(message)
        self.code = code


def failure(model: str, code: str) -> ModelFailedError:
    """The error for one of `CAUSES`."""
    return ModelFailedError(f"The model {model} {CAUSES[code]}.", code)


@contextmanager
def model_errors(lm: dspy.BaseLM) -> Iterator[None]:
    """Raise sorgu's error in place of DSPy's, whose text and traceback may repeat a key."""
    try:
        yield
    except exceptions.LMError as error:
        if isinstance(error.__cause__, SorguError):
            raise error.__cause__ from None
        raise _explained(error, lm) from None
    except ImportError:  # DSPy hands providers and options that it does not know to litellm
        raise ModelFailedError(
            f"The model {lm.model} has an unknown provider: check the name, or install litellm.",
            "model_unknown",
        ) from None


def _explained(error: exceptions.LMError, lm: dspy.BaseLM) -> ModelFailedError:
    if isinstance(error, exceptions.LMTransportError) and "timed out" in str(error):
        return failure(lm.model, "model_timeout")
    if error.status == 404:
        return failure(lm.model, "model_unknown")
    if "exceeds the available context size" in error.message:  # as llama-server words it
        return failure(lm.model, "model_window")
    for kind, code in _CODES.items():
        if isinstance(error, kind):
            return failure(lm.model, code)
    if isinstance(error, exceptions.LMInvalidRequestError):
        headers = (lm.kwargs.get("extra_headers") or {}) | (lm.kwargs.get("headers") or {})
        reason = quotable(error.message, lm.kwargs.get("api_key"), *headers.values())
        return ModelFailedError(
            f"The model {lm.model} refused the request: {reason}.", "model_request"
        )
    status = f"HTTP {error.status}" if error.status else type(error).__name__
    return ModelFailedError(f"The model {lm.model} failed with {status}.")


def quotable(text: str, *keys: object) -> str:
    """A provider's own words on one line, without `keys` or anything else that may be a key."""
    variables = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    for secret in (*keys, *variables):
        if isinstance(secret, str) and len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[key]")
    first_paragraph = " ".join(text.strip().split("\n\n")[0].split())
    return _KEY_SHAPES.sub("[key]", first_paragraph)[:_QUOTED_CHARACTERS].rstrip(". ")
