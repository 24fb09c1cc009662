"""Join two phrases into a range: "marttan mayısa", "1 Ocak ile 15 Şubat arasında"."""

import re

from sorgu.retrievers.language.periods.date_ranges import DateRange, Unit
from sorgu.retrievers.language.periods.tokens import Phrase, Tokens

# "2023 ile 2024 arasındaki fark" compares two periods.
_COMPARISON = re.compile(
    r"fark(?!li)|degis|art(?:is|ti|mis|an)|azal|buyu(?:du|me|mus)|dus(?:tu|us|mus)|differ|chang"
    r"|gr[eo]w|increas|decreas|compar"
)


def with_ranges(phrases: list[Phrase], tokens: Tokens) -> list[Phrase]:
    """Each two phrases that make a range become one; two that make a school year are dropped."""
    result: list[Phrase] = []
    for phrase in phrases:
        if result and _is_school_year(result[-1], phrase, tokens):
            result.pop()
        elif result and (both := _joined(result[-1], phrase, tokens)):
            result[-1] = both
        else:
            result.append(phrase)
    return result


def _joined(head: Phrase, tail: Phrase, tokens: Tokens) -> Phrase | None:
    """The range from `head` to `tail`, if the words between and around them make one."""
    between = "|".join(token.kind for token in tokens[head.stop : tail.first])
    closed = tokens.match(tail.stop, "among|until|period")
    opened = tokens.match(head.first - 1, "between|from")
    runs_on = tokens[head.stop - 1].case == "from" and tokens[tail.stop - 1].case == "to"
    is_to_date = head.dates.to_date and tokens.text(tail.first) == "bugune"
    is_range = {
        "": runs_on or is_to_date,
        "onwards": runs_on,
        "dash": bool(closed) or not _are_years_in_a_row(head.dates, tail.dates),
        "and": bool(tokens.match(tail.stop, "among") or tokens.match(head.first - 1, "between")),
        "until": True,
    }.get(between, False)
    compares = any(_COMPARISON.match(token.word.folded) for token in tokens)
    has_edge = head.edge or tail.edge or is_to_date or tokens.match(tail.stop, "until")
    if not is_range or (compares and between != "dash" and not has_edge):
        return None
    dates = _spanning(head, tail)
    if dates is None:
        return None
    first = head.first - 1 if opened else head.first
    return Phrase(dates, first, tail.stop + 1 if closed else tail.stop)


def _is_school_year(head: Phrase, tail: Phrase, tokens: Tokens) -> bool:
    """Two years in a row with a dash between may be a school year or a season: 2024-2025."""
    has_dash = tail.first == head.stop + 1 and bool(tokens.match(head.stop, "dash"))
    is_range = tokens.match(tail.stop, "among") or tokens.text(tail.stop - 1).startswith("yillar")
    return has_dash and not is_range and _are_years_in_a_row(head.dates, tail.dates)


def _are_years_in_a_row(head: DateRange, tail: DateRange) -> bool:
    return head.unit is tail.unit is Unit.YEAR and head.end == tail.start


def _spanning(head: Phrase, tail: Phrase) -> DateRange | None:
    first, last = head.dates, tail.dates
    if first.yearless and not last.yearless:
        first = first.in_year(last.start.year)
        if first.start >= last.end:
            first = first.shifted(Unit.YEAR, -1)
    elif last.yearless:
        last = last.in_year(first.start.year)
        if last.end <= first.start:
            last = last.shifted(Unit.YEAR, 1)
    start = first.end if head.edge == "end" else first.start
    end = last.start if tail.edge == "start" else last.end
    if start >= end:
        return None
    return DateRange(
        start,
        end,
        sure=first.sure and last.sure,
        yearless=head.dates.yearless and tail.dates.yearless,
        to_date=last.to_date and not tail.edge,
    )
