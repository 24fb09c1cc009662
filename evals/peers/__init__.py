"""Other text-to-SQL libraries, set up as their docs say, on our model and our scorer."""

from importlib import import_module

import dspy

from sorgu.errors import InputError, needs_extra
from sorgu.evals.peers.base import Peer

PEERS = {"plain": "Plain", "llamaindex": "LlamaIndex", "vanna": "Vanna"}


def peer(name: str, lm: dspy.BaseLM, handbook: str = "") -> Peer:
    if name not in PEERS:
        raise InputError(f"There is no peer named {name!r}: choose from {', '.join(PEERS)}.")
    with needs_extra("peers", PEERS[name]):
        module = import_module(f"{__name__}.{name}")
    return getattr(module, PEERS[name])(lm, handbook)
