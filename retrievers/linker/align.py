"""Match a question's words with the captions in some tables."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix
from scipy.special import expit

from sorgu.retrievers.language.text import fold
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.vocabulary import TABLE_ITSELF, Vocabulary
from sorgu.retrievers.linker.weights import Features, weigh

_NOT_ZERO = 1e-9


class Alignment:
    """A loose match is with any word of a caption; a strict one also needs its other words."""

    def __init__(
        self,
        reading: Reading,
        vocabulary: Vocabulary,
        tables: Sequence[int],
        weights: Mapping[str, float],
    ) -> None:
        self.captions = vocabulary.captions(tables)
        used, places = np.unique(self.captions.entries, return_inverse=True)
        entries = places.reshape(self.captions.entries.shape)
        self.spellings = vocabulary.folded[used]

        # Words by entries.
        self.features = _features(reading, vocabulary, used)
        self.chances = expit(weigh(self.features, weights)).astype(np.float32)
        closeness = np.add(self.features["plain"], self.features["in_context"]) / 2

        # Words that name the same entry share one vote.
        rivals = self.chances[:, self.chances.argmax(axis=1)]
        self.votes = np.sqrt(rivals.diagonal() / (rivals.sum(axis=0) + _NOT_ZERO))

        # For each caption.
        phrases, words = entries[:, 0], entries[:, 1:]
        by_phrase, by_word = self.chances[:, phrases], self.chances[:, words]
        self.phrase = by_phrase.max(axis=0)
        self.whole = (by_word.max(axis=0) * self.captions.shares).sum(axis=1)

        # Words by captions.
        self.loose = np.maximum(by_word.max(axis=2), by_phrase)
        self.strict = self.loose * np.maximum(self.whole, self.phrase)
        self.meaning = closeness[:, phrases]

    def by_column(self, by_caption: np.ndarray) -> np.ndarray:
        """The best of each column's captions, along the last axis."""
        table, column = self.captions.table, self.captions.column
        changes = (np.diff(table) != 0) | (np.diff(column) != 0)
        starts = np.flatnonzero(np.concatenate([[True], changes]))
        best = np.maximum.reduceat(by_caption, starts, axis=-1)
        return best[..., column[starts] != TABLE_ITSELF]


def _same_word(words: list[str], spellings: np.ndarray) -> np.ndarray:
    """Where a word is an entry with a suffix, which may soften its last letter; or its singular.

    The embedder misses these when a schema is in the question's language but has no accents.
    """
    shared = process.cdist(words, spellings, scorer=Prefix.similarity, dtype=np.int32)
    word_length = np.array([[len(word)] for word in words])
    entry_length = np.array(list(map(len, spellings)))
    softens = np.array([spelling[-1:] in "kpt" for spelling in spellings])
    softened = (shared == entry_length - 1) & (word_length > entry_length) & softens
    singular = (shared == word_length) & (entry_length - word_length <= thresholds.PLURAL_LETTERS)
    return (shared >= thresholds.SHARED_LETTERS) & ((shared == entry_length) | softened | singular)


def _features(reading: Reading, vocabulary: Vocabulary, used: np.ndarray) -> Features:
    """The names are those of stored weights, in which an entry is a "term"."""
    vectors, spellings = vocabulary.vectors[used], vocabulary.folded[used]
    words = [fold(word.text) for word in reading.words]
    stems = [fold(word.stem) for word in reading.words]
    same = _same_word(words, spellings)

    def raised(form: str, nearness: np.ndarray) -> np.ndarray:
        return np.maximum(nearness, np.where(same, thresholds.SAME_WORD_NEARNESS[form], -1))

    plain = raised("plain", reading.plain @ vectors.T)
    in_context = raised("in_context", reading.in_context @ vectors.T)
    piece = raised("piece", reading.nearest_piece(vocabulary.piece_vectors[used]))
    pairs = raised("with_next", reading.with_next @ vectors.T)
    pairs[1:] = np.maximum(pairs[1:], pairs[:-1])  # a word is also in the pair before it
    meaning = (2 * plain + in_context) / 3
    ratios = [process.cdist(forms, spellings, scorer=fuzz.ratio) for forms in (words, stems)]
    spelling = np.clip(np.maximum(*ratios) / 100 - thresholds.SPELLING_LIKENESS, 0, None)
    is_phrase = np.array([" " in text for text in spellings], float)
    return {
        "plain": plain,
        "in_context": in_context,
        "pair": pairs,
        "pair_phrase": pairs * is_phrase,
        "piece": piece,
        "piece_behind_other_term": piece - piece.max(axis=1, keepdims=True),
        "piece_behind_other_word": piece - piece.max(axis=0, keepdims=True),
        "sentence": vectors @ reading.sentence,
        "strong": np.clip(meaning - thresholds.STRONG_NEARNESS, 0, None),
        "behind_other_term": meaning - meaning.max(axis=1, keepdims=True),
        "behind_other_word": meaning - meaning.max(axis=0, keepdims=True),
        "behind_anchor": np.clip(meaning - reading.common[:, None], None, 0),
        "above_average": meaning - meaning.mean(axis=1, keepdims=True),
        "spelling": spelling / (1 - thresholds.SPELLING_LIKENESS),
        "phrase": is_phrase,
        "short_term": np.array([len(text) <= thresholds.SHORT_ENTRY for text in spellings], float),
        "common_word": reading.common[:, None],
        "word_length": np.log([[min(len(word), thresholds.LONG_WORD) + 1] for word in words]),
        "name_or_quote": np.array([[word.capital or word.quoted] for word in reading.words], float),
    }
