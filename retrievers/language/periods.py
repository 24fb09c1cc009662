"""The periods that a Turkish or English question names, as half-open ranges of dates.

The steps, each in a file `calendar_*.py`: words get their meaning; phrases are read from them;
two phrases may join into a range; a phrase with no year gets one; one that leans on another
period is resolved; and words such as "sonra" open an end.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from sorgu.retrievers.language.calendar_bounds import bounded, is_school_year, joined
from sorgu.retrievers.language.calendar_parts import Tokens
from sorgu.retrievers.language.calendar_phrases import Phrase, PhraseReader
from sorgu.retrievers.language.calendar_references import Reference, read_reference
from sorgu.retrievers.language.calendar_words import calendar_tokens
from sorgu.retrievers.language.calendar_years import (
    Outlook,
    in_likeliest_year,
    is_of_another_calendar,
    outlook,
)
from sorgu.retrievers.language.date_ranges import ONE_DAY, DateRange, Unit, unit_between
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.language.words import Span

_QUOTED = re.compile(r"""["“«][^"”»]*["”»]|(?<!\w)'[^']*'(?!\w)""")
_SHARE = re.compile("pay[il]|oran|yuzde|kadari|share|percent|proportion")  # of the whole year
_EVERY_YEAR = re.compile(
    r"\bher (?:yil|sene)|\byillara gore|\byil (?:yil|bazinda)|\bhangi (?:yil|sene)"
    r"|\b(?:each|every|per|by|which) year"
)


@dataclass(frozen=True)
class Period:
    words: str  # as the question has them
    span: Span
    start: date | None  # None where the period is open
    end: date | None  # the day after its last
    sure: bool = True  # if not, this is the likeliest reading: the year of a bare "martta"


def periods(question: str, today: date, earlier: Sequence[Period] = ()) -> list[Period]:
    """The periods in `question`, in its order. Words that may not be one give none.

    "Geçen ay" is the last whole month, "bu ay" runs to today, and "son 30 gün" starts 30 days
    ago and takes in today. `earlier` holds the periods of the turn before, against which
    "ondan önceki ay", "geçen yılın aynı dönemi" and a bare month are resolved.
    """
    code = language(question)
    unquoted = _QUOTED.sub(_blanked, question)  # a title such as "Last Year" is no period
    tokens = Tokens(calendar_tokens(unquoted, code))
    try:
        phrases = _resolved(tokens, fold(question), today, _anchor(earlier))
        found = [bounded(phrase, tokens, today) for phrase in phrases]
    except (ValueError, OverflowError):  # a day that does not exist, such as 31 Şubat
        return []
    result = []
    for bounds in filter(None, found):
        span = tokens[bounds.first].span[0], tokens[bounds.stop - 1].span[1]
        words = question[span[0] : span[1]]
        result.append(Period(words, span, bounds.start, bounds.end, bounds.sure))
    return result


def _blanked(quotation: re.Match[str]) -> str:
    is_figure = not any(map(str.isalpha, quotation[0]))
    return quotation[0] if is_figure else "*" * len(quotation[0])


def _anchor(earlier: Sequence[Period]) -> DateRange | None:
    """The earlier turn's period, if it had exactly one and that was closed."""
    if len(earlier) != 1 or not earlier[0].start or not earlier[0].end:
        return None
    start, end = earlier[0].start, earlier[0].end
    unit = unit_between(start, end)
    for longer in (Unit.MONTH, Unit.YEAR):  # "bu ay" is a month, though it stops at today
        whole = DateRange.around(start, longer)
        if (
            not unit
            and whole.start == start
            and end < whole.end
            and "bu " in fold(earlier[0].words)
        ):
            unit = longer
    return DateRange(start, end, unit, sure=earlier[0].sure)


def _resolved(tokens: Tokens, folded: str, today: date, earlier: DateRange | None) -> list[Phrase]:
    found = list(_scan(tokens, today))
    phrases = _ranges([item for item in found if isinstance(item, Phrase)], tokens)
    phrases = [p for p in phrases if not is_of_another_calendar(tokens, p.first, p.stop)]
    if _EVERY_YEAR.search(folded):
        phrases = [phrase for phrase in phrases if not phrase.dates.yearless]
    looking = outlook(folded)
    phrases = _with_years(phrases, tokens, today, looking, earlier)
    if looking is Outlook.PAST:
        phrases = [_up_to_today(phrase, today) for phrase in phrases]
    leaning = []
    for reference in (item for item in found if isinstance(item, Reference)):
        anchor = _nearest(phrases, reference) if phrases else earlier
        if dates := reference.resolve(anchor, today):
            leaning.append(Phrase(dates, reference.first, reference.stop))
    return sorted(phrases + leaning, key=lambda phrase: phrase.first)


def _scan(tokens: Tokens, today: date) -> Iterator[Phrase | Reference]:
    reader, position = PhraseReader(tokens, today), 0
    while position < len(tokens):
        item = read_reference(tokens, position) or reader.read(position)
        # "Her geçen ay" is every month, and "2024'ün aynı ayı" is not all of 2024.
        is_habit = tokens.text(position - 1) == "her"
        if item and not is_habit and not tokens.match(item.stop, "same", "unit|period"):
            yield item
        position = item.stop if item else position + 1


def _ranges(phrases: list[Phrase], tokens: Tokens) -> list[Phrase]:
    result: list[Phrase] = []
    for phrase in phrases:
        if result and is_school_year(result[-1], phrase, tokens):
            result.pop()
        elif result and (both := joined(result[-1], phrase, tokens)):
            result[-1] = both
        else:
            result.append(phrase)
    return result


def _with_years(
    phrases: list[Phrase], tokens: Tokens, today: date, looking: Outlook, earlier: DateRange | None
) -> list[Phrase]:
    """Give each yearless phrase the year of its neighbour, of the question, or the likeliest."""
    years = [phrase for phrase in phrases if phrase.dates.unit is Unit.YEAR and not phrase.edge]
    dated = [phrase for phrase in phrases if not phrase.dates.yearless]
    if len(dated) == len(phrases):
        return phrases
    if len(years) > 1:  # "2024 ve 2025 mart": which goes with which is not ours to guess
        return []
    result = []
    for phrase in phrases:
        dates = phrase.dates
        if phrase in years and not any(_SHARE.match(token.word.folded) for token in tokens):
            continue  # it says only which year the other phrases are in
        if not dates.yearless:
            pass
        elif years:
            dates = dates.in_year(years[0].dates.start.year)
        elif partner := next((p for p in dated if _are_listed(p, phrase, tokens)), None):
            dates = dates.in_year(partner.dates.start.year)
        elif earlier and earlier.start.year == earlier.last_day.year and not dated:
            dates = replace(dates.in_year(earlier.start.year), sure=False)
        else:
            dates = in_likeliest_year(dates, today, looking)
        result.append(replace(phrase, dates=dates))
    return result


def _are_listed(one: Phrase, other: Phrase, tokens: Tokens) -> bool:
    """Whether only commas, "ve" and other months part them: "ocak, şubat ve mart 2025"."""
    between = tokens[min(one.stop, other.stop) : max(one.first, other.first)]
    is_list = all(token.kind in ("and", "month") or token.word.text == "," for token in between)
    return bool(between) and is_list and one.dates.unit is other.dates.unit


def _up_to_today(phrase: Phrase, today: date) -> Phrase:
    if not phrase.dates.to_date or phrase.edge:
        return phrase
    return replace(phrase, dates=replace(phrase.dates, end=today + ONE_DAY))


def _nearest(phrases: list[Phrase], reference: Reference) -> DateRange:
    before = [phrase for phrase in phrases if phrase.stop <= reference.first]
    return (before[-1] if before else phrases[0]).dates
