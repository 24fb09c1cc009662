"""Chroma as a real server, Qdrant in local mode; Pinecone and the embedders against mocks."""

import sys
from pathlib import Path

import numpy as np
import pytest

from sorgu import SorguError, TextToSQL
from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.vectors.embedders import SentenceEmbedder, unit
from sorgu.retrievers.vectors.stores import FaissStore, Space
from sorgu.services import choose_reader, choose_store
from tests.retrievers.mocks import EmbeddingServer, PineconeServer, vector
from tests.servers import free_port, patiently, program, running

SIZE = 384
MODELS = [
    "openai/text-embedding-3-large",
    "cohere/embed-multilingual-v3.0",
    "voyage/voyage-3-large",
]


@pytest.fixture(scope="module", params=["qdrant", "chroma", "pinecone"])
def store(request, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("store"), free_port()
    if request.param == "qdrant":
        yield f"qdrant:{folder}"
    elif request.param == "chroma":
        chroma = program("chroma", Path(sys.executable).parent)
        with running(chroma, "run", "--path", folder, "--host", "127.0.0.1", "--port", port):
            patiently(choose_store(name := f"chroma:http://127.0.0.1:{port}"), space("ready", 1))
            yield name
    else:
        with PineconeServer(SIZE) as server, pytest.MonkeyPatch.context() as patch:
            patch.setenv("PINECONE_API_KEY", "key")
            yield f"pinecone:{server.url}"


def space(name, *span):
    rows = [np.random.default_rng(n).normal(size=SIZE) for n in range(*span)]
    return Space(name, list(map(str, range(*span))), unit(np.array(rows, dtype=np.float32)))


def test_a_store_gives_faiss_cosines(store):
    own, queries = space("scores", 40), space("queries", 38, 41).vectors
    for count in (5, 100):
        found, wanted = (
            kind(own).search(queries, count) for kind in (choose_store(store), FaissStore)
        )
        assert found[1].tolist() == wanted[1].tolist()
        assert found[0] == pytest.approx(wanted[0], abs=1e-5)


@pytest.mark.parametrize("preset", [None, "enriched"])
def test_a_store_selects_faiss_tables(store, bookshop, preset):
    question = "Almanya'dan olan yazarların kitapları nelerdir?"
    found, wanted = (
        TextToSQL(bookshop, store=s, preset=preset).retrieve(question) for s in (store, None)
    )
    assert (found.tables, found.context) == (wanted.tables, wanted.context)
    assert [each.cluster for each in found.scores] == [each.cluster for each in wanted.scores]


def test_indexing_again_leaves_nothing_stale_and_spares_other_collections(store, monkeypatch):
    factory, query = choose_store(store), space("query", 1).vectors
    service = factory.args[0]
    for each in (space("theirs", 3), space("ours", 150), new := space("ours", 100, 220)):
        factory(each).search(query, 300)
    assert [len(service.open(f"sorgu-{name}", SIZE)) for name in ("theirs", "ours")] == [3, 120]
    monkeypatch.setattr(service, "add", None)  # a second worker has nothing to write
    assert factory(new).search(new.vectors[:1], 1)[1].tolist() == [[0]]


def test_a_store_that_is_down_or_misnamed_is_one_sentence(shop):
    with pytest.raises(SorguError, match="Chroma failed"):
        TextToSQL(shop, store=f"chroma:http://127.0.0.1:{free_port()}").retrieve("Kaç satış var?")
    with pytest.raises(SorguError, match="qdrant:ADDRESS"):
        TextToSQL(shop, store="qdrant")


@pytest.fixture
def api(monkeypatch):
    with EmbeddingServer() as server:
        for provider in ("openai", "cohere", "voyage"):
            monkeypatch.setenv(f"{provider.upper()}_BASE_URL", f"{server.url}/{provider}")
            monkeypatch.setenv(f"{provider.upper()}_API_KEY", f"{provider}-canary")
        yield server


@pytest.mark.parametrize(
    ("name", "types"),
    [
        (MODELS[0], [None, None]),
        (MODELS[1], ["search_document", "search_query"]),
        (MODELS[2], ["document", "query"]),
    ],
)
def test_a_hosted_embedder_batches_retries_and_keeps_order(api, name, types):
    embedder, texts = choose_reader(name).embedder, [f"{n:0150}" for n in range(2100)]
    api.failures = [429]
    assert embedder.embed(texts, "document") == pytest.approx(unit(np.array([*map(vector, texts)])))
    embedder.embed([""], "query")
    provider, model = name.split("/")
    assert [body.get("input_type") for *_, body in api.seen[-2:]] == types
    assert {(h["authorization"], body["model"]) for _, h, body in api.seen} == {
        (f"Bearer {provider}-canary", model)
    }


def test_a_hosted_embedder_gets_cells_but_no_secret(api, bookshop):
    for preset in (None, "enriched"):
        TextToSQL(bookshop, embedder=MODELS[1], preset=preset).retrieve("Kaç yazar var?")
    sent = " ".join(text for *_, body in api.seen for text in body["texts"])
    assert "Germany" in sent
    assert "canary" not in sent


def test_a_bad_or_missing_key_is_named_and_not_repeated(api, monkeypatch):
    api.failures = [401]
    with pytest.raises(ServiceError, match=r"refused the API key\.$"):
        choose_reader(MODELS[0]).embedder.embed(["a"], "query")
    monkeypatch.delenv("VOYAGE_API_KEY")
    with pytest.raises(ServiceError, match="VOYAGE_API_KEY"):
        choose_reader(MODELS[2]).embedder.embed(["a"], "query")


@pytest.mark.parametrize(
    ("name", "query", "document"),
    [
        ("intfloat/e5-small-v2", "query: ", "passage: "),
        ("ytu-ce-cosmos/turkish-e5-large", "Instruct: Given a Turkish", ""),
        ("Qwen/Qwen3-Embedding-0.6B", "", None),  # it ships its own
        ("sentence-transformers/paraphrase-xlm-r-multilingual-v1", "", None),
    ],
)
def test_open_embedders_get_their_prefixes(name, query, document):
    prompts = SentenceEmbedder(name)._prompts
    assert prompts.get("query", "").startswith(query)
    assert prompts.get("document") == document
