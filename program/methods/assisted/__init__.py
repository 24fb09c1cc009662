"""Answer with a small model, which is guided, mended and judged by the question's links."""

from sorgu.methods.assisted.solve import answer, inputs, prepare

__all__ = ["answer", "inputs", "prepare"]
