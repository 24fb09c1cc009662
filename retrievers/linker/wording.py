"""Find a glossary's synonyms and a code's labels in a question by their letters.

The embedder knows little of a firm's own words, and these are exactly that.
"""

from collections import defaultdict

import numpy as np

from sorgu.retrievers.language.text import tokens
from sorgu.retrievers.language.words import Likeness, find_phrase, likeness
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.schema import Schema

_START = 2  # letters that a word keeps, whatever its suffix


class Wording:
    def __init__(self, schema: Schema) -> None:
        self._count = len(schema.position)
        # Both are keyed first by how the word or the label starts.
        self._holders: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._labelled: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for position, table in enumerate(schema.catalog.tables):
            texts = [text for part in table.parts for text in part.synonyms]
            for column in table.columns:
                tables = list(filter(None, (table.name, schema.leader(column.dictionary))))
                for _, label in column.labels:
                    texts.append(label)
                    self._labelled["".join(tokens(label))[:_START]][label] += tables
            for word in (word for text in texts for word in tokens(text)):
                if len(word) > thresholds.SHORT_ENTRY:
                    self._holders[word[:_START]][word].add(position)

    def scores(self, question: str) -> np.ndarray:
        """For each table, its share of each word that it has; a word's tables share one vote."""
        scores = np.zeros(self._count)
        for word in set(tokens(question)):
            holders: set[int] = set()
            for base, positions in self._holders.get(word[:_START], {}).items():
                if likeness(word, base):
                    holders |= positions
            if holders:
                scores[list(holders)] += 1 / len(holders)
        return scores

    def labelled(self, question: str) -> list[str]:
        """The tables with a code whose label the question spells out, and their dictionaries."""
        found = []
        for start in dict.fromkeys(word[:_START] for word in tokens(question)):
            for label, tables in self._labelled.get(start, {}).items():
                is_said = any(
                    m.likeness >= Likeness.INFLECTED for m in find_phrase(label, question)
                )
                if is_said and len(set(tables)) <= thresholds.TABLES_WITH_A_LABEL:
                    found += tables
        return list(dict.fromkeys(found))
