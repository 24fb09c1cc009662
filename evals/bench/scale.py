"""How retrieval and indexing grow with the database. No language model is needed."""

import sqlite3
import tracemalloc
from collections.abc import Iterator, Sequence
from contextlib import closing
from statistics import median

import numpy as np

from sorgu.evals.bench.generated import CORE, questions
from sorgu.evals.bench.setup import Figure, Setup, seconds
from sorgu.index import Retriever
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.vectors.embedders import Layers, Role, SentenceEmbedder


class _Counting(SentenceEmbedder):
    texts = 0

    def embed(self, texts: Sequence[str], role: Role) -> np.ndarray:
        self.texts += len(texts)
        return super().embed(texts, role)

    def embed_layers(self, texts: Sequence[str]) -> Layers:
        self.texts += len(texts)
        return super().embed_layers(texts)


def retrieval(setup: Setup) -> Iterator[Figure]:
    # Each program has its own embedder, so that none finds the questions' words cached.
    programs = {
        tables: TextToSQL(setup.database(tables), embedder=SentenceEmbedder())
        for tables in (CORE, setup.tables, 10 * setup.tables)
    }
    for program in programs.values():
        program.retrieve("ready?")
    times = [
        [seconds(program.retrieve, question) for program in programs.values()]
        for question, _ in questions(10 * setup.count)
    ]
    for tables, taken in zip(programs, zip(*times, strict=True), strict=True):
        yield Figure(f"{tables} tables", "median ms", 1000 * median(taken))


def indexing(setup: Setup) -> Iterator[Figure]:
    """With the embedder loaded, and nothing cached. The questions' databases are timed too."""
    embedder = _Counting()
    TextToSQL(setup.database(), embedder=embedder).retrieve("ready?")

    def build(database: str) -> None:
        _index(TextToSQL(database, embedder=embedder))

    for name, database in {example.db_id: example.database for example in setup.examples}.items():
        yield Figure(name, "seconds", seconds(build, database))
    few, many = max(CORE, setup.tables // 10), 10 * setup.tables
    for tables, rows in (few, 10), (10 * few, 10), (CORE, many), (CORE, 10 * many):
        database, case = setup.database(tables, rows), f"{tables} tables of {rows} rows"
        yield Figure(case, "seconds", seconds(build, database))
        tracemalloc.start()  # for a second build, from cached vectors, as it would slow the first
        build(database)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Figure(case, "peak MB", peak / 1e6)
    database = setup.database(10 * few, 10)
    program = TextToSQL(database, embedder=embedder)
    program.retrieve("ready?")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("ALTER TABLE truck ADD COLUMN axle_count INTEGER")
    before, case = embedder.texts, f"a new column among {10 * few} tables"
    yield Figure(case, "seconds", seconds(_index, program))
    yield Figure(case, "texts embedded", embedder.texts - before)


def _index(program: TextToSQL) -> Retriever:
    return program.indexes.open(None, program.settings).retriever
