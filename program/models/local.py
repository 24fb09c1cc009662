"""The DSPy engine that runs a model in this process."""

import logging
import threading
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import dspy
import numpy as np
from dspy.lm15 import Message, Request, Response, TextPart, Usage
from rapidfuzz.distance import Prefix

from sorgu.errors import MissingExtraError
from sorgu.models.engines import AsyncEngine, Engine
from sorgu.models.facts import ModelFacts
from sorgu.models.failures import ModelFailedError
from sorgu.models.sampling import sample
from sorgu.progress import checkpoint

if TYPE_CHECKING:
    from sorgu.models.context import Context
    from sorgu.models.model import Model
    from sorgu.models.prefixes import Prefixes

CPU_WINDOW = 8192  # each token takes up to 0.2 MB of memory

_CAPABLE_REPLY = 1024
_SMALL_REPLY = 256
_OTHER_TEXT = "\x1f"  # a control character, so two prompts part where one has it
_TURN_SECONDS = 0.1  # between looks at whether a waiting question was cancelled

# Without a level of its own, this logger prints all that llama.cpp says.
logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)


class LocalEngine(Engine):
    """Loads its model on first use. Calls from several threads take turns.

    A request may carry these in `config.extensions`:

    - `topic`: requests of one topic share a context, so what they begin with is read once.
    - `stable`: a text in any message. The prompt up to its end seldom changes, and is kept on
      disk. Without it, all that comes before the last message is kept.
    - `openings`: the reply starts with the likeliest of these texts.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._lock = threading.RLock()
        self._facts: ModelFacts | None = None
        self._prefixes: Prefixes | None = None

    def facts(self) -> ModelFacts:
        """Fetches the model's file if need be, but loads no weights."""
        if not self._facts:
            from sorgu.models.model import file_facts
            from sorgu.models.weights import locate

            self._facts = file_facts(locate(self.name))
        return self._facts

    def load(self) -> "Prefixes":
        with self._lock:
            if not self._prefixes:
                from sorgu.models.model import Model
                from sorgu.models.prefixes import Prefixes
                from sorgu.models.weights import locate

                self._prefixes = Prefixes(Model(locate(self.name)), CPU_WINDOW)
            return self._prefixes

    def complete(self, request: Request) -> Response:
        while not self._lock.acquire(timeout=_TURN_SECONDS):
            checkpoint()
        try:
            return self._complete(request)
        finally:
            self._lock.release()

    def _complete(self, request: Request) -> Response:
        prefixes = self.load()
        model = prefixes.model
        options: dict[str, Any] = dict(request.config.extensions or {})

        messages = _messages(request)
        prompt = model.chat(messages)
        limit = self._token_limit(request, len(prompt))
        prefix = _lasting_prefix(model, messages, prompt, options.get("stable", ""))
        room = len(prompt) + len(model.empty_thought) + limit
        context = prefixes.context(options.get("topic", ""), prefix, room)
        reused = context.shared(prompt[:-1])
        prefixes.keep(context, prefix)
        logits = _past_thinking(context, context.read(prompt))

        reply = sample(
            context,
            logits,
            limit=limit,
            temperature=request.config.temperature or 0.0,
            # Seeded by the prompt, so that a run can be repeated.
            chance=np.random.default_rng([request.config.seed or 0, *prompt]),
            stop=request.config.stop,
            openings=options.get("openings", ()),
        )
        usage = Usage(
            input_tokens=len(prompt), output_tokens=reply.tokens, cache_read_tokens=reused
        )
        return Response(
            id=None,
            model=request.model,
            message=Message.assistant(reply.text or " "),
            finish_reason="stop" if reply.complete else "length",
            usage=usage,
        )

    def _token_limit(self, request: Request, prompt_tokens: int) -> int:
        """The most tokens that the reply may take."""
        facts = self.facts()
        window = facts.window or CPU_WINDOW
        room = window - prompt_tokens
        if room < 1:
            raise ModelFailedError(
                f"The prompt has {prompt_tokens} tokens; the model reads {window}.", "model_window"
            )
        return min(request.config.max_tokens or reply_limit(facts), room)


class AsyncLocalEngine(AsyncEngine):
    wraps = LocalEngine


def reply_limit(facts: ModelFacts) -> int:
    """A capable model writes long queries. A small one that goes on is repeating itself."""
    return _CAPABLE_REPLY if facts.capable else _SMALL_REPLY


def local_lm(name: str | None = None) -> dspy.LM:
    """An embedded model by hub id or path; with no name, the default one."""
    if not find_spec("llama_cpp"):
        raise MissingExtraError("local", "The embedded model")
    engine = LocalEngine.named(name or _default_name())
    return dspy.LM(
        f"local/{engine.name}",
        engine=engine,
        async_engine=AsyncLocalEngine(engine),
        temperature=0.0,
        num_retries=0,  # a failure in this process would only happen again
    )


@cache
def _default_name() -> str:
    from sorgu.models.weights import default_model  # the hub's client is slow to import

    return default_model()


def _messages(request: Request) -> list[tuple[str, str]]:
    messages = [(message.role, message.text or "") for message in request.messages]
    system = request.system or ""
    if not isinstance(system, str):
        system = "".join(part.text for part in system if isinstance(part, TextPart))
    return [("system", system), *messages] if system else messages


def _lasting_prefix(
    model: "Model", messages: list[tuple[str, str]], prompt: list[int], stable: str
) -> list[int]:
    """The start of `prompt` that the next question's will share."""
    lasting = [*messages[:-1], (messages[-1][0], "")]
    for place, (role, text) in enumerate(messages):
        if stable and stable in text:
            # The later messages stay, since a template may refuse a conversation without them.
            cut = (role, text[: text.index(stable) + len(stable)] + _OTHER_TEXT)
            lasting = [*messages[:place], cut, *messages[place + 1 :]]
            break
    unasked = model.chat(lasting)
    return prompt[: Prefix.similarity(prompt[:-1], unasked)]


def _past_thinking(context: "Context", logits: np.ndarray) -> np.ndarray:
    """Some models start to think whatever their template says, which takes a CPU minutes."""
    thought = context.model.empty_thought
    if thought and logits.argmax() == thought[0]:
        return context.extend(thought, outputs=1)[0]
    return logits
