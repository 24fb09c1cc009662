"""The words and numbers that a chart writes."""

import textwrap
from html import escape
from typing import Any

from sorgu.message import Message
from sorgu.presentation.charts import Axis
from sorgu.presentation.fields import CURRENCY_SYMBOLS, Field

MONTHS = Message(
    "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "Oca Şub Mar Nis May Haz Tem Ağu Eyl Eki Kas Ara",
)
_BLANK = Message("(blank)", "(boş)")
_MAX_LINES = 3


def safe(text: str) -> str:
    """Plotly reads tags, links among them, in any label."""
    return escape(text, quote=False)


def label(value: Any, axis: Axis, field: Field, language: str) -> str:
    if value is None or not str(value).strip():
        return _BLANK.text(language)
    if axis.scale == "ordinal" and field.kind == "month":
        return MONTHS.text(language).split()[value - 1]
    if axis.scale == "time":
        forms = {"year": "%Y", "month": "%m.%Y" if language == "tr" else "%Y-%m"}
        return value.strftime(forms.get(axis.grain, "%d.%m.%Y" if language == "tr" else "%Y-%m-%d"))
    return str(field.shown(value))


def wrapped(labels: list[str], width: int) -> list[str]:
    """Each on a few lines. Two that are cut alike stay apart, or they would be one bar."""
    forms: dict[str, str] = {}
    for text in dict.fromkeys(labels):
        lines = textwrap.wrap(text, width, max_lines=_MAX_LINES, placeholder="…")
        form = "<br>".join(map(safe, lines))
        while form in forms.values():
            form += "\N{ZERO WIDTH SPACE}"
        forms[text] = form
    return [forms[text] for text in labels]


def affixes(field: Field, language: str) -> tuple[str, str]:
    """What stands before and after a number."""
    if field.kind != "number":
        return ("%", "") if language == "tr" else ("", "%")
    return CURRENCY_SYMBOLS.get(field.currency, ""), safe(f" {field.unit}".rstrip())


def written(height: float | None, field: Field, language: str) -> str:
    if height is None:
        return ""
    digits = f"{abs(height):,.{field.decimals}f}"
    if language == "tr":
        digits = digits.translate(str.maketrans(",.", ".,"))
    prefix, suffix = affixes(field, language)
    return f"{'-' if height < 0 else ''}{prefix}{digits}{suffix}"
