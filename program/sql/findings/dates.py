"""Dates that are read in another form than they have, or counted from the wrong day."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time

from sqlglot import exp

from sorgu.message import Message
from sorgu.retrievers.catalog import Column, Kind
from sorgu.retrievers.language.numbers import read_date
from sorgu.sql.clock import clock_in
from sorgu.sql.findings.query import Examined, compared_with, is_ordered
from sorgu.sql.stored_forms import TICKS_PER_SECOND, as_date, sorts_by_date

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_FUNCTIONS = (exp.Date, exp.TsOrDsToTimestamp, exp.TsOrDsToDate, exp.Year, exp.Month)
_SQLITE_DATE_FUNCTIONS = ("date", "datetime", "julianday", "strftime")
_TODAY = (exp.CurrentDate, exp.CurrentTimestamp)


def text_as_date(query: Examined) -> Iterator[Message]:
    for node, column in query.stored_columns():
        kind = column.profile.kind
        if kind != Kind.DATE_AS_TEXT and kind not in TICKS_PER_SECOND:
            continue
        misordered = kind == Kind.DATE_AS_TEXT and is_ordered(node) and not sorts_by_date(column)
        if misordered or _taken_for_iso(node, query.dialect):
            form = column.profile.format or kind.value
            right = as_date(query.text(node), column, query.dialect)
            yield Message(
                f"{column.name} holds dates in the form {form}, so it is not sorted, compared or "
                f"read as a date. {right} reads it as one.",
                f"{column.name} sütununda tarihler özel bir biçimde tutuluyor; sorgu bunları "
                "tarih olarak okumadığı için sıralama ve karşılaştırma yanlış sonuç verebilir.",
                "text_as_date",
            )


def local_date(query: Examined) -> Iterator[Message]:
    """PostgreSQL reads '03.02.2024' as the second of March, and others as no date at all."""
    for node, column in query.stored_columns():
        if column.profile.kind not in (Kind.DATE, Kind.TIMESTAMP):
            continue
        for side in compared_with(node):
            day = read_date(side.name, day_first=True) if side.is_string else None
            if day and not _ISO_DAY.match(side.name):
                yield Message(
                    f"'{side.name}' is not how {column.name} takes a date. With its day first, "
                    f"it is written '{day}'.",
                    f"{side.name} tarihi veritabanının beklediği biçimde yazılmadığı için başka "
                    "bir gün olarak okunmuş olabilir.",
                    "local_date",
                )


def lost_last_day(query: Examined) -> Iterator[Message]:
    for node, column in query.stored_columns():
        day = _last_day(node)
        if day and _has_times(column) and not _ends_before(column, day):
            yield Message(
                f"{column.name} has a time of day, so comparing it with '{day}' leaves out that "
                "day's rows after midnight. A bound of < the next day keeps them.",
                f"{column.name} sütununda saat de bulunduğu için {day:%d.%m.%Y} gününün "
                "kayıtları sonuca girmiyor.",
                "lost_last_day",
            )


def other_day(query: Examined) -> Iterator[Message]:
    clock = clock_in(query.sql)
    if clock and query.today and query.today != date.today():
        yield Message(
            f"{clock} reads the database's clock, but the question is asked as of {query.today}. "
            "Its dates must be counted from that day.",
            f"Sorgu gerçek tarihi esas alıyor; oysa soru {query.today:%d.%m.%Y} tarihine göre "
            "soruldu.",
            "other_day",
        )


def _taken_for_iso(node: exp.Column, dialect: str) -> bool:
    parent = node.parent
    is_named = isinstance(parent, exp.Anonymous) and parent.name.lower() in _SQLITE_DATE_FUNCTIONS
    if parent and (is_named or isinstance(parent, _DATE_FUNCTIONS)):
        call = parent.parent if isinstance(parent, exp.TsOrDsToTimestamp) else parent
        return dialect == "sqlite" and bool(call) and "unixepoch" not in str(call).lower()
    return any(
        isinstance(side, (*_TODAY, exp.Date))
        or (isinstance(side, exp.Anonymous) and side.name.lower() in ("date", "datetime"))
        or (side.is_string and _ISO_DAY.match(side.name))
        for side in compared_with(node)
    )


def _last_day(node: exp.Column) -> date | None:
    """The day that a test means to include, although only its first instant passes."""
    test = node.parent
    if isinstance(test, exp.Between) and node is test.this:
        first, last = _day(test.args["low"]), _day(test.args["high"])
        # From one month's first day to another's, the last day is hardly meant.
        is_half_open = first and last and first < last and first.day == last.day == 1
        return None if is_half_open else last
    if isinstance(test, exp.LTE | exp.EQ) and node is test.left:
        return _day(test.right)
    if isinstance(test, exp.GTE | exp.EQ) and node is test.right:
        return _day(test.left)
    return None


def _day(node: exp.Expr) -> date | None:
    if isinstance(node, exp.Cast | exp.Date) and len(list(node.find_all(exp.Literal))) == 1:
        node = node.this
    try:
        return date.fromisoformat(node.name) if _ISO_DAY.fullmatch(node.name) else None
    except ValueError:
        return None


def _has_times(column: Column) -> bool:
    """As text, even '2026-03-31 00:00:00' comes after '2026-03-31'."""
    for cell in column.pool:
        if isinstance(cell, datetime) and cell.time() != time():
            return True
        if isinstance(cell, str) and re.match(rf"{_ISO_DAY.pattern}[ T]\d", cell):
            return True
    return not column.pool and column.profile.kind == Kind.TIMESTAMP


def _ends_before(column: Column, day: date) -> bool:
    return bool(column.bounds and str(column.bounds[1]) < day.isoformat())
