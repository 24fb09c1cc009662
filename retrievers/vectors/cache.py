"""Keep a database's vectors on disk, so that only new texts are embedded."""

import hashlib
import io
import logging
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sorgu.retrievers.files import write_atomically
from sorgu.retrievers.vectors.embedders import Embedder, Role
from sorgu.retrievers.vectors.stores import Space

log = logging.getLogger("sorgu")


class VectorCache:
    """Vectors by the hash of their text: a changed table misses, and no cell is stored as text."""

    def __init__(self, embedder: Embedder, folder: Path, owner: str) -> None:
        self.embedder = embedder
        self._folder = folder
        self._owner = owner

    def embed(self, part: str, texts: Sequence[str], role: Role) -> np.ndarray:
        """Embed `texts`. The file for `part` is left holding exactly their vectors."""
        if not texts:
            return np.empty((0, 0), dtype=np.float32)
        path = self._folder / f"{self._name(part)}.npz"
        keys = [_digest(text) for text in texts]
        known = _read(path)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        if missing:
            vectors = self.embedder.embed(list(missing.values()), role)
            known.update(zip(missing, vectors, strict=True))
        matrix = np.stack([known[key] for key in keys])
        if missing or len(known) > len(set(keys)):
            buffer = io.BytesIO()
            np.savez(buffer, keys=np.array(keys, dtype=bytes), vectors=matrix)
            try:
                write_atomically(path, buffer.getvalue())
            except OSError as error:
                log.warning("The index could not be cached in %s: %s", self._folder, error.strerror)
        return matrix

    def space(self, part: str, texts: Sequence[str], vectors: np.ndarray) -> Space:
        """What a store needs to keep the vectors of `texts` apart from anyone else's."""
        return Space(self._name(part), [_digest(text) for text in texts], vectors)

    def _name(self, part: str) -> str:
        return _digest(f"{self._owner}\0{self.embedder.name}\0{part}")


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def _read(path: Path) -> dict[str, np.ndarray]:
    """Nothing for a missing or damaged file; the archive's checksums reveal damage."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            return dict(zip(archive["keys"].astype(str).tolist(), archive["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return {}
