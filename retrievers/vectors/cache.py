"""Keep a database's vectors on disk, so that only new texts are embedded."""

import hashlib
import io
import logging
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from sorgu.retrievers.files import write_atomically
from sorgu.retrievers.vectors.embedders import Embedder, Layers, Role
from sorgu.retrievers.vectors.stores import Space

_BATCH = 512  # texts, for an embedder that states no `batch_size`
_LONG_WAIT = 500  # texts; so many take seconds, and a terminal then shows a bar

log = logging.getLogger("sorgu")


class VectorCache:
    """Vectors by the hash of their text: a changed table misses, and no cell is stored as text."""

    def __init__(self, embedder: Embedder, folder: Path, owner: str) -> None:
        self.embedder = embedder
        self._folder = folder
        self._owner = owner

    def embed(self, part: str, texts: Sequence[str], role: Role) -> np.ndarray:
        """Embed `texts`. The file for `part` is left holding exactly their vectors."""
        return self._vectors(part, texts, lambda batch: self.embedder.embed(batch, role))

    def embed_layers(self, part: str, texts: Sequence[str]) -> Layers:
        """As `embed` for the roles "query" and "inner", but a new text is read only once.

        An embedder with no inner layer gives its query vectors for both.
        """
        if not hasattr(self.embedder, "embed_layers"):
            vectors = self.embed(part, texts, "query")
            return Layers(query=vectors, inner=vectors)
        layers = cache(self.embedder.embed_layers)
        return Layers(
            query=self._vectors(part, texts, lambda batch: layers(tuple(batch)).query),
            inner=self._vectors(f"inner {part}", texts, lambda batch: layers(tuple(batch)).inner),
        )

    def space(self, part: str, texts: Sequence[str], vectors: np.ndarray) -> Space:
        """What a store needs to keep the vectors of `texts` apart from anyone else's."""
        return Space(self._name(part), [_digest(text) for text in texts], vectors)

    def _vectors(
        self, part: str, texts: Sequence[str], embed: Callable[[list[str]], np.ndarray]
    ) -> np.ndarray:
        if not texts:
            return np.empty((0, 0), dtype=np.float32)
        path = self._folder / f"{self._name(part)}.npz"
        keys = [_digest(text) for text in texts]
        text_of = dict(zip(keys, texts, strict=True))
        stored = _read(path)
        known = {key: stored[key] for key in text_of if key in stored}
        missing = [key for key in text_of if key not in known]
        missing.sort(key=lambda key: len(text_of[key]))  # like lengths need little padding
        size = getattr(self.embedder, "batch_size", _BATCH)
        try:
            for batch in _batches(missing, size, f"Indexing {part}"):
                known.update(zip(batch, embed([text_of[key] for key in batch]), strict=True))
        finally:  # after a failure or Ctrl-C, the next run goes on from here
            if known and known.keys() != stored.keys():
                _write(path, known)
        return np.stack([known[key] for key in keys])

    def _name(self, part: str) -> str:
        return _digest(f"{self._owner}\0{self.embedder.name}\0{part}")


def _batches(keys: list[str], size: int, title: str) -> Iterator[list[str]]:
    starts: Iterable[int] = range(0, len(keys), size)
    if len(keys) >= _LONG_WAIT and sys.stderr and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        starts = track(starts, title, console=Console(stderr=True), transient=True)
    for start in starts:
        yield keys[start : start + size]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def _write(path: Path, vectors: dict[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    keys = np.array(list(vectors), dtype=bytes)
    np.savez(buffer, keys=keys, vectors=np.stack(list(vectors.values())))
    try:
        write_atomically(path, buffer.getvalue())
    except OSError as error:
        log.warning("The index could not be cached in %s: %s", path.parent, error.strerror)


def _read(path: Path) -> dict[str, np.ndarray]:
    """Nothing for a missing or damaged file; the archive's checksums reveal damage."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            return dict(zip(archive["keys"].astype(str).tolist(), archive["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return {}
