"""Ask a chat-completions server which models it has, and how large they are."""

import http.client
import json
import urllib.error
import urllib.request
from dataclasses import dataclass
from functools import cache
from typing import Any

from sorgu.models.facts import ModelFacts

OLLAMA_WINDOW = 4096  # its default on a machine with little or no video memory

_ASKING_SECONDS = 5
_LOADING_SECONDS = 120
_REPLY_BYTES = 20_000_000
# The names under which vLLM, OpenRouter and Groq list a model's window.
_WINDOW_FIELDS = ("max_model_len", "context_length", "context_window")


class NotReadyError(Exception):
    """The server is down, busy or still loading, so it may say more later."""


@dataclass(frozen=True, repr=False)
class Server:
    address: str  # what comes before /chat/completions
    key: str | None = None

    @property
    def root(self) -> str:
        return self.address.rstrip("/").removesuffix("/v1")

    def ask(self, url: str, body: object = None, seconds: int = _ASKING_SECONDS) -> dict[str, Any]:
        """The JSON object at `url`, or an empty one if this kind of server has none there."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
        if self.key:
            request.add_unredirected_header("Authorization", f"Bearer {self.key}")
        try:
            with urllib.request.urlopen(request, timeout=seconds) as reply:
                found = json.loads(reply.read(_REPLY_BYTES))
        except urllib.error.HTTPError as error:
            error.close()
            if error.code in (429, 502, 503, 504):
                raise NotReadyError from None
            return {}
        except (OSError, http.client.HTTPException):
            raise NotReadyError from None
        except ValueError:
            return {}
        return found if isinstance(found, dict) else {}


@cache
def listed_models(server: Server) -> dict[str, dict[str, Any]]:
    """What the server lists, by each model's name."""
    entries = server.ask(f"{server.address.rstrip('/')}/models").get("data") or []
    return {entry["id"]: entry for entry in entries if isinstance(entry, dict) and "id" in entry}


@cache
def served_facts(server: Server, model: str) -> ModelFacts:
    """Nothing is posted to a server until it has said that it is Ollama."""
    listed = listed_models(server)
    owners = {entry.get("owned_by") for entry in listed.values()}
    if "llamacpp" in owners:
        # Started with one model, it answers to any name.
        only = next(iter(listed.values())) if len(listed) == 1 else {}
        return _llama_server_facts(server, listed.get(model, only))
    if "vllm" not in owners and "version" in server.ask(f"{server.root}/api/version"):
        return _ollama_facts(server, model)
    entry = listed.get(model, {})
    windows = [entry[field] for field in _WINDOW_FIELDS if isinstance(entry.get(field), int)]
    return ModelFacts(window=min(windows, default=None), self_hosted="vllm" in owners)


def _llama_server_facts(server: Server, entry: dict[str, Any]) -> ModelFacts:
    slot = server.ask(f"{server.root}/props").get("default_generation_settings") or {}
    return ModelFacts(
        parameters=(entry.get("meta") or {}).get("n_params"),
        window=slot.get("n_ctx") or None,
        self_hosted=True,
    )


def _ollama_facts(server: Server, model: str) -> ModelFacts:
    shown = server.ask(f"{server.root}/api/show", {"model": model})
    if not shown and {model, f"{model}:latest"}.isdisjoint(listed_models(server)):
        raise NotReadyError  # it may yet be pulled, and a small one must not pass for capable
    details = shown.get("model_info") or {}
    if shown.get("remote_host"):  # one of its cloud models, which run with their whole window
        window = details.get(f"{details.get('general.architecture')}.context_length")
    else:
        window = _ollama_window(server, model)
    return ModelFacts(
        parameters=details.get("general.parameter_count") or None,
        window=window or OLLAMA_WINDOW,
        self_hosted=True,
        cuts_prompts=True,
    )


def _ollama_window(server: Server, model: str) -> int | None:
    """Ollama settles a window as it loads a model, and it is seldom the one that /api/show has.

    A request with no prompt loads the model as a chat completion would.
    """
    server.ask(f"{server.root}/api/generate", {"model": model, "stream": False}, _LOADING_SECONDS)
    names = (model.lower(), f"{model}:latest".lower())
    for running in server.ask(f"{server.root}/api/ps").get("models") or []:
        if running.get("name", "").lower() in names:
            return running.get("context_length")
    return None
