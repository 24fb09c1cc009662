"""Read the words that open a phrase at one end: "2024'ten sonra", "ay sonuna kadar"."""

import re
from dataclasses import dataclass, replace
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import ONE_DAY, Unit
from sorgu.retrievers.language.periods.outlook import Outlook, outlook_of
from sorgu.retrievers.language.periods.tokens import Phrase, Tokens

_AND_EARLIER_OR_LATER = re.compile(
    r"(?:ve|veya|ya da|and|or) (?:daha )?(?:(?P<earlier>once|evvel|earlier|before)"
    r"|sonra|later|after|onwards?)\w*"
)
_LONGEST_TAIL = 4  # words, as in "ya da daha önce"
_ENGLISH_SIDES = {
    "as of": "as_of",
    "prior to": "before",
    "or before": "and_earlier",
    "or after": "onwards",
    "starting from": "onwards",
}


@dataclass(frozen=True)
class Bounds:
    """A phrase with the words that say which side of it is meant."""

    start: date | None
    end: date | None
    first: int
    stop: int
    sure: bool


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
        return _up_to(opening, bounds, outlook_of(phrase, tokens), today)
    if side == "and_earlier":
        return replace(bounds, start=None, end=closing)
    if side in ("until", "as_of"):
        # "Bugüne kadar" and "bugün itibarıyla" limit nothing.
        if is_today or (dates.to_date and not edge):
            return None
        # "Marta kadar" may or may not take in March, and "itibarıyla" may also mean "from".
        is_plain = bool(edge) or (dates.unit is Unit.DAY and side == "until")
        bounds = replace(bounds, sure=dates.sure and is_plain)
        if side == "as_of":  # a balance takes in all that came before
            return replace(bounds, start=None, end=closing)
        return _up_to(closing, bounds, outlook_of(phrase, tokens), today)
    return None if edge else bounds


def _up_to(end: date, bounds: Bounds, looking: Outlook, today: date) -> Bounds:
    """What is still to happen by a day, as in "yıl sonuna kadar dolacak", happens from today on.

    That start is unsure: "ay sonuna kadar ödenecekler" may take in what is overdue.
    """
    if looking is Outlook.FUTURE and end > today:
        return replace(bounds, start=today, end=end, sure=False)
    return replace(bounds, start=None, end=end)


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
    if phrase.edge == "end" and tokens.text(first - 1) == "by":
        return "until", first - 1, stop
    return _english_side(first, stop, tokens)


def _english_side(first: int, stop: int, tokens: Tokens) -> tuple[str, int, int]:
    before = f"{tokens.text(first - 2)} {tokens.text(first - 1)}"
    if before in _ENGLISH_SIDES:
        return _ENGLISH_SIDES[before], first - 2, stop
    if tokens.text(stop) in ("onwards", "onward"):
        return "onwards", first, stop + 1
    if tokens.match(first - 1, "from") and tokens.text(stop + 1) in ("now", "date"):
        return "since", first - 1, stop + 2
    words = tokens.match(first - 1, "since|before|after|until")
    is_towards = tokens.text(first - 1) == "to" and tokens.text(first) != "today"  # compared to
    if words and words[0].english and not is_towards:
        return words[0].kind, first - 1, stop
    return "", first, stop
