"""Vanna's `generate_sql` over Chroma, trained on the database's CREATE statements."""

import tempfile
from collections.abc import Callable
from typing import Any

from chromadb import Documents, EmbeddingFunction
from dspy.lm15 import Message
from vanna.legacy.chromadb import ChromaDB_VectorStore

from sorgu.evals.datasets import run_whole
from sorgu.evals.peers.base import Peer, check_sqlite_file
from sorgu.retrievers.vectors.embedders import SentenceEmbedder


class _Embedding(EmbeddingFunction[Documents]):
    """Our multilingual embedder: Chroma's default reads only English."""

    def __init__(self) -> None:
        self._embedder = SentenceEmbedder()

    def __call__(self, input: Documents) -> Any:
        return list(self._embedder.embed(input, "query"))


class _Client(ChromaDB_VectorStore):
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        super().__init__(
            {"path": self._folder.name, "embedding_function": _Embedding(), "dialect": "SQLite"}
        )

    def system_message(self, message: str) -> str:
        return message

    def user_message(self, message: str) -> Message:
        return Message.user(message)

    def assistant_message(self, message: str) -> Message:
        return Message.assistant(message)

    def submit_prompt(self, prompt: list[Any], **_: Any) -> str:
        return self._peer.complete(prompt[0], prompt[1:])

    def log(self, message: str, title: str = "") -> None:
        """Vanna prints every prompt by default."""


class Vanna(Peer):
    def set_up(self, database: str) -> Callable[[str], str]:
        check_sqlite_file(database)
        client = _Client(self)
        definitions = "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"
        for (definition,) in run_whole(database, definitions).records:
            client.add_ddl(definition)
        return client.generate_sql
