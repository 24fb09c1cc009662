"""Choose the saved queries that are nearest to a question, by their words alone."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from sorgu.retrievers.language.text import tokens

STEM_LETTERS = 5  # a prefix of this length stands in well for a Turkish stem
MIN_LETTERS = 3
SQL_WEIGHT = 0.6  # its aliases and labels are the firm's words too, but say less than its title
MIN_SHARE_OF_BEST = 0.6

# Words of asking, which say nothing about the subject.
_UNTELLING = frozenset(
    "kac kadar gore icin ile olan olarak hangi bir her son gecen once onceki sonra yil yili yilin "
    "sene hafta gun gunde tane toplam yuzde var mi cok ilk the how many much what which are for "
    "and from with each last this year week all select where group order case when then".split()
)


def nearest(
    question: str,
    examples: Sequence[tuple[str, str]],
    count: int,
    *,
    min_share: float = MIN_SHARE_OF_BEST,
) -> list[int]:
    """The positions of up to `count` (title, sql) pairs that share rare words with the question."""
    asked = _stems(question)
    shared = [_shared(asked, title, sql) for title, sql in examples]
    holders = Counter(word for words in shared for word in words)
    scores = []
    for words, (title, sql) in zip(shared, examples, strict=True):
        rarity = sum(words[word] * math.log(1 + len(examples) / holders[word]) for word in words)
        scores.append(rarity / math.log(10 + len(_stems(title)) + len(_stems(sql))))
    best = sorted(range(len(examples)), key=lambda position: -scores[position])[:count]
    floor = min_share * max(scores, default=0)
    return [position for position in best if scores[position] and scores[position] >= floor]


def _shared(asked: frozenset[str], title: str, sql: str) -> dict[str, float]:
    weights = {word: SQL_WEIGHT for word in asked if _holds(_stems(sql), word)}
    return weights | {word: 1.0 for word in asked if _holds(_stems(title), word)}


@lru_cache(maxsize=20_000)
def _stems(text: str) -> frozenset[str]:
    words = [word for word in tokens(text) if len(word) >= MIN_LETTERS and word.isalpha()]
    return frozenset(word[:STEM_LETTERS] for word in words if word not in _UNTELLING)


def _holds(stems: frozenset[str], word: str) -> bool:
    """A stem of four letters, such as ciro, takes the first letter of its suffix along."""
    return word in stems or word[: STEM_LETTERS - 1] in stems
