"""Turn texts into unit vectors."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np

from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.shared import Shared

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The instructions that these E5 models were trained with.
_E5_TASKS = {
    "turkish": "Given a Turkish search query, retrieve relevant passages written in Turkish "
    "that best answer the query",
    "instruct": "Given a web search query, retrieve relevant passages that answer the query",
}

Role = Literal["query", "document"]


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
        with _lock:
            model = _load(self.model)
            encode = model.encode_query if role == "query" else model.encode_document
            vectors = encode(
                list(texts),
                prompt=self._prompts.get(role),
                batch_size=64,
                show_progress_bar=False,
            )
        return unit(np.asarray(vectors, dtype=np.float32))

    def embed_spans(self, text: str, spans: Sequence[tuple[int, int]]) -> np.ndarray:
        """A vector for each span of characters as it is meant in `text`, then one for `text`."""
        with _lock:
            model = _load(self.model)
            prefix = self._prompts.get("query") or model.prompts.get("query") or ""
            states = model.encode(
                prefix + text, prompt="", output_value="token_embeddings", show_progress_bar=False
            )
            tokens = model.tokenizer(prefix + text, return_offsets_mapping=True)
        vectors = states.float().cpu().numpy()
        starts, ends = np.array(tokens["offset_mapping"][: len(vectors)]).T - len(prefix)
        inside = [(starts < end) & (ends > start) for start, end in spans]
        return unit(np.array([*inside, np.ones(len(vectors))], dtype=np.float32) @ vectors)


def _card_prefixes(model: str) -> tuple[str, str] | None:
    words = set(model.lower().rsplit("/")[-1].split("-"))
    if "e5" not in words:
        return None
    if tasks := [task for word, task in _E5_TASKS.items() if word in words]:
        return f"Instruct: {tasks[0]}\nQuery: ", ""
    return "query: ", "passage: "


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


_lock = threading.Lock()  # a tokenizer cannot be used by two threads at once


@cache
def _load(name: str) -> "SentenceTransformer":
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.utils import HFValidationError
    from sentence_transformers import SentenceTransformer  # takes seconds to import
    from transformers.utils import logging

    try:
        # Once the model is on this machine, nothing about it is asked of the hub.
        cached = any(
            isinstance(try_to_load_from_cache(name, file), str)
            for file in ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
        )
    except HFValidationError:
        cached = False  # a path
    if cached:
        logging.disable_progress_bar()
    try:
        return SentenceTransformer(name, local_files_only=cached)
    except (OSError, ValueError) as error:
        raise ServiceError(
            f"The embedder {name} is not on this machine and could not be downloaded."
        ) from error
    finally:
        if cached:
            logging.enable_progress_bar()
