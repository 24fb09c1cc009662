"""Embed a question word by word."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from cachetools import LRUCache

from sorgu.retrievers.language.detect import language, stems
from sorgu.retrievers.language.text import lower
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.anchors import ANCHORS, NOUNS
from sorgu.retrievers.shared import Shared
from sorgu.retrievers.vectors.embedders import Embedder, Role, unit

_KEPT_QUESTIONS = 64
_KEPT_WORDS = 30_000
_WORD = re.compile(r"([^\W_]+(?:[.,:/-]\d+)*)((?:['’][^\W_]+)*)")
_QUOTED = re.compile(r"""["“”«„]([^"“”»]{1,80})["“”»]|(?:(?<!\w)['‘]([^'’]{1,80})['’])""")


@dataclass(frozen=True)
class Word:
    text: str  # without what follows an apostrophe
    ending: str
    stem: str
    quoted: bool
    capital: bool  # other than at the start of a sentence
    start: int = 0  # in characters


@dataclass(frozen=True)
class Reading:
    """Every matrix has a row for each word. Vectors are centred, so unrelated ones score 0."""

    question: str
    words: list[Word]
    weights: np.ndarray  # a question and its translation share one vote
    plain: np.ndarray
    in_context: np.ndarray
    with_next: np.ndarray
    pieces: list[np.ndarray]  # each word's tokens, of which one may be its bare stem
    sentence: np.ndarray
    anchor_vectors: np.ndarray

    def nearest_piece(self, vectors: np.ndarray) -> np.ndarray:
        """For each word, how near the nearest of its pieces is to each of `vectors`."""
        starts = np.cumsum([0, *map(len, self.pieces[:-1])])
        return np.maximum.reduceat(np.concatenate(self.pieces) @ vectors.T, starts)

    def cue(self, *anchors: str) -> float:
        """How near the question's nearest word comes to any of `anchors`."""
        return self.anchors[:, [ANCHORS.index(anchor) for anchor in anchors]].max()

    @cached_property
    def asked(self) -> int:
        """How many of the words are the question's. The rest are its translation's."""
        return int(np.sum(self.weights == self.weights[0]))

    @cached_property
    def length(self) -> float:
        """Above 0 for a long question, and below for a short one."""
        return np.log(self.weights.sum() / thresholds.TYPICAL_WORDS)

    @cached_property
    def digits(self) -> np.ndarray:
        return np.array([word.text[0].isdigit() for word in self.words])

    @cached_property
    def plain_anchors(self) -> np.ndarray:
        return self.plain @ self.anchor_vectors.T

    @cached_property
    def anchors_in_context(self) -> np.ndarray:
        """A word's vector in context carries much of its sentence; this is the rest."""
        return (
            self.in_context - thresholds.SENTENCE_IN_A_WORD * self.sentence
        ) @ self.anchor_vectors.T

    @cached_property
    def anchors(self) -> np.ndarray:
        """How near each word is to each anchor."""
        return (2 * self.plain_anchors + self.in_context @ self.anchor_vectors.T) / 3

    @cached_property
    def common(self) -> np.ndarray:
        """How much each word resembles one that any question may use."""
        return self.anchors.max(axis=1)


class Reader(Shared):
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._tokens = getattr(embedder, "embed_tokens", None)
        # A question is read again with its translation.
        self._tokens_of = lru_cache(_KEPT_QUESTIONS)(
            lambda text: self._tokens and self._tokens([text])[0]
        )
        self.piece_role: Role = "inner" if self._tokens else "query"  # what pieces are held against
        self._known: LRUCache[str, np.ndarray] = LRUCache(_KEPT_WORDS)
        self._lock = threading.Lock()
        self._background = cache(self._embed_background)

    def centre(self, vectors: np.ndarray, role: Role = "query") -> np.ndarray:
        """Remove what all of an embedder's vectors share, so that one set of weights fits many."""
        return unit(vectors - self._background(role)[0]) if len(vectors) else vectors

    def read(self, question: str, english: str = "") -> Reading:
        words, contexts, pieces, weights = [], [], [], []
        votes = [(question, 1.0)]
        if english:
            votes = [(question, thresholds.QUESTION_VOTE), (english, thresholds.TRANSLATION_VOTE)]
        for text, weight in votes:
            found, spans = _words(text)
            words += found
            weights += [weight] * len(found)
            context, word_pieces = self._in_context(text, found, spans)
            contexts.append(context)
            pieces += word_pieces
        texts = [lower(word.text) for word in words]
        pairs = [" ".join(texts[start : start + 2]) for start in range(len(texts))]
        plain, with_next = np.split(self.embed([*texts, *pairs]), 2)
        in_context = np.concatenate([context[:-1] for context in contexts])
        return Reading(
            question=question,
            words=words,
            weights=np.array(weights, dtype=np.float32),
            plain=plain,
            in_context=in_context,
            with_next=with_next,
            pieces=pieces,
            sentence=unit(np.sum([context[-1] for context in contexts], axis=0)),
            anchor_vectors=self._background("query")[1],
        )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Centred vectors. Words come back from question to question, so they are kept."""
        with self._lock:
            vectors = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors.update(zip(new, self.centre(self.embedder.embed(new, "query")), strict=True))
            with self._lock:
                self._known.update(vectors)
        return np.stack([vectors[text] for text in texts])

    def _in_context(
        self, text: str, words: list[Word], spans: list[tuple[int, int]]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """A vector for each word as it is meant in `text`, then one for `text`; and the pieces."""
        if not (tokens := self._tokens_of(text)):
            vectors = self.embed([*(lower(word.text) for word in words), text])
            return vectors, list(vectors[:-1, None])
        places, last, inner = tokens
        inside = [(places[:, 0] < end) & (places[:, 1] > start) for start, end in spans]
        sums = np.array([*inside, np.ones(len(last))], dtype=np.float32) @ last
        inner = self.centre(unit(inner), "inner")
        # A word past the embedder's limit has no tokens.
        pieces = [inner[marks] if marks.any() else np.zeros_like(inner[:1]) for marks in inside]
        return self.centre(unit(sums)), pieces

    def _embed_background(self, role: Role) -> tuple[np.ndarray, np.ndarray]:
        vectors = self.embedder.embed([*ANCHORS, *NOUNS], role)
        centre = (vectors[: len(ANCHORS)].mean(axis=0) + vectors[len(ANCHORS) :].mean(axis=0)) / 2
        return centre, unit(vectors[: len(ANCHORS)] - centre)


def _words(text: str) -> tuple[list[Word], list[tuple[int, int]]]:
    matches = list(_WORD.finditer(text))
    if not matches:
        return [Word(text, ending="", stem=text, quoted=False, capital=False)], [(0, len(text))]
    quotes = [quote.span() for quote in _QUOTED.finditer(text)]
    words = [
        Word(
            text=match[1],
            ending=match[2],
            stem=stem,
            start=match.start(),
            quoted=any(start < match.start() < end for start, end in quotes),
            capital=match[1][0].isupper() and text[: match.start()].rstrip()[-1:] not in ".?!",
        )
        for match, stem in zip(
            matches, stems([lower(match[1]) for match in matches], language(text)), strict=True
        )
    ]
    return words, [match.span(1) for match in matches]
