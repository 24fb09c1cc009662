"""Spare the embedded model from reading a predictor's instructions and demos twice."""

import hashlib
import logging
import math
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache

from sorgu.models.context import Context
from sorgu.models.model import Model
from sorgu.paths import cache_folder
from sorgu.retrievers.files import write_atomically

_STEP = 512  # a context grows by this many tokens
_SHORTEST = 200  # tokens; a shorter prefix is not worth a file
_FILES = 4  # each is about 0.2 MB a token

log = logging.getLogger("sorgu")


class Prefixes:
    """A context for each topic, so that translating does not evict generating.

    Together they hold at most `tokens`, or one holds more alone. A long prefix is also kept on
    disk, for the next process and for a hybrid model, which cannot go back to it otherwise.
    """

    def __init__(self, model: Model, tokens: int) -> None:
        self.model = model
        self._contexts: LRUCache[str, Context] = LRUCache(
            tokens, getsizeof=lambda context: min(context.size, tokens)
        )

    def context(self, topic: str, prefix: list[int], room: int) -> Context:
        """One with `room` for that many tokens, holding `prefix` if it was read before."""
        if topic in self._contexts and self._contexts[topic].size < room:
            del self._contexts[topic]
        if topic not in self._contexts:
            self._contexts[topic] = Context(self.model, math.ceil(room / _STEP) * _STEP)
        context = self._contexts[topic]
        if _lacks_long(context, prefix):
            path = self._file(prefix)
            with suppress(OSError):
                context.restore(prefix, path.read_bytes())
                path.touch()
        return context

    def keep(self, context: Context, prefix: list[int]) -> None:
        """Read a long `prefix` that `context` lacks, and store it."""
        if not _lacks_long(context, prefix):
            return
        context.read(prefix)
        path = self._file(prefix)
        try:
            write_atomically(path, context.dump())
            files = sorted(path.parent.glob("*.kv"), key=lambda file: file.stat().st_mtime)
            for old in files[:-_FILES]:
                old.unlink()
        except OSError as error:
            log.warning("The prompt could not be cached in %s: %s", path.parent, error.strerror)

    def _file(self, prefix: list[int]) -> Path:
        name = hashlib.sha256(repr((self.model.stamp, prefix)).encode()).hexdigest()[:24]
        return cache_folder() / "prefixes" / f"{name}.kv"


def _lacks_long(context: Context, prefix: list[int]) -> bool:
    return len(prefix) >= _SHORTEST and context.shared(prefix) < len(prefix)
