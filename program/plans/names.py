"""Read the name of a table, a column or a stored value into words, and find names by a sense."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

from sorgu.plans.forms import forms
from sorgu.plans.lexicon import CONCEPT, Sense, lexicon, verb_roots
from sorgu.retrievers.language.suffixes import bare_nouns
from sorgu.retrievers.language.text import fold, name_words

Target = TypeVar("Target")

MINOR = 0.3  # the weight of a word that a question need not repeat
_REPEATED = 0.25  # less, so that "kimliği" and not "müşterinin" stands for customer_id
_GLUE = 0.05
_GLUE_WORDS = frozenset(
    "is has of in at on by the and for to a an ref tbl dim fact t ve mi mu var "
    "cents kurus flag flg ind".split()
)
# In a table's name, these say only that it is a table.
_TABLE_WORDS = "record entry event log history header master mst list data info card definition"
_NEGATIONS = ("no", "not", "non")
_MINOR_CONCEPTS = frozenset({"#id", "#code", "#detail", "#other", "#date", "#count"})
# In this order, they bring an English word and its Turkish loan to one spelling.
_SOUNDS = (
    ("[ts]ion|[sz]yon", "sion"),
    ("ph", "f"),
    ("th", "t"),
    ("c(?=[eiy])", "s"),
    ("ch|ck|c|q", "k"),
    ("x", "ks"),
    ("z", "s"),
    ("j", "g"),
    ("w", "v"),
    ("y", "i"),
    ("ou|oo", "u"),
    ("(?<=..)[eo]r$", "r"),
    ("(?<=...)[aei]+$", ""),
    (r"(.)\1", r"\1"),
)
_COMMON_TAILS = ("name", "type", "date", "code", "number", "price", "year")
_ABBREVIATED, _CONTRACTED = 0.8, 0.7  # the strength of `inst` and of `mrch`
_LONGEST_ABBREVIATION = 6
_MOST_MEANINGS = 3  # an abbreviation with more says nothing of its column's role
_SHORTEST_PIECE = 3
_SHORTEST_TAIL = 4


@dataclass(frozen=True, eq=False)
class Name(Generic[Target]):
    target: Target
    weights: tuple[float, ...]  # of each word
    trust: float = 1.0
    is_negative: bool = False  # its first word is "no", as in no_answer


@dataclass(frozen=True)
class ReadName:
    words: tuple[str, ...]
    senses: tuple[Sense, ...]
    concepts: frozenset[str]


class NameIndex(Generic[Target]):
    def __init__(self) -> None:
        self.by_sense: dict[str, list[tuple[Name[Target], Sense]]] = defaultdict(list)
        self.plain_words: set[str] = set()  # those that a near meaning may match
        self._by_sound: dict[str, list[str]] = defaultdict(list)

    def sounding_like(self, word: str) -> list[str]:
        """The names' words that an inflected Turkish word may be borrowed from."""
        sounds = {_sound(form.base) for form in forms(word) if form.base.isalpha()}
        long_enough = (sound for sound in sounds if len(sound) >= _SHORTEST_TAIL)
        return sorted({found for sound in long_enough for found in self._by_sound.get(sound, ())})

    def add(
        self,
        target: Target,
        text: str,
        owner: str = "",
        trust: float = 1.0,
        *,
        is_value: bool = False,
        is_table: bool = False,
        may_be_guessed: bool = True,
    ) -> None:
        """`owner` is the name of the table, whose words a column's name often repeats."""
        read = read_name(text)
        for word in set(read.words) - self.plain_words - _GLUE_WORDS if may_be_guessed else ():
            self.plain_words.add(word)
            self._by_sound[_sound(word.removesuffix("s"))].append(word)
        senses = [sense for sense in read.senses if not (is_value and sense.guessed)]
        if is_table and len(read.words) > 1:
            owner = f"{owner} {_TABLE_WORDS}"
        is_negative = is_value and len(read.words) > 1 and read.words[0] in _NEGATIONS
        self._add(Name(target, _weights(text, owner), trust, is_negative), senses)

    def add_spelling(self, target: Target, words: list[str]) -> None:
        """A proper name: its words mean nothing but themselves, unless it is a place."""
        senses = [Sense(word, frozenset([position])) for position, word in enumerate(words)]
        whole = frozenset(range(len(words)))
        senses += [Sense(concept, whole) for concept in lexicon().places(words)]
        self._add(Name(target, (1.0,) * len(words)), senses)

    def _add(self, name: Name[Target], senses: Iterable[Sense]) -> None:
        for sense in senses:
            self.by_sense[sense.key].append((name, sense))


@lru_cache(maxsize=100_000)
def read_name(text: str) -> ReadName:
    words = tuple(piece for word in name_words(text) for piece in _unglued(fold(word)))
    senses = lexicon().senses(words)
    known = {position for sense in senses for position in sense.positions}
    # A negative in a stored code is part of its meaning: GIRMEDI is no form of giriş.
    senses = [sense for sense in senses if not sense.negated]
    for position, word in enumerate(words):
        here = frozenset([position])
        senses += [Sense(spelling, here) for spelling in _spellings(word)]
        senses += [Sense(root, here) for root in verb_roots(word)]
        if position not in known and word not in _GLUE_WORDS:
            senses += [
                Sense(key, here, strength, guessed=True)
                for key, strength in _written_out(word).items()
            ]
    concepts = frozenset(
        sense.key
        for sense in senses
        if sense.key.startswith(CONCEPT)
        and not (sense.guessed and sense.strength < _ABBREVIATED)
        and not sense.is_inner
    )
    return ReadName(words, tuple(senses), concepts)


@lru_cache(maxsize=100_000)
def _weights(text: str, owner: str) -> tuple[float, ...]:
    read = read_name(text)
    repeated = {sense.key for sense in read_name(owner).senses} if owner else set()
    weights = [1.0] * len(read.words)
    for sense in read.senses:
        if sense.key in repeated or sense.key in _MINOR_CONCEPTS:
            for position in sense.positions:
                weights[position] = _REPEATED if sense.key in repeated else MINOR
    for position, word in enumerate(read.words):
        if word in _GLUE_WORDS:
            weights[position] = _GLUE
        elif (
            len(read.words) > 1 and (len(word) == 1 or word.isdigit()) and (owner or word.isalpha())
        ):
            weights[position] = MINOR
    return tuple(weights)


@lru_cache(maxsize=100_000)
def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = re.sub(spelling, sound, word)
    return word


def _spellings(word: str) -> set[str]:
    singulars = {form.base for form in forms(word, False) if form.ending == "s"}
    bare = () if lexicon().knows(word) else bare_nouns(word)
    return {word, *bare, *(base for base in singulars if len(base) >= _SHORTEST_PIECE)}


@lru_cache(maxsize=100_000)
def _unglued(word: str) -> tuple[str, ...]:
    """`unitprice` is two words, and `gtype` ends in one."""

    def is_known(piece: str) -> bool:
        return lexicon().knows(piece) or lexicon().knows(piece.removesuffix("s"))

    if any(form.base in lexicon().words for form in forms(word)):
        return (word,)
    halves = [(word[:cut], word[cut:]) for cut in range(1, len(word) - 1)]
    for head, tail in halves:
        is_word = len(tail) >= _SHORTEST_PIECE or tail in ("id", "no")
        if len(head) >= _SHORTEST_PIECE and is_word and is_known(head) and is_known(tail):
            return head, tail
    for head, tail in halves:
        if tail in _COMMON_TAILS or (tail == "id" and len(head) >= _SHORTEST_PIECE):
            return head, tail
    return (word,)


def _written_out(letters: str) -> dict[str, float]:
    """The concepts of the words that begin with the letters, or have them as consonants."""
    if not _SHORTEST_PIECE <= len(letters) <= _LONGEST_ABBREVIATION or not letters.isalpha():
        return {}
    is_contracted = not re.search("[aeiou]", letters[1:])
    begun, contracted = set(), set()
    for word, concept in lexicon().nouns[letters[0]]:
        if word.startswith(letters) and len(word) > len(letters):
            begun.add(concept)
        elif is_contracted and re.match(_contraction(letters), word):
            contracted.add(concept)
    strength = _ABBREVIATED if len(begun) <= _MOST_MEANINGS else _CONTRACTED
    return dict.fromkeys(sorted(contracted), _CONTRACTED) | dict.fromkeys(sorted(begun), strength)


@lru_cache(maxsize=64)
def _contraction(letters: str) -> re.Pattern[str]:
    """Between two of its letters, a word has vowels and at most one consonant more."""
    return re.compile("[aeiou]*[a-z]?[aeiou]*".join(letters))
