"""Recognise a secret by its checksum or its form, as a whole cell or inside a text."""

import re
import string
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from math import comb

from stdnum import iban, luhn
from stdnum.tr import tckimlik, vkn

MASK = "******"

_CHANCE = 0.002  # that ordinary ten-digit ids pass for tax numbers
_TAX_NUMBERS_TESTED = 50
# Other numbers carry Luhn's check digit too, so a card must also start and end like one.
_CARD = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}|9792\d{12}|3[47]\d{13}")
_SEPARATORS = re.compile(r"[\s-]")
_GAP = "[ \u00a0\u2007\u2009\u202f]"  # what is pasted from a bank's page has no plain spaces
_FLOAT_TEXT = re.compile(r"\d{10,16}\.0+|\d\.\d{9,15}[Ee]\+?1\d")
_NUMBER = re.compile(
    r"(?<![\w.,/-])(?:\d{11}|\d{15,16}"
    rf"|\d{{4}}({_GAP}|-)\d{{4}}\1\d{{4}}\1\d{{4}}|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{5}})"
    r"(?![\w/-]|(?!\.0\b)[.,]\d)"
)
_NUMBER_LABEL = re.compile(r"(?i)\b(?:t\.?c\b|tckn|kimlik|kart|card\b|visa\b|mastercard|amex\b)")
_IBAN = re.compile(
    rf"\b(?:[Tt][Rr]\d\d(?:(?:{_GAP}|-)?[\dA-Z]){{22}}|[A-Z]{{2}}\d\d"
    rf"(?:[A-Z\d]{{11,30}}|(?:{_GAP}[A-Z\d]{{4}}){{2,7}}(?:{_GAP}[A-Z\d]{{1,3}})?))\b"
)
_KEY = re.compile(
    r"\b(?:A[KS]IA[A-Z\d]{16}\b|[sr]k[-_][\w-]{0,40}[A-Za-z\d]{20}[\w-]*|gh[pousr]_\w{30,}"
    r"|xox[abp]-[\w-]{10,}|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|pbkdf2[_:]\S{20,})"
    r"|\$(?:2[aby]|[56]|argon2\w*|scrypt)\$\S{20,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*"
)
# As in a connection string, a note, XML, or JSON that was cut too short to parse.
_LABELLED = re.compile(
    r"(?i)((?:passw(?:or)?d|pwd|pswd|parola(?:s[ıi])?|[sş]ifre(?:si)?|api[_-]?key"
    r"""|(?:secret|token)(?=["'=]))["']?\s*(?:=>|[:=>])(?:\*\*\s)?\s*)"""
    r"""(?:"(?:[^"\\]|\\.)+"?|'[^']+'?|[^\s;,&<}"']+)"""
)
_IN_ADDRESS = re.compile(r"(://[^\s:/@]+:)[^\s/@]+(?=@)")
# Every cell of a result is scrubbed, so quicker tests come before each pattern.
_KEY_STARTS = "AKIA ASIA k- k_ gh xox AIza eyJ pbkdf2 $ -----".split()
_LABEL_PARTS = "passw pwd pswd parola fre api secret token".split()
_NUMBER_LABEL_PARTS = "tc t.c mli kart card visa amex".split()
_MAY_HOLD_ONE = re.compile(r"\D[:=>$]|\d{4}[\s-]?\d{4}|[A-Z]{2}\d\d|[\w-]{20}|-----")


def as_text(cell: object) -> str:
    """A spreadsheet stores an identity number as 10000000146.0, which may arrive as text."""
    if isinstance(cell, str) and _FLOAT_TEXT.fullmatch(cell.strip()):
        cell = Decimal(cell)
    if isinstance(cell, float | Decimal) and float(cell).is_integer():
        return f"{cell:.0f}"
    return str(cell).strip()


def most(texts: Collection[str], test: Callable[[str], object]) -> bool:
    passed = failed = 0
    for text in texts:
        if test(text):
            passed += 1
        else:
            failed += 1
        if 2 * failed >= len(texts):
            return False
    return passed > 0


def are_secrets(texts: Collection[str]) -> bool:
    """Whether most of a column's distinct cells are secrets."""
    if most(texts, _is_whole_secret):
        return True
    # One in ten numbers passes a tax number's check, so a few cells prove nothing.
    if not most(texts, lambda text: _is_tax_number(text) or _is_whole_secret(text)):
        return False
    tested = sorted(texts)[:_TAX_NUMBERS_TESTED]
    count, passed = len(tested), sum(_is_tax_number(t) or _is_whole_secret(t) for t in tested)
    by_chance = sum(comb(count, k) * 0.1**k * 0.9 ** (count - k) for k in range(passed, count + 1))
    return by_chance < _CHANCE


def hold_secret_numbers(texts: Collection[str]) -> bool:
    """Whether most of the numbers in them that are as long as an identity or card number are."""
    return most({found[0] for found in _NUMBER.finditer("\n".join(texts))}, _is_secret_number)


def scrub(text: str, *, numbers: bool = False) -> str:
    """`text` with a mask for each secret in it.

    An id may pass a checksum by chance, so bare numbers count only if `numbers` or a word says so.
    """
    if not _MAY_HOLD_ONE.search(text):
        return text
    lowered = text.lower()
    if _has_any(text, _KEY_STARTS):
        text = _KEY.sub(MASK, text)
    if _has_any(lowered, _LABEL_PARTS):
        text = _LABELLED.sub(rf"\1{MASK}", text)
    text = _IN_ADDRESS.sub(rf"\1{MASK}", text)
    if not _has_any(text, string.digits):
        return text
    text = _IBAN.sub(lambda found: MASK if _is_iban(found[0]) else found[0], text)
    if numbers or (_has_any(lowered, _NUMBER_LABEL_PARTS) and _NUMBER_LABEL.search(text)):
        return _NUMBER.sub(lambda found: MASK if _is_secret_number(found[0]) else found[0], text)
    return text


def _has_any(text: str, parts: Iterable[str]) -> bool:
    return any(part in text for part in parts)


def _is_whole_secret(text: str) -> bool:
    if text[:1].isdigit():
        return _is_secret_number(text)
    return bool(_KEY.fullmatch(text)) or (bool(_IBAN.fullmatch(text)) and _is_iban(text))


def _is_secret_number(text: str) -> bool:
    digits = _SEPARATORS.sub("", text)
    if len(digits) == 11:
        return tckimlik.is_valid(digits)
    return bool(_CARD.fullmatch(digits)) and luhn.is_valid(digits)


def _is_tax_number(text: str) -> bool:
    return len(text) == 10 and text.isdigit() and vkn.is_valid(text)


def _is_iban(text: str) -> bool:
    return iban.is_valid(_SEPARATORS.sub("", text), check_country=False)
