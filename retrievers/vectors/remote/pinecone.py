"""Pinecone, by the host of an index that exists. Each collection is a namespace in it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from pinecone import Index

from sorgu.retrievers.errors import ServiceError

_THREADS = 8  # a request holds one query


class Pinecone:
    title = "Pinecone"

    def __init__(self, address: str) -> None:
        self._address = address

    @cached_property
    def client(self) -> Index:
        return Index(host=self._address)  # it reads PINECONE_API_KEY

    def open(self, name: str, size: int) -> set[str]:
        dimensions = self.client.describe_index_stats().dimension
        if dimensions != size:
            raise ServiceError(
                f"The Pinecone index has {dimensions} dimensions; the embedder has {size}."
            )
        pages = self.client.list(namespace=name)
        return {str(vector.id) for page in pages for vector in page.vectors}

    def add(self, name: str, ids: Sequence[str], vectors: np.ndarray) -> None:
        pairs = list(zip(ids, vectors.tolist(), strict=True))
        self.client.upsert(vectors=pairs, namespace=name, show_progress=False)

    def remove(self, name: str, ids: Sequence[str]) -> None:
        self.client.delete(ids=ids, namespace=name)

    def nearest(self, name: str, queries: np.ndarray, count: int) -> list[list[str]]:
        def ask(query: list[float]) -> list[str]:
            reply = self.client.query(top_k=count, vector=query, namespace=name)
            return [match.id for match in reply.matches]

        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(ask, queries.tolist()))
