"""The DSPy engine that runs a model in this process."""

import logging
import threading
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import dspy
import numpy as np
from dspy.lm15 import Message, Request, Response, Usage
from rapidfuzz.distance import Prefix

from sorgu.errors import MissingExtraError, ModelError
from sorgu.models.beam import search
from sorgu.models.guide import Guide
from sorgu.models.sampling import sample
from sorgu.retrievers.shared import Shared

if TYPE_CHECKING:
    from sorgu.models.prefixes import Prefixes

WINDOW = 4096
MAX_TOKENS = 256
_BEAM_TOKENS = 100


class LocalEngine(Shared):
    """Loads its model on first use. Calls from several threads take turns."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.RLock()
        self._prefixes: Prefixes | None = None

    def load(self) -> "Prefixes":
        with self._lock:
            if not self._prefixes:
                from sorgu.models.model import Model
                from sorgu.models.prefixes import Prefixes
                from sorgu.models.weights import locate

                logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
                self._prefixes = Prefixes(Model(locate(self.name)), WINDOW)
            return self._prefixes

    def complete(self, request: Request) -> Response:
        system = request.system if isinstance(request.system, str) else ""
        messages = [("system", system)] * bool(system)
        messages += [(message.role, message.text or "") for message in request.messages]
        config = request.config
        options: dict[str, Any] = dict(config.extensions or {})
        plan, openings = options.get("guide"), options.get("openings", ())
        with self._lock:
            prefixes = self.load()
            prompt = prefixes.model.chat(messages)
            if len(prompt) >= WINDOW:
                raise ModelError(f"The prompt has {len(prompt)} tokens; the model reads {WINDOW}.")
            width = plan["width"] if plan else 1
            limit = min(config.max_tokens or MAX_TOKENS, (WINDOW - len(prompt)) // width)
            limit = min(limit, _BEAM_TOKENS) if plan else limit
            unasked = prefixes.model.chat([*messages[:-1], ("user", "")])
            prefix = prompt[: Prefix.similarity(prompt[:-1], unasked)]
            context = prefixes.context(
                options.get("topic", ""), prefix, len(prompt) + limit * width
            )
            reused = context.shared(prompt[:-1])
            prefixes.keep(context, prefix)
            logits = context.read(prompt)
            if plan:
                replies = search(
                    context, logits, Guide(plan), width=width, limit=limit, openings=openings
                )
            else:
                reply = sample(
                    context,
                    logits,
                    limit=limit,
                    temperature=config.temperature or 0.0,
                    # Seeded by the prompt, so that a run can be repeated.
                    chance=np.random.default_rng([config.seed or 0, *prompt]),
                    stop=config.stop,
                    openings=openings,
                )
                replies = [reply]
        reply = replies[0]
        return Response(
            id=None,
            model=request.model,
            message=Message.assistant(reply.text or " "),
            finish_reason="stop" if reply.complete else "length",
            usage=Usage(
                input_tokens=len(prompt), output_tokens=reply.tokens, cache_read_tokens=reused
            ),
            provider_data={"beams": [[each.text, each.logprob] for each in replies]}
            if plan
            else None,
        )


def local_lm(name: str | None = None) -> dspy.LM:
    """An embedded model by hub id or path; with no name, the default one."""
    if not find_spec("llama_cpp"):
        raise MissingExtraError("local", "The embedded model")
    engine = _engine(name)
    # No retries: a failure in this process would only happen again.
    return dspy.LM(f"local/{engine.name}", engine=engine, temperature=0.0, num_retries=0)


@cache
def _engine(name: str | None) -> LocalEngine:
    """One engine for each model, since a second copy would double the memory."""
    from sorgu.models.weights import default_model

    return LocalEngine(name) if name else _engine(default_model())
