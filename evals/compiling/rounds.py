"""Stop an optimiser when it cannot go on without a batch's replies.

It is run again from the start once they are there, and takes the same path as far as they reach.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dspy
from dspy.utils.callback import BaseCallback

from sorgu.models.batch import PendingError
from sorgu.pipeline import TextToSQL


class _Pause(BaseException):
    """No `Exception`, which optimisers and callbacks swallow."""


class _Watcher(BaseCallback):
    """Lets a pass over the questions finish, so that one round holds all of its requests."""

    pending: PendingError | None = None

    def on_lm_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        callers = dspy.settings.caller_modules or ()
        if self.pending and not any(isinstance(module, TextToSQL) for module in callers):
            raise _Pause

    def on_evaluate_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if self.pending:
            raise _Pause

    def on_lm_end(self, call_id: str, outputs: Any, exception: Exception | None = None) -> None:
        if exception and isinstance(exception.__cause__, PendingError):
            self.pending = exception.__cause__


@contextmanager
def in_rounds() -> Iterator[None]:
    """Raises `PendingError` if any request inside found no reply."""
    watcher = _Watcher()

    def is_news(record: logging.LogRecord) -> bool:
        return not watcher.pending  # each unanswered request would be logged as an error

    handlers = logging.getLogger("dspy").handlers
    for handler in handlers:
        handler.addFilter(is_news)
    try:
        with dspy.context(callbacks=[*dspy.settings.callbacks, watcher]):
            yield
    except (_Pause, Exception):
        if not watcher.pending:
            raise
    finally:
        for handler in handlers:
            handler.removeFilter(is_news)
    if watcher.pending:
        raise watcher.pending
