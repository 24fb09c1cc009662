"""The headers of a plan's columns, in Turkish or English."""

import re
from datetime import date, timedelta

from sorgu.plans.fields import Field
from sorgu.plans.plan import (
    Filter,
    Test,
)

_TURKISH = {
    "COUNT": "adet",
    "SUM": "toplam",
    "AVG": "ortalama",
    "MAX": "en_yüksek",
    "MIN": "en_düşük",
    "day": "gün",
    "week": "hafta",
    "month": "ay",
    "quarter": "çeyrek",
    "year": "yıl",
    "share": "oran",
    "percent": "yüzde",
    "difference": "fark",
    "growth": "değişim_yüzdesi",
    "ratio": "kat",
    "running": "kümülatif",
    "place": "sıra",
}
_ENGLISH = {
    "SUM": "total",
    "AVG": "average",
    "growth": "percent_change",
    "running": "running_total",
}


def header_word(word: str, *, english: bool) -> str:
    return (_ENGLISH if english else _TURKISH).get(word, word.lower())


def plain_name(field: Field) -> str:
    """Cents are shown as whole units, so the header must not say cents."""
    return re.sub("_?(cents?|kurus)$", "", field.name, flags=re.IGNORECASE) or field.name


def side_name(compared: Filter) -> str:
    """The header of one side of a comparison: its values, its month or year, or its days."""
    if compared.test != Test.DURING:
        return " ".join(map(str, compared.values))
    first, after = compared.values
    if isinstance(first, date) and isinstance(after, date) and first.day == after.day == 1:
        months = 12 * (after.year - first.year) + after.month - first.month
        if months == 1 or (months == 12 and first.month == 1):
            return first.strftime("%Y-%m" if months == 1 else "%Y")
    last = after - timedelta(days=1) if isinstance(after, date) else ""
    return f"{first or ''} - {last}".strip()
