"""Keep a collection on a server equal to a space of vectors, and search it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol
from uuid import NAMESPACE_OID, uuid5

import numpy as np
import tenacity

from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.vectors.stores import Space

BATCH = 500
_NUMBERS = 75_000  # in one request; as JSON, about the 2 MB that Pinecone takes
_SETTLING = 60.0  # seconds for a write to become visible


class Service(Protocol):
    """One vendor's client. `name` is a collection, which always starts with `sorgu-`."""

    title: str

    def open(self, name: str, size: int) -> set[str]:
        """Create the collection if need be, and return its ids."""

    def add(self, name: str, ids: Sequence[str], vectors: np.ndarray) -> None: ...

    def remove(self, name: str, ids: Sequence[str]) -> None: ...

    def nearest(self, name: str, queries: np.ndarray, count: int) -> list[list[str]]: ...


class SharedStore:
    """Ids come from the texts, so workers on one catalog find each other's vectors in place."""

    def __init__(self, service: Service, space: Space) -> None:
        self._service, self._vectors, self._name = service, space.vectors, f"sorgu-{space.name}"
        self._rows: dict[str, int] = {}
        seen: Counter[str] = Counter()
        for row, key in enumerate(space.keys):
            seen[key] += 1
            self._rows[str(uuid5(NAMESPACE_OID, f"{key} {seen[key]}"))] = row
        with self._errors():
            self._sync()

    def search(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        count = min(count, len(self._rows))
        with self._errors():
            found = self._nearest(queries, count)
        rows = np.array([nearest + [-1] * (count - len(nearest)) for nearest in found])
        # Scored here: each server has its own distance, and another scale would move Ward's cut.
        cosines = np.where(rows < 0, -1, np.einsum("qd,qkd->qk", queries, self._vectors[rows]))
        order = np.argsort(-cosines, axis=1, kind="stable")
        return np.take_along_axis(cosines, order, 1), np.take_along_axis(rows, order, 1)

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(tenacity.TryAgain),
        wait=tenacity.wait_exponential(0.1, max=5),
        stop=tenacity.stop_after_delay(_SETTLING),
    )
    def _nearest(self, queries: np.ndarray, count: int) -> list[list[int]]:
        """Another worker may have changed the collection, or a write may not be visible yet."""
        found = self._service.nearest(self._name, queries, count)
        stale = any(point not in self._rows for ids in found for point in ids)
        short = any(len(ids) < count for ids in found)
        if stale or short:
            changed = self._sync()
            # An approximate search may be short by itself, but never empty.
            if changed or stale or not all(found):
                raise tenacity.TryAgain
        return [[self._rows[point] for point in ids] for ids in found]

    def _sync(self) -> bool:
        """Make the collection equal to the space. Returns whether it differed."""
        dimensions = self._vectors.shape[1]
        held = self._service.open(self._name, dimensions)
        missing = [point for point in self._rows if point not in held]
        stale = list(held - self._rows.keys())
        step = min(BATCH, _NUMBERS // dimensions)
        for start in range(0, len(missing), step):
            ids = missing[start : start + step]
            self._service.add(self._name, ids, self._vectors[[self._rows[point] for point in ids]])
        for start in range(0, len(stale), BATCH):
            self._service.remove(self._name, stale[start : start + BATCH])
        return bool(missing or stale)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except ServiceError:
            raise
        except tenacity.RetryError:
            raise ServiceError(f"{self._service.title} does not show what was written.") from None
        except Exception as error:  # the clients share no base class, and may repeat a key
            raise ServiceError(
                f"{self._service.title} failed with {type(error).__name__}: "
                "check its address, its key and that it is running."
            ) from None
