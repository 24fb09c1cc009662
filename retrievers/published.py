"""The published retriever: one vector for each table, and the top Ward cluster of their scores."""

from collections.abc import Iterable

from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.found import Found, TableScore
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.embedders import Embedder
from sorgu.retrievers.vectors.stores import StoreFactory
from sorgu.retrievers.ward import ward_clusters

CANDIDATES = 1000  # Ward clustering takes quadratic memory


class ClusterRetriever:
    def __init__(
        self, catalog: Catalog, embedder: Embedder, cache: VectorCache, store: StoreFactory
    ) -> None:
        self.catalog = catalog
        self._embedder = embedder
        documents = [_document(table) for table in catalog.tables]
        vectors = cache.embed("tables", documents, "document")
        self._store = store(cache.space("tables", documents, vectors))

    def retrieve(
        self,
        question: str,
        english: str,
        threshold: float,
        top_k: int | None,
        required: Iterable[str] = (),
    ) -> Found:
        """As `Linker.retrieve`, but the published method knows of no `required` tables."""
        query = f"{question} | {english}" if english else question
        [cosines], [rows] = self._store.search(self._embedder.embed([query], "query"), CANDIDATES)
        cosines, rows = cosines[rows >= 0].tolist(), rows[rows >= 0]
        names = [self.catalog.tables[row].name for row in rows]
        scores = list(map(TableScore, names, cosines, ward_clusters(cosines, threshold)))
        kept = names[:top_k] if top_k else [score.table for score in scores if score.cluster == 0]
        return Found(tables=kept, context=kept, scores=scores, ranked=names)


def _document(table: Table) -> str:
    text = f"Table: {table.name} ({', '.join(column.name for column in table.columns)})"
    if table.samples:
        text += " Sample Rows: " + " ".join(str(tuple(row.values())) for row in table.samples)
    return text
