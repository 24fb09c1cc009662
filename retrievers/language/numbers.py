"""Read a question's numbers and dates as its language writes them."""

import re
from dataclasses import dataclass
from datetime import date

from sorgu.retrievers.language.detect import language

_DECIMAL_POINT = {"en", "zh", "ja", "ko", "hi", "he", "th", "ar"}  # the others use a comma
_FIGURE = re.compile(r"(?<![\w.,/:-])-?\d+(?:[.,/:-]\d+)*")
_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")


@dataclass(frozen=True)
class Quantity:
    written: str
    value: float | date

    @property
    def standard(self) -> str:
        """As SQL writes it."""
        return self.value.isoformat() if isinstance(self.value, date) else f"{self.value:.15g}"


def quantities(question: str) -> list[Quantity]:
    code = language(question)
    point, group = ".," if code in _DECIMAL_POINT else ",."
    found = []
    for written in _FIGURE.findall(question):
        if day := read_date(written, day_first=code != "en"):
            found.append(Quantity(written, day))
        elif re.fullmatch(rf"-?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{point}\d+)?", written):
            found.append(Quantity(written, float(written.replace(group, "").replace(point, "."))))
        elif re.fullmatch(rf"-?\d+([.\{point}]\d+)?", written):
            found.append(Quantity(written, float(written.replace(",", "."))))
        elif re.fullmatch(r"\d+([,-]\d+)+", written) and written.count("-") < 2:  # 10-20, or 1,2,3
            found += [Quantity(part, float(part)) for part in re.split("[,-]", written)]
    return found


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
