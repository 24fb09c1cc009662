"""The embedder's two layers, the vector cache, and a hosted embedder's limit by the minute."""

import os
import runpy

import pytest

from sorgu.retrievers import vectors
from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.vectors.cache import VectorCache
from sorgu.retrievers.vectors.embedders import SentenceEmbedder
from sorgu.retrievers.vectors.loading import load_model
from sorgu.retrievers.vectors.remote.embedder import HostedEmbedder
from tests.retrievers.mocks import EmbeddingServer

TERMS = ["total of the invoice", "şehir", "unit price"]


@pytest.mark.parametrize("prefixes", [None, ("query: ", "passage: ")])
def test_one_pass_gives_both_layers(tmp_path, prefixes):
    embedder, passes = SentenceEmbedder(prefixes=prefixes), []
    cache = VectorCache(embedder, tmp_path, "owner")
    network = load_model(embedder.model).transformers_model
    with network.register_forward_hook(lambda *_: passes.append(1)):
        layers = cache.embed_layers("terms", TERMS)
        assert cache.embed_layers("terms", TERMS).inner.tolist() == layers.inner.tolist()
    assert len(passes) == 1
    assert layers.query == pytest.approx(embedder.embed(TERMS, "query"), abs=1e-5)
    assert layers.inner[0] == pytest.approx(embedder.embed(TERMS[:1], "inner")[0], abs=1e-5)


def test_many_texts_keep_their_order_and_nearly_their_vectors():
    """So many are sorted into batches, and rounded where the processor has bfloat16."""
    texts = [
        f"{term} {'of a city ' * (number % 5)}{number}" for number in range(40) for term in TERMS
    ]
    embedder = SentenceEmbedder()
    layers = embedder.embed_layers(texts)
    together = [("query", embedder.embed(texts, "query")), *layers._asdict().items()]
    for role, matrix in together:
        for row in (0, 13, 119):
            assert matrix[row] @ embedder.embed([texts[row]], role)[0] > 0.9995


class MinuteLimit(EmbeddingServer):
    """Takes `allowance` more texts."""

    allowance = 200

    def respond(self, target, headers, body):
        if len(body["texts"]) > self.allowance:
            return 429, {"message": "Too many texts in a minute."}
        self.allowance -= len(body["texts"])
        return super().respond(target, headers, body)


@pytest.fixture
def cohere(monkeypatch):
    with MinuteLimit() as server:
        monkeypatch.setenv("COHERE_BASE_URL", f"{server.url}/cohere")
        monkeypatch.setenv("COHERE_API_KEY", "key")
        yield server


def embed_many(folder):
    cache = VectorCache(HostedEmbedder("cohere/m"), folder, "owner")
    return cache.embed("terms", [f"text {number}" for number in range(300)], "query")


def test_a_limit_by_the_minute_is_waited_out(cohere, tmp_path, monkeypatch):
    waited = []

    def sleep(seconds):
        waited.append(seconds)
        if sum(waited) >= 60:
            cohere.allowance = 200

    monkeypatch.setattr("time.sleep", sleep)
    assert len(embed_many(tmp_path)) == 300


def test_finished_batches_outlast_a_failure(cohere, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(ServiceError, match="rate-limited"):
        embed_many(tmp_path)
    cohere.allowance = 300 - 2 * 96
    assert len(embed_many(tmp_path)) == 300


@pytest.mark.parametrize(
    ("platform", "wanted"),
    [("darwin", {"KMP_DUPLICATE_LIB_OK": "TRUE", "OMP_NUM_THREADS": "1"}), ("linux", {})],
)
def test_only_macos_has_openmp_kept_to_one_thread(monkeypatch, platform, wanted):
    environment = {}
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", environment)
        patch.setattr("sys.platform", platform)
        runpy.run_path(vectors.__file__)
    assert environment == wanted
