"""Read a question's numbers and dates as its language writes them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.number_words import spelt_number
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.language.words import Span, Word, split_words

_DECIMAL_POINT = {"en", "zh", "ja", "ko", "hi", "he", "th", "ar"}  # the others use a comma
_FIGURE = re.compile(r"(?<![\w./:-])(?<!\d,)-?[0-9]+(?:[.,/:-][0-9]+)*")
_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
# A small "m" is left out, since it is as often a metre.
_ABBREVIATION = re.compile(r"(?:[kKM]|\s?(?:mn|Mn|mio|bn|bin|milyon|milyar))(?![^\W\d])")
_ABBREVIATED = {"k": 10**3, "bin": 10**3, "bn": 10**9, "milyar": 10**9}  # the rest are millions
_PERCENT_BEFORE = re.compile(r"(?:%|\by[uü]zde)\s*$", re.IGNORECASE)
_PERCENT_AFTER = re.compile(r"\s?%(?!\s?\d)|\s(?:percent|per cent)\b", re.IGNORECASE)
_ARTICLES = {"bir", "one", "yarim", "bucuk"}  # by themselves, these seldom count anything
_BEFORE_UNDER = re.compile(r"(?:\d|\btl|\blira|\bdolar|\beuro|\bve|n[iu]n)\s*$")  # 100 TL altı
_EXACT_AS_FLOAT = 10**15
_LONGEST_FIGURE = 40  # characters; a longer run of digits is no amount


@dataclass(frozen=True)
class Quantity:
    written: str  # as in the question, with its multiplier and its percent sign
    value: float | date  # an int where a float would lose digits; 15 for "yüzde 15"
    span: Span = (0, 0)
    percent: bool = False
    in_words: bool = False  # it has no digit: "on bin"

    @property
    def standard(self) -> str:
        """As SQL writes it."""
        if isinstance(self.value, date):
            return self.value.isoformat()
        return str(self.value) if isinstance(self.value, int) else f"{self.value:.15g}"


def quantities(question: str) -> list[Quantity]:
    """The numbers and the dates in figures, and the numbers in words, in the question's order."""
    code = language(question)
    found = list(_figures(question, code))
    found += _spelt(question, code, taken=[quantity.span for quantity in found])
    found.sort(key=lambda quantity: quantity.span)
    return [_with_percent(quantity, question) for quantity in _joined(found, question)]


def read_date(text: str, *, day_first: bool) -> date | None:
    """A date with dots always starts with its day; with other marks it depends on the writer."""
    if parts := _ISO_DATE.fullmatch(text):
        year, month, day = map(int, parts.groups())
    elif parts := _DATE.fullmatch(text):
        day, month, year = map(int, parts.group(1, 3, 4))
        if month > 12 or (day <= 12 and not day_first and parts[2] != "."):
            day, month = month, day
    else:
        return None
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _read_figure(written: str, code: str) -> Decimal | None:
    point, group = (".", ",") if code in _DECIMAL_POINT else (",", ".")
    if re.fullmatch(rf"-?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{point}\d+)?", written):
        return Decimal(written.replace(group, "").replace(point, "."))
    if re.fullmatch(rf"-?\d+([.\{point}]\d+)?", written):
        return Decimal(written.replace(",", "."))
    if re.fullmatch(rf"-?[1-9]\d{{0,2}}(\{point}\d{{3}})+\{group}\d\d?", written):  # the other way
        return Decimal(written.replace(point, "").replace(group, "."))
    return None


def _figures(question: str, code: str) -> Iterator[Quantity]:
    for figure in _FIGURE.finditer(question):
        written, (start, end) = figure[0], figure.span()
        if len(written) > _LONGEST_FIGURE:
            continue
        if day := read_date(written, day_first=code != "en"):
            yield Quantity(written, day, (start, end))
        elif (number := _read_figure(written, code)) is not None:
            multiplier, end = _multiplier(question, end, code)
            yield _quantity(question, (start, end), number * multiplier)
        elif written.count("-") < 2 and not re.search("[/:]", written):
            yield from _listed(question, figure, code)


def _listed(question: str, figure: re.Match[str], code: str) -> Iterator[Quantity]:
    """The numbers of "10-20 bin" or "1,2,3". A multiplier after a range serves both its ends."""
    is_range = "-" in figure[0]
    multiplier, end = _multiplier(question, figure.end(), code)
    for part in re.compile("[^-]+" if is_range else "[^,]+").finditer(question, *figure.span()):
        number = _read_figure(part[0], code)
        if number is not None and (is_range or part[0].isdigit()):
            span = part.start(), end if part.end() == figure.end() else part.end()
            yield _quantity(question, span, number * multiplier)


def _multiplier(question: str, end: int, code: str) -> tuple[Decimal, int]:
    """What the figure that stops at `end` is multiplied by, and where the two stop."""
    following = _run([word for word in split_words(question) if word.span[0] > end], question, end)
    spelt = spelt_number(following, code, figure=Decimal(1))
    if spelt and following[0].folded != "bucuk":
        return spelt[0], following[spelt[1] - 1].span[1]
    if short := _ABBREVIATION.match(question, end):
        return Decimal(_ABBREVIATED.get(short[0].strip().lower(), 10**6)), short.end()
    return Decimal(1), end


def _spelt(question: str, code: str, taken: list[Span]) -> Iterator[Quantity]:
    words, done = split_words(question), 0
    for position, word in enumerate(words):
        start = word.span[0]
        if start < done or any(first <= start < last for first, last in taken):
            continue
        spelt = spelt_number(_run(words[position:], question, start), code)
        if not spelt:
            continue
        number, count = spelt
        done = words[position + count - 1].span[1]
        is_under = word.folded == "alti" and _BEFORE_UNDER.search(fold(question[:start]))
        is_article = word.folded in _ARTICLES and not _PERCENT_BEFORE.search(question, 0, start)
        if count > 1 or not (is_article or is_under):
            yield replace(_quantity(question, (start, done), number), in_words=True)


def _run(words: Sequence[Word], question: str, start: int) -> list[Word]:
    """The first of `words` that only spaces or a hyphen part from `start` and from each other."""
    run = []
    for word in words:
        if not word.folded.isalpha() or question[start : word.span[0]].strip() not in ("", "-"):
            break
        run.append(word)
        start = word.span[1]
    return run


def _joined(found: list[Quantity], question: str) -> list[Quantity]:
    """Make one number of "1 milyon 250 bin"."""
    joined: list[Quantity] = []
    for quantity in found:
        if joined and _continues(joined[-1], quantity, question):
            head = joined.pop()
            total = Decimal(head.standard) + Decimal(quantity.standard)
            quantity = _quantity(question, (head.span[0], quantity.span[1]), total)
        joined.append(quantity)
    return joined


def _continues(head: Quantity, tail: Quantity, question: str) -> bool:
    if isinstance(head.value, date) or isinstance(tail.value, date):
        return False
    return (
        question[head.span[1] : tail.span[0]] == " "
        and head.written.endswith(("milyon", "milyar", "million", "billion"))
        and tail.written[-1].isalpha()
        and tail.value < head.value
    )


def _with_percent(quantity: Quantity, question: str) -> Quantity:
    start, end = quantity.span
    if isinstance(quantity.value, date):
        return quantity
    if sign := _PERCENT_BEFORE.search(question, 0, start):
        start = sign.start()
    elif sign := _PERCENT_AFTER.match(question, end):
        end = sign.end()
    return replace(quantity, written=question[start:end], span=(start, end), percent=bool(sign))


def _quantity(question: str, span: Span, number: Decimal) -> Quantity:
    written = question[span[0] : span[1]]
    if abs(number) < _EXACT_AS_FLOAT or number != number.to_integral_value():
        return Quantity(written, float(number), span)
    return Quantity(written, int(written) if written.isdigit() else int(number), span)
