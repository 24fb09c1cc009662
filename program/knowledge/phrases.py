"""Find a phrase in a question despite suffixes, typos and word order."""

import re
from functools import lru_cache
from itertools import product

from sorgu.retrievers.language.text import fold

Span = tuple[int, int]

MAX_WORDS_BETWEEN = 2  # "vadesi çoktan geçmiş"
MAX_PLACES = 3  # of one word in a question; more would only multiply the combinations
_WORD = re.compile(r"([^\W_]+)(?:['’][^\W_]+)?")


@lru_cache(maxsize=4096)
def words_of(question: str) -> tuple[tuple[str, Span], ...]:
    """Each folded word, without what follows its apostrophe, and its place."""
    return tuple((fold(found[1]), found.span()) for found in _WORD.finditer(question))


def find_phrase(phrase: str, question: str) -> tuple[Span, ...]:
    """The places of the words with which `question` says `phrase`; empty if it does not."""
    words = words_of(question)
    options = []
    for base, _ in words_of(phrase):
        places = [place for place, (word, _) in enumerate(words) if says(word, base)]
        if not places:
            return ()
        options.append(places[:MAX_PLACES])
    choices = [sorted(choice) for choice in product(*options) if len(set(choice)) == len(choice)]
    if not options or not choices:
        return ()
    closest = min(choices, key=lambda choice: choice[-1] - choice[0])
    if closest[-1] - closest[0] >= len(closest) + MAX_WORDS_BETWEEN:
        return ()
    return tuple(words[place][1] for place in closest)


def says(word: str, base: str) -> bool:
    # A suffix may soften the last consonant: kitap, kitabı.
    return word == base or (len(base) > 3 and word.startswith(base[: max(4, len(base) - 1)]))
