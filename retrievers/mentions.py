"""Judge whether some words of a question really name a stored value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sorgu.retrievers.found import Cell
from sorgu.retrievers.language.suffixes import ending_after, hardened, is_english_plural
from sorgu.retrievers.language.text import squeeze, tokens
from sorgu.retrievers.language.words import Word

_LEGAL_FORMS = frozenset(
    "as ltd sti limited anonim sirketi koll inc llc llp plc corp corporation co gmbh ag kg bv nv "
    "sa srl spa sarl".split()
)
_SPELT_WITH_DOTS = (["a", "s"], ["s", "a"], ["b", "v"], ["a", "o"])
_BEFORE_A_LEGAL_FORM = frozenset("san sanayi ve tic ticaret paz ith ihr dis ic t and".split())
_COMMON_WORDS = frozenset(
    "ama arasi arasinda arasindaki bazinda bir biz bul cok daha gibi gore hem her hic icin icinde "
    "ile ilk kac kadar kim olan once onceki son sonra sonraki tane tum var ver veya yaz yok "
    "all and any are can for has how list many more not per show that the was what which who "
    "with".split()
)
_OPENING_QUOTES, _CLOSING_QUOTES = frozenset("'\"“"), frozenset("'\"”")
_SHORTEST = 3  # letters; a shorter value must be typed as it is stored
_SHORTEST_NUMBER = 5  # digits; a shorter one is an amount or a year
_PLAIN_CASE = re.compile(r"[dt][ae](?:n|ki\w*)?|l[iu]\w*")  # all that a short value may take
_ANOTHER_MEANING = re.compile("c[iu]|s[iu]z|[mn]$")  # kargocu, iskontosuz; Nisan is not Nisa


@dataclass(frozen=True)
class Mention:
    """A run of words, and the cells that it may name."""

    cells: tuple[Cell, ...]
    first: int
    last: int
    letters_of_last: int | None = None  # that belong to the value; None if that is settled
    is_whole: bool = True  # if not, the words are only how the value begins

    def outweighs(self, other: "Mention") -> bool:
        """In "Şimşek Gıda" no one means the sector Gıda, and Ankara is not "Ankara Yolu 5"."""
        if not (self.first <= other.first and other.last <= self.last):
            return False
        is_longer = self.last - self.first > other.last - other.first
        return self.is_whole and (is_longer or not other.is_whole)


def without_legal_form(words: list[str]) -> list[str]:
    """The folded words of a company's name, up to its "San. ve Tic. A.Ş."."""
    end = len(words)
    while end > 1:
        if end > 2 and words[end - 2 : end] in _SPELT_WITH_DOTS:
            end -= 2
        elif words[end - 1] in _LEGAL_FORMS or (
            end < len(words) and words[end - 1] in _BEFORE_A_LEGAL_FORM
        ):
            end -= 1
        else:
            break
    return words[:end]


def leading_words(cells: tuple[Cell, ...], words: Sequence[Word], first: int) -> Mention | None:
    """The words from `first` on with which the cells' value begins, if they are enough."""
    stored = tokens(cells[0][2])
    count = 0
    for part, word in zip(stored, words[first:], strict=False):
        if ending_after(part, word.folded) is None:
            break
        count += 1
        if word.folded != part or word.ending:  # a suffix ends a name
            break
    if not count or "@" in cells[0][2]:
        return None
    said, name = words[first : first + count], without_legal_form(stored)
    is_marked = bool(said[-1].ending) or (first > 0 and said[0].text[0].isupper())
    is_whole = count >= len(name)
    if count == 1:
        is_enough = said[0].folded == name[0] and name[0].isalpha() and (is_marked or is_whole)
    else:
        is_enough = is_whole or is_marked or 2 * count >= len(name)
    return Mention(cells, first, first + count - 1, is_whole=is_whole) if is_enough else None


def may_name(mention: Mention, words: Sequence[Word], question: str) -> bool:
    """Whether the words are the value with endings at most, and no chance likeness."""
    said, value = words[mention.first : mention.last + 1], mention.cells[0][2]
    key, last = squeeze(value), said[-1]
    if not _has_only_endings(mention, last, is_short=len(key) <= _SHORTEST):
        return False
    start, end = said[0].span[0], last.span[1]
    before, after = question[start - 1 : start], question[end : end + 1]
    if before in _OPENING_QUOTES and after in _CLOSING_QUOTES:
        return True
    if len(said) > 1:  # "en az" is not the code ENAZ
        return len(tokens(value)) > 1 or len(key) > _SHORTEST_NUMBER
    if key.isdigit():
        return len(key) >= _SHORTEST_NUMBER or (key.startswith("0") and len(key) > 1)
    if len(key) < _SHORTEST or last.folded in _COMMON_WORDS:
        is_typed_so = any(cell[2] == last.text for cell in mention.cells)
        stands_out = last.text.isupper() or bool(last.ending) or last.text[0].isupper()
        starts_question = mention.first == 0 and not last.ending and not last.text[1:].isupper()
        return is_typed_so and stands_out and not starts_question
    return True


def _has_only_endings(mention: Mention, last: Word, *, is_short: bool) -> bool:
    word, length = squeeze(last.text), mention.letters_of_last
    if length is None or length >= len(word):
        return True
    base = next((stem for stem in hardened(word) if len(stem) == length), word[:length])
    ending = ending_after(base, word) or ending_after(word[:length], word)
    if ending is None:
        return is_english_plural(word, base) and not is_short
    if is_short or base[-1].isdigit():
        return bool(_PLAIN_CASE.fullmatch(ending)) and length >= _SHORTEST
    return not _ANOTHER_MEANING.match(ending)
