"""A number from the question that is compared with a column in another unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from sorgu.message import Message
from sorgu.retrievers.catalog import Column
from sorgu.retrievers.language.numbers import quantities
from sorgu.retrievers.language.text import fold, name_words, tokens
from sorgu.sql.findings.query import Examined, compared_with

_SUFFIX = r"(?:s|l[ae]r)?(?:[dt][ae]n?|l[iu]k?|y?[aeiu]|n?[iu]n|[dt][iu]r)?"


@dataclass(frozen=True)
class Unit:
    english: str
    turkish: str
    measures: str
    words: str  # a pattern for its folded names, in both languages


_UNITS = (
    Unit("milliseconds", "milisaniye", "time", "millisecond|milisaniye|millis|ms"),
    Unit("seconds", "saniye", "time", "seconds|saniye|secs?|sn"),
    Unit("minutes", "dakika", "time", "minute|dakika|mins|dk"),
    Unit("hours", "saat", "time", "hour|saat"),
    Unit("days", "gün", "time", "day|gun"),
    Unit("weeks", "hafta", "time", "week|hafta"),
    Unit("cents", "kuruş ya da sent", "money", "cent|kurus"),
    Unit("whole currency units", "tam para birimi", "money", "lira|tl|dolar|dollar|usd|euro?|avro"),
    Unit("bytes", "bayt", "size", "byte|bayt"),
    Unit("kilobytes", "kilobayt", "size", "kilobyte|kilobayt|kb"),
    Unit("megabytes", "megabayt", "size", "megabyte|megabayt|mb"),
    Unit("gigabytes", "gigabayt", "size", "gigabyte|gigabayt|gb"),
    Unit("grams", "gram", "weight", "gram|gr"),
    Unit("kilograms", "kilogram", "weight", "kilogram|kilo|kg"),
    Unit("tonnes", "ton", "weight", "tonne|ton"),
    Unit("centimetres", "santimetre", "length", "centimet(?:re|er)|santim(?:etre)?|cm"),
    Unit("metres", "metre", "length", "metre|meter"),
    Unit("kilometres", "kilometre", "length", "kilomet(?:re|er)|km"),
)


def other_unit(query: Examined) -> Iterator[Message]:
    for node, column in query.stored_columns():
        operand = node.parent if isinstance(node.parent, exp.Sum | exp.Avg | exp.Max) else node
        numbers = [float(side.to_py()) for side in compared_with(operand) if side.is_number]
        stored = _unit_of(column) if any(numbers) else None
        if not stored:
            continue
        for quantity in quantities(query.question):
            if quantity.value not in numbers:
                continue
            asked = _unit_named(tokens(query.question[quantity.span[1] :])[:1], _SUFFIX)
            if asked and asked.measures == stored.measures and asked != stored:
                yield Message(
                    f"{column.name} is in {stored.english}, but is compared with "
                    f"{quantity.standard}, which the question gives in {asked.english}.",
                    f"{column.name} sütununun birimi {stored.turkish}; karşılaştırıldığı "
                    f"{quantity.written} ise soruda {asked.turkish} olarak geçiyor.",
                    "other_unit",
                )


def _unit_of(column: Column) -> Unit | None:
    """The unit that the glossary gives, else the one that the column's name ends in."""
    if column.unit:
        return _unit_named(tokens(column.unit), "s?")
    words = [fold(word) for word in name_words(column.name)]
    return None if "per" in words else _unit_named(words[-1:], "s?")


def _unit_named(words: list[str], suffix: str) -> Unit | None:
    for unit in _UNITS:
        if any(re.fullmatch(f"(?:{unit.words}){suffix}", word) for word in words):
            return unit
    return None
