"""A question cut into tokens, with its cues, periods, numbers and quotations."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date

from sorgu.plans.lexicon import CONCEPT, CUE, SHORTER_READING, Sense, forms, lexicon
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.numbers import Quantity, quantities
from sorgu.retrievers.language.periods import Period, periods
from sorgu.retrievers.language.words import Word, misspells, split_words

Span = frozenset[int]  # the positions of some tokens
NOWHERE: Span = frozenset()

_QUOTED = re.compile(r"""["“«]([^"“”«»]+)["”»]|(?<!\w)['‘]([^'‘’]+)['’]""")
_BREAK = re.compile(r"[,;:?!()]|\.\s")
_NEGATIVE_VERB = re.compile(r"\w\wm(?:[ae](?:y[ae]n|m[iu]s|d[iu]|d[ae]n|z(?!e))|[iu]yor)")
_VERB = re.compile(
    r"\w\w(?:m[iu]s(?:[iu]z|l[ae]r|t[iu]r?)?|[dt][iu][kg]\w*|[iu]yor\w*|y?[ae]c[ae][kg]\w*"
    r"|[iu]l[ae]n|y[ae]n|[iu]ld[iu]|m[ae]kt[ae]\w*|[ae]r[ae]k|[iu]p|ed|ing)$"
)
_CASES = {
    "relative": "[dt][ae]ki\\w*",
    "from": "[dt][ae]n",
    "at": "[dt][ae]",
    "with": "y?l[ae]",
    "having": "l[iu]",
    "of": "[iu]n",
    "to": "[ae]",
    "object": "[iu]n[iu]",
    "its": "[iu]",
}
_NEGATION_REACH = 4
_SHORTEST_MISSPELT = 4
_MISSPELT = 0.8
_WEAKEST_CUE = 0.6


@dataclass
class Token:
    word: Word
    clause: int
    cues: set[str] = field(default_factory=set)
    ending: str = ""
    known: bool = False  # the lexicon or the database has the word
    common: bool = False  # the lexicon has it
    negative: bool = False
    proper: bool = False  # written as a name is

    @property
    def case(self) -> str:
        matching = (name for name, end in _CASES.items() if re.search(f"{end}$", self.ending))
        return next(matching, "bare")

    @property
    def plural(self) -> bool:
        return self.ending == "s" or bool(re.search("l[ae]r", self.ending))

    @property
    def is_verb(self) -> bool:
        return not self.proper and bool(_VERB.search(self.word.folded))


class Sentence:
    """`vocabulary` holds the spellings that the database's names and values have."""

    def __init__(
        self, text: str, today: date, vocabulary: Collection[str], earlier: Sequence[Period] = ()
    ) -> None:
        self.text, self.today = text, today
        self.language = language(text)
        self.english = self.language == "en"
        self.tokens = _tokens(text)
        self.periods: list[tuple[Period, Span]] = [
            (period, self.span_of(period.span)) for period in periods(text, today, earlier)
        ]
        self.all_periods = [period for period, _ in self.periods] or list(earlier)
        self._dated = NOWHERE.union(*(span for _, span in self.periods if len(span) > 1))
        self.numbers: list[tuple[Quantity, Span]] = [
            (quantity, self.span_of(quantity.span)) for quantity in quantities(text)
        ]
        self.numbers = [
            (quantity, span) for quantity, span in self.numbers if not span <= self._dated
        ]
        for position, token in enumerate(self.tokens):
            is_one = token.word.folded == "birden" or (
                token.word.folded == "bir" and self.word(position - 1) == "az"
            )
            if is_one and position not in self.span_of_numbers:
                self.numbers.append((Quantity(token.word.text, 1), frozenset([position])))
        self.quotes = [(q[1] or q[2], self.span_of(q.span())) for q in _QUOTED.finditer(text)]
        self.senses = self._senses(vocabulary)
        self._cues = self._find_cues()
        self._mark_tokens()

    def span_of(self, characters: tuple[int, int]) -> Span:
        start, end = characters
        spans = enumerate(token.word.span for token in self.tokens)
        return frozenset(position for position, (a, b) in spans if a < end and b > start)

    @property
    def span_of_numbers(self) -> Span:
        return NOWHERE.union(*(span for _, span in self.numbers))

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
        for distance in range(1, _NEGATION_REACH + 1):
            position = edge + direction * distance
            if not 0 <= position < len(self.tokens):
                break
            if self.tokens[position].negative:
                return frozenset([position])
        return NOWHERE

    def _senses(self, vocabulary: Collection[str]) -> list[Sense]:
        words = [token.word.folded for token in self.tokens]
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
        return senses

    def _find_cues(self) -> dict[str, list[Span]]:
        """A cue inside a longer one, or inside a period, is none: the `kaç` of `yüzde kaç`."""
        senses = [sense for sense in self.senses if sense.key.startswith(CUE)]
        cues: dict[str, list[Span]] = defaultdict(list)
        for sense in senses:
            name, span = sense.key.removeprefix(CUE), sense.positions
            is_inside = span <= self._dated or any(span < other.positions for other in senses)
            if sense.negated and name not in ("filler", "include", "drop"):
                continue
            if not is_inside and sense.strength > _WEAKEST_CUE and span not in cues.get(name, ()):
                cues[name].append(span)
        for position in range(1, len(self.tokens)):
            first, second = (self.tokens[p].word.folded for p in (position - 1, position))
            repeats = first == second or (
                second[:-1] == first[:-3] and first[-3:] in ("dan", "den")
            )
            if repeats and first.isalpha():  # ay ay, yıldan yıla
                cues["by"].append(frozenset([position]))
        return dict(cues)

    def _mark_tokens(self) -> None:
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
            if self.tokens[min(span)].clause and not self.tokens[min(span)].ending:
                self.tokens[min(span)].negative = True


def distance(one: Span, other: Span) -> int:
    return min((abs(a - b) for a in one for b in other), default=0)


def _tokens(text: str) -> list[Token]:
    tokens: list[Token] = []
    clause, end = 0, 0
    for word in split_words(text):
        gap = text[end : word.span[0]]
        starts_sentence = not tokens or bool(re.search("[.?!]", gap))
        if tokens and _BREAK.search(gap):
            clause += 1
        capital = word.text[0].isupper() and not starts_sentence and not text.isupper()
        tokens.append(Token(word, clause, proper=capital or bool(word.ending)))
        end = word.span[1]
    return tokens


def _meant_by(word: str, known: Collection[str]) -> list[str]:
    start = word[:2]
    return sorted(base for base in known if base[:2] == start and misspells(word, base))


def _moved(senses: list[Sense], position: int) -> list[Sense]:
    return [Sense(sense.key, frozenset([position]), sense.strength * _MISSPELT) for sense in senses]
