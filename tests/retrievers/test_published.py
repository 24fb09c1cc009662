"""The published retriever. The Sakila scores are those printed with the method."""

import numpy as np
import pytest

from sorgu import Settings, TextToSQL
from sorgu.retrievers.vectors.embedders import SentenceEmbedder
from sorgu.retrievers.vectors.stores import STORES, Space
from sorgu.retrievers.ward import ward_clusters
from tests.support import Script, execute


def test_sakila_districts_with_two_addresses():
    scores = [32, 24, 23, 22, 22, 21, 20, 20, 19, 19, 18, 18, 18, 17, 16, 16]
    clusters = ward_clusters([score / 100 for score in scores])
    assert (clusters[0], clusters.count(0), len(set(clusters))) == (0, 1, 3)


def test_sakila_cities_in_australia():
    scores = [25, 23, 19, 15, 14, 14, 13, 12, 12, 12, 11, 11, 10, 10, 10, 8]
    assert ward_clusters([score / 100 for score in scores]) == [0] * 3 + [1] * 13


def test_edges_of_clustering():
    assert ward_clusters([0.4]) == [0]
    assert ward_clusters([0.25, 0.5], threshold=0.25) == [1, 0]


@pytest.mark.parametrize("store", STORES.values(), ids=STORES)
def test_a_store_gives_cosines_best_first(store):
    vectors = np.array([[0, 1], [1, 0], [0.6, 0.8]], dtype=np.float32)
    cosines, rows = store(Space("test", "abc", vectors)).search(vectors[1:2], 10)
    assert rows.tolist() == [[1, 2, 0]]
    assert cosines[0] == pytest.approx([1, 0.6, 0])


def test_the_top_cluster_or_a_fixed_number_is_kept(shop):
    found = TextToSQL(shop, preset="standard").retrieve("Müşterilerin şehirleri nelerdir?")
    assert found.tables == found.context == [s.table for s in found.scores if s.cluster == 0]
    assert found.tables[0] == "customer"
    fixed = TextToSQL(shop, settings=Settings(link_words=False, top_k=2))
    assert len(fixed.retrieve("Kaç müşteri var?").context) == 2


def test_the_e5_family_gets_its_prefixes():
    plain = SentenceEmbedder(prefixes=("", ""))
    prefixed = SentenceEmbedder(prefixes=("query: ", "passage: "))
    assert prefixed.embed(["a"], "document") == pytest.approx(plain.embed(["passage: a"], "query"))
    assert "passage: " in SentenceEmbedder("intfloat/e5-small-v2").name


class Counting(SentenceEmbedder):
    def __init__(self, name="counting"):
        super().__init__()
        self.name, self.texts = name, {"query": [], "document": []}

    def embed(self, texts, role):
        self.texts[role] += texts
        return super().embed(texts, role)


def test_the_hybrid_query_is_one_text(shop):
    embedder, script = Counting(), Script("SELECT 1", english="How many customers?")
    TextToSQL(shop, lm=script.lm, embedder=embedder, preset="enriched")("Kaç müşteri var?")
    assert embedder.texts["query"] == ["Kaç müşteri var? | How many customers?"]


def test_the_index_is_reused_until_something_changes(shop, tmp_path, monkeypatch):
    def embedded(name="counting"):
        embedder = Counting(name)
        TextToSQL(shop, embedder=embedder, preset="enriched").retrieve("Kaç müşteri var?")
        return len(embedder.texts["document"])

    monkeypatch.setenv("SORGU_CACHE", str(tmp_path / "cache"))
    assert (embedded(), embedded()) == (3, 0)
    execute(shop, "ALTER TABLE product ADD COLUMN price")
    assert embedded() == 1
    execute(shop, "UPDATE customer SET city = 'Van'")
    assert embedded() == 1
    [file] = (tmp_path / "cache" / "indexes").iterdir()
    data = file.read_bytes()
    assert b"Van" not in data
    for damaged in (b"", data[:200], data[:900] + b"\xff" * 8 + data[908:]):
        file.write_bytes(damaged)
        assert (embedded(), embedded()) == (3, 0)
    assert embedded("another") == 3
