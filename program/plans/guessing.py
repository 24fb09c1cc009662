"""Guess by an embedder which names the words mean that the lexicon does not link."""

from collections.abc import Callable, Sequence

import numpy as np

from sorgu.retrievers.language.detect import stems

Embed = Callable[[Sequence[str]], np.ndarray]  # a unit vector for each text

_LEAST_SIMILAR = 0.6
_SUREST = 0.8  # the strength of a guess at a similarity of 1
_WEAKEST = 0.3
_GUESSES = 3
_LONGEST_LIST = 5000  # of the names' words; embedding more would keep the first question waiting


class Guesser:
    def __init__(self, embed_words: Embed, embed_names: Embed, names: Sequence[str]) -> None:
        self._embed_words, self._embed_names = embed_words, embed_names
        self._names = [name for name in names if name.isalpha() and len(name) > 2][:_LONGEST_LIST]
        self._vectors: np.ndarray | None = None

    def __call__(self, words: Sequence[str], language: str) -> list[dict[str, float]]:
        """For each word, the nearest words of the names, each with a strength up to 1."""
        if not self._names:
            return [{} for _ in words]
        if self._vectors is None:
            self._vectors = self._embed_names(self._names)
        both = self._embed_words([*words, *stems(list(words), language)]) @ self._vectors.T
        return [self._nearest(row) for row in np.maximum(both[: len(words)], both[len(words) :])]

    def _nearest(self, similarities: np.ndarray) -> dict[str, float]:
        nearest = np.argsort(-similarities)[:_GUESSES]
        strengths = np.interp(
            similarities[nearest], [_LEAST_SIMILAR, 1], [_WEAKEST, _SUREST], left=0
        )
        return {self._names[n]: float(s) for n, s in zip(nearest, strengths, strict=True) if s}
