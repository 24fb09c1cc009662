"""Give each word of a question its meaning in the calendar, if it has one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from sorgu.retrievers.language.number_words import spelt_number
from sorgu.retrievers.language.numbers import read_date
from sorgu.retrievers.language.periods import lexicon
from sorgu.retrievers.language.periods.date_ranges import DateRange, Unit
from sorgu.retrievers.language.suffixes import ending_after
from sorgu.retrievers.language.words import Span, Word, misspells, split_words

_CASES = {
    "from": re.compile(r".*[dt][ae]n"),
    "in": re.compile(r".*[dt][ae](?:ki\w*)?"),
    "of": re.compile(r".*[iu]n"),
    "to": re.compile(r".*[ae]"),
}
_FIGURE = re.compile(r"([0-9]{1,4})([a-z]*)")
_ORDINAL_ENDING = re.compile(r"[iu]?nc[iu]|st|nd|rd|th")
_SHORT_PART = re.compile(r"([qch])([1-4])")  # Q3, Ç3, H1
_SHORT_YEAR = re.compile(r"^(\d\d\.\d\d\.)([0-3]\d)$")  # 15.02.26
_MONTH_OF_YEAR = re.compile(r"(?P<month>[01]?\d)[./](?P<year>\d{4})")
_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})[-/](?P<month>0\d|1[0-2])")
_CODE_PREFIX = re.compile(r"(?<![^\W\d_])(?:[A-Z]{2,}|[A-Z])[-/_][\d/-]*$")  # INV-2026-0312
_YEARS = range(1900, 2101)
_MARKS = {"-": "dash", "–": "dash", "—": "dash"}


@dataclass(frozen=True)
class Token:
    kind: str  # "word" where the calendar gives it no meaning
    word: Word
    number: int = 0
    ending: str = ""
    day: date | None = None  # of the kinds "date" and "dated_month"
    english: bool = False

    @property
    def span(self) -> Span:
        return self.word.span

    @property
    def case(self) -> str:
        """What its Turkish ending says: "from", "in", "of", "to", or nothing."""
        return next((name for name, form in _CASES.items() if form.fullmatch(self.ending)), "")

    @property
    def is_possessed(self) -> bool:
        """Whether its ending makes it another's: "ayın sonu", "martın 5'i"."""
        return self.ending.startswith(("i", "u", "si"))

    @property
    def unit(self) -> Unit:
        return Unit(self.number)


class Tokens(list[Token]):
    def match(self, position: int, *kinds: str) -> list[Token]:
        """The tokens from `position` on, if each is of its kind. A bar parts alternatives."""
        found = self[position : position + len(kinds)] if position >= 0 else []
        fits = all(t.kind in kind.split("|") for t, kind in zip(found, kinds, strict=False))
        return found if fits and len(found) == len(kinds) else []

    def text(self, position: int) -> str:
        """The folded word at `position`; nothing past either end."""
        return self[position].word.folded if 0 <= position < len(self) else ""

    def after_unit_word(self, position: int, unit: Unit) -> int:
        """Step over the noun in "mart ayında", "2025 yılı", "cuma günü" and "5 Mart tarihinde"."""
        if self.match(position, "date_word") and unit is Unit.DAY:
            return position + 1
        found = self.match(position, "unit")
        if not found or found[0].unit is not unit:
            return position
        is_owned = found[0].is_possessed or found[0].ending.startswith(("lari", "leri"))
        return position + 1 if is_owned else position

    @property
    def folded(self) -> str:
        return " ".join(token.word.folded for token in self)


@dataclass(frozen=True)
class Phrase:
    dates: DateRange
    first: int  # the position of its first token
    stop: int  # the position after its last
    edge: str = ""  # "start" or "end", as in "nisan başı"


@dataclass(frozen=True)
class Part:
    within: Callable[[DateRange], DateRange | None]  # the part of a whole; None if it has none
    stop: int  # the position after its last token
    alone: bool = False  # it can stand with no whole: "martta", "ilk çeyrekte"


def calendar_tokens(question: str, code: str) -> Tokens:
    """The words and the marks between them, but for those that add nothing, such as "the"."""
    words = [part for word in split_words(question) for part in _parted(word)]
    tokens = Tokens()
    position = end = 0
    while position < len(words):
        word = words[position]
        gap = question[end : word.span[0]].strip()
        if gap == "." and tokens and tokens[-1].kind == "number" and tokens[-1].number < 100:
            tokens[-1] = replace(tokens[-1], kind="ordinal")  # 3. çeyrek
        elif gap:
            mark = Word(text=gap, folded=gap, ending="", span=(end, word.span[0]))
            tokens.append(Token(_MARKS.get(gap, "mark"), mark))
        found, count = _read(words[position:], code)
        if _CODE_PREFIX.search(question, 0, word.span[0]) and word.text[0].isdigit():
            found = [Token("word", word)]
        tokens += found
        position += count
        end = words[position - 1].span[1]
    return tokens


def _parted(word: Word) -> list[Word]:
    """Part a range that is typed as one word, such as `15-31` or `01.03.2025-15.03.2025`."""
    halves = re.fullmatch(r"(\d+|\d+[./]\d+[./]\d+)-(\d+|\d+[./]\d+[./]\d+)", word.text)
    if not halves or _YEAR_AND_MONTH.fullmatch(word.text):
        return [word]
    start, end = word.span
    return [
        Word(halves[1], halves[1], "", (start, start + halves.end(1))),
        Word(halves[2], halves[2], word.ending, (start + halves.start(2), end)),
    ]


def _read(words: list[Word], code: str) -> tuple[list[Token], int]:
    """The tokens that `words` begin with, and how many words they take."""
    word = words[0]
    if word.folded[:1].isdigit():
        return [_figure(word, code)], 1
    if short := _SHORT_PART.fullmatch(word.folded):
        unit = Unit.HALF if short[1] == "h" else Unit.QUARTER
        return [Token("ordinal", word, int(short[2])), Token("unit", word, unit, word.ending)], 1
    if word.folded in lexicon.TO_DATE:
        return [Token("relative", word), Token("unit", word, lexicon.TO_DATE[word.folded])], 1
    following = words[1].folded if len(words) > 1 else ""
    if code == "en" and (
        word.folded == "the" or (word.folded, following) in lexicon.SAID_BY_THE_NEXT
    ):
        return [], 1
    if spelt := spelt_number(words, code):
        number, count = spelt
        if number == Decimal(int(number)):
            whole = replace(word, span=(word.span[0], words[count - 1].span[1]))
            return [Token("number", whole, int(number))], count
    if code != "tr" and word.folded in lexicon.ENGLISH:
        kind, value = lexicon.ENGLISH[word.folded]
        return [Token(kind, word, value, english=True)], 1
    if code == "en":
        return [Token("word", word)], 1
    for compound, (head, tail) in lexicon.COMPOUNDS.items():
        if (ending := ending_after(compound, word.folded)) is not None:
            return [_turkish(word, head), _turkish(word, tail + ending)], 1
    return [_turkish(word, word.folded)], 1


def _turkish(word: Word, text: str) -> Token:
    if text in lexicon.TURKISH:
        kind, number = lexicon.TURKISH[text]
        return Token(kind, word, number)
    if lexicon.LOOK_ALIKES.fullmatch(text):
        return Token("word", word)
    for noun in sorted(lexicon.TURKISH_NOUNS, key=len, reverse=True):
        if (ending := ending_after(noun, text)) is not None:
            kind, number = lexicon.TURKISH_NOUNS[noun]
            return Token(kind, word, number, ending + word.ending)
    for noun, (kind, number) in lexicon.TURKISH_NOUNS.items():
        if kind in ("month", "unit", "weekday") and misspells(text, noun):
            ending = text[len(noun) - 1 :] if len(text) > len(noun) else ""
            return Token(kind, word, number, ending + word.ending)
    return Token("word", word, ending=word.ending)


def _figure(word: Word, code: str) -> Token:
    text = _SHORT_YEAR.sub(r"\g<1>20\2", word.folded)
    if day := read_date(text, day_first=code != "en"):
        return Token("date", word, ending=word.ending, day=day)
    month = _MONTH_OF_YEAR.fullmatch(text) or _YEAR_AND_MONTH.fullmatch(text)
    if month and (day := read_date(f"1.{month['month']}.{month['year']}", day_first=True)):
        is_month = day.day == 1 and day.year in _YEARS
        return Token("dated_month" if is_month else "word", word, ending=word.ending, day=day)
    if not (figure := _FIGURE.fullmatch(text)):
        return Token("word", word)
    number, ending = int(figure[1]), figure[2] + word.ending
    if _ORDINAL_ENDING.fullmatch(ending):
        return Token("ordinal", word, number)
    if figure[2] and not re.fullmatch("[dt][ae]\\w*|n?[iu]n?|y?[aeiu]", figure[2]):  # 2000tl
        return Token("word", word)
    return Token("year" if number in _YEARS else "number", word, number, ending)
