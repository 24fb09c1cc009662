"""Qdrant: a server's URL, or a folder for the client's local mode."""

import atexit
import os
import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from qdrant_client import QdrantClient, models

_PAGE = 5000  # ids


class Qdrant:
    title = "Qdrant"

    def __init__(self, address: str) -> None:
        self._address = address
        self._lock = threading.Lock()  # local mode is not safe for threads

    @cached_property
    def client(self) -> QdrantClient:
        if "://" not in self._address:
            client = QdrantClient(path=self._address, force_disable_check_same_thread=True)
            atexit.register(client.close)  # its own finaliser runs too late, and prints an error
            return client
        key = os.environ.get("QDRANT_API_KEY")
        return QdrantClient(url=self._address, api_key=key, check_compatibility=False)

    def open(self, name: str, size: int) -> set[str]:
        with self._lock:
            if not self.client.collection_exists(name):
                shape = models.VectorParams(size=size, distance=models.Distance.COSINE)
                self.client.create_collection(name, shape)
            ids, offset = set(), None
            while True:
                points, offset = self.client.scroll(
                    name, limit=_PAGE, offset=offset, with_payload=False
                )
                ids |= {str(point.id) for point in points}
                if offset is None:
                    return ids

    def add(self, name: str, ids: Sequence[str], vectors: np.ndarray) -> None:
        with self._lock:
            self.client.upsert(name, models.Batch(ids=list(ids), vectors=vectors.tolist()))

    def remove(self, name: str, ids: Sequence[str]) -> None:
        with self._lock:
            self.client.delete(name, models.PointIdsList(points=list(ids)))

    def nearest(self, name: str, queries: np.ndarray, count: int) -> list[list[str]]:
        requests = [models.QueryRequest(query=query, limit=count) for query in queries.tolist()]
        with self._lock:
            replies = self.client.query_batch_points(name, requests)
        return [[str(point.id) for point in reply.points] for reply in replies]
