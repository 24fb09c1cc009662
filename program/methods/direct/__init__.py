"""Answer with a capable model: inform it, and trust it."""

from sorgu.methods.direct.conversation import answer, prepare
from sorgu.methods.direct.prompt import inputs

__all__ = ["answer", "inputs", "prepare"]
