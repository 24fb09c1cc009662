"""Do a request's work in a pool of threads, for as long as its client stays."""

from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import Request

from sorgu.errors import CancelledError
from sorgu.interfaces.job import Job
from sorgu.progress import Stage

T = TypeVar("T")
_POLL = 0.2  # seconds between looks at whether the client has left


class Workers:
    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count)

    def start(self, work: Callable[[], T]) -> Job[T]:
        return Job(work, self._pool)

    async def result(self, work: Callable[[], T], request: Request) -> T:
        with self.start(work) as job:
            async for _ in stages(job, request):
                pass
            return job.result()


async def stages(job: Job[T], request: Request) -> AsyncIterator[Stage]:
    """Each stage until the job is done. Raises if the client leaves first."""
    while not job.is_done:
        if await request.is_disconnected():
            raise CancelledError("The question was cancelled.")
        if stage := await job.next_stage(_POLL):
            yield stage
