"""Choose a year for a phrase that names none."""

import re
from dataclasses import replace
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import DateRange, Unit, moved
from sorgu.retrievers.language.periods.outlook import Outlook, outlook, outlook_of
from sorgu.retrievers.language.periods.tokens import Phrase, Tokens

_SHARE = re.compile("pay[il]|oran|yuzde|kadari|share|percent|proportion")  # of the whole year
_EVERY_YEAR = re.compile(
    r"\bher (?:yil|sene)|\byillara gore|\byil (?:yil|bazinda)|\bhangi (?:yil|sene)"
    r"|\b(?:each|every|per|by|which) year"
)


def with_years(
    phrases: list[Phrase], tokens: Tokens, today: date, earlier: DateRange | None
) -> list[Phrase]:
    """A year comes from the question, a listed neighbour or the turn before; else it is guessed."""
    phrases = _with_shared_parts(phrases, tokens)
    dated = [phrase for phrase in phrases if not phrase.dates.yearless]
    yearless = [phrase for phrase in phrases if phrase.dates.yearless]
    years = [phrase for phrase in dated if phrase.dates.unit is Unit.YEAR and not phrase.edge]
    spans_years = any(phrase.dates.is_longer_than(Unit.YEAR) for phrase in dated)
    if not yearless or len(years) > 1 or spans_years or _EVERY_YEAR.search(tokens.folded):
        return dated
    if years:
        placed = [_in_year(phrase, years[0].dates.start.year) for phrase in yearless]
        if not _SHARE.search(tokens.folded):  # the year then says only where the others lie
            dated.remove(years[0])
    elif earlier and earlier.start.year == earlier.last_day.year and not dated:
        placed = [_in_year(phrase, earlier.start.year, sure=False) for phrase in yearless]
    else:
        placed = [_beside_a_neighbour(phrase, dated, tokens) for phrase in yearless]
        guessed = [phrase for phrase in placed if phrase.dates.yearless]
        placed = [p for p in placed if p not in guessed] + _guessed(guessed, tokens, today)
    return sorted(dated + placed, key=lambda phrase: phrase.first)


def _with_shared_parts(phrases: list[Phrase], tokens: Tokens) -> list[Phrase]:
    """In "2024 ve 2025 ilk çeyrek" the quarter is likely meant of both years."""
    shared = list(phrases)
    for place in reversed(range(len(shared) - 1)):
        year, part = shared[place : place + 2]
        is_bare_year = year.dates.unit is Unit.YEAR and not tokens[year.stop - 1].ending
        begins_alike = tokens[year.first].kind == tokens[part.first].kind
        is_narrowed = part.stop - part.first > year.stop - year.first or not part.dates.sure
        is_part = is_narrowed and part.dates.unit is not Unit.YEAR and not part.dates.yearless
        if is_bare_year and begins_alike and is_part and _are_listed(year, part, tokens):
            dates = replace(part.dates.in_year(year.dates.start.year), sure=False)
            shared[place] = replace(year, dates=dates)
    return shared


def _in_year(phrase: Phrase, year: int, sure: bool = True) -> Phrase:
    dates = replace(phrase.dates.in_year(year), sure=sure and phrase.dates.sure)
    return replace(phrase, dates=dates)


def _beside_a_neighbour(phrase: Phrase, dated: list[Phrase], tokens: Tokens) -> Phrase:
    for other in dated:
        if other.dates.unit is phrase.dates.unit and _are_listed(other, phrase, tokens):
            return _in_year(phrase, other.dates.start.year)
    return phrase


def _are_listed(one: Phrase, other: Phrase, tokens: Tokens) -> bool:
    """Whether only commas, "ve" and other months part them: "ocak, şubat ve mart 2025"."""
    between = tokens[min(one.stop, other.stop) : max(one.first, other.first)]
    if not between and tokens[min(one.stop, other.stop) - 1].case:
        return False  # "ağustosta geçen yılın ağustosundan fazla"
    return all(token.kind in ("and", "month") or token.word.text == "," for token in between)


def _guessed(phrases: list[Phrase], tokens: Tokens, today: date) -> list[Phrase]:
    """Each in its likeliest year, but two that are compared lie within half a year if they can."""
    ranges = [_likeliest(phrase.dates, today, outlook_of(phrase, tokens)) for phrase in phrases]
    if len(ranges) == 2 and outlook(tokens.folded) is Outlook.PAST:
        first, second = sorted(ranges, key=lambda dates: dates.start)
        if second.start > moved(first.start, Unit.HALF, 1):
            ranges[ranges.index(second)] = second.shifted(Unit.YEAR, -1)
    return [replace(phrase, dates=dates) for phrase, dates in zip(phrases, ranges, strict=True)]


def _likeliest(dates: DateRange, today: date, looking: Outlook) -> DateRange:
    """The latest such range that has begun; the next one or the nearest, if the question says."""
    options = [dates.in_year(today.year + step) for step in (-1, 0, 1)]
    if looking is Outlook.FUTURE:
        chosen = next(option for option in options if option.end > today)
    elif looking is Outlook.EITHER:
        chosen = min(options, key=lambda option: max(option.start - today, today - option.last_day))
    else:
        chosen = [option for option in options if option.start <= today][-1]
    return replace(chosen, sure=False)
