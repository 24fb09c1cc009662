"""Match a question's words with the names in some tables."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix
from scipy.special import expit

from sorgu.retrievers.language.text import fold
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.terms import Terms
from sorgu.retrievers.linker.weights import Features, weigh


class Alignment:
    """`loose` and `strict` have a row for each word and a column for each label.

    A loose match is with any word of the label; a strict one also needs the label's other words.
    """

    def __init__(
        self, reading: Reading, terms: Terms, tables: Sequence[int], weights: Mapping[str, float]
    ) -> None:
        self.labels = terms.labels(tables)
        used, local = np.unique(self.labels.terms, return_inverse=True)
        self.spellings = terms.folded[used]
        local = local.reshape(self.labels.terms.shape)
        self.features = _features(reading, terms, used)
        self.chances = expit(weigh(self.features, weights)).astype(np.float32)
        phrase, words = self.chances[:, local[:, 0]], self.chances[:, local[:, 1:]]
        # Words that name the same term share one vote.
        rivals = self.chances[:, self.chances.argmax(axis=1)]
        self.votes = np.sqrt(rivals.diagonal() / (rivals.sum(axis=0) + 1e-9))
        self.phrase = phrase.max(axis=0)
        self.whole = (words.max(axis=0) * self.labels.shares).sum(axis=1)
        self.loose = np.maximum(words.max(axis=2), phrase)
        self.closeness = np.add(self.features["plain"], self.features["in_context"]) / 2
        self.meaning = self.closeness[:, local[:, 0]]
        self._local = local
        self.strict = self.loose * np.maximum(self.whole, self.phrase)

    def by_term(self, by_table: np.ndarray) -> np.ndarray:
        """For each term, the highest number among the tables that have it."""
        best = np.zeros(len(self.spellings))
        np.maximum.at(best, self._local, by_table[self.labels.table, None])
        return best


def _same_word(words: list[str], spellings: np.ndarray) -> np.ndarray:
    """Where a word is a term with a suffix, which may soften its last letter; or its singular.

    The embedder misses these when a schema is in the question's language but has no accents.
    """
    shared = process.cdist(words, spellings, scorer=Prefix.similarity, dtype=np.int32)
    own, other = np.array([[len(word)] for word in words]), np.array(list(map(len, spellings)))
    suffixed = (shared == other) | ((shared == other - 1) & (own > other) & _softens(spellings))
    return (shared >= 4) & (suffixed | ((shared == own) & (other - own <= 3)))


def _softens(spellings: np.ndarray) -> np.ndarray:
    return np.array([spelling[-1:] in "kpt" for spelling in spellings])


def _features(reading: Reading, terms: Terms, used: np.ndarray) -> Features:
    vectors, spellings = terms.vectors[used], terms.folded[used]
    words = [fold(word.text) for word in reading.words]
    stems = [fold(word.stem) for word in reading.words]
    same = _same_word(words, spellings)
    plain, in_context, pairs = (
        np.maximum(form @ vectors.T, np.where(same, floor, -1))
        for form, floor in (
            (reading.plain, 0.9),
            (reading.in_context, 0.65),
            (reading.with_next, 0.65),
        )
    )
    piece = np.maximum(reading.nearest_piece(terms.for_pieces[used]), np.where(same, 0.55, -1))
    pairs[1:] = np.maximum(pairs[1:], pairs[:-1])
    meaning = (2 * plain + in_context) / 3
    likeness = np.maximum(*(process.cdist(w, spellings, scorer=fuzz.ratio) for w in (words, stems)))
    lengths = np.array(list(map(len, spellings)))
    is_phrase = np.array([" " in spelling for spelling in spellings])
    return {
        "plain": plain,
        "in_context": in_context,
        "pair": pairs,
        "pair_phrase": pairs * is_phrase,
        "piece": piece,
        "piece_behind_other_term": piece - piece.max(axis=1, keepdims=True),
        "piece_behind_other_word": piece - piece.max(axis=0, keepdims=True),
        "sentence": vectors @ reading.sentence,
        "strong": np.clip(meaning - 0.55, 0, None),
        "behind_other_term": meaning - meaning.max(axis=1, keepdims=True),
        "behind_other_word": meaning - meaning.max(axis=0, keepdims=True),
        "behind_anchor": np.clip(meaning - reading.common[:, None], None, 0),
        "above_average": meaning - meaning.mean(axis=1, keepdims=True),
        "spelling": np.clip(likeness / 100 - 0.6, 0, None) * 2.5,
        "phrase": is_phrase * 1.0,
        "short_term": (lengths <= 2) * 1.0,
        "common_word": reading.common[:, None],
        "word_length": np.log([[min(len(word), 8) + 1] for word in words]),
        "name_or_quote": np.array([[float(w.capital or w.quoted)] for w in reading.words]),
    }
