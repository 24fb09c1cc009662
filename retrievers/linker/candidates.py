"""Choose the tables that are worth a closer look."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sorgu.retrievers.catalog import Column
from sorgu.retrievers.found import Pair
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.schema import Schema
from sorgu.retrievers.linker.values import Match
from sorgu.retrievers.linker.vocabulary import Vocabulary


class Candidates:
    """Some tables, and their columns in one list. Later steps count along these two."""

    def __init__(self, schema: Schema, positions: list[int]) -> None:
        self.positions = positions  # in the schema
        self.tables = [schema.catalog.tables[position] for position in positions]
        self.columns: list[Column] = [column for table in self.tables for column in table.columns]
        widths = [len(table.columns) for table in self.tables]
        self.owners = np.repeat(np.arange(len(self.tables)), widths)  # each column's table
        self.is_empty = np.array([schema.is_empty(table) for table in self.tables])

    @cached_property
    def pairs(self) -> list[Pair]:
        return [(table.name, name) for table in self.tables for name in table.column_names]

    @cached_property
    def is_key(self) -> np.ndarray:
        """For each column, whether it refers to another table."""
        keys = [key for table in self.tables for key in table.keys]
        keyed = {(key.table, name) for key in keys for name in key.columns}
        return np.array([pair in keyed for pair in self.pairs])

    @cached_property
    def refers(self) -> np.ndarray:
        """`refers[a, b]` says that table a has a key to another table b."""
        targets = [{key.target for key in table.keys} - {table.name} for table in self.tables]
        return np.array([[table.name in names for table in self.tables] for names in targets])


def choose_candidates(
    schema: Schema, vocabulary: Vocabulary, reading: Reading, matches: Sequence[Match]
) -> Candidates:
    """Every table of a small schema. Otherwise FAISS's best, and the tables that they join."""
    tables, most = schema.catalog.tables, thresholds.CANDIDATES + thresholds.SHORTLIST
    if len(tables) <= most:
        return Candidates(schema, list(range(len(tables))))
    scores = vocabulary.rough_scores(reading)
    scores += thresholds.VALUE_WORTH * _value_scores(schema, reading, matches)
    scores *= np.where([schema.is_empty(t) for t in tables], thresholds.EMPTY_TABLE_SHARE, 1)
    best = np.argsort(-scores)[: thresholds.CANDIDATES].tolist()
    neighbours = [
        schema.position[name]
        for position in best[: thresholds.EXPANDED_CANDIDATES]
        for name in schema.graph.neighbours(tables[position].name)
    ]
    neighbours.sort(key=lambda position: -scores[position])
    return Candidates(schema, list(dict.fromkeys(best + neighbours))[:most])


def _value_scores(schema: Schema, reading: Reading, matches: Sequence[Match]) -> np.ndarray:
    scores = np.zeros(len(schema.position), dtype=np.float32)
    for match in matches:
        holders = [schema.position[table] for table, _, _ in match.cells]
        worth = match.strength**3 * (1 - reading.common[match.first])
        worth /= len(holders) ** thresholds.VALUE_SHARING
        scores[holders] = np.maximum(scores[holders], worth)
    return scores
