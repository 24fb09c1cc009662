"""Other text-to-SQL libraries, set up as their docs say, on our model and our scorer."""

from importlib import import_module

import dspy

from sorgu.errors import InputError, MissingExtraError
from sorgu.evals.peers.base import Peer

PEERS = {"llamaindex": "LlamaIndex", "vanna": "Vanna"}


def peer(name: str, lm: dspy.BaseLM, max_tokens: int | None = None) -> Peer:
    if name not in PEERS:
        raise InputError(f"There is no peer named {name!r}: choose from {', '.join(PEERS)}.")
    try:
        module = import_module(f"{__name__}.{name}")
    except ModuleNotFoundError:
        raise MissingExtraError("peers", PEERS[name]) from None
    return getattr(module, PEERS[name])(lm, max_tokens)
