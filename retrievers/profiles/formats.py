"""Recognise dates, numbers and JSON that are stored as something else."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

from sorgu.retrievers.catalog import Column, Kind
from sorgu.retrievers.keys import is_identifier
from sorgu.retrievers.language.text import fold, name_words

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[ T]\d\d:\d\d.*)?")
# Where both fit, the day comes first, as it does in most of the world.
_DAY_FORMATS = "%d.%m.%Y %d/%m/%Y %m/%d/%Y %d-%m-%Y %m-%d-%Y %Y/%m/%d %Y.%m.%d".split()
_SHORT_FORMATS = ("%d.%m.%y", "%d/%m/%y", "%m/%d/%y", "%Y-%m", "%m/%Y", "%m.%Y", "%Y%m")
_TIME_FORMATS = ("", " %H:%M:%S", " %H:%M")
_DATE_SHAPE = re.compile(r"\d{1,4}(?:[./-]\d{1,4}){1,2}(?: [\d:]+)?|\d{8}|\d{6}")
_YEARS = range(1900, 2101)
_TIME_NAME = re.compile(
    r"date|time|stamp|tarih|zaman|donem|period|month|created|updated|epoch|expir|born|birth|vade"
    r"|\b(?:at|on|ts|dt|ms|ay|gun|day|trh|tar)\b|dt$|ts$"
)
_DAYS_TO_TELL = 12  # different cells that must all parse, when the name does not say "date"
_PARSED = 200  # cells of one column

_EPOCH_IF_NAMED = (315_532_800, 4_102_444_800)  # 1980 to 2100
_EPOCH_IF_UNNAMED = (1_262_304_000, 2_051_222_400)  # 2010 to 2035
_LEAST_SPREAD = 7 * 86_400  # closer together, they are serial numbers
_EPOCH_UNITS = {Kind.EPOCH_SECONDS: 1, Kind.EPOCH_MILLISECONDS: 1000}

_SIGN = r"(?:[₺$€£%]|TL|TRY|USD|EUR)"
_AMOUNT = re.compile(rf"(?P<before>{_SIGN} ?)?-?(?P<digits>\d[\d.,]*)(?P<after> ?{_SIGN})?")
_NUMBER_FORMS = {  # how 1234.5 is written, and every cell that is written so
    "1234": re.compile(r"0|[1-9]\d{0,14}"),
    "1234.5": re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?"),
    "1234,5": re.compile(r"(?:0|[1-9]\d*)(?:,\d+)?"),
    "1.234,5": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
    "1,234.5": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?"),
}
_CODE_NAME = re.compile(
    r"cod|kod|zip|post|phone|tel|fax|version|surum|plaka|year|yil|hesap|account"
)
_CODE_LENGTH = 5  # so many digits in every cell make a code, not an amount

_JSON_KEYS = 24
_JSON_DEPTH = 3


def iso_kind(texts: Collection[str]) -> Kind | None:
    found = []
    for text in texts:
        if not (parts := _ISO.fullmatch(text)):
            return None
        found.append(parts["time"])
    return Kind.TIMESTAMP if any(found) else Kind.DATE


def date_format(texts: Collection[str], column: Column) -> str:
    """The format for `strptime` in which every text is a date; empty if there is none."""
    if not all(map(_DATE_SHAPE.fullmatch, texts)):
        return ""
    formats = [day + time for day in _DAY_FORMATS for time in _TIME_FORMATS]
    # These forms are also those of codes and amounts.
    if _names_a_time(column):
        formats += [*_SHORT_FORMATS, "%Y%m%d"]
    elif len(texts) >= _DAYS_TO_TELL and not is_identifier(column) and not column.primary:
        formats += ["%Y-%m", "%Y%m%d"]
    sample = list(texts)[:_PARSED]
    return next((form for form in formats if all(read_moment(t, form) for t in sample)), "")


def read_moment(text: str, form: str) -> datetime | None:
    if text.isdigit() and len(text) != len(form) + 2:  # strptime would take 2024111 for a day
        return None
    try:
        moment = datetime.strptime(text, form)
    except ValueError:
        return None
    return moment if moment.year in _YEARS else None


def epoch_kind(numbers: Collection[float], column: Column) -> Kind | None:
    """Zero must be left out of `numbers`: it stands for no time."""
    is_named = _names_a_time(column)
    if is_identifier(column) or (not is_named and len(numbers) < _DAYS_TO_TELL):
        return None
    first, last = _EPOCH_IF_NAMED if is_named else _EPOCH_IF_UNNAMED
    for kind, ticks in _EPOCH_UNITS.items():
        low, high = min(numbers) / ticks, max(numbers) / ticks
        if first <= low and high <= last and (is_named or high - low > _LEAST_SPREAD):
            return kind
    return None


def number_format(texts: Collection[str], column: Column) -> str:
    """How 1234.5 would be written among `texts`; empty if they are not surely amounts."""
    if is_identifier(column) or column.primary or _CODE_NAME.search(fold(column.name)):
        return ""
    amounts = []
    for text in texts:
        if not (amount := _AMOUNT.fullmatch(text)):
            return ""
        amounts.append(amount)
    before, after = ({a[side] for a in amounts if a[side]} for side in ("before", "after"))
    digits = [amount["digits"] for amount in amounts]
    forms = [form for form, shape in _NUMBER_FORMS.items() if all(map(shape.fullmatch, digits))]
    if not forms or len(before) > 1 or len(after) > 1:  # no one sum has two currencies
        return ""
    if forms[0] == "1234":
        is_code = len(set(map(len, digits))) == 1 and len(digits[0]) >= _CODE_LENGTH
        if is_code and not before and not after:
            return ""
    elif "1.234,5" in forms and "1,234.5" in forms:  # 1.250 is a thousand or a little over one
        if not {sign.strip() for sign in before | after} & {"₺", "TL", "TRY"}:
            return ""
        forms = ["1.234,5"]
    return "".join([*before, forms[0], *after])


def read_number(text: str, form: str) -> float:
    digits = re.sub(r"[^\d.,-]", "", text)
    if ",5" in form:
        return float(digits.replace(".", "").replace(",", "."))
    return float(digits.replace(",", ""))


def json_keys(texts: Collection[str]) -> tuple[str, ...] | None:
    """The paths in JSON cells, commonest first; None if the cells are not JSON."""
    if not all(text.startswith(("{", "[")) for text in texts):
        return None
    documents = []
    for text in list(texts)[:_PARSED]:
        try:
            documents.append(json.loads(text))
        except (ValueError, RecursionError):  # a long cell was cut when it was read
            continue
    paths = Counter(path for document in documents for path in dict.fromkeys(_paths(document)))
    return tuple(path for path, _ in paths.most_common(_JSON_KEYS)) if documents else None


def _paths(node: object, path: str = "", depth: int = 0) -> Iterator[str]:
    if isinstance(node, dict) and node and depth < _JSON_DEPTH:
        for key, child in node.items():
            yield from _paths(child, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(node, list) and node and isinstance(node[0], dict) and depth < _JSON_DEPTH:
        yield from _paths(node[0], f"{path}[]", depth + 1)
    elif path:
        yield path


def _names_a_time(column: Column) -> bool:
    return bool(_TIME_NAME.search(fold(" ".join(name_words(column.name)))))
