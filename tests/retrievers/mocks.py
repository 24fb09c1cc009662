"""Loopback mocks of Pinecone's data plane and of three embedding APIs."""

from collections import defaultdict
from urllib.parse import parse_qsl, urlsplit
from zlib import crc32

import numpy as np

from tests.json_server import JSONServer


class PineconeServer(JSONServer):
    """As in the real one, a write is not visible at once: here, until the next query."""

    def __init__(self, size):
        super().__init__()
        self.size, self.spaces, self.pending = size, defaultdict(dict), []

    def respond(self, target, headers, body):
        url = urlsplit(target)
        body = body or dict(parse_qsl(url.query))
        space = self.spaces[body.get("namespace", "")]
        if headers["Api-Key"] != "key":
            return 401, {"error": {"message": f"Invalid key {headers['Api-Key']}"}}
        if url.path == "/describe_index_stats":
            return 200, {"namespaces": {}, "dimension": self.size, "totalVectorCount": 0}
        if url.path == "/vectors/upsert":
            assert int(headers["Content-Length"]) <= 2_000_000
            self.pending.append((space, {each["id"]: each["values"] for each in body["vectors"]}))
            return 200, {"upsertedCount": len(body["vectors"])}
        if url.path == "/vectors/delete":
            for each in body["ids"]:
                space.pop(each, None)
            return 200, {}
        if url.path == "/vectors/list":
            start = int(body.get("paginationToken", 0))
            more = {"pagination": {"next": str(start + 100)}} if len(space) > start + 100 else {}
            return 200, {"vectors": [{"id": each} for each in sorted(space)[start:][:100]]} | more
        scores = [(np.dot(values, body["vector"]), each) for each, values in space.copy().items()]
        while self.pending:
            own, vectors = self.pending.pop()
            own.update(vectors)
        best = sorted(scores, reverse=True)[: body["topK"]]
        return 200, {"matches": [{"id": each, "score": score} for score, each in best]}


class EmbeddingServer(JSONServer):
    """Holds each API to its documented limits, and answers in another order than it was asked."""

    def __init__(self):
        super().__init__()
        self.failures = []

    def respond(self, target, headers, body):
        if self.failures:
            return self.failures.pop(0), {"error": {"message": headers["Authorization"]}}
        provider, texts = target.split("/")[1], body.get("input") or body["texts"]
        count, tokens = {"openai": (2048, 3e5), "cohere": (96, 1e9), "voyage": (1000, 12e4)}[
            provider
        ]
        if len(texts) > count or sum(map(len, texts)) > tokens or not all(texts):
            return 400, {}
        vectors = [vector(text) for text in texts]
        if target == "/cohere/embed":
            return 200, {"embeddings": dict.fromkeys(body["embedding_types"], vectors)}
        return 200, {"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)][::-1]}


def vector(text):
    return np.random.default_rng(crc32(text.encode())).normal(size=16).tolist()
