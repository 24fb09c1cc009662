"""What a cell may mean as a number or a date, to a Turkish reader and to an American one."""

import re
import unicodedata
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from sorgu.retrievers.language.text import fold

Cell: TypeAlias = str | float | date | time | timedelta  # an empty one is ""

ZONED = "zoned"  # the unit of a time that names its offset


class Sort(Enum):
    NUMBER = "numbers"
    DATE = "dates"


class Reading(NamedTuple):
    """Each meaning is text that SQL can cast, or None where the cell cannot be read that way."""

    sort: Sort
    turkish: str | None  # with a decimal comma, or with the day first
    american: str | None  # with a decimal point, or with the month first
    unit: str = ""


_CURRENCIES = {"₺": "TRY", "TL": "TRY", "$": "USD", "€": "EUR", "£": "GBP"}
_UNIT = r"[₺$€£%]|TL|TRY|USD|EUR|GBP|CHF"
_NUMBER = re.compile(
    rf"(?P<before>[-−+(]?\s*(?P<prefix>{_UNIT})?\s*[-−(]?)"
    r"(?P<digits>[\d.,](?:[\d.,'’\s]*\d)?)(?P<exponent>E[-+]\d{1,2})?"
    rf"(?P<after>\)?\s*(?P<suffix>{_UNIT})?[-)]?)",
    re.IGNORECASE,
)
# A whole part has no leading zero, and at most the 18 digits of a BIGINT: others are codes.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DIGITS = (
    r"(0?|[1-9][0-9]{{0,17}}|[1-9][0-9]{{0,2}}(?:[{group}'’\s][0-9]{{3}}){{1,5}})"
    r"(?:[{mark}]([0-9]+))?"
)
_DECIMAL_COMMA = re.compile(_DIGITS.format(group=".", mark=","))
_DECIMAL_POINT = re.compile(_DIGITS.format(group=",", mark="."))
_PHONE = re.compile(r"\+[\d\s]{10,}")
_MISSING = re.compile(
    rf"(?:{_UNIT})?\s*[-–—?.]*\s*(?:{_UNIT})?"  # an accountant's dash
    r"|n/?a|nan|nat|null|none|\\N|yok|boş"
    r"|#(?:N/A|YOK|[^\W\d][\w/]*[!?])",  # a formula's error
    re.IGNORECASE,
)

_MONTH_NAMES = (
    "ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik",
    "january february march april may june july august september october november december",
)
_MONTHS = {"sept": "9"} | {
    spelling: str(number)
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for spelling in (name, name[:3])
}
_MOMENT = re.compile(
    r"(?P<day>.{6,30}?)(?:(?:T|,?\s+)(?P<hour>\d\d?):(?P<rest>[0-5]\d(?::[0-5]\d(?:\.\d+)?)?)"
    r"\s*(?P<half>[AaPp][Mm])?\s*(?P<zone>Z|[-+][01]\d(?::?[0-5]\d)?)?)?"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-./])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-./])(\d\d?)\2(\d{4}|\d\d)")
_DAY_THEN_NAME = re.compile(r"(\d\d?)[-./ ]([a-z]+)[-./, ]+(\d{4}|\d\d)")
_NAME_THEN_DAY = re.compile(r"([a-z]+)\.? (\d\d?),? (\d{4})")
_LAST_SHORT_YEAR = 68  # 68 is 2068 and 69 is 1969, as in strptime


def cell_text(cell: Cell) -> str:
    """A cell as a spreadsheet shows it, which is to 15 digits and with no `.0`."""
    if not isinstance(cell, float):
        return str(cell)
    text = f"{cell:.15g}"
    return f"{Decimal(text):f}" if "e" in text else text


def read_cell(cell: Cell) -> Reading | None:
    if isinstance(cell, str):
        return read_number(cell) or _read_date(cell)
    if isinstance(cell, time | timedelta):
        return None
    text = cell_text(cell)
    return Reading(Sort.DATE if isinstance(cell, date) else Sort.NUMBER, text, text)


def read_number(text: str) -> Reading | None:
    """Reads 1.250,50 and 1,250.50, with a currency or a percent sign, and (5) or 5- as -5."""
    if _WHOLE.fullmatch(text):
        return Reading(Sort.NUMBER, text, text)
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text))  # for full-width digits
    if not match or _PHONE.fullmatch(text):
        return None
    marks = match["before"] + match["after"]
    if marks.count("(") != marks.count(")"):
        return None
    sign = "-" if "-" in marks or "−" in marks or "(" in marks else ""
    unit = (match["prefix"] or match["suffix"] or "").upper()
    shift = int(match["exponent"][1:]) if match["exponent"] else 0
    if unit == "%":
        shift -= 2  # a spreadsheet, too, stores 18% as 0.18
    turkish = _plain_number(_DECIMAL_COMMA.fullmatch(match["digits"]), sign, shift)
    american = _plain_number(_DECIMAL_POINT.fullmatch(match["digits"]), sign, shift)
    if not turkish and not american:
        return None
    return Reading(Sort.NUMBER, turkish, american, _CURRENCIES.get(unit, unit))


def _plain_number(match: re.Match[str] | None, sign: str, shift: int) -> str | None:
    if not match:
        return None
    whole, fraction = match.groups()
    if not whole.isdigit():
        whole = "".join(filter(str.isdigit, whole)) or "0"
    text = f"{sign}{whole}.{fraction}" if fraction else sign + whole
    return f"{Decimal(text).scaleb(shift):f}" if shift else text


def _read_date(text: str) -> Reading | None:
    match = _MOMENT.fullmatch(text)
    if not match:
        return None
    turkish, american = _read_day(match["day"])
    if not turkish and not american:
        return None
    if not match["hour"]:
        return Reading(Sort.DATE, turkish, american)
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].upper() == "PM" else 0)
    if hour > time.max.hour:
        return None
    seconds = "" if ":" in match["rest"] else ":00"
    clock = f" {hour:02}:{match['rest']}{seconds}"
    zone = match["zone"] or ""
    return Reading(
        Sort.DATE,
        turkish and turkish + clock + zone,
        american and american + clock + zone,
        ZONED if zone else "",
    )


@lru_cache(maxsize=10_000)
def _read_day(text: str) -> tuple[str | None, str | None]:
    """The day with its day first, and with its month first."""
    if match := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = match.groups()
        # Nobody writes the month first with dots.
        return _iso(year, second, first), None if mark == "." else _iso(year, first, second)
    if match := _YEAR_FIRST.fullmatch(text):
        day = _iso(match[1], match[3], match[4])
    elif match := _DAY_THEN_NAME.fullmatch(fold(text)):
        day = _iso(match[3], _MONTHS.get(match[2], "0"), match[1])
    elif match := _NAME_THEN_DAY.fullmatch(fold(text)):
        day = _iso(match[3], _MONTHS.get(match[1], "0"), match[2])
    else:
        day = None
    return day, day


def _iso(year: str, month: str, day: str) -> str | None:
    if len(year) == 2:
        year = ("20" if int(year) <= _LAST_SHORT_YEAR else "19") + year
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None


def is_missing(cell: Cell) -> bool:
    """Whether a cell is empty, or holds what people and programs write for no number."""
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell))
