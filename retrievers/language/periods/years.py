"""Tell a calendar year from an amount, a document's number and a school year."""

import re
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import Unit
from sorgu.retrievers.language.periods.tokens import Tokens

# With no other sign, a four-digit number is a year only this near to the present one.
_YEARS_BACK = 12
_YEARS_AHEAD = 3

_AFTER_AN_AMOUNT = re.compile(
    r"(?:tl|try|usd|eur|kg|km|gr|cc|mb|ml|no|m|and (?:more|above|over)|or (?:more|less)|[%₺$€+])"
    r"(?: |$)|lira|dolar|dollar|euro|avro|adet(?:ten|lik|in)?\b|adedi(?:n|nden)|tane|kisi|kilo"
    r"|ton\b|metre|puan|nolu|numara|kodlu|model|fazla|buyuk|kucuk|az\b|cok\b|yuksek|dusuk|pahali"
    r"|ucuz|uzun|kisa|uzer|ust[uü]|alti(?:nda|na)|asan|gecen (?!ay|yil|sene)|daha |units?\b"
    r"|items?\b|points?\b|pieces|people|miles|birim|koli|sayili|ve (?:uzer|ust|alti)"
)
_BEFORE_AN_AMOUNT = re.compile(
    r"(?:\b(?:no|id|kod|kodu|numara|numarasi|number|code|than|over|under|above|below|least|most"
    r"|top|first|ilk|son|az|fazla|exceeds?|exceeding|is|equals?"
    r"|siparis|fatura|belge|fis|oda|order|invoice|room)|[#$₺€%<>=])$"
)
# A number after one of these is its value, but for such as "satış adedi 2025 boyunca".
_MEASURES = frozenset(
    "tutari fiyati maasi sayisi miktari adedi bakiyesi puani limiti price amount salary".split()
)
_THROUGHOUT = ("boyunca", "genelinde", "suresince")
_OTHER_CALENDAR = re.compile(
    r"(?:mali|egitim|ogretim|akademik) (?:yil|ogretim|donem)|sezon|guz\b|bahar|ilkbahar|sonbahar"
    r"|yaz(?:i|in|inda|indaki)\b|(?:yaz|kis) (?:ay|sezon|donem)|kis(?:in|inda)\b|orta(?:si|lari)"
    r"|ramazan|bu zaman|baslari|sonlari|(?:fiscal|school|academic) year|season"
)
_ENGLISH_CALENDAR = re.compile(
    r"\b(?:fiscal(?: year)?|fy|(?:school|academic) year|season|early|late|mid(?: -)?|this time"
    r"|(?:summer|winter|spring|autumn|fall|middle)(?: of)?)$"
)
_AFTER_A_DATE = "before|after|since|onwards|adjacent"
_ENGLISH_CUES = {"in", "during", "since", "before", "after", "year", "until"}


def is_a_year(tokens: Tokens, position: int, today: date) -> bool:
    """Whether the four-digit number at `position` is a year, and not "2000 liradan fazla"."""
    token, before = tokens[position], tokens.text(position - 1)
    after = f"{tokens.text(position + 1)} {tokens.text(position + 2)}"
    if token.ending.startswith("l"):  # 2000'li yıllar, 2000'lik
        return False
    if tokens.match(position + 1, "unit") and tokens[position + 1].unit is Unit.YEAR:
        return bool(tokens[position + 1].ending)
    if tokens.match(position + 1, "unit") and tokens[position + 1].ending.startswith(("d", "t")):
        return False  # 2000 günden uzun
    if token.case == "in" or (token.case == "from" and tokens.match(position + 1, _AFTER_A_DATE)):
        return True
    if before in _ENGLISH_CUES:
        return not _AFTER_AN_AMOUNT.match(after)
    if _is_paired_with_an_amount(tokens, position, today):
        return False
    if _BEFORE_AN_AMOUNT.search(before) or _AFTER_AN_AMOUNT.match(after):
        return False
    if tokens.match(position + 1, "dash|and", "year") and tokens.match(position + 3, "unit"):
        return True  # 1990-1995 yılları
    is_near = today.year - _YEARS_BACK <= token.number <= today.year + _YEARS_AHEAD
    has_a_part = bool(tokens.match(position + 1, "month|first|ordinal|start|end"))
    is_throughout = tokens.text(position + 1) in _THROUGHOUT
    if before in _MEASURES:
        ends_the_phrase = not token.ending and tokens.text(position + 1) in ("", "icin", "icinde")
        return is_near and (has_a_part or is_throughout or ends_the_phrase)
    return is_near or has_a_part or is_throughout


def _is_paired_with_an_amount(tokens: Tokens, position: int, today: date) -> bool:
    """As in "2000 ile 5000 arası"."""
    if tokens.match(position + 1, "dash|and", "number"):
        return True
    if tokens.match(position - 2, "year", "dash|and"):
        return not is_a_year(tokens, position - 2, today)
    return bool(tokens.match(position - 2, "number", "dash|and"))


def is_of_another_calendar(tokens: Tokens, first: int, stop: int) -> bool:
    """Whether words around a phrase make it a fiscal or school year, a season or a vague time."""
    after = f"{tokens.text(stop)} {tokens.text(stop + 1)}"
    before = f"{tokens.text(first - 2)} {tokens.text(first - 1)}"
    if tokens[stop - 1].case not in ("", "of"):
        after = ""
    return bool(_OTHER_CALENDAR.match(after) or _ENGLISH_CALENDAR.search(before))
