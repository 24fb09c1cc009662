"""Answer in a worker thread, reporting each stage, for as long as the client stays."""

import asyncio
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import dspy
from fastapi import Request

from sorgu.interfaces.web.messages import Ask, Reply
from sorgu.pipeline import TextToSQL
from sorgu.progress import Stage, watching

WORKERS = 8
_POLL = 0.2  # seconds between looks at whether the client has left


class Asker:
    def __init__(self, program: TextToSQL) -> None:
        self._program = program
        self._pool = ThreadPoolExecutor(WORKERS)

    async def events(self, ask: Ask, request: Request) -> AsyncIterator[Stage | Reply]:
        """The stages, then the reply; or no reply, if the client leaves."""
        loop, stop = asyncio.get_running_loop(), threading.Event()
        stages: asyncio.Queue[Stage | None] = asyncio.Queue()

        def work() -> Reply:
            history = [(turn.question, turn.sql) for turn in ask.history]
            with (
                watching(lambda stage: loop.call_soon_threadsafe(stages.put_nowait, stage), stop),
                dspy.context(disable_history=True, trace=None),  # both would keep every prompt
            ):
                answer = self._program(ask.question, hint=ask.hint, history=history)
            return Reply.model_validate(answer.to_json() | {"why": answer.found.to_json()})

        job = loop.run_in_executor(self._pool, work)
        job.add_done_callback(lambda _: stages.put_nowait(None))
        try:
            while not await request.is_disconnected():
                with suppress(TimeoutError):
                    if (stage := await asyncio.wait_for(stages.get(), _POLL)) is None:
                        break
                    yield stage
            else:
                return
            yield job.result()
        finally:
            stop.set()
            job.cancel()
