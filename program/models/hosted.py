"""A model behind HTTP: its address, its key and the name that its server expects."""

import math
import os
import re
from urllib.parse import urlsplit

import dspy

from sorgu.errors import InputError
from sorgu.models.failures import failure
from sorgu.models.servers import NotReadyError, Server, listed_models

# Otherwise DSPy fetches a price list from GitHub, even for a server on this machine.
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "true")

OLLAMA = ("ollama", "ollama_chat")
HOSTED_SECONDS = 120
SELF_HOSTED_SECONDS = 300  # a CPU takes minutes over its first long prompt

_OLLAMA_PORT = 11434
_NO_KEY = "none"  # DSPy insists on a key, though most servers of one's own take any
_OWN_PROTOCOL = ("anthropic", "gemini", "azure")
_OPEN_WEIGHTS = "openai/gpt-oss"  # a name on the hub, which OpenAI itself does not serve

# The prefixes that are no part of a model's name, and the variables that hold their keys.
_KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "azure": ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    "ollama": ("OLLAMA_API_KEY",),
    "ollama_chat": ("OLLAMA_API_KEY",),
    "hosted_vllm": ("HOSTED_VLLM_API_KEY",),
}
_DEFAULT_ADDRESSES = {
    "ollama": f"http://localhost:{_OLLAMA_PORT}/v1",
    "ollama_chat": f"http://localhost:{_OLLAMA_PORT}/v1",
    "hosted_vllm": "http://localhost:8000/v1",
}


def hosted_lm(name: str, api_base: str | None) -> dspy.LM:
    """The model `name` at `api_base`, or at its provider's own address."""
    provider = name.partition("/")[0]
    if provider in OLLAMA and not api_base:
        api_base = _variable_address(provider) or _ollama_host()
    if api_base:
        return _lm_at(name, _checked_address(api_base))
    if not re.fullmatch(r"[\w.-]+/.+", name):
        raise InputError(
            f"Name the model as provider/model, local/<hub id or path> or batch:FOLDER, "
            f"not {name!r}."
        )
    return dspy.LM(name, **_timeout())


def wait_seconds(*, self_hosted: bool) -> float:
    """How long to wait for one reply, retries included."""
    stated = os.environ.get("SORGU_TIMEOUT")
    if not stated:
        return SELF_HOSTED_SECONDS if self_hosted else HOSTED_SECONDS
    try:
        seconds = float(stated)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise InputError(f"SORGU_TIMEOUT must be a number of seconds, not {stated!r}.")
    return seconds


def server_of(lm: dspy.BaseLM) -> Server | None:
    """The chat-completions server that DSPy will call for `lm`, unless it is a provider's own."""
    provider = lm.model.partition("/")[0]
    address = (
        lm.kwargs.get("api_base")
        or lm.kwargs.get("base_url")
        or _variable_address(provider)
        or _DEFAULT_ADDRESSES.get(provider)
    )
    if provider in _OWN_PROTOCOL or not str(address).startswith(("http://", "https://")):
        return None
    key = lm.kwargs.get("api_key") or _provider_key(provider)
    return Server(str(address), key if isinstance(key, str) else None)


def _lm_at(name: str, address: str) -> dspy.LM:
    provider, _, model = name.partition("/")
    if not model or provider not in _KEY_VARIABLES or name.startswith(_OPEN_WEIGHTS):
        provider = ""
    # A provider's key goes to another address only when the name asks for that provider.
    key = os.environ.get("SORGU_API_KEY") or _provider_key(provider)
    if provider == "azure" and not key:  # DSPy would send this machine's Azure identity instead
        raise failure(name, "model_key")
    key = key or _NO_KEY

    chat_server = Server(_chat_address(address, key), key)
    if not provider or name in _listing(chat_server):  # gateways keep the prefix in the name
        name, address = f"openai/{name}", chat_server.address
    elif provider not in ("azure", "gemini"):
        address = chat_server.address
    elif provider == "gemini" and not urlsplit(address).path:
        address += "/v1beta"
    # DSPy's cache ignores the address, so two servers' models of one name would share answers.
    return dspy.LM(name, "chat", api_base=address, api_key=key, cache=False, **_timeout())


def _timeout() -> dict[str, float]:
    """`call_model` bounds the wait. DSPy's own limit must not end it sooner."""
    return {"timeout": wait_seconds(self_hosted=True)} if os.environ.get("SORGU_TIMEOUT") else {}


def _chat_address(address: str, key: str) -> str:
    """Nearly every server keeps its API under /v1, which people leave out."""
    if urlsplit(address).path or _listing(Server(address, key)):
        return address
    return f"{address}/v1"


def _listing(server: Server) -> list[str]:
    try:
        return list(listed_models(server))
    except NotReadyError:
        return []  # the call itself will say what is wrong


def _checked_address(address: str) -> str:
    address = address.strip().rstrip("/").removesuffix("/chat/completions")
    if "://" not in address:
        address = f"http://{address}"
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:  # it is not quoted, as it may hold a password
        raise InputError("The API address must be a URL such as http://localhost:8000/v1.")
    return address


def _ollama_host() -> str:
    """OLLAMA_HOST, read as Ollama's own client reads it: the scheme, host and port are optional."""
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/")
    if "://" not in host:
        if not host or host.startswith(":"):
            host = f"localhost{host}"
        if not re.search(r":\d+(/|$)", host):
            host += f":{_OLLAMA_PORT}"
    # A server listens on every address by this one, but Windows cannot connect to it.
    return re.sub(r"(^|//)0\.0\.0\.0\b", r"\g<1>127.0.0.1", host)


def _variable_address(provider: str) -> str | None:
    """The variables that DSPy reads."""
    prefix = provider.upper()
    return os.environ.get(f"{prefix}_API_BASE") or os.environ.get(f"{prefix}_BASE_URL")


def _provider_key(provider: str) -> str | None:
    keys = [os.environ.get(variable) for variable in _KEY_VARIABLES.get(provider, ())]
    return next(filter(None, keys), None)
