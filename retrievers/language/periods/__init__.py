"""The periods that a Turkish or English question names, as half-open ranges of dates.

The steps, in order: words become `tokens`; `phrases` are read from them; pairs join into
`ranges`; `missing_years` are supplied; `references` to another period are resolved; and words such
as "sonra" open an end (`bounds`).
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.periods.bounds import bounded
from sorgu.retrievers.language.periods.date_ranges import ONE_DAY, DateRange, unit_between
from sorgu.retrievers.language.periods.days_of_month import later_day
from sorgu.retrievers.language.periods.missing_years import with_years
from sorgu.retrievers.language.periods.outlook import Outlook, outlook
from sorgu.retrievers.language.periods.phrases import PhraseReader
from sorgu.retrievers.language.periods.ranges import with_ranges
from sorgu.retrievers.language.periods.references import Reference, read_reference
from sorgu.retrievers.language.periods.tokens import Phrase, Tokens, calendar_tokens
from sorgu.retrievers.language.periods.years import is_of_another_calendar
from sorgu.retrievers.language.words import Span

_QUOTED = re.compile(r"""["“«][^"”»]*["”»]|(?<!\w)'[^']*'(?!\w)""")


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
    tokens = calendar_tokens(unquoted, code)
    try:
        phrases = _resolved(tokens, today, _anchor(earlier, code))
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


def _anchor(earlier: Sequence[Period], code: str) -> DateRange | None:
    """The earlier turn's period, if it had exactly one and that was closed."""
    if len(earlier) != 1 or not earlier[0].start or not earlier[0].end:
        return None
    start, end = earlier[0].start, earlier[0].end
    unit = unit_between(start, end)
    # "Bu ay" is a month, though it stops at today.
    words = calendar_tokens(earlier[0].words, code)
    if len(words) == 2 and words.match(0, "relative", "unit"):
        unit = words[1].unit
    return DateRange(start, end, unit, sure=earlier[0].sure)


def _resolved(tokens: Tokens, today: date, earlier: DateRange | None) -> list[Phrase]:
    looking = outlook(tokens.folded)
    found = list(_scan(tokens, PhraseReader(tokens, today, looking)))
    phrases = with_ranges([item for item in found if isinstance(item, Phrase)], tokens)
    phrases = [p for p in phrases if not is_of_another_calendar(tokens, p.first, p.stop)]
    phrases = with_years(phrases, tokens, today, earlier)
    if looking is Outlook.PAST:
        phrases = [_up_to_today(phrase, today) for phrase in phrases]
    result = list(phrases)
    for reference in (item for item in found if isinstance(item, Reference)):
        anchor = _nearest(phrases, reference)
        dates = reference.resolve(anchor.dates if anchor else earlier, today)
        first = reference.first
        if anchor and anchor.stop == first and tokens[first - 1].case == "from":
            result.remove(anchor)  # "geçen aydan önceki ay" is one period
            first = anchor.first
        if dates:
            result.append(Phrase(dates, first, reference.stop))
    return sorted(result, key=lambda phrase: phrase.first)


def _scan(tokens: Tokens, reader: PhraseReader) -> Iterator[Phrase | Reference]:
    position = 0
    while position < len(tokens):
        item = read_reference(tokens, position) or reader.read(position)
        is_habit = tokens.text(position - 1) == "her"  # "her geçen ay" is every month
        if item and not is_habit and not _has_an_unread_part(tokens, item.stop):
            yield item
            while isinstance(item, Phrase) and (day := later_day(tokens, item)):
                yield day
                item = day
        position = item.stop if item else position + 1


def _has_an_unread_part(tokens: Tokens, stop: int) -> bool:
    """Not all of the month is meant by "geçen ayın son cuması"."""
    if tokens.match(stop, "same", "unit|period"):
        return True
    part = tokens.match(stop, "first|last|ordinal|relative", "weekday|weekend|period|unit")
    return bool(part) and tokens[stop - 1].case == "of"


def _up_to_today(phrase: Phrase, today: date) -> Phrase:
    if not phrase.dates.to_date or phrase.edge:
        return phrase
    return replace(phrase, dates=replace(phrase.dates, end=today + ONE_DAY))


def _nearest(phrases: list[Phrase], reference: Reference) -> Phrase | None:
    before = [phrase for phrase in phrases if phrase.stop <= reference.first]
    return before[-1] if before else next(iter(phrases), None)
