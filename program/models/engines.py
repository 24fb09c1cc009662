"""What DSPy asks of an engine besides `complete`: streaming, `acall`, saving and pickling."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from typing import Any, ClassVar, Self

from dspy.lm15 import Request, Response, response_to_events

from sorgu.retrievers.shared import Shared

_engines: dict[tuple[type, str], Any] = {}


class Engine(Shared, ABC):
    """An engine that its `name` describes in full."""

    def __init__(self, name: str) -> None:
        self.name = name

    @classmethod
    def named(cls, name: str) -> Self:
        """The process's one engine for `name`, since a second would double the memory."""
        return _engines.setdefault((cls, name), cls(name))

    @abstractmethod
    def complete(self, request: Request) -> Response: ...

    def stream(self, request: Request) -> Iterator[Any]:
        """The whole reply, as one chunk."""
        return response_to_events(self.complete(request))

    def dump_state(self) -> dict[str, str]:
        return {"name": self.name}

    @classmethod
    def load_state(cls, state: dict[str, str]) -> Self:
        return cls.named(state["name"])

    def __reduce__(self) -> tuple[Any, ...]:
        return self.named, (self.name,)


class AsyncEngine:
    """Runs an engine of the class `wraps` in a thread."""

    wraps: ClassVar[type[Engine]]

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def complete(self, request: Request) -> Response:
        return await asyncio.to_thread(self._engine.complete, request)

    async def stream(self, request: Request) -> AsyncIterator[Any]:
        for event in response_to_events(await self.complete(request)):
            yield event

    def dump_state(self) -> dict[str, str]:
        return self._engine.dump_state()

    @classmethod
    def load_state(cls, state: dict[str, str]) -> Self:
        return cls(cls.wraps.load_state(state))
