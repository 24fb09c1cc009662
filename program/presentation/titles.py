"""Headers for a result's columns, in the words that the query's explanation uses."""

import re

from sqlglot import exp

from sorgu.message import Message
from sorgu.presentation.origins import Origin
from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.explain.names import alias_name, column_name, table_name

_COUNT = Message("Count", "Adet")
_VALUE = Message("value", "değer")
_AGGREGATES: dict[type, Message] = {
    exp.Sum: Message("Total {}", "Toplam {}"),
    exp.Avg: Message("Average {}", "Ortalama {}"),
    exp.Min: Message("Lowest {}", "En düşük {}"),
    exp.Max: Message("Highest {}", "En yüksek {}"),
    exp.Count: Message("Distinct {} count", "Farklı {} sayısı"),
}
_DATE_PARTS = {
    "year": Message("Year", "Yıl"),
    "month": Message("Month", "Ay"),
    "period": Message("Month", "Ay"),
}
_IDENTIFIER = re.compile(r"\w+")
_ACRONYM = re.compile(r"\b(id|kdv|vat|tl|usd|eur|iban|sku)\b")


def title_of(part: Table | Column, language: str) -> str:
    name_of = table_name if isinstance(part, Table) else column_name
    return capitalized(name_of(part, language == "tr"), language)  # type: ignore[arg-type]


def column_title(name: str, origin: Origin, language: str) -> str:
    if not origin.is_named:
        return capitalized(_computed_title(origin, language), language)
    if origin.source and not origin.is_aliased and fold(name) == fold(origin.source.name):
        return title_of(origin.source, language)
    # A name with spaces or marks was written for a reader already.
    words = alias_name(name, language == "tr") if _IDENTIFIER.fullmatch(name) else name
    return capitalized(words or _VALUE.text(language), language)


def capitalized(text: str, language: str) -> str:
    text = _ACRONYM.sub(lambda found: found[0].upper(), text)
    if language == "tr" and text.startswith("i"):
        return f"İ{text[1:]}"
    return text[:1].upper() + text[1:]


def _computed_title(origin: Origin, language: str) -> str:
    node = origin.expression
    if origin.date_part:
        return _DATE_PARTS[origin.date_part].text(language)
    if node is None or type(node) not in _AGGREGATES:
        return _VALUE.text(language)
    if isinstance(node, exp.Count) and not node.find(exp.Distinct):
        return _COUNT.text(language)
    columns = list(node.find_all(exp.Column))
    subject = _VALUE.text(language)
    if origin.source:
        subject = column_name(origin.source, language == "tr")
    elif len(columns) == 1:
        subject = alias_name(columns[0].name, language == "tr")
    return _AGGREGATES[type(node)].text(language).format(subject)
