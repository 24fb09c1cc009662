"""Show a model only the form of e-mail addresses and phone numbers. Results show them whole."""

import re

from sorgu.retrievers.language.text import fold, name_words

_EMAIL_FORM = "xxx@xxx.xxx"
_PHONE_DIGITS = range(7, 16)
_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%-]+@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(
    r"(?<![\w.,/-])(?:\+\d[\d ().-]{7,17}\d"
    r"|(?:0|90)5\d{9}"
    r"|0? ?\(0?\d{3}\) ?\d{3}[ -]?\d\d[ -]?\d\d"
    r"|0?[2-8]\d\d[ -]\d{3}[ -]\d\d[ -]?\d\d"
    r"|0[2-5]\d\d \d{7})(?![\w/-]|[.,]\d)"
)
_PHONE_NAME = re.compile(
    r"(?:.* )?(?:\w*(?:phone|telefonu?)|(?:cep|ev|is)?tel(?:no|nr|nrs)?|cep|faks|fax|faxnr|gsm|"
    r"gsmno|mobil|mobile|msisdn|whatsapp)(?: (?:no|nr|num|numara|numarasi|number|\d+))*"
)
_JSON_PHONE = re.compile(r'("([^"]{2,40})"\s*:\s*"?)([\d +().-]{7,20})')


def names_phone(name: str) -> bool:
    return bool(_PHONE_NAME.fullmatch(fold(" ".join(name_words(name)))))


def contact_form(cell: object, *, is_phone: bool = False) -> object:
    """`is_phone` says that the column holds phone numbers, however they are written."""
    if is_phone and sum(map(str.isdigit, str(cell))) >= _PHONE_DIGITS.start:
        form = re.sub(r"\d", "#", cell) if isinstance(cell, str) else "#" * len(str(cell))
        return _EMAIL.sub(_EMAIL_FORM, form)
    if not isinstance(cell, str) or len(cell) < len("a@b.co"):
        return cell
    if "@" in cell:
        cell = _EMAIL.sub(_EMAIL_FORM, cell)
    if cell.startswith(("{", "[")):
        cell = _JSON_PHONE.sub(_json_phone_form, cell)
    return _PHONE.sub(_phone_form, cell)


def _phone_form(found: re.Match[str]) -> str:
    is_phone = sum(map(str.isdigit, found[0])) in _PHONE_DIGITS
    return re.sub(r"\d", "#", found[0]) if is_phone else found[0]


def _json_phone_form(found: re.Match[str]) -> str:
    if not names_phone(found[2]):
        return found[0]
    return found[1] + re.sub(r"\d", "#" if found[1].endswith('"') else "9", found[3])
