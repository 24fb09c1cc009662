"""Chroma, by its server's URL."""

import os
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import urlsplit

import chromadb
import numpy as np
from chromadb.api import ClientAPI


class Chroma:
    title = "Chroma"

    def __init__(self, address: str) -> None:
        self._url = urlsplit(address)
        self._collections: dict[str, chromadb.Collection] = {}

    @cached_property
    def client(self) -> ClientAPI:
        key, secure = os.environ.get("CHROMA_API_KEY"), self._url.scheme == "https"
        return chromadb.HttpClient(
            host=self._url.hostname or "",
            port=self._url.port or (443 if secure else 8000),
            ssl=secure,
            headers={"x-chroma-token": key} if key else None,
            settings=chromadb.Settings(anonymized_telemetry=False),
        )

    def open(self, name: str, size: int) -> set[str]:
        collection = self._collections[name] = self.client.get_or_create_collection(
            name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )
        return set(collection.get(include=[])["ids"])

    def add(self, name: str, ids: Sequence[str], vectors: np.ndarray) -> None:
        self._collections[name].upsert(list(ids), vectors)

    def remove(self, name: str, ids: Sequence[str]) -> None:
        self._collections[name].delete(list(ids))

    def nearest(self, name: str, queries: np.ndarray, count: int) -> list[list[str]]:
        return self._collections[name].query(queries, n_results=count, include=[])["ids"]
