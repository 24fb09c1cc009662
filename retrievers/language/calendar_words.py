"""Give each word of a question its meaning in the calendar, if it has one."""

import re
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from sorgu.retrievers.language.date_ranges import Unit
from sorgu.retrievers.language.number_words import spelt_number
from sorgu.retrievers.language.numbers import read_date
from sorgu.retrievers.language.suffixes import ending_after
from sorgu.retrievers.language.words import Span, Word, misspells, split_words

Meaning = tuple[str, int]  # a kind, and a number where the kind has one


def _numbered(kind: str, words: str, first: int = 1) -> dict[str, Meaning]:
    """Words that count up from `first`; a slash parts the spellings of one."""
    groups = enumerate(words.split(), first)
    return {word: (kind, number) for number, group in groups for word in group.split("/")}


def _meaning(kind: str, words: str, number: int = 0) -> dict[str, Meaning]:
    return dict.fromkeys(words.split(), (kind, number))


_TURKISH_NOUNS = (  # these take suffixes
    _numbered("month", "ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik")
    | _numbered("weekday", "pazartesi sali carsamba persembe cuma cumartesi pazar", 0)
    | _numbered("named_day", "dun bugun yarin", -1)
    | _numbered("unit", "gun hafta ay ceyrek yari yil/sene")
    | _meaning("start", "bas baslangic")
    | _meaning("end", "son bitim")
    | _meaning("period", "donem")
    | _meaning("date_word", "tarih")
    | _meaning("among", "arasi")
    | _meaning("weekend", "haftasonu")
)
_TURKISH = (
    _meaning("relative", "gecen gectigimiz gecn gcen gecne", -1)
    | _meaning("relative", "bu bulundugumuz", 0)
    | _meaning("relative", "gelecek onumuzdeki", 1)
    | _meaning("adjacent", "onceki evvelki oncki", -1)
    | _meaning("adjacent", "sonraki ertesi", 1)
    | _meaning("last", "son")
    | _meaning("first", "ilk")
    | _meaning("same", "ayni")
    | _meaning("whole", "tam")
    | _meaning("that", "ondan bundan")
    | _meaning("before", "once evvel oncesi oncesinde oncesindeki oncesine oncesinden")
    | _meaning("after", "sonra sonrasi sonrasinda sonrasindaki sonrasina")
    | _meaning("since", "beri beridir")
    | _meaning("onwards", "itibaren")
    | _meaning("as_of", "itibariyla itibariyle itibari")
    | _meaning("until", "kadar kadarki dek degin")
    | _meaning("and", "ve ile ila veya")
    | _meaning("now", "simdiye gunumuze")
    | _numbered("ordinal", "birinci ikinci ucuncu dorduncu")
)
_ENGLISH = (
    _numbered(
        "month",
        "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
        "september/sep/sept october/oct november/nov december/dec",
    )
    | _numbered("weekday", "monday tuesday wednesday thursday friday saturday sunday", 0)
    | _numbered("named_day", "yesterday today tomorrow", -1)
    | _numbered("unit", "day/days week/weeks month/months quarter/quarters half year/years")
    | _numbered("ordinal", "first second third fourth")
    | _meaning("relative", "last", -1)
    | _meaning("relative", "this current", 0)
    | _meaning("relative", "next coming", 1)
    | _meaning("adjacent", "previous prior preceding", -1)
    | _meaning("last", "past trailing final")
    | _meaning("whole", "full complete whole")
    | _meaning("start", "start beginning")
    | _meaning("until", "to until till through")
    | _meaning("and", "and or")
    | {
        word: (word, 0)
        for word in "end period weekend same ago before after since from between of now".split()
    }
)
# Words that are written as one but read as two.
_COMPOUNDS = {
    "yilbasi": ("yil", "basi"),
    "yilsonu": ("yil", "sonu"),
    "aybasi": ("ay", "basi"),
    "aysonu": ("ay", "sonu"),
    "haftabasi": ("hafta", "basi"),
    "gecenay": ("gecen", "ay"),
    "gecenyil": ("gecen", "yil"),
    "gecensene": ("gecen", "sene"),
    "gecenhafta": ("gecen", "hafta"),
    "buyil": ("bu", "yil"),
    "busene": ("bu", "sene"),
    "buay": ("bu", "ay"),
}
_SAID_BY_THE_NEXT = {("up", "to"), ("up", "until"), ("this", "past")}
_TO_DATE = {"ytd": Unit.YEAR, "qtd": Unit.QUARTER, "mtd": Unit.MONTH}
_LOOK_ALIKES = re.compile(
    r"martin[ae]\w*|ayin[iu]n\w+|basin\b|basina|sonuc\w*|sene[dt]\w*|dunya\w*|pazarl\w+|ekin\w*"
    r"|kasin\w*|kisim\w*|hazir\b|hazirl\w+|arali\b|arac\w*"
)
_CASES = {
    "from": re.compile(r".*[dt][ae]n"),
    "in": re.compile(r".*[dt][ae](?:ki\w*)?"),
    "of": re.compile(r".*[iu]n"),
    "to": re.compile(r".*[ae]"),
}
_FIGURE = re.compile(r"([0-9]{1,4})([a-z]*)")
_ORDINAL_ENDING = re.compile(r"[iu]?nc[iu]|st|nd|rd|th")
_SHORT_PART = re.compile(r"([qch])([1-4])")  # Q3, Ç3, H1
_MONTH_OF_YEAR = re.compile(r"(?P<month>[01]?\d)[./](?P<year>\d{4})")
_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})[-/](?P<month>0\d|1[0-2])")
_CODE_PREFIX = re.compile(r"(?<![^\W\d_])(?:[A-Z]{2,}|[A-Z])[-/_][\d/-]*$")  # INV-2026-0312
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
    def unit(self) -> Unit:
        return Unit(self.number)


def calendar_tokens(question: str, code: str) -> list[Token]:
    """The words and the marks between them, but for those that add nothing, such as "the"."""
    words = [part for word in split_words(question) for part in _parted(word)]
    tokens: list[Token] = []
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
    if word.folded in _TO_DATE:
        return [Token("relative", word), Token("unit", word, _TO_DATE[word.folded])], 1
    following = words[1].folded if len(words) > 1 else ""
    if code == "en" and (word.folded == "the" or (word.folded, following) in _SAID_BY_THE_NEXT):
        return [], 1
    if spelt := spelt_number(words, code):
        number, count = spelt
        if number == Decimal(int(number)):
            whole = replace(word, span=(word.span[0], words[count - 1].span[1]))
            return [Token("number", whole, int(number))], count
    if code != "tr" and word.folded in _ENGLISH:
        kind, value = _ENGLISH[word.folded]
        return [Token(kind, word, value, english=True)], 1
    if code == "en":
        return [Token("word", word)], 1
    for compound, (head, tail) in _COMPOUNDS.items():
        if (ending := ending_after(compound, word.folded)) is not None:
            return [_turkish(word, head), _turkish(word, tail + ending)], 1
    return [_turkish(word, word.folded)], 1


def _turkish(word: Word, text: str) -> Token:
    if text in _TURKISH:
        kind, number = _TURKISH[text]
        return Token(kind, word, number)
    if _LOOK_ALIKES.fullmatch(text):
        return Token("word", word)
    for noun in sorted(_TURKISH_NOUNS, key=len, reverse=True):
        if (ending := ending_after(noun, text)) is not None:
            kind, number = _TURKISH_NOUNS[noun]
            return Token(kind, word, number, ending + word.ending)
    for noun, (kind, number) in _TURKISH_NOUNS.items():
        if kind in ("month", "unit", "weekday") and misspells(text, noun):
            ending = text[len(noun) - 1 :] if len(text) > len(noun) else ""
            return Token(kind, word, number, ending + word.ending)
    return Token("word", word, ending=word.ending)


def _figure(word: Word, code: str) -> Token:
    text = word.folded
    if day := read_date(text, day_first=code != "en"):
        return Token("date", word, ending=word.ending, day=day)
    month = _MONTH_OF_YEAR.fullmatch(text) or _YEAR_AND_MONTH.fullmatch(text)
    if month and (day := read_date(f"1.{month['month']}.{month['year']}", day_first=True)):
        is_month = day.day == 1 and 1900 < day.year < 2100
        return Token("dated_month" if is_month else "word", word, ending=word.ending, day=day)
    if not (figure := _FIGURE.fullmatch(text)):
        return Token("word", word)
    number, ending = int(figure[1]), figure[2] + word.ending
    if _ORDINAL_ENDING.fullmatch(ending):
        return Token("ordinal", word, number)
    if figure[2] and not re.fullmatch("[dt][ae]\\w*|n?[iu]n?|y?[aeiu]", figure[2]):  # 2000tl
        return Token("word", word)
    return Token("year" if 1900 <= number <= 2100 else "number", word, number, ending)
