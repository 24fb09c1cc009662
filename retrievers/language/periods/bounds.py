"""Join two phrases into a range, and open one at an end: "marttan mayısa", "2024'ten sonra"."""

import re
from dataclasses import dataclass, replace
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import ONE_DAY, DateRange, Unit
from sorgu.retrievers.language.periods.tokens import Phrase, Tokens

# "2023 ile 2024 arasındaki fark" compares two periods.
_COMPARISON = re.compile(
    r"fark(?!li)|degis|art(?:is|ti|mis|an)|azal|buyu(?:du|me|mus)|dus(?:tu|us|mus)|differ|chang"
    r"|gr[eo]w|increas|decreas|compar"
)
_AND_EARLIER_OR_LATER = re.compile(
    r"(?:ve|veya|ya da|and|or) (?:daha )?(?:(?P<earlier>once|evvel|earlier|before)"
    r"|sonra|later|after|onwards?)\w*"
)
_LONGEST_TAIL = 4  # words, as in "ya da daha önce"


@dataclass(frozen=True)
class Bounds:
    """A phrase with the words that say which side of it is meant."""

    start: date | None
    end: date | None
    first: int
    stop: int
    sure: bool


def joined(head: Phrase, tail: Phrase, tokens: Tokens) -> Phrase | None:
    """The range from `head` to `tail`, if the words between and around them make one."""
    between = "|".join(token.kind for token in tokens[head.stop : tail.first])
    closed = tokens.match(tail.stop, "among|until|period")
    opened = tokens.match(head.first - 1, "between|from")
    runs_on = tokens[head.stop - 1].case == "from" and tokens[tail.stop - 1].case == "to"
    is_to_date = head.dates.to_date and tokens.text(tail.first) == "bugune"
    is_range = {
        "": runs_on or is_to_date,
        "onwards": runs_on,
        "dash": bool(closed) or not _is_school_year(head.dates, tail.dates),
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


def is_school_year(head: Phrase, tail: Phrase, tokens: Tokens) -> bool:
    """Two years in a row with a dash between may be a school year or a season: 2024-2025."""
    has_dash = tail.first == head.stop + 1 and bool(tokens.match(head.stop, "dash"))
    is_range = tokens.match(tail.stop, "among") or tokens.text(tail.stop - 1).startswith("yillar")
    return has_dash and not is_range and _is_school_year(head.dates, tail.dates)


def _is_school_year(head: DateRange, tail: DateRange) -> bool:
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


def bounded(phrase: Phrase, tokens: Tokens, today: date) -> Bounds | None:
    """The dates that a phrase means with the words beside it. None if it names no period."""
    dates, edge = phrase.dates, phrase.edge
    side, first, stop = _side(phrase, tokens)
    opening = dates.end if edge == "end" else dates.start
    closing = dates.start if edge == "start" else dates.end
    is_today = dates.start == today and dates.unit is Unit.DAY
    bounds = Bounds(dates.start, dates.end, first, stop, dates.sure)
    if is_today and (tokens.text(stop) == "dahil" or tokens.text(first - 1) == "including"):
        return None
    if side == "since":
        return replace(bounds, start=opening, end=today + ONE_DAY) if opening <= today else None
    if side == "onwards":
        return replace(bounds, start=opening, end=None)
    if side == "after":
        return replace(bounds, start=closing, end=None)
    if side == "before":
        return replace(bounds, start=None, end=opening)
    if side == "and_earlier":
        return replace(bounds, start=None, end=closing)
    if side in ("until", "as_of"):
        if is_today or (
            dates.to_date and not edge
        ):  # "bugüne kadar" and "bugün itibarıyla" limit nothing
            return None
        # "Marta kadar" may or may not take in March, and "itibarıyla" may also mean "from".
        is_plain = bool(edge) or (dates.unit is Unit.DAY and side == "until")
        return replace(bounds, start=None, end=closing, sure=dates.sure and is_plain)
    return None if edge else bounds


def _side(phrase: Phrase, tokens: Tokens) -> tuple[str, int, int]:
    """Which side of the phrase is meant, and the tokens that the two take together."""
    first, stop = phrase.first, phrase.stop
    last = tokens[stop - 1]
    tail = " ".join(tokens.text(stop + ahead) for ahead in range(_LONGEST_TAIL))
    if found := _AND_EARLIER_OR_LATER.match(tail):
        side = "and_earlier" if found["earlier"] else "onwards"
        return side, first, stop + len(found[0].split())
    if last.case == "from":
        if tail.startswith(("bu yana", "su ana", "bu gune")):
            return "since", first, stop + 2
        if words := tokens.match(stop, "now"):
            return "since", first, stop + 1
        if words := tokens.match(stop, "adjacent"):
            return ("before" if words[0].number < 0 else "after"), first, stop + 1
        if words := tokens.match(stop, "since|onwards|before|after"):
            return words[0].kind, first, stop + 1
    elif tail.startswith(("oncesi", "sonrasi", "itibari")):
        words = tokens.match(stop, "before|after|as_of")
        return (words[0].kind, first, stop + 1) if words else ("", first, stop)
    if last.case == "to" and tokens.match(stop, "until"):
        return "until", first, stop + 1
    return _english_side(first, stop, tokens)


def _english_side(first: int, stop: int, tokens: Tokens) -> tuple[str, int, int]:
    before = f"{tokens.text(first - 2)} {tokens.text(first - 1)}"
    sides = {"as of": "as_of", "prior to": "before", "or before": "and_earlier"}
    sides |= {"or after": "onwards", "starting from": "onwards"}
    if before in sides:
        return sides[before], first - 2, stop
    if tokens.text(stop) in ("onwards", "onward"):
        return "onwards", first, stop + 1
    if tokens.match(first - 1, "from") and tokens.text(stop + 1) in ("now", "date"):
        return "since", first - 1, stop + 2
    words = tokens.match(first - 1, "since|before|after|until")
    is_towards = tokens.text(first - 1) == "to" and tokens.text(first) != "today"  # compared to
    if words and words[0].english and not is_towards:
        return words[0].kind, first - 1, stop
    return "", first, stop
