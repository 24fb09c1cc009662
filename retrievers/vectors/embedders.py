"""Turn texts into unit vectors."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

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

_BATCH = 64
_DEPTH = 0.75  # of the layers; past it, a token's vector takes on its whole sentence's meaning

# Only an embedder with `embed_tokens` is asked for "inner": the mean of its tokens' inner vectors.
Role = Literal["query", "document", "inner"]


class Tokens(NamedTuple):
    """Each has a row for each token of a text. The model's own tokens end at 0 or before."""

    spans: np.ndarray  # of characters
    last: np.ndarray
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
            batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
            each = (tokens for batch in batches for tokens in self.embed_tokens(batch))
            return unit(np.stack([(own.spans[:, 1] > 0) @ own.inner for own in each]))
        with _lock:
            model = _load(self.model)
            encode = model.encode_query if role == "query" else model.encode_document
            vectors = encode(
                list(texts),
                prompt=self._prompts.get(role),
                batch_size=_BATCH,
                show_progress_bar=False,
            )
        return unit(np.asarray(vectors, dtype=np.float32))

    def embed_tokens(self, texts: Sequence[str]) -> list[Tokens]:
        import torch

        with _lock, torch.inference_mode():
            model = _load(self.model)
            if not (network := model.transformers_model):
                raise ServiceError(f"The embedder {self.model} is no transformer.")
            prefix = self._prompts.get("query") or model.prompts.get("query") or ""
            inputs = model.tokenizer(
                [prefix + text for text in texts],
                padding=True,
                truncation=True,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            spans = inputs.pop("offset_mapping").numpy() - len(prefix)
            masks = inputs["attention_mask"].numpy() > 0
            layers = network(**inputs.to(model.device), output_hidden_states=True).hidden_states
            last, inner = (
                layers[at].float().cpu().numpy() for at in (-1, int((len(layers) - 1) * _DEPTH))
            )
        return [
            Tokens(*(x[at][mask] for x in (spans, last, inner))) for at, mask in enumerate(masks)
        ]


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
        return SentenceTransformer(name, local_files_only=cached).eval()
    except (OSError, ValueError) as error:
        raise ServiceError(
            f"The embedder {name} is not on this machine and could not be downloaded."
        ) from error
    finally:
        if cached:
            logging.enable_progress_bar()
