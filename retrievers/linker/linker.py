"""Retrieve for one question. The package's docstring lists the steps."""

import re
from collections.abc import Iterable

from scipy.special import expit

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.found import Found, Links, Pair
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.columns import column_features
from sorgu.retrievers.linker.context import choose_context, clustered_scores, listed_values
from sorgu.retrievers.linker.ranking import Ranking
from sorgu.retrievers.linker.reading import Reader
from sorgu.retrievers.linker.schema import Schema
from sorgu.retrievers.linker.search import Search, Searchable
from sorgu.retrievers.linker.values import ValueIndex
from sorgu.retrievers.linker.vocabulary import Vocabulary
from sorgu.retrievers.linker.weights import Weights, weigh
from sorgu.retrievers.linker.wording import Wording
from sorgu.retrievers.stored_values import StoredValues
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.stores import StoreFactory

_IDENTIFIER = re.compile(r"\w+(?:[_.]\w+)+")  # no one types such a word by chance


class Linker:
    def __init__(
        self,
        catalog: Catalog,
        reader: Reader,
        cache: VectorCache,
        store: StoreFactory,
        values: StoredValues,
        weights: Weights,
    ) -> None:
        self.catalog = catalog
        self.reader = reader
        self.weights = weights
        self._schema = schema = Schema(catalog)
        value_index = ValueIndex(schema.catalog, reader, cache, store, values)
        vocabulary = Vocabulary(schema.catalog, reader, cache, store)
        self.source = Searchable(schema, vocabulary, value_index, reader)
        self._ranking = Ranking(schema)
        self._wording = Wording(schema)

    def retrieve(
        self,
        question: str,
        english: str,
        threshold: float,
        top_k: int | None,
        required: Iterable[str] = (),
    ) -> Found:
        """Find the tables and values for `question`, and for its translation if there is one.

        `threshold` is Ward's; `top_k` replaces that cut. The `required` tables, such as those
        of a glossary's terms, are always in the context, with the tables that join them.
        """
        schema = self._schema
        search = Search(self.source, self.reader.read(question, english), self.weights)
        scores = clustered_scores(search, threshold)

        asked = list(dict.fromkeys([*required, *self._named_outright(question)]))
        sure = list(dict.fromkeys(filter(None, map(schema.leader, asked))))
        copies = [name for name in asked if not schema.leader(name)]
        worded = self._wording.scores(question)
        ranked = self._ranking.order(search, [*sure, *search.best_set], worded)
        if top_k:
            context = [*sure, *(score.table for score in scores[:top_k])]
        else:
            context = [*choose_context(search, scores, sure), *self._wording.labelled(question)]
            context = self._widened(context, ranked)

        links = self._links(search)
        rest = [table.name for table in self.catalog.tables]
        return Found(
            tables=schema.members([*copies, *sure, *search.best_set]),
            context=schema.members([*copies, *context]),
            scores=scores,
            values=listed_values(search, links),
            links=links,
            ranked=list(dict.fromkeys([*schema.members([*copies, *ranked]), *rest])),
        )

    def _named_outright(self, question: str) -> list[str]:
        """The tables that the question names as SQL would. This is how a copy is asked for."""
        tables = [self.catalog.table(name) for name in _IDENTIFIER.findall(question)]
        return [table.name for table in tables if table]

    def _widened(self, context: list[str], ranked: list[str]) -> list[str]:
        """Fitted chances are too sure of cryptic names, so the glossary's tables fill the rest."""
        if len(self.catalog.tables) <= thresholds.MANY_TABLES:
            return context
        wider = list(dict.fromkeys([*context, *self._ranking.described(ranked)]))
        return wider[: max(len(set(context)), thresholds.DESCRIBED_CONTEXT)]

    def _links(self, search: Search) -> Links:
        features, candidates = column_features(search), search.candidates
        likely = search.table_chances[candidates.owners]

        def by_column(stage: str) -> dict[Pair, float]:
            chances = likely * expit(weigh(features, self.weights[stage]))
            return dict(zip(candidates.pairs, chances.tolist(), strict=True))

        return Links(columns=by_column("columns"), selected=by_column("selected"))
