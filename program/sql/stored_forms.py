"""SQL that reads a column as the number or date that it means, however it is stored.

Each function takes `sql`, the column as the query refers to it, such as `o.tutar`.
"""

import re
from datetime import UTC, date, datetime
from typing import Literal

from sqlglot import Dialect, exp

from sorgu.retrievers.catalog import Column, Kind
from sorgu.sql.dialects import engine
from sorgu.sql.names import literal

Grain = Literal["day", "week", "month", "quarter", "year"]

TICKS_PER_SECOND = {Kind.EPOCH_SECONDS: 1, Kind.EPOCH_MILLISECONDS: 1000}
DATE_KINDS = frozenset({Kind.DATE, Kind.TIMESTAMP, Kind.DATE_AS_TEXT, *TICKS_PER_SECOND})

_NUMBER_FORMAT = re.compile(r"(?P<before>\D*)1(?P<group>\D?)234(?:(?P<point>\D)50*)?(?P<after>\D*)")
_DAY_PART = re.compile(r"%[dmYy](?:[^%\s]?%[dmYy]){1,2}")
_SAMPLE_DAY = datetime(2033, 11, 22, 10, 44, 55)  # no two parts are alike


def as_number(sql: str, column: Column, dialect: str) -> str:
    """The column as a number. A blank text is NULL, so that it lowers no average."""
    if column.profile.kind != Kind.NUMBER_AS_TEXT:
        return sql
    text = _without_blanks(sql, column)
    for old, new in number_replacements(column):
        text = f"REPLACE({text}, {literal(old, dialect)}, '{new}')"
    return engine(dialect).to_number.format(text)


def number_replacements(column: Column) -> list[tuple[str, str]]:
    """What turns the text of a number into the form that engines read."""
    parts = _NUMBER_FORMAT.fullmatch(column.profile.format)
    if not parts:
        return []
    dropped = parts["before"].strip(), parts["after"].strip(), parts["group"]
    replacements = [(mark, "") for mark in dropped if mark]
    if parts["point"] == ",":
        replacements.append((",", "."))
    return replacements


def as_date(sql: str, column: Column, dialect: str) -> str:
    """The column's day, without its time: a DATE, or in SQLite ISO text. Epochs count in UTC."""
    target, kind = engine(dialect), column.profile.kind
    if kind == Kind.EPOCH_SECONDS:
        return target.seconds_to_day.format(sql)
    if kind == Kind.EPOCH_MILLISECONDS:
        return target.seconds_to_day.format(f"({sql} / 1000)")
    if kind == Kind.DATE_AS_TEXT:
        return _text_as_date(sql, column, dialect)
    if kind == Kind.DATE and (_has_date_type(column) or not target.has_date_type):
        return sql
    return target.to_day.format(_without_blanks(sql, column))


def in_range(sql: str, column: Column, start: date | None, end: date | None, dialect: str) -> str:
    """A test that the column's day is from `start` up to, but not on, `end`.

    Where the stored form sorts as dates do, the column stays bare, so that an index can serve.
    """
    if column.profile.kind == Kind.DATE_AS_TEXT and not sorts_by_date(column):
        sql, column = as_date(sql, column, dialect), Column(column.name, "DATE")
    tests = []
    if start:
        tests.append(f"{sql} >= {_stored_day(start, column, dialect)}")
    if end:
        tests.append(f"{_without_blanks(sql, column)} < {_stored_day(end, column, dialect)}")
    return " AND ".join(tests) or f"{sql} IS NOT NULL"


def time_bucket(sql: str, column: Column, grain: Grain, dialect: str) -> str:
    """The day, the week's Monday, '2026-03', '2026-Q1' or 2026, which is text in SQLite."""
    day = as_date(sql, column, dialect)
    return day if grain == "day" else getattr(engine(dialect), grain).format(day)


def days_between(start: str, end: str, dialect: str) -> str:
    """The calendar days between two results of `as_date`."""
    return engine(dialect).days_between.format(start=start, end=end)


def seconds_between(start: str, end: str, dialect: str) -> str:
    """The seconds between two columns of kind TIMESTAMP."""
    return engine(dialect).seconds_between.format(start=start, end=end)


def json_text(sql: str, key: str, dialect: str) -> str:
    """What a JSON column holds under a key of its outermost object."""
    path = f"$.{key}" if key.isascii() and key.isidentifier() else f'$."{key}"'
    template = engine(dialect).json_text
    return template.format(sql=sql, key=literal(key, dialect), path=literal(path, dialect))


def date_literal(day: date, dialect: str) -> str:
    return engine(dialect).date_literal.format(day.isoformat())


def sorts_by_date(column: Column) -> bool:
    """Whether a date that is stored as text has its year, month and day in that order."""
    return bool(re.match(r"%Y.?%m", column.profile.format)) and _is_padded(column)


def _stored_day(day: date, column: Column, dialect: str) -> str:
    kind = column.profile.kind
    if kind in TICKS_PER_SECOND:
        midnight = datetime(day.year, day.month, day.day, tzinfo=UTC)
        return str(int(midnight.timestamp()) * TICKS_PER_SECOND[kind])
    if kind == Kind.DATE_AS_TEXT:
        text = day.strftime(column.profile.format)
        return text if _holds_numbers(column) else literal(text)
    if re.search("char|text|string", column.type, re.IGNORECASE):
        return literal(day.isoformat())
    return date_literal(day, dialect)


def _text_as_date(sql: str, column: Column, dialect: str) -> str:
    target, form = engine(dialect), column.profile.format
    text = _without_blanks(sql, column)
    if _holds_numbers(column):
        text = target.to_text.format(f"NULLIF({sql}, 0)")
    if target.text_to_day:
        codes = Dialect.get_or_raise(dialect).INVERSE_TIME_MAPPING
        # sqlglot's own format_time leaves a final %M as it is, which MySQL reads as a month.
        own_form = re.sub("%.", lambda code: codes.get(code[0], code[0]), form)
        return target.text_to_day.format(text, literal(own_form))
    if not target.has_date_type and not _is_padded(column):
        return _unpadded_as_iso(text, form)
    iso = _padded_as_iso(text, form, dialect)
    return target.to_day.format(iso) if target.has_date_type else f"({iso})"


def _padded_as_iso(text: str, form: str, dialect: str) -> str:
    sample = _SAMPLE_DAY.strftime(form)

    def cut(digits: str) -> str:
        return f"SUBSTR(:text, {sample.index(digits) + 1}, {len(digits)})"

    year = cut("2033") if "%Y" in form else f"'20' || {cut('33')}"
    day = cut("22") if "%d" in form else "'01'"
    template = exp.condition(f"{year} || '-' || {cut('11')} || '-' || {day}")
    return exp.replace_placeholders(template, text=exp.var(text)).sql(dialect)


def _unpadded_as_iso(text: str, form: str) -> str:
    """For `3.2.2024` in SQLite, whose CAST reads the digits at the start of a text."""
    day_part = form.split()[0]
    mark, rest, parts = literal(day_part[2]), text, {}
    for code in re.findall("%(.)", day_part):
        parts[code] = f"CAST({rest} AS INTEGER)"
        rest = f"SUBSTR({rest}, INSTR({rest}, {mark}) + 1)"
    year = parts.get("Y") or f"2000 + {parts['y']}"
    return f"DATE(PRINTF('%04d-%02d-%02d', {year}, {parts['m']}, {parts.get('d', 1)}))"


def _is_padded(column: Column) -> bool:
    """Whether every day and month has two digits."""
    day_part = _DAY_PART.match(column.profile.format)
    width = len(_SAMPLE_DAY.strftime(day_part[0])) if day_part else 0
    texts = [cell for cell in (*column.pool, *column.values) if isinstance(cell, str)]
    return all(len(text.split()[0]) >= width for text in texts if text.strip())


def _without_blanks(sql: str, column: Column) -> str:
    return f"NULLIF({sql}, '')" if "" in column.pool else sql


def _holds_numbers(column: Column) -> bool:
    return bool(re.search("int|num|dec", column.type, re.IGNORECASE)) or any(
        isinstance(cell, int) for cell in column.pool
    )


def _has_date_type(column: Column) -> bool:
    return column.type.lower() == "date"
