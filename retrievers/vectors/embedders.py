"""Turn texts into unit vectors."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

import numpy as np

from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.shared import Shared
from sorgu.retrievers.vectors.batching import BATCH, in_batches
from sorgu.retrievers.vectors.loading import load_model

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The instructions that these E5 models were trained with.
_E5_TASKS = {
    "turkish": "Given a Turkish search query, retrieve relevant passages written in Turkish "
    "that best answer the query",
    "instruct": "Given a web search query, retrieve relevant passages that answer the query",
}

_DEPTH = 0.75  # of the layers; past it, a token's vector takes on its whole sentence's meaning

_lock = threading.Lock()  # a tokenizer cannot be used by two threads at once

# Only an embedder with `embed_tokens` is asked for "inner": the mean of its tokens' inner vectors.
Role = Literal["query", "document", "inner"]


class Tokens(NamedTuple):
    """Each has a row for each token of a text. The model's own tokens end at 0 or before."""

    spans: np.ndarray  # of characters
    last: np.ndarray
    inner: np.ndarray


class Layers(NamedTuple):
    """A matrix for each of two roles."""

    query: np.ndarray
    inner: np.ndarray


class Embedder(Protocol):
    name: str  # must change whenever the vectors would, since it keys the cache

    def embed(self, texts: Sequence[str], role: Role) -> np.ndarray:
        """One unit vector for each text."""


class SentenceEmbedder(Shared):
    """A sentence-transformers model by hub id or path, loaded on first use.

    `prefixes` is the pair that goes before queries and documents. By default it is the pair that
    the model ships, or the one that the E5 family needs but does not ship.
    """

    def __init__(self, model: str = DEFAULT_EMBEDDER, prefixes: tuple[str, str] | None = None):
        prefixes = prefixes or _card_prefixes(model)
        self.model = model
        self.name = model + (repr(prefixes) if prefixes else "")
        self._prompts = dict(zip(("query", "document"), prefixes, strict=True)) if prefixes else {}

    def embed(self, texts: Sequence[str], role: Role) -> np.ndarray:
        if role == "inner":
            return self.embed_layers(texts).inner
        with _lock:
            model = load_model(self.model)
            encode = partial(
                model.encode_query if role == "query" else model.encode_document,
                prompt=self._prompts.get(role),
                batch_size=BATCH,
                show_progress_bar=False,
            )
            vectors = in_batches(model, texts, encode)
        return unit(np.array(vectors, dtype=np.float32))

    def embed_layers(self, texts: Sequence[str]) -> Layers:
        """The vectors for the roles "query" and "inner", from one pass over each text."""
        pooled, tokens = zip(*self._read(texts), strict=True)
        inner = [(text.spans[:, 1] > 0) @ text.inner for text in tokens]
        return Layers(query=unit(np.stack(pooled)), inner=unit(np.stack(inner)))

    def embed_tokens(self, texts: Sequence[str]) -> list[Tokens]:
        return [tokens for _, tokens in self._read(texts)]

    def _read(self, texts: Sequence[str]) -> list[tuple[np.ndarray, Tokens]]:
        """Each text as a query: its pooled vector, and its tokens."""
        with _lock:
            model = load_model(self.model)
            prefix = self._prompts.get("query") or model.prompts.get("query") or ""
            return in_batches(model, texts, partial(self._read_batch, model, prefix))

    def _read_batch(
        self, model: "SentenceTransformer", prefix: str, texts: list[str]
    ) -> Iterator[tuple[np.ndarray, Tokens]]:
        network = model.transformers_model
        if network is None:
            raise ServiceError(f"The embedder {self.model} is no transformer.")
        inputs = model.tokenizer(
            [prefix + text for text in texts],
            padding=True,
            truncation=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        spans = inputs.pop("offset_mapping").numpy() - len(prefix)
        masks = inputs["attention_mask"].numpy() > 0
        output = network(**inputs.to(model.device), output_hidden_states=True)
        features = {**inputs, "token_embeddings": output.last_hidden_state}
        if prefix:  # some models leave it out of the mean
            features["prompt_length"] = len(model.tokenizer(prefix)["input_ids"]) - 1
        for module in list(model)[1:]:  # pooling, and whatever follows it
            features = module(features)
        layers = output.hidden_states
        pooled = features["sentence_embedding"].float().cpu().numpy()
        last = layers[-1].float().cpu().numpy()
        inner = layers[int((len(layers) - 1) * _DEPTH)].float().cpu().numpy()
        for row, mask in enumerate(masks):
            tokens = Tokens(spans=spans[row][mask], last=last[row][mask], inner=inner[row][mask])
            yield pooled[row], tokens


def _card_prefixes(model: str) -> tuple[str, str] | None:
    words = set(model.lower().rsplit("/")[-1].split("-"))
    if "e5" not in words:
        return None
    for word, task in _E5_TASKS.items():
        if word in words:
            return f"Instruct: {task}\nQuery: ", ""
    return "query: ", "passage: "


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
