"""Answer with a capable model: inform it, and trust it."""

from sorgu.methods.direct.conversation import answer, inputs, prepare

__all__ = ["answer", "inputs", "prepare"]
