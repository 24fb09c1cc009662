"""What each column of a result holds, so that all of its cells are shown in one way."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from sorgu.presentation.origins import Origin, origins
from sorgu.presentation.titles import column_title
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.text import fold, name_words, tokens

Records: TypeAlias = Sequence[Sequence[Any]]
FieldKind = Literal[
    "text",
    "boolean",
    "code",  # a number that names something: it has no thousands mark and is never charted
    "number",
    "percent",  # 12.5 for 12.5%
    "fraction",  # 0.125 for 12.5%
    "year",
    "month",  # 1 to 12
    "period",  # 2026-03
    "date",
    "datetime",
]
MEASURES = ("number", "percent", "fraction")
CURRENCY_SYMBOLS = {"TRY": "₺", "USD": "$", "EUR": "€", "GBP": "£"}

_CODE_WORDS = frozenset("id no nr num kod kodu code key ref numara numarasi zip barkod".split())
_YEAR_WORDS = frozenset("year yil yili sene".split())
_MONTH_NAMES = (("ay",), ("month",), ("ay", "no"), ("month", "number"))
_PERCENT_WORDS = frozenset("yuzde yuzdesi percent percentage pct".split())
_SHARE_WORDS = _PERCENT_WORDS | set("oran orani pay payi share marj marji margin".split())
_MONEY_WORDS = frozenset(
    "tutar tutari ciro fiyat fiyati bakiye maas ucret maliyet borc alacak gelir gider tahsilat "
    "amount revenue price balance salary cost".split()
)
_CURRENCIES = {"tl": "TRY", "try": "TRY", "₺": "TRY", "lira": "TRY", "usd": "USD", "$": "USD"}
_CURRENCIES |= {"eur": "EUR", "€": "EUR", "gbp": "GBP", "£": "GBP"}
_TOTAL_WORDS = ("toplam", "total", "ortalama", "average")

_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_PERIOD = re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])")
_YEAR = re.compile(r"(19|20)\d\d")
_MONTH = re.compile(r"0?[1-9]|1[0-2]")

_USUAL_DECIMALS = 2
_MAX_EXACT_DECIMALS = 4
_MAX_DECIMALS = 8
_LARGE = 1000  # from here up, a third decimal is noise


@dataclass(frozen=True, kw_only=True)
class Field:
    title: str
    kind: FieldKind = "text"
    decimals: int = 0
    currency: str = ""  # an ISO code; only where the glossary or the column's name gives one
    unit: str = ""
    is_aggregate: bool = False
    is_additive: bool = True  # its cells are all the parts of a whole
    labels: dict[str, str] | None = None  # what each stored code means, by the glossary

    def shown(self, cell: Any) -> Any:
        return self.labels.get(str(cell), cell) if self.labels else cell


def fields_of(
    columns: Sequence[str],
    records: Records,
    sql: str = "",
    catalog: Catalog | None = None,
    dialect: str = "sqlite",
    language: str = "en",
    units: Mapping[str, str] | None = None,
) -> list[Field]:
    """Judge each column by its cells, its name and its SQL. `units` are the metrics', by name."""
    folded_units = {tuple(tokens(name)): unit for name, unit in (units or {}).items()}
    fields = []
    for position, origin in enumerate(origins(len(columns), sql, catalog or Catalog(()), dialect)):
        cells = [record[position] for record in records if record[position] is not None]
        name = columns[position] if origin.is_named else ""
        words = tuple(fold(word) for word in name_words(name.replace("%", " percent ")))
        field = Field(
            title=column_title(columns[position], origin, language),
            kind=_kind(cells, words, origin),
            is_aggregate=origin.is_aggregate,
            is_additive=origin.is_additive and not origin.query_is_limited,
        )
        if labels := _labels(words, origin):
            field = replace(field, kind="text", labels=labels)
        if field.kind in MEASURES:
            field = _measure(field, cells, _unit(words, origin, folded_units))
        fields.append(field)
    return fields


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)


def as_moment(cell: object) -> datetime | None:
    """A date, a timestamp or ISO text, at the hour that it states and with no zone."""
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None)
    if isinstance(cell, date):
        return datetime.combine(cell, time())
    if isinstance(cell, str) and _ISO_MOMENT.fullmatch(cell):
        with suppress(ValueError):
            return datetime.fromisoformat(cell).replace(tzinfo=None)
    return None


def _kind(cells: list[Any], words: tuple[str, ...], origin: Origin) -> FieldKind:
    if not cells:
        return "text"
    if all(isinstance(cell, bool) for cell in cells):
        return "boolean"
    if all(map(as_moment, cells)):
        has_time = any(moment and moment.time() != time() for moment in map(as_moment, cells))
        return "datetime" if has_time else "date"
    if _all_match(_PERIOD, cells):
        return "period"
    if (origin.date_part == "year" or words[-1] in _YEAR_WORDS) and _all_match(_YEAR, cells):
        return "year"
    is_month = origin.date_part == "month" or (words in _MONTH_NAMES and not origin.is_aggregate)
    if is_month and _all_match(_MONTH, cells):
        return "month"
    if not all(map(is_number, cells)):
        return "text"
    is_named_as_code = words[-1] in _CODE_WORDS and not origin.is_aggregate
    if (origin.is_key or is_named_as_code) and all(map(_is_whole, cells)):
        return "code"
    return _measure_kind(cells, words, origin)


def _measure_kind(cells: list[Any], words: tuple[str, ...], origin: Origin) -> FieldKind:
    """A percent sign needs the query's evidence: a stored 0.5 may be a half, or half a percent."""
    if origin.is_named and not _SHARE_WORDS.intersection(words):
        return "number"
    if origin.is_quotient and origin.has_hundred:
        return "percent"
    is_within_one = all(abs(float(cell)) <= 1 for cell in cells)
    if origin.is_named and origin.is_quotient and is_within_one and not origin.query_has_hundred:
        return "fraction"
    if _PERCENT_WORDS.intersection(words) and not is_within_one:
        return "percent"
    return "number"


def _labels(words: tuple[str, ...], origin: Origin) -> dict[str, str]:
    """None for a key or a column named as a code: there the code is what was asked for."""
    if not (origin.source and origin.is_unchanged) or origin.is_key or words[-1] in _CODE_WORDS:
        return {}
    labels = origin.source.shown_labels
    # Two codes with one label would be one bar of a chart.
    counts = Counter(labels.values())
    return {
        code: text if counts[text] == 1 else f"{text} ({code})" for code, text in labels.items()
    }


def _unit(words: tuple[str, ...], origin: Origin, units: Mapping[tuple[str, ...], str]) -> str:
    if origin.source and origin.source.unit:
        return origin.source.unit
    if len(words) > 1 and words[-1] in _CURRENCIES:
        return words[-1]
    return units.get(words) or units.get(words[1:] if words[0] in _TOTAL_WORDS else words, "")


def _measure(field: Field, cells: list[Any], unit: str) -> Field:
    numbers = [abs(float(cell)) for cell in cells if math.isfinite(cell)]
    if field.kind != "number":
        scale = 100 if field.kind == "fraction" else 1
        decimals = _decimals([number * scale for number in numbers])
        return replace(field, decimals=min(decimals, _USUAL_DECIMALS), is_additive=False)
    currency, decimals = _CURRENCIES.get(fold(unit), ""), _decimals(numbers)
    is_money = bool(currency or _MONEY_WORDS.intersection(tokens(field.title)))
    if is_money and (decimals or not all(isinstance(cell, int) for cell in cells)):
        decimals = max(decimals, _USUAL_DECIMALS)
    return replace(field, decimals=decimals, currency=currency, unit="" if currency else unit)


def _decimals(numbers: list[float]) -> int:
    """As many as show every number exactly, if those are few; else three significant digits."""
    smallest = min(filter(None, numbers), default=1)
    for decimals in range(_MAX_EXACT_DECIMALS + 1):
        if all(math.isclose(round(n, decimals), n, rel_tol=1e-13) for n in numbers):
            return _USUAL_DECIMALS if decimals and smallest >= _LARGE else decimals
    if max(numbers) >= _LARGE:
        return _USUAL_DECIMALS
    return min(max(_USUAL_DECIMALS, 2 - math.floor(math.log10(smallest))), _MAX_DECIMALS)


def _is_whole(cell: Any) -> bool:
    return math.isfinite(cell) and cell == int(cell)


def _all_match(pattern: re.Pattern[str], cells: list[Any]) -> bool:
    return all(pattern.fullmatch(str(cell).removesuffix(".0")) for cell in cells)
