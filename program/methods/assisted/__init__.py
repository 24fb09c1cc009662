"""Answer with a small model: build the query from plans, and say when they are in doubt."""

from sorgu.methods.assisted.answering import answer, prepare, sure_plan
from sorgu.methods.assisted.writing import inputs

__all__ = ["answer", "inputs", "prepare", "sure_plan"]
