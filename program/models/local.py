"""The DSPy engine that runs a model in this process."""

import logging
import threading
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import dspy
import numpy as np
from dspy.lm15 import Message, Request, Response, Usage

from sorgu.errors import MissingExtraError, ModelError
from sorgu.models.beam import search
from sorgu.models.guide import Guide
from sorgu.models.sampling import sample
from sorgu.retrievers.shared import Shared

if TYPE_CHECKING:
    from sorgu.models.runtime import Runtime

WINDOW = 4096
MAX_TOKENS = 256
_BEAM_TOKENS = 120


class LocalEngine(Shared):
    """Loads its model on first use. Calls from several threads take turns."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.RLock()
        self._runtime: Runtime | None = None

    def load(self) -> "Runtime":
        with self._lock:
            if not self._runtime:
                from sorgu.models.runtime import Runtime
                from sorgu.models.weights import locate

                logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
                self._runtime = Runtime(locate(self.name), WINDOW)
            return self._runtime

    def complete(self, request: Request) -> Response:
        system = request.system if isinstance(request.system, str) else ""
        messages = [("system", system)] * bool(system)
        messages += [(message.role, message.text or "") for message in request.messages]
        config = request.config
        options: dict[str, Any] = dict(config.extensions or {})
        with self._lock:
            runtime = self.load()
            prompt = runtime.chat(messages)
            if len(prompt) >= WINDOW:
                raise ModelError(f"The prompt has {len(prompt)} tokens; the model reads {WINDOW}.")
            logits, reused = runtime.read(prompt, topic=options.get("topic", ""))
            limit, room = config.max_tokens or MAX_TOKENS, WINDOW - len(prompt)
            openings = options.get("openings", ())
            if plan := options.get("guide"):
                width = plan["width"]
                limit = min(limit, _BEAM_TOKENS, room // width)
                replies = search(
                    runtime, logits, Guide(plan), width=width, limit=limit, openings=openings
                )
            else:
                reply = sample(
                    runtime,
                    logits,
                    limit=min(limit, room),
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
