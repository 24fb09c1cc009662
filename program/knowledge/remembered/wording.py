"""A question as a row of parts: words, signs, numbers and periods."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from sorgu.retrievers.language.numbers import Quantity, quantities
from sorgu.retrievers.language.periods import Period, periods
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.language.words import Span, split_words

# Other punctuation does not change what is asked. A dash counts only as a minus sign.
_SIGN = re.compile(
    r"[^\w\s\u0300-\u036f.,;:?!…'’‘`´\"“”«»()\-–]|(?<!\w)-(?=\d)|!(?==)|(?<=\w)-(?!\w)"
)
_AFTER_NUMBER = re.compile(r"(?:\d|^bin|^milyon|^milyar)([a-z]*)$")
_STRING = re.compile(r"'((?:[^']|'')*)'")
# Each Turkish case has several forms, by the sounds before it: Van'da, Sinop'ta, Kadıköy'ünde.
_CASES = {
    "in": "n?[dt][ae]",
    "which is in": "n?[dt][ae]ki",
    "from": "n?[dt][ae]n",
    "to": "[yn]?[ae]",
    "of": "n?[iu]n",
    "the": "[yn]?[iu]",
    "with": "y?l[ae]",
    "native of": "l[iu]",
    "ordinal": "[iu]?nc[iu]|st|nd|rd|th",
}
# Words that point back at an earlier question.
_FOLLOWS_UP = re.compile(
    r"^(?:ya|ve|ama|simdi|bir de|tekrar|and|but|now|then)\b|\b(?:sadece|yalniz(?:ca)?|peki|ayni\w*"
    r"|(?:bun|on|sun)(?:lar\w*|u|un|dan|da|a)|(?:ora|bura|icler|aralar)[di]\w*|tanesi\w*|kaci|kacar"
    r"|hangisi\w*|hangileri\w*|olan(?:lar\w*|i)|bol|ayir|ekle|cikar|olsun|yerine|only|just|those"
    r"|these|them|their|it|same|instead|ones|(?:what|how) about)\b"
)


@dataclass(frozen=True, kw_only=True)
class Part:
    text: str  # folded, and without an apostrophe
    span: Span
    period: Period | None = None
    quantity: Quantity | None = None
    ending: str = ""  # of a quantity

    @property
    def is_word(self) -> bool:
        return not (self.period or self.quantity)


@lru_cache(maxsize=20_000)
def wording(question: str) -> tuple[str, ...]:
    """What stays the same in capitals, without Turkish letters or with other punctuation."""
    return tuple(part.text for part in _words_and_signs(question))


@lru_cache(maxsize=1024)
def parts(question: str, today: date) -> tuple[Part, ...]:
    found = _words_and_signs(question)
    for period in periods(question, today):
        found = _merged(found, period.span, period=period)
    for quantity in quantities(question):
        if not isinstance(quantity.value, date):
            found = _merged(found, quantity.span, quantity=quantity)
    return tuple(found)


def case_of(ending: str) -> str:
    """The name of a folded ending's case, else the ending itself."""
    return next((name for name, forms in _CASES.items() if re.fullmatch(forms, ending)), ending)


def may_follow_up(question: str) -> bool:
    words = wording(question)
    return len(words) < 2 or bool(_FOLLOWS_UP.search(" ".join(words)))


def same_sql(one: str, other: str) -> bool:
    return one.rstrip("; \n").split() == other.rstrip("; \n").split()


def are_twins(sql: str, other: str) -> bool:
    """Whether two queries ask for values that differ only in case or accents: Gülşen, Gülsen."""
    texts, other_texts = (set(_STRING.findall(query)) for query in (sql, other))
    return texts != other_texts and set(map(fold, texts)) == set(map(fold, other_texts))


def _words_and_signs(question: str) -> list[Part]:
    words = [Part(text=word.folded + word.ending, span=word.span) for word in split_words(question)]
    signs = [Part(text=found[0], span=found.span()) for found in _SIGN.finditer(question)]
    signs = [sign for sign in signs if not any(_overlap(sign.span, word.span) for word in words)]
    return sorted(words + signs, key=lambda part: part.span)


def _merged(
    found: list[Part],
    span: Span,
    period: Period | None = None,
    quantity: Quantity | None = None,
) -> list[Part]:
    """Join the words within `span` into one part, unless another reading has taken them."""
    inside = [part for part in found if _overlap(part.span, span)]
    if not inside or not all(part.is_word for part in inside):
        return found
    if quantity and inside[0].span[0] < span[0]:  # the end of a code, such as A-12
        return found
    start, end = inside[0].span[0], inside[-1].span[1]
    ending = _AFTER_NUMBER.search(inside[-1].text)
    merged = Part(
        text=" ".join(part.text for part in inside),
        span=(start, end),
        period=period,
        quantity=quantity,
        ending=ending[1] if ending else "",
    )
    return sorted([*(p for p in found if p not in inside), merged], key=lambda part: part.span)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
