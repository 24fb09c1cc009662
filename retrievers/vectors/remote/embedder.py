"""OpenAI's, Cohere's and Voyage's embedders. OpenAI's client does the HTTP and the retries."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import openai
import tenacity

from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.shared import Shared
from sorgu.retrievers.vectors.embedders import Role, unit

_TEXT_BYTES = 8000  # a token is at least a byte, and OpenAI refuses a text of 8,192 tokens
_RETRIES = 5
# The client's own retries last seconds, but a limit such as Cohere's counts texts by the minute.
_PAUSE_SECONDS = 30
_PAUSES = 3
_CAUSES = {
    openai.AuthenticationError: "refused the API key",
    openai.RateLimitError: "is still rate-limited after several tries",
    openai.APITimeoutError: "did not reply in time",
    openai.APIConnectionError: "could not be reached",
}


@dataclass(frozen=True)
class _Provider:
    url: str
    texts: int  # in one request
    tokens: int


_PROVIDERS = {
    "openai": _Provider("https://api.openai.com/v1", texts=2048, tokens=300_000),
    "cohere": _Provider("https://api.cohere.com/v2", texts=96, tokens=96 * _TEXT_BYTES),
    # Voyage takes 120,000 tokens, but adds a prompt to each text.
    "voyage": _Provider("https://api.voyageai.com/v1", texts=1000, tokens=100_000),
}


class HostedEmbedder(Shared):
    """`name` is provider/model. PROVIDER_API_KEY has the key; PROVIDER_BASE_URL moves the API."""

    def __init__(self, name: str) -> None:
        self._provider, _, self._model = name.partition("/")
        self._limits = _PROVIDERS[self._provider]
        self.name = name
        self.batch_size = self._limits.texts

    def embed(self, texts: Sequence[str], role: Role) -> np.ndarray:
        vectors = []
        try:
            for batch in self._batches(texts):
                vectors += self._ask(batch, role)
        except openai.APIError as error:  # its own text may repeat the key
            cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
            status = f"failed with HTTP {getattr(error, 'status_code', 'error')}"
            raise ServiceError(f"The embedder {self.name} {cause or status}.") from None
        except (KeyError, TypeError):
            raise ServiceError(f"The embedder {self.name} replied with no vectors.") from None
        return unit(np.array(vectors, dtype=np.float32))

    @cached_property
    def _client(self) -> openai.OpenAI:
        prefix = self._provider.upper()
        key = os.environ.get(f"{prefix}_API_KEY")
        if not key:
            raise ServiceError(f"The embedder {self.name} needs a key in {prefix}_API_KEY.")
        url = os.environ.get(f"{prefix}_BASE_URL", self._limits.url)
        client = openai.OpenAI(api_key=key, base_url=url, max_retries=_RETRIES, timeout=60)
        if self._provider != "openai":  # these come from the environment, and are OpenAI's alone
            client.organization = client.project = None
        return client

    def _batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in texts:
            data = text.encode(errors="replace")[:_TEXT_BYTES] or b" "
            if len(batch) == self._limits.texts or size + len(data) > self._limits.tokens:
                yield batch
                batch, size = [], 0
            batch.append(data.decode(errors="ignore"))
            size += len(data)
        yield batch

    def _ask(self, texts: list[str], role: Role) -> list[list[float]]:
        body: dict[str, Any] = {"model": self._model}
        if self._provider == "cohere":
            body |= {"texts": texts, "input_type": f"search_{role}", "embedding_types": ["float"]}
            return self._post("/embed", body)["embeddings"]["float"]
        body["input"] = texts
        if self._provider == "voyage":
            body["input_type"] = role
        found = sorted(self._post("/embeddings", body)["data"], key=lambda entry: entry["index"])
        return [entry["embedding"] for entry in found]

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        patiently = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_passing_limit),
            wait=tenacity.wait_fixed(_PAUSE_SECONDS),
            stop=tenacity.stop_after_attempt(1 + _PAUSES),
            reraise=True,
        )
        return patiently(self._client.post, path, body=body, cast_to=object)


def _is_passing_limit(error: BaseException) -> bool:
    return isinstance(error, openai.RateLimitError) and error.code != "insufficient_quota"
