"""Turn the name of an embedder or a vector store into the thing itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module

from sorgu.errors import InputError, needs_extra
from sorgu.models.failures import ModelFailedError
from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.linker.reading import Reader
from sorgu.retrievers.vectors.embedders import DEFAULT_EMBEDDER, Embedder, SentenceEmbedder
from sorgu.retrievers.vectors.stores import STORES, StoreFactory

_HOSTED = ("openai/", "cohere/", "voyage/")
_SHARED = ("qdrant", "chroma", "pinecone")


def choose_reader(embedder: Embedder | str | None) -> Reader:
    embedder = embedder or DEFAULT_EMBEDDER
    if not isinstance(embedder, str):
        return Reader(embedder)
    if not embedder.startswith(_HOSTED):
        return _local_reader(embedder)
    with needs_extra("embed", "A hosted embedder"):
        from sorgu.retrievers.vectors.remote.embedder import HostedEmbedder
    return Reader(HostedEmbedder(embedder))


@cache
def _local_reader(embedder: str) -> Reader:
    """Programs that name the same embedder share its word vectors."""
    return Reader(SentenceEmbedder(embedder))


def choose_store(store: StoreFactory | str | None) -> StoreFactory:
    if callable(store):
        return store
    kind, _, address = (store or "faiss").partition(":")
    if kind in STORES and not address:
        return STORES[kind]
    if kind not in _SHARED or not address:
        choices = [*STORES, *(f"{name}:ADDRESS" for name in _SHARED)]
        raise InputError(f"There is no store {kind!r}: choose from {', '.join(choices)}.")
    return _shared_store(kind, address)


@cache
def _shared_store(kind: str, address: str) -> StoreFactory:
    """One client for each address, since Qdrant's local mode locks its folder."""
    with needs_extra(kind, kind.title()):
        from sorgu.retrievers.vectors.remote.shared_store import SharedStore

        service = getattr(import_module(f"sorgu.retrievers.vectors.remote.{kind}"), kind.title())
    return partial(SharedStore, service(address))


@contextmanager
def service_errors() -> Iterator[None]:
    try:
        yield
    except ServiceError as error:
        raise ModelFailedError(str(error), "service_failed") from None
