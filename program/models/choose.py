"""Pick the model that answers, and explain its failures."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import dspy
from dspy.utils import exceptions

from sorgu.errors import InputError, ModelError, SorguError
from sorgu.models.local import WINDOW, LocalEngine, local_lm
from sorgu.retrievers.shared import Shared

# Otherwise DSPy fetches a price list from GitHub, even for a server on this machine.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "true")

HOSTED_WINDOW = 32_000
TIMEOUT = 120

_CAUSES = {
    exceptions.LMAuthError: "refused the API key, or has none: check the provider's key variable",
    exceptions.LMNotConfiguredError: "has no API key: set the provider's key variable",
    exceptions.LMBillingError: "refused the request: check the account's billing",
    exceptions.LMRateLimitError: "is still rate-limited after several tries: ask again later",
    exceptions.LMTimeoutError: "did not reply in time",
    exceptions.LMTransportError: "could not be reached: check its address and that it is running",
    exceptions.ContextWindowExceededError: "cannot read a prompt this long",
    exceptions.LMUnsupportedModelError: "is unknown to its provider: check the name",
}


class ModelChoice(Shared):
    """Settles on a model when one is first needed, so that retrieval alone loads none."""

    def __init__(self, lm: dspy.BaseLM | str | None, api_base: str | None) -> None:
        self._lm, self._api_base = lm, api_base

    def lm(self) -> dspy.BaseLM:
        chosen = choose_lm(self._lm, self._api_base)
        if self._lm:  # otherwise DSPy's setting may change between calls
            self._lm = chosen
        return chosen

    def __getstate__(self) -> dict[str, None]:
        return {"_lm": None, "_api_base": None}  # a pickled model would hold its key


def choose_lm(lm: dspy.BaseLM | str | None = None, api_base: str | None = None) -> dspy.BaseLM:
    """`lm`, else the model configured in DSPy, else `SORGU_MODEL`, else the embedded default."""
    lm = lm or dspy.settings.lm or os.environ.get("SORGU_MODEL")
    if isinstance(lm, dspy.BaseLM):
        return lm
    if lm is not None and not isinstance(lm, str):
        raise InputError(f"lm must be a dspy.LM or a model's name, not {type(lm).__name__}.")
    if api_base and (not lm or lm.startswith("local/")):
        raise InputError("An API address needs the name of the model that it serves.")
    if not lm or lm.startswith("local/"):
        return local_lm(lm and lm.removeprefix("local/"))
    if not api_base and not re.fullmatch(r"[\w.-]+/.+", lm):
        raise InputError(f"Name the model as provider/model or local/<hub id or path>, not {lm!r}.")
    if not api_base:
        return dspy.LM(lm, timeout=TIMEOUT)
    # DSPy's cache ignores the address, so two servers' models of one name would share answers.
    options = {"api_base": api_base, "cache": False, "timeout": TIMEOUT}
    key = os.environ.get("SORGU_API_KEY")
    if lm.startswith(("anthropic/", "gemini/", "ollama/", "ollama_chat/")):
        return dspy.LM(lm, api_key=key, **options)
    # OPENAI_API_KEY goes to another server only when the name asks for OpenAI.
    key = key or (lm.startswith("openai/") and os.environ.get("OPENAI_API_KEY")) or "none"
    return dspy.LM(f"openai/{lm.removeprefix('openai/')}", "chat", api_key=key, **options)


def is_local(lm: dspy.BaseLM) -> bool:
    return isinstance(getattr(lm, "engine", None), LocalEngine)


def window(lm: dspy.BaseLM) -> int:
    """How many tokens a prompt and its reply may take. Self-hosted servers default to few."""
    small = lm.model.startswith(("local/", "ollama")) or lm.kwargs.get("api_base")
    return WINDOW if small else HOSTED_WINDOW


@contextmanager
def model_errors(lm: dspy.BaseLM) -> Iterator[None]:
    """Raise one plain sentence. The provider's own text is left out: it may repeat a key."""
    try:
        yield
    except exceptions.LMError as error:
        if isinstance(error.__cause__, SorguError):
            raise error.__cause__ from None
        status = f"HTTP {error.status}" if error.status else type(error).__name__
        cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
        if isinstance(error, exceptions.LMTransportError) and "timed out" in str(error):
            cause = _CAUSES[exceptions.LMTimeoutError]
        raise ModelError(f"The model {lm.model} {cause or f'failed with {status}'}.") from None
    except ImportError:  # DSPy hands providers that it does not know to litellm
        raise ModelError(
            f"The model {lm.model} has an unknown provider: check the name, or install litellm."
        ) from None


def load_lm(lm: dspy.BaseLM) -> None:
    """Load an embedded model now, not on its first call."""
    if is_local(lm):
        lm.engine.load()
