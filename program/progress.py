"""Let a caller watch a question's stages, and stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Literal

from sorgu.errors import CancelledError

Stage = Literal["retrieve", "translate", "generate", "run", "repair"]

_watcher: ContextVar[tuple[Callable[[Stage], object], Event]] = ContextVar("watcher")


@contextmanager
def watching(listener: Callable[[Stage], object], stop: Event) -> Iterator[None]:
    """Questions asked inside this block report to `listener`, and end soon after `stop` is set."""
    mark = _watcher.set((listener, stop))
    try:
        yield
    finally:
        _watcher.reset(mark)


def reached(stage: Stage) -> None:
    checkpoint()
    if watcher := _watcher.get(None):
        watcher[0](stage)


def checkpoint() -> None:
    if (watcher := _watcher.get(None)) and watcher[1].is_set():
        raise CancelledError("The question was cancelled.")
