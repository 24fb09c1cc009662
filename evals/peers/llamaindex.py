"""LlamaIndex's NLSQLTableQueryEngine, with its default prompt, parser and whole schema."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sqlalchemy
from dspy.lm15 import Message
from llama_index.core import MockEmbedding, SQLDatabase
from llama_index.core.llms import CompletionResponse, CompletionResponseGen, CustomLLM, LLMMetadata
from llama_index.core.query_engine import NLSQLTableQueryEngine

from sorgu.evals.peers.base import Peer, check_sqlite_file


class LlamaIndex(Peer):
    def set_up(self, database: str) -> Callable[[str], str]:
        check_sqlite_file(database)
        peer = self

        class Model(CustomLLM):
            @property
            def metadata(self) -> LLMMetadata:
                return LLMMetadata()

            def complete(self, prompt: str, *_: Any, **__: Any) -> CompletionResponse:
                return CompletionResponse(text=peer.complete(None, [Message.user(prompt)]))

            def stream_complete(self, prompt: str, *_: Any, **__: Any) -> CompletionResponseGen:
                yield self.complete(prompt)

        uri = f"{Path(database).resolve().as_uri()}?mode=ro"
        engine = sqlalchemy.create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(uri, uri=True),
            poolclass=sqlalchemy.NullPool,
        )
        query_engine = NLSQLTableQueryEngine(
            SQLDatabase(engine),
            llm=Model(),
            embed_model=MockEmbedding(embed_dim=1),  # required, but only pgvector queries use it
            sql_only=True,  # our guard runs the query
            synthesize_response=False,
        )
        return lambda question: (query_engine.query(question).metadata or {})["sql_query"]
