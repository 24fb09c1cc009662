"""The default retriever: links a question's words to tables, columns and values."""

import numpy as np
from scipy.special import expit

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.found import ROLES, Found, Links, TableScore, Value
from sorgu.retrievers.keys import KeyGraph
from sorgu.retrievers.linker import intent
from sorgu.retrievers.linker.columns import column_features
from sorgu.retrievers.linker.expectations import expect, topic_features
from sorgu.retrievers.linker.reading import Reader
from sorgu.retrievers.linker.search import Search
from sorgu.retrievers.linker.terms import Terms
from sorgu.retrievers.linker.values import Probe, ValueIndex
from sorgu.retrievers.linker.weights import Weights, weigh
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.stores import StoreFactory
from sorgu.retrievers.ward import ward_clusters

FLOOR = 0.035  # a cluster goes on if its best table is at least this likely
_FLOOR_AMONG_MANY = 0.016
VALUES = 20
_CATEGORIES = 8


class Linker:
    def __init__(
        self,
        catalog: Catalog,
        reader: Reader,
        cache: VectorCache,
        store: StoreFactory,
        probe: Probe,
        weights: Weights,
    ) -> None:
        self.catalog = catalog
        self.reader = reader
        self.cache = cache
        self.weights = weights
        self.position = {table.name: at for at, table in enumerate(catalog.tables)}
        self.graph = KeyGraph(catalog)
        self.terms = Terms(catalog, reader, cache, store)
        self.values = ValueIndex(catalog, reader, cache, store, probe)

    def retrieve(self, question: str, english: str, threshold: float, top_k: int | None) -> Found:
        search = Search(self, self.reader.read(question, english), self.weights)
        order = search.shortlist[np.argsort(-search.table_chances[search.shortlist], kind="stable")]
        chances = search.table_chances[order]
        # The root spreads out the small chances, which is where the cut falls.
        clusters = ward_clusters(chances**0.25, threshold)
        names = [search.tables[at].name for at in order]
        scores = list(map(TableScore, names, chances.tolist(), clusters))
        floor = _FLOOR_AMONG_MANY if search.among_many else FLOOR
        last = max((score.cluster for score in scores if score.score >= floor), default=0)
        best = [search.tables[at].name for at in search.best_set]
        context = self._bridged([*best, *(s.table for s in scores if s.cluster <= last)], scores)
        context = names[:top_k] if top_k else context
        links = self._links(search, question)
        return Found(best, context, scores, _values(search, links), links)

    def _bridged(self, names: list[str], scores: list[TableScore]) -> list[str]:
        """Add the tables that join the likely ones: a set has at most four, a chain may not."""
        kept = dict.fromkeys(names)
        joined = {names[0]}
        for name in [score.table for score in scores if score.score > 0.3]:
            joined.update(chain := self.graph.path(name, joined, among=kept) or [])
            kept.update(dict.fromkeys(chain))
        return list(kept)

    def _links(self, search: Search, question: str) -> Links:
        features = column_features(search)
        pairs = [(search.tables[at].name, column.name) for at, column in search.columns]
        likely = search.table_chances[[at for at, _ in search.columns]]

        def by_column(stage: str) -> dict[tuple[str, str], float]:
            chances = likely * expit(weigh(features, self.weights[stage]))
            return dict(zip(pairs, chances.tolist(), strict=True))

        spelt = intent.numerals(search, self.reader)
        return Links(
            by_column("columns"),
            by_column("selected"),
            {role: by_column(role) for role in ROLES},
            *expect(search, self.weights),
            numerals=list(spelt.values()),
            gloss=intent.gloss(search, spelt),
            on_topic=float(expit(weigh(topic_features(search), self.weights["topic"]))),
            asks_for_write=intent.asks_for_write(search, self.reader, question),
            asks_about_schema=intent.asks_about_schema(search, self.reader),
            stands_alone=intent.stands_alone(search, self.reader),
        )


def _values(search: Search, links: Links) -> list[Value]:
    values = [
        Value(
            *cell,
            words=" ".join(
                word.text for word in search.reading.words[match.first : match.last + 1]
            ),
            score=float(chance * (0.05 + 0.95 * search.table_chances[search.columns[place][0]])),
        )
        for (cell, match, place), chance in zip(search.cells, search.value_chances, strict=True)
    ]
    # A category that no word matched is still a fair guess when its column is wanted.
    for at, column in search.columns:
        pair = search.tables[at].name, column.name
        if 0 < len(column.values) <= _CATEGORIES:
            score = links.columns[pair] * (1 - links.selected[pair]) / len(column.values) / 10
            values += [Value(*pair, value, score=score) for value in column.values if score > 0.001]
    best = {(v.table, v.column, v.value): v for v in sorted(values, key=lambda v: v.score)}
    return sorted(best.values(), key=lambda value: -value.score)[:VALUES]
