"""A question cut into tokens, with its cues, periods, numbers and quotations."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from sorgu.plans.forms import forms
from sorgu.plans.lexicon import CONCEPT, CUE, SHORTER_READING, Sense, lexicon
from sorgu.plans.tokens import split_tokens
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.numbers import Quantity, quantities
from sorgu.retrievers.language.periods import Period, periods
from sorgu.retrievers.language.words import Word, misspells

Span = frozenset[int]  # the positions of some tokens
NOWHERE: Span = frozenset()

_QUOTED = re.compile(r"""["“«]([^"“”«»]+)["”»]|(?<!\w)['‘]([^'‘’]+)['’]""")
_NEGATIVE_VERB = re.compile(r"\w\wm(?:[ae](?:y[ae]n|m[iu]s|d[iu]|d[ae]n|z(?!e))|[iu]yor)")
_FORBIDDING = re.compile(r"\w\wm[ae](?:y[iu]n(?:[iu]z)?|s[iu]n|y[ae]l[iu]m|z)?$")
_NEGATION_REACH = 4
_SHORTEST_MISSPELT = 4
_MISSPELT = 0.8
_RECENT_YEARS = 10
_LONG_NAME = 7  # letters; `Alsancak` is then no form of al-
_WEAKEST_CUE = 0.6


class Sentence:
    """`vocabulary` holds the spellings that the database's names and values have.

    `earlier` holds the periods of the turn before, and is None if there was no such turn.
    """

    def __init__(
        self,
        text: str,
        today: date,
        vocabulary: Collection[str],
        earlier: Sequence[Period] | None = None,
    ) -> None:
        self.text, self.today = text, today
        self.language = language(text)
        self.english = self.language == "en"
        self.tokens = split_tokens(text)
        self.periods: list[tuple[Period, Span]] = [
            (period, self.span_of(period.span)) for period in periods(text, today, earlier or ())
        ]
        self._dated = NOWHERE.union(*(span for _, span in self.periods if len(span) > 1))
        self.numbers: list[tuple[Quantity, Span]] = [
            (quantity, self.span_of(quantity.span)) for quantity in quantities(text)
        ]
        self.numbers = [
            (quantity, span) for quantity, span in self.numbers if not span <= self._dated
        ]
        self.numbers += self._loose_numbers()
        self.periods += self._loose_years()
        self.periods.sort(key=lambda found: found[0].span)
        self.all_periods = [period for period, _ in self.periods] or list(earlier or ())
        self.quotes = [(q[1] or q[2], self.span_of(q.span())) for q in _QUOTED.finditer(text)]
        self.senses = self._senses(vocabulary)
        self._cues = self._find_cues()
        self.numbers = [pair for pair in self.numbers if not self.is_inside_a_phrase(pair[1])]
        self._mark_tokens(is_follow_up=earlier is not None)

    def span_of(self, characters: tuple[int, int]) -> Span:
        start, end = characters
        spans = enumerate(token.word.span for token in self.tokens)
        return frozenset(position for position, (a, b) in spans if a < end and b > start)

    @property
    def span_of_numbers(self) -> Span:
        return NOWHERE.union(*(span for _, span in self.numbers))

    def is_inside_a_phrase(self, span: Span) -> bool:
        """Neither `iki` nor `gün` stands for itself in "iki gün de dahil"."""
        return any(span < cue for cue in self.cues("filler", "maximum", "never", "versus", "clock"))

    def word(self, position: int) -> str:
        return self.tokens[position].word.folded if 0 <= position < len(self.tokens) else ""

    def cues(self, *names: str) -> list[Span]:
        return [span for name in names for span in self._cues.get(name, ())]

    def all_of(self, *names: str) -> Span:
        return NOWHERE.union(*self.cues(*names))

    @property
    def cue_names(self) -> list[str]:
        return sorted(self._cues)

    def cues_at(self, position: int) -> set[str]:
        return self.tokens[position].cues if 0 <= position < len(self.tokens) else set()

    def after(self, span: Span, *names: str, within: int = 1) -> Span:
        """The nearest of these cues that starts just after `span`."""
        found = [cue for cue in self.cues(*names) if 0 < min(cue) - max(span) <= within]
        return min(found, key=min, default=NOWHERE)

    def before(self, span: Span, *names: str, within: int = 1) -> Span:
        found = [cue for cue in self.cues(*names) if 0 < min(span) - max(cue) <= within]
        return max(found, key=max, default=NOWHERE)

    def beside(self, span: Span, name: str, within: int = 1) -> Span:
        return self.before(span, name, within=within) | self.after(span, name, within=within)

    def governing(self, span: Span, name: str, within: int = 1) -> Span:
        """Turkish says "müşteri başına" where English says "per customer"."""
        find = self.before if self.english else self.after
        return find(span, name, within=within)

    def negation(self, span: Span) -> Span:
        """The nearest word that may negate `span`: later in Turkish, earlier in English."""
        edge, direction = (min(span), -1) if self.english else (max(span), 1)
        is_listed = "and" in self.cues_at(edge + direction)  # "iptal ve iade faturaları hariç"
        for distance in range(1, _NEGATION_REACH + 1 + 2 * is_listed):
            position = edge + direction * distance
            if not 0 <= position < len(self.tokens):
                break
            if self.tokens[position].negative:
                return frozenset([position])
        return NOWHERE

    def _loose_numbers(self) -> list[tuple[Quantity, Span]]:
        """The 1 of "birden fazla" and "en az bir", and the 3 of "ilk üçü"."""
        found = []
        for position, token in enumerate(self.tokens):
            word, before = token.word.folded, self.word(position - 1)
            value: float | date | None = None
            if word == "birden" or (before, word) == ("az", "bir"):
                value = 1
            of_them = re.fullmatch("(.+?)s?[iu](?:n[iu]n?)?", word)
            if of_them and (before in ("ilk", "son") or self.word(position - 2) == "en"):
                value = next((quantity.value for quantity in quantities(of_them[1])), None)
            if value and position not in self.span_of_numbers | self._dated:
                found.append((Quantity(token.word.text, value), frozenset([position])))
        return found

    def _loose_years(self) -> list[tuple[Period, Span]]:
        """A recent year that may also be an amount, as in "sayısı 2025'te". The ranking decides."""
        taken = NOWHERE.union(*(span for _, span in self.periods))
        recent = range(self.today.year - _RECENT_YEARS, self.today.year + 1)
        found = []
        for position, token in enumerate(self.tokens):
            text = token.word.text
            if position not in taken and text in map(str, recent):
                days = date(int(text), 1, 1), date(int(text) + 1, 1, 1)
                found.append((Period(text, token.word.span, *days), frozenset([position])))
        return found

    def _senses(self, vocabulary: Collection[str]) -> list[Sense]:
        words = [_with_derivation(token.word) for token in self.tokens]
        code = "en" if self.english else "tr"
        senses = lexicon().senses(words, code, vocabulary)
        known = self._dated.union(*(sense.positions for sense in senses))
        for position, token in enumerate(self.tokens):
            if position not in known and len(token.word.folded) >= _SHORTEST_MISSPELT:
                for meant in _meant_by(token.word.folded, () if token.proper else lexicon().words):
                    senses += _moved(lexicon().senses([meant], code), position)
                senses += [
                    Sense(meant, frozenset([position]), _MISSPELT)
                    for meant in _meant_by(token.word.folded, vocabulary)
                ]
        return [self._with_true_sign(sense) for sense in senses]

    def _with_true_sign(self, sense: Sense) -> Sense:
        if sense.negated and self._is_verbal_noun(max(sense.positions)):
            return replace(sense, negated=False)
        return sense

    def _is_verbal_noun(self, position: int) -> bool:
        """`reddetme` forbids only at the end of a clause. Elsewhere it is a noun."""
        following = self.tokens[position + 1 : position + 2]
        goes_on = any(token.clause == self.tokens[position].clause for token in following)
        return goes_on and self.word(position).endswith(("ma", "me"))

    def _find_cues(self) -> dict[str, list[Span]]:
        """A cue inside a longer one, or inside a period, is none: the `kaç` of `yüzde kaç`."""
        senses = [sense for sense in self.senses if sense.key.startswith(CUE)]
        cues: dict[str, list[Span]] = defaultdict(list)
        spellings = (s for s in self.senses if s.key.isalpha() and len(s.key) >= _LONG_NAME)
        spelt = NOWHERE.union(*(sense.positions for sense in spellings if sense.strength == 1))
        for sense in senses:
            name, span = sense.key.removeprefix(CUE), sense.positions
            is_inside = span <= self._dated or any(span < other.positions for other in senses)
            if name == "filler" and span <= spelt:
                continue
            if sense.negated and name not in ("filler", "include", "drop", "more"):
                continue
            if not is_inside and sense.strength > _WEAKEST_CUE and span not in cues.get(name, ()):
                cues[name].append(span)
        for position, token in enumerate(self.tokens):  # "…, iptalleri yazma."
            forbids = token.clause and _FORBIDDING.search(token.word.folded)
            is_cue = any(position in span for span in cues["include"])
            if forbids and not is_cue and not self._is_verbal_noun(position):
                cues["except"].append(frozenset([position]))
        for position in range(1, len(self.tokens)):
            first, second = (self.tokens[p].word.folded for p in (position - 1, position))
            is_from = first[-3:] in ("dan", "den", "tan", "ten")
            repeats = first == second or (is_from and second.startswith(first[:-4] or first))
            if repeats and first.isalpha():  # ay ay, yıldan yıla
                cues["by"].append(frozenset([position]))
        return {name: spans for name, spans in cues.items() if spans}

    def _mark_tokens(self, *, is_follow_up: bool) -> None:
        for name, spans in self._cues.items():
            for position in NOWHERE.union(*spans):
                self.tokens[position].cues.add(name)
        for sense in self.senses:
            for position in sense.positions:
                self.tokens[position].known = True
                self.tokens[position].common |= sense.key.startswith((CUE, CONCEPT))
            if sense.negated and sense.strength > SHORTER_READING:
                self.tokens[max(sense.positions)].negative = True
        for token in self.tokens:
            word = token.word
            cuts = [
                f.ending for f in forms(word.folded, not self.english) if f.base in lexicon().words
            ]
            guessed = "" if self.english else word.folded[-5:]
            token.ending = word.ending or min(cuts, key=len, default=guessed)
            is_negative_verb = not self.english and _NEGATIVE_VERB.search(word.folded)
            if token.cues & {"not", "except"} or (is_negative_verb and not token.proper):
                token.negative = True
            if "include" in token.cues:
                token.negative = False
        if not any(token.negative for token in self.tokens):  # "sıfır satışla kapatan"
            for span in self.cues("never"):
                self.tokens[min(span)].negative = True
        for span in self.cues("drop"):  # "iptalleri çıkar", but not "listesini çıkar"
            token = self.tokens[min(span)]
            if (token.clause or token.sentence or is_follow_up) and token.ending in (
                "",
                "in",
                "un",
                "alim",
            ):
                token.negative = True


def distance(one: Span, other: Span) -> int:
    return min((abs(a - b) for a in one for b in other), default=0)


def _with_derivation(word: Word) -> str:
    """`KDV'li` is another word than `KDV`, as `KDV'si` is not."""
    derived = word.folded + word.ending
    return derived if word.ending and lexicon().knows(derived) else word.folded


def _meant_by(word: str, known: Collection[str]) -> list[str]:
    start = word[:2]
    return sorted(base for base in known if base[:2] == start and misspells(word, base))


def _moved(senses: list[Sense], position: int) -> list[Sense]:
    return [Sense(sense.key, frozenset([position]), sense.strength * _MISSPELT) for sense in senses]
