"""The model `batch:FOLDER`: requests and replies travel as files in OpenAI's batch format."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import dspy
from dspy.clients.lm15_boundary import request_kwargs
from dspy.lm15 import LM15Error, Request, Response, response_from_openai_chat

from sorgu.errors import InputError
from sorgu.models.batch_folder import REQUESTS, BatchFolder, Result
from sorgu.models.engines import AsyncEngine, Engine
from sorgu.models.failures import ModelFailedError, quotable

UNNAMED_MODEL = "default"

_PREFIX = "batch/"
_ID_CHARACTERS = 32  # providers take up to 64

# DSPy keeps a call's `rollout_id` from its engine, but here it tells two requests apart.
_rollout: ContextVar[object] = ContextVar("rollout", default=None)


class PendingError(ModelFailedError):
    """The request is listed in the folder, and no result file answers it yet."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "model_pending")


class BatchEngine(Engine):
    """Its `name` is the folder."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.folder = BatchFolder(Path(name))

    def complete(self, request: Request) -> Response:
        model = request.model.removeprefix(_PREFIX)
        body = {"model": model, **request_kwargs(request, "chat")}
        custom_id = _custom_id(body, _rollout.get())
        result = self.folder.result_or_list(custom_id, body)
        if result is None:
            raise PendingError(f"The request awaits a reply in {self.folder.path / REQUESTS}.")
        return self._response(result, custom_id, model)

    def _response(self, result: Result, custom_id: str, model: str) -> Response:
        where = f"The request {custom_id} in {result.file}"
        if result.worth_retrying:
            raise PendingError(
                f"{where} failed ({quotable(result.error)}), so {REQUESTS} lists it again."
            )
        if result.error:
            raise ModelFailedError(
                f"{where} was refused: {quotable(result.error)}.", "model_request"
            )
        try:
            return response_from_openai_chat(result.body, model=model, choice=0)
        except (LM15Error, AttributeError, LookupError, TypeError, ValueError):
            raise ModelFailedError(f"{where} has a reply that is no chat completion.") from None


class AsyncBatchEngine(AsyncEngine):
    wraps = BatchEngine


class BatchLM(dspy.LM):
    def __call__(self, prompt: Any = None, *, rollout_id: Any = None, **options: Any) -> Any:
        with self._rolling_out(rollout_id):
            return super().__call__(prompt, rollout_id=rollout_id, **options)

    async def acall(self, prompt: Any = None, *, rollout_id: Any = None, **options: Any) -> Any:
        with self._rolling_out(rollout_id):
            return await super().acall(prompt, rollout_id=rollout_id, **options)

    @contextmanager
    def _rolling_out(self, rollout_id: object) -> Iterator[None]:
        mark = _rollout.set(self.kwargs.get("rollout_id") if rollout_id is None else rollout_id)
        try:
            yield
        finally:
            _rollout.reset(mark)


def batch_lm(name: str) -> dspy.LM:
    """`name` is `FOLDER`, or `FOLDER,model=NAME` to put that model in each request."""
    folder, _, model = name.partition(",model=")
    if not folder:
        raise InputError("Name the folder of the batch files, as in batch:FOLDER.")
    engine = BatchEngine.named(str(Path(folder).expanduser().resolve()))
    return BatchLM(
        _PREFIX + (model or UNNAMED_MODEL),
        engine=engine,
        async_engine=AsyncBatchEngine(engine),
        cache=False,  # the folder is the cache, and DSPy's would mix up two folders
        num_retries=0,
    )


def _custom_id(body: dict[str, Any], rollout_id: object) -> str:
    identity = body if rollout_id is None else [body, rollout_id]
    text = json.dumps(identity, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:_ID_CHARACTERS]
