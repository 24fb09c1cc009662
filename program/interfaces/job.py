"""Blocking work on another thread, whose stages a server can report and which it can stop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from typing import Generic, Self, TypeVar

import dspy

from sorgu.progress import Stage, watching

T = TypeVar("T")


class Job(Generic[T]):
    """Starts at once. Leaving its `with` block stops the work at its next checkpoint."""

    def __init__(self, work: Callable[[], T], pool: Executor | None = None) -> None:
        self._loop = asyncio.get_running_loop()
        self._stop = threading.Event()
        self._stages: asyncio.Queue[Stage | None] = asyncio.Queue()
        self._future = self._loop.run_in_executor(pool, self._run, work)
        self._future.add_done_callback(lambda _: self._stages.put_nowait(None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._future.cancel()

    @property
    def is_done(self) -> bool:
        """Whether the work has ended, and each of its stages has been taken."""
        return self._future.done() and self._stages.empty()

    async def next_stage(self, seconds: float) -> Stage | None:
        """None if the work ends, or that long passes, without another stage."""
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._stages.get(), seconds)
        return None

    def result(self) -> T:
        return self._future.result()

    def _run(self, work: Callable[[], T]) -> T:
        def report(stage: Stage) -> None:
            self._loop.call_soon_threadsafe(self._stages.put_nowait, stage)

        # DSPy's history and trace would both keep every prompt.
        with watching(report, self._stop), dspy.context(disable_history=True, trace=None):
            return work()
