"""What the peers share: the model, and one set-up for each database."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import dspy
from dspy.adapters.base import Prompt
from dspy.clients.requests import build_request
from dspy.lm15 import Message

from sorgu.errors import InputError
from sorgu.evals.datasets import scoring_database
from sorgu.models.choose import load_lm
from sorgu.models.failures import model_errors


class Peer(ABC):
    def __init__(self, lm: dspy.BaseLM, handbook: str = "") -> None:
        self.handbook = handbook  # only `plain` reads it
        self._lm = lm
        self._writers: dict[str, Callable[[str], str]] = {}
        self._lock = threading.Lock()

    @abstractmethod
    def set_up(self, database: str) -> Callable[[str], str]:
        """Return the peer's own function from a question to SQL."""

    def prepare(self, database: str) -> None:
        self.writer(database)

    def writer(self, database: str) -> Callable[[str], str]:
        with self._lock:
            load_lm(self._lm)
            if database not in self._writers:
                self._writers[database] = self.set_up(database)
            return self._writers[database]

    def __call__(
        self,
        *,
        question: str,
        database: str,
        hint: str = "",
        history: Sequence[tuple[str, str]] = (),
        today: str | None = None,
    ) -> dspy.Prediction:
        """A peer takes one text, so the earlier questions and the day go into it."""
        parts = [*(asked for asked, _ in history), question, hint, today and f"Today is {today}."]
        return dspy.Prediction(sql=self.writer(database)(" ".join(filter(None, parts))))

    def complete(self, system: str | None, messages: Sequence[Message]) -> str:
        """Send the peer's prompt untouched: no stop string, no opening, no adapter of ours."""
        prompt = Prompt(system=system, messages=tuple(messages))
        with model_errors(self._lm):
            return self._lm(build_request(self._lm, prompt, {})).text or ""


def check_sqlite_file(database: str) -> None:
    if scoring_database(database).dialect != "sqlite" or "://" in database:
        raise InputError("LlamaIndex and Vanna are set up for SQLite files alone.")
