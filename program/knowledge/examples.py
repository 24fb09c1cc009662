"""Choose the saved queries that are nearest to a question, by their words alone."""

import math
from collections import Counter
from collections.abc import Sequence

from sorgu.retrievers.language.text import tokens

STEM_LETTERS = 5  # a prefix of this length stands in well for a Turkish stem
MIN_LETTERS = 3
MIN_SHARE_OF_BEST = 0.6


def nearest(question: str, texts: Sequence[str], count: int) -> list[int]:
    """The positions of up to `count` texts that share rare words with the question, best first."""
    asked = _stems(question)
    stems = [_stems(text) for text in texts]
    shared = [{word for word in asked if _holds(held, word)} for held in stems]
    holders = Counter(word for words in shared for word in words)
    scores = [
        sum(math.log(1 + len(texts) / holders[word]) for word in words) / math.log(10 + len(held))
        for words, held in zip(shared, stems, strict=True)
    ]
    best = sorted(range(len(texts)), key=lambda position: -scores[position])[:count]
    floor = MIN_SHARE_OF_BEST * max(scores, default=0)
    return [position for position in best if scores[position] and scores[position] >= floor]


def _stems(text: str) -> set[str]:
    words = [word for word in tokens(text) if len(word) >= MIN_LETTERS and word.isalpha()]
    return {word[:STEM_LETTERS] for word in words}


def _holds(stems: set[str], word: str) -> bool:
    return word in stems or word[: STEM_LETTERS - 1] in stems
