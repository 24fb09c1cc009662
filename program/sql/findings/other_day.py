"""A query that counts from the real day, for a question that is asked as of another."""

from collections.abc import Iterator
from datetime import date

from sorgu.message import Message
from sorgu.sql.clock import clock_in
from sorgu.sql.findings.query import Examined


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
