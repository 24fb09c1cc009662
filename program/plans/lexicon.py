"""The general vocabulary: what a word or a phrase may mean, in a question or in a name."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from sorgu.paths import DATA
from sorgu.retrievers.language.suffixes import ending_after
from sorgu.retrievers.language.text import fold

CONCEPT, CUE = "#", "!"  # the marks that tell such senses from a word's own spelling
SHORTER_READING = 0.6  # the strength of `satış` in `satışçı`, which is a word itself

_TRANSLATED, _SYNONYM = 0.98, 0.9  # the strength of a concept's own two words, and of the others
_SHORTEST_FOREIGN = 3  # a shorter word of the other language is a chance likeness: de, no, us
_SHORTEST_INNER_NOUN = 4  # `kar` is not in `kartı`
_HARDENED = {"g": "k", "b": "p", "d": "t"}
_ENGLISH_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
)
_VERB_ENDING = re.compile(
    "(?:[dt][iu]r)?(?:[iu]?l|[iu]?n)?(?:y?[ae]bil)?"
    "(?P<negative>(?:y?[ae])?m(?:[ae](?=y[aei]|d[aeiu]|m[aeiu]|z|s[iu]n|$)|[iu](?=yor)))?"
    "(?:(?:y?[ae]n|m[iu]s|[dt][iu]|y?[ae]c[ae][kg]|[iu]?yor|m[ae]k|y?[ae]r[ae]k|m[ae]s[iu]|m[ae]l[iu]"
    "|d[ae]n|z|s[ae]|s[iu]n|y?[ae]l[iu]m|y?[iu]nc[ae]|ks[iu]z)[a-z]*"
    "|[aeiu]?r(?:s[aeiu][a-z]*|[iu][mz]|l[ae]r|d[iu][a-z]*)?|y?[iu]p|y?[iu]n(?:[iu]z)?)?"
)
_IS_NO_NOUN = re.compile("(?<=m[ae])(?:m[iu]s|d[iu])")  # silinmemiş is no form of silinme
_NEGATIVE_NOUN = re.compile("(?:l[iu][kg])?s[iu]z")


@dataclass(frozen=True)
class Form:
    """One way to cut a word. The base of a verb ends in a hyphen, as in the lexicon's files."""

    base: str
    ending: str = ""
    negated: bool = False


@dataclass(frozen=True)
class Sense:
    """Some words in a row, and a spelling, a concept or a cue that they may stand for."""

    key: str
    positions: frozenset[int]
    strength: float = 1.0
    negated: bool = False
    guessed: bool = False  # only near in meaning


@dataclass(frozen=True)
class _Entry:
    key: str
    rest: tuple[str, ...]  # the phrase's words after its first
    turkish: bool
    strength: float


class Lexicon:
    def __init__(self) -> None:
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        self.near: dict[str, dict[str, bool]] = {}  # and whether each is an opposite
        self.words: set[str] = set()
        for cue, line in _read("question_words.toml").items():
            self._add(CUE + cue, line)
        sections = _read("business_words.toml")
        self._places = {CONCEPT + place for place in sections["places"]}
        for section in sections.values():
            for concept, line in section.items():
                words, _, near = line.partition(">")
                self._add(CONCEPT + concept, f"{words}, {concept.replace('_', ' ')}")
                found = re.findall(r"(-?)(\w+)", near)
                self.near[CONCEPT + concept] = {
                    CONCEPT + name: bool(minus) for minus, name in found
                }

    def _add(self, key: str, line: str) -> None:
        turkish, english = line.split("|")
        for phrases, is_turkish in ((turkish, True), (english, False)):
            for place, phrase in enumerate(fold(phrases).split(",")):
                words = phrase.split()
                is_main = place == 0 if is_turkish else "_".join(words) == key[1:]
                strength = _TRANSLATED if is_main else _SYNONYM
                if words:
                    entry = _Entry(key, tuple(words[1:]), is_turkish, strength)
                    self._entries[words[0]].append(entry)
                if len(words) == 1:
                    self.words.add(words[0])

    def knows(self, word: str) -> bool:
        return word in self.words or f"{word}." in self.words

    def places(self, words: Sequence[str]) -> list[str]:
        """The places that have exactly this phrase."""
        entries = self._entries.get(words[0], ())
        return [e.key for e in entries if e.rest == tuple(words[1:]) and e.key in self._places]

    def senses(
        self, words: Sequence[str], language: str = "", vocabulary: Container[str] = ()
    ) -> list[Sense]:
        """What the folded `words` may mean. With no language they are a name, in either.

        A spelling is a sense too, if `vocabulary` has it.
        """
        cuts = [{form.base: form for form in forms(word, language != "en")} for word in words]
        senses = []
        for position, word_cuts in enumerate(cuts):
            strengths = self._strengths(word_cuts, (), is_name=not language)
            # A name's own "sayısı" is the nearest spelling, and takes nothing from `sayı`.
            spellings = self._strengths(word_cuts, vocabulary, is_name=not language)
            for base, form in word_cuts.items():
                if base in vocabulary and base in spellings:
                    strength = strengths.get(base, spellings[base])
                    senses.append(Sense(base, frozenset([position]), strength, form.negated))
                for entry in self._entries.get(base, ()):
                    following = cuts[position + 1 : position + 1 + len(entry.rest)]
                    if len(following) < len(entry.rest) or not _suits(entry, form, language):
                        continue
                    rest = [cut.get(word) for cut, word in zip(following, entry.rest, strict=True)]
                    strength = 1.0 if rest else strengths.get(base, 0.0)
                    if strength and all(rest):
                        last = rest[-1] if rest and rest[-1] else form
                        positions = frozenset(range(position, position + 1 + len(rest)))
                        senses.append(
                            Sense(entry.key, positions, strength * entry.strength, last.negated)
                        )
        return _phrases_first(senses)

    def _strengths(
        self, cuts: dict[str, Form], vocabulary: Container[str], *, is_name: bool
    ) -> dict[str, float]:
        """The longest known base is the likeliest reading of a word."""
        known = [form for base, form in cuts.items() if base in self.words or base in vocabulary]
        shortest_ending = min((len(form.ending) for form in known), default=0)
        strengths = {}
        for form in known:
            if len(form.ending) == shortest_ending or form.ending == "s":
                strengths[form.base] = 1.0
            elif not shortest_ending and (is_name or form.base.endswith("-")):
                continue  # `date` is no Turkish form of `dat`, nor `dolar` of `dol-`
            elif len(form.base) >= _SHORTEST_INNER_NOUN or form.base.endswith("-"):
                strengths[form.base] = SHORTER_READING
        return strengths


def _phrases_first(senses: list[Sense]) -> list[Sense]:
    """A word of a known phrase seldom stands for itself: `vergi dahil` is not the tax."""
    phrases = [s.positions for s in senses if len(s.positions) > 1 and s.key.startswith(CONCEPT)]
    return [
        replace(sense, strength=sense.strength * SHORTER_READING)
        if any(sense.positions < phrase for phrase in phrases)
        else sense
        for sense in senses
    ]


def _suits(entry: _Entry, form: Form, language: str) -> bool:
    is_cue, base = entry.key.startswith(CUE), form.base
    if not language:
        return not is_cue
    if not entry.rest and len(base.rstrip(".")) == 1 and not is_cue:
        return False  # a code such as K for kadın, which only stored values use
    if entry.turkish == (language != "en"):
        return True
    shortest = _SHORTEST_INNER_NOUN if form.ending else _SHORTEST_FOREIGN
    return language != "en" and not is_cue and len(base) >= shortest


@lru_cache(maxsize=100_000)
def forms(word: str, turkish: bool = True) -> tuple[Form, ...]:
    """Every way to cut a folded word into a base and an ending, whether or not the base exists."""
    found = [Form(word), Form(f"{word}.")]
    for ending, restored in _ENGLISH_ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem + restored) > 1:
            found.append(Form(stem + restored, "s" if ending.endswith("s") else ending))
    if turkish and word.isalpha():
        for cut in range(2, len(word) + 1):
            found += _turkish_forms(word, cut)
    return tuple(reversed(found))  # so that, of two with one base, a mapping keeps the plainer


def _turkish_forms(word: str, cut: int) -> Iterator[Form]:
    stem, ending = word[:cut], word[cut:]
    hard = stem[:-1] + _HARDENED.get(stem[-1], stem[-1])
    for base in dict.fromkeys([stem, hard]):
        if ending and ending_after(base, word) is not None and not _IS_NO_NOUN.match(word, cut):
            yield Form(base, ending, negated=bool(_NEGATIVE_NOUN.match(ending)))
    verb = _VERB_ENDING.fullmatch(ending)
    if verb:
        yield Form(f"{stem}-", ending, negated=bool(verb["negative"]))
    if ending.startswith("yor"):  # bekle, bekliyor
        yield from (Form(f"{stem[:-1]}{vowel}-", ending) for vowel in "ae")


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


@cache
def lexicon() -> Lexicon:
    return Lexicon()
