"""Find a word or a phrase in a question despite suffixes, ASCII spelling and a typo."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import OSA

from sorgu.retrievers.language.suffixes import (
    bare_nouns,
    inflects,
    is_ending,
    is_english_plural,
    verb_stems,
)
from sorgu.retrievers.language.text import fold

Span = tuple[int, int]  # characters, the end excluded

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f])+"
_WORD = re.compile(rf"({_LETTERS}(?:(?<=\d)[.,:/-]\d+)*)(?:['’‘`´]({_LETTERS}))?")

# One slip turns a short word into another word: kar, kart; satın, satış.
_SHORTEST_WITH_A_SLIP = 5
_SHORTEST_WITH_A_WRONG_LETTER = 7
_TELLING_ENDING = 3  # so long an ending vouches for the short word before it: cirmuz
_WORDS_BETWEEN = 1  # that may interrupt a phrase: "vadesi çoktan geçmiş"


@dataclass(frozen=True)
class Word:
    text: str  # as typed, up to an apostrophe
    folded: str  # the same, without case or accents
    ending: str  # folded; what follows the apostrophe
    span: Span  # the ending included


class Likeness(IntEnum):
    """How surely a word is another. `NONE` is false, and a higher one is surer."""

    NONE = 0
    MISSPELT = 1  # cirmuz for ciro
    SAME_STEM = 2  # geçen for geçmiş, iadeler for iadesi
    INFLECTED = 3  # ciromuzun for ciro
    SAME = 4


@dataclass(frozen=True)
class PhraseMatch:
    positions: tuple[int, ...]  # among the question's words, ascending
    span: Span
    likeness: Likeness  # of its least sure word


@lru_cache(maxsize=4096)
def split_words(text: str) -> tuple[Word, ...]:
    """The words of `text`. A figure such as `1.250,50` or `03.02.2024` is one word."""
    return tuple(
        Word(text=found[1], folded=fold(found[1]), ending=fold(found[2] or ""), span=found.span())
        for found in _WORD.finditer(text)
    )


@lru_cache(maxsize=200_000)
def likeness(word: str, base: str) -> Likeness:
    """How surely `word`, of a question, is `base`, of a term or a name. Both may be unfolded."""
    word, base = fold(word), fold(base)
    if word == base:
        return Likeness.SAME
    if word[:1] != base[:1] or not base.isalpha():
        return Likeness.NONE
    if inflects(word, base):
        return Likeness.INFLECTED
    if is_english_plural(base, word) or any(inflects(word, bare) for bare in bare_nouns(base)):
        return Likeness.SAME_STEM
    if set(verb_stems(word)) & set(verb_stems(base)):
        return Likeness.SAME_STEM
    return Likeness.MISSPELT if misspells(word, base) else Likeness.NONE


def find_phrase(phrase: str, question: str) -> list[PhraseMatch]:
    """Where `question` has every word of `phrase` close together, in any order. Surest first."""
    wanted = [word.folded for word in split_words(phrase)]
    words = split_words(question)
    matches: dict[tuple[int, ...], PhraseMatch] = {}
    for first, word in enumerate(words):
        if any(likeness(word.folded, base) for base in wanted):
            match = _match_from(first, wanted, words)
            if match:
                matches[match.positions] = match
    return sorted(matches.values(), key=lambda m: (-m.likeness, m.span[1] - m.span[0]))


def misspells(word: str, base: str) -> bool:
    """Whether folded `word` is `base` with one slip, in `base` itself or in an ending after it."""
    if word[:1] != base[:1]:
        return False
    for cut in range(len(base) - 1, min(len(base) + 1, len(word)) + 1):
        head, ending = word[:cut], word[cut:]
        if head == base:
            if len(base) >= _SHORTEST_WITH_A_SLIP and len(ending) > 1 and is_ending(ending):
                return True
        elif _is_slip(head, base, ending) and inflects(base + ending, base):
            return True
    return False


def _is_slip(head: str, base: str, ending: str) -> bool:
    if OSA.distance(head, base, score_cutoff=1) > 1:
        return False
    if len(base) >= _SHORTEST_WITH_A_WRONG_LETTER:
        return True
    if len(head) == len(base) and sorted(head) != sorted(base):
        return False
    vouched = len(ending) >= _TELLING_ENDING
    if base.startswith(head):  # without its last letter, a word is often another's stem
        return vouched and len(head) >= _TELLING_ENDING
    if head.startswith(base):
        return head[-1] == base[-1] and len(base) >= _SHORTEST_WITH_A_SLIP
    return len(base) >= _SHORTEST_WITH_A_SLIP


def _match_from(first: int, wanted: list[str], words: Sequence[Word]) -> PhraseMatch | None:
    window = range(first, min(first + len(wanted) + _WORDS_BETWEEN, len(words)))
    taken: dict[int, Likeness] = {}
    for base in wanted:
        free = {n: likeness(words[n].folded, base) for n in window if n not in taken}
        if not any(free.values()):
            return None
        best = max(free, key=free.__getitem__)
        taken[best] = free[best]
    if first not in taken:
        return None
    return PhraseMatch(
        positions=tuple(sorted(taken)),
        span=(words[first].span[0], words[max(taken)].span[1]),
        likeness=min(taken.values()),
    )
