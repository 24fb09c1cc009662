"""The general vocabulary: what a word or a phrase may mean, in a question or in a name."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from sorgu.paths import DATA
from sorgu.plans.forms import Form, forms
from sorgu.retrievers.language.text import fold

CONCEPT, CUE = "#", "!"  # the marks that tell such senses from a word's own spelling
NEGATED = "~"  # before a verb's root: the stored `GELMEDI` is ~gel-
SHORTER_READING = 0.6  # the strength of `satış` in `satışçı`, which is a word itself

_TRANSLATED, _SYNONYM = 0.98, 0.9  # the strength of a concept's own two words, and of the others
_VERB_READING = 0.9
_SHORTEST_FOREIGN = 3  # a shorter word of the other language is a chance likeness: de, no, us
_SHORTEST_INNER_NOUN = 4  # `kar` is not in `kartı`
_QUALIFIERS = {"#all_included", "#tax_excluded", "#after_discount", "#before_discount"}
_ENGLISH_MARKS = ("", "s", "ed", "ing")
_VERB_IN_A_NAME = re.compile(
    "(?P<root>[a-z]{3,}?)(?P<negative>m[ae](?=d[iu]|m[iu]s|y[ae]n)|m[iu](?=yor))?"
    "(?:m[ae]k|[dt][iu]|m[iu]s|[iu]?yor|(?<=m[ae])y[ae]n)"
)
_AS_OF_A_VERB = re.compile("m[iu]s(?:[dt][iu]r?)?|[dt][iu]|[ae]n")
_PLAINLY_A_VERB = re.compile("[ae]n$|[ae]nl[ae]r|yor|m[iu]s|[dt][iu][kg]|[dt][iu]$|[ae]c[ae][kg]")


@dataclass(frozen=True)
class Sense:
    """Some words in a row, and a spelling, a concept or a cue that they may stand for."""

    key: str
    positions: frozenset[int]
    strength: float = 1.0
    negated: bool = False
    guessed: bool = False  # only near in meaning
    is_inner: bool = False  # its word belongs to a phrase that means something else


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
        self.nouns: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by first letter
        sections = _read("business_words.toml")
        self.place_concepts = {CONCEPT + place for place in sections["places"]}
        for cue, line in _read("question_words.toml").items():
            self._add(CUE + cue, line)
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
                    if (
                        key.startswith(CONCEPT)
                        and key not in self.place_concepts
                        and words[0].isalpha()
                    ):
                        self.nouns[words[0][0]].append((words[0], key))

    def knows(self, word: str) -> bool:
        return word in self.words or f"{word}." in self.words

    def places(self, words: Sequence[str]) -> list[str]:
        """The places that have exactly this phrase."""
        entries = self._entries.get(words[0], ())
        return [
            e.key for e in entries if e.rest == tuple(words[1:]) and e.key in self.place_concepts
        ]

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
                if form.negated and NEGATED + base in vocabulary:
                    senses.append(Sense(NEGATED + base, frozenset([position])))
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
        return self._phrases_first(senses, vocabulary if language else self.near)

    def _phrases_first(self, senses: list[Sense], wanted: Container[str]) -> list[Sense]:
        """A word of a known phrase seldom stands for itself: `vergi dahil` is not the tax.

        It does if the database has no use for the phrase, or if the phrase is a kind of it.
        """
        phrases = [s for s in senses if len(s.positions) > 1 and s.key in self.near]
        phrases = [
            phrase for phrase in phrases if phrase.key in wanted or phrase.key in _QUALIFIERS
        ]
        qualifiers = [phrase.positions for phrase in phrases if phrase.key in _QUALIFIERS]
        senses = [s for s in senses if not any(s.positions < span for span in qualifiers)]
        return [
            replace(sense, strength=sense.strength * SHORTER_READING, is_inner=True)
            if not sense.key.startswith(CUE)
            and any(sense.positions < p.positions and not self._is_kind(p, sense) for p in phrases)
            else sense
            for sense in senses
        ]

    def _is_kind(self, phrase: Sense, word: Sense) -> bool:
        """A unit price is a price, and a discount rate has to do with a discount."""
        parts = {CONCEPT + part for part in phrase.key.removeprefix(CONCEPT).split("_")}
        return word.key in parts or word.key in self.near[phrase.key]

    def _is_chance_likeness(self, form: Form) -> bool:
        entries = self._entries.get(form.base, ())
        is_short = len(form.base) < _SHORTEST_INNER_NOUN and form.ending not in _ENGLISH_MARKS
        return is_short and bool(entries) and not any(entry.turkish for entry in entries)

    def _strengths(
        self, cuts: dict[str, Form], vocabulary: Container[str], *, is_name: bool
    ) -> dict[str, float]:
        """The longest known base is the likeliest reading of a word."""
        known = [form for base, form in cuts.items() if base in self.words or base in vocabulary]
        if not is_name:  # `oldu` is no form of the English `old`
            known = [form for form in known if not self._is_chance_likeness(form)]
        # `açılmış` is the verb aç-, and not `acil` with a copula.
        if not is_name and any(form.base.endswith("-") and form.ending for form in known):
            known = [
                f for f in known if f.base.endswith("-") or not _AS_OF_A_VERB.fullmatch(f.ending)
            ]
        if is_name and any(not f.ending and not f.base.endswith("-") for f in known):
            known = [form for form in known if form.ending or not form.base.endswith("-")]
        # A bare command is rare, so the verb yaşa- does not hide the noun of `yaşa göre`.
        telling = [form for form in known if form.ending or not form.base.endswith("-")]
        shortest_ending = min((len(form.ending) for form in telling), default=0)
        strengths = {}
        for form in known:
            is_verb = form.base.endswith("-")
            if len(form.ending) <= shortest_ending or form.ending == "s":
                strengths[form.base] = 1.0
            elif is_verb and not is_name and _PLAINLY_A_VERB.search(form.ending):
                strengths[form.base] = _VERB_READING  # `ödeyen` is a noun, and a form of öde-
            elif not shortest_ending and (is_name or is_verb):
                continue  # `date` is no Turkish form of `dat`, nor `dolar` of `dol-`
            elif len(form.base) >= _SHORTEST_INNER_NOUN or is_verb:
                strengths[form.base] = SHORTER_READING
        return strengths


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


def verb_roots(word: str) -> list[str]:
    """The root of an infinitive in a glossary, or of a stored status such as `kiralandı`."""
    verb = _VERB_IN_A_NAME.fullmatch(word)
    if not verb or lexicon().knows(word):
        return []
    roots = {verb["root"], re.sub("(?<=...)(?:[iu]l|(?<=[ae])n)$", "", verb["root"])}
    return [f"{NEGATED if verb['negative'] else ''}{root}-" for root in sorted(roots)]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


@cache
def lexicon() -> Lexicon:
    return Lexicon()
