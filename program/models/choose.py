"""Pick the model that answers."""

import os

import dspy

from sorgu.errors import InputError
from sorgu.models.batch import batch_lm
from sorgu.models.hosted import hosted_lm
from sorgu.models.local import LocalEngine, local_lm
from sorgu.retrievers.shared import Shared


class ModelChoice(Shared):
    """Settles on a model when one is first needed, so that retrieval alone loads none."""

    _chosen: dspy.BaseLM | None = None

    def __init__(self, lm: dspy.BaseLM | str | None, api_base: str | None) -> None:
        self._lm, self._api_base = lm, api_base

    def lm(self) -> dspy.BaseLM:
        chosen = self._chosen or choose_lm(self._lm, self._api_base)
        if self._lm:  # otherwise DSPy's setting may change between calls
            self._chosen = chosen
        return chosen

    def __getstate__(self) -> dict[str, None]:
        return {"_lm": None, "_api_base": None}  # a pickled model would hold its key


def choose_lm(lm: dspy.BaseLM | str | None = None, api_base: str | None = None) -> dspy.BaseLM:
    """`lm`, else the model configured in DSPy, else `SORGU_MODEL`, else the embedded default."""
    if api_base and isinstance(lm, dspy.BaseLM):  # the prompts would go to another address
        raise InputError("api_base= goes with a model's name: give a dspy.LM its own api_base.")
    configured = None if api_base else dspy.settings.lm
    lm = lm or configured or os.environ.get("SORGU_MODEL") or "local/"
    if isinstance(lm, dspy.BaseLM):
        return lm
    if not isinstance(lm, str):
        raise InputError(f"lm must be a dspy.LM or a model's name, not {type(lm).__name__}.")
    if not lm.startswith(("local/", "batch:")):
        return hosted_lm(lm, api_base)
    if api_base:
        raise InputError("An API address needs the name of the model that it serves.")
    if lm.startswith("batch:"):
        return batch_lm(lm.removeprefix("batch:"))
    return local_lm(lm.removeprefix("local/") or None)


def load_lm(lm: dspy.BaseLM) -> None:
    """Load an embedded model now, not on its first call."""
    if isinstance(getattr(lm, "engine", None), LocalEngine):
        lm.engine.load()
