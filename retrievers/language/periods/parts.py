"""Read a part of a longer period: a month of a year, some days of a month, a half, a weekday."""

from dataclasses import replace
from datetime import date
from functools import partial

from sorgu.retrievers.language.periods.date_ranges import ONE_DAY, DateRange, Unit, moved
from sorgu.retrievers.language.periods.days_of_month import days_with_month, numbered_day
from sorgu.retrievers.language.periods.tokens import Part, Tokens

_SATURDAY = 5
_BEFORE_A_MONTH = "in during since from between and to until before after of for".split()
_BEFORE_AN_INTERVAL = "hangi bu o ayni tarih fiyat yas saat zaman tutar puan bir".split()


def read_part(tokens: Tokens, position: int, today: date) -> Part | None:
    return (
        days_with_month(tokens, position)
        or _month(tokens, position)
        or numbered_day(tokens, position)
        or _counted_units(tokens, position)
        or _day_of_week(tokens, position)
        or _present_unit(tokens, position, today)
    )


def _month(tokens: Tokens, position: int) -> Part | None:
    if not (found := tokens.match(position, "month")) or _is_a_name(tokens, position):
        return None
    month = found[0]
    if month.ending.startswith(("lar", "ler", "ci", "cu")):
        return None

    def within(whole: DateRange) -> DateRange | None:
        if whole.unit is not Unit.YEAR:
            return None
        return DateRange.around(date(whole.start.year, month.number, 1), Unit.MONTH)

    stop = tokens.after_unit_word(position + 1, Unit.MONTH)
    return Part(within, stop, alone=stop > position + 1 or _is_surely_a_month(tokens, position))


def _is_a_name(tokens: Tokens, position: int) -> bool:
    """Eylül Kaya and Kasım Bey are people, and Martin is no month."""
    word = tokens[position].word
    if word.text == "Martin" and position and not tokens.match(position + 1, "first|last|ordinal"):
        return True
    following = tokens.match(position + 1, "word")
    if not following or tokens[position].ending:
        return False
    surname = following[0].word
    return surname.folded in ("bey", "hanim") or (word.text.istitle() and surname.text.istitle())


def _is_surely_a_month(tokens: Tokens, position: int) -> bool:
    """Aralık is also an interval, ocak a stove, and May and March are verbs."""
    token, before = tokens[position], tokens.text(position - 1)
    if token.english:
        return before in _BEFORE_A_MONTH
    if token.word.folded.startswith("arali"):
        is_interval = before in _BEFORE_AN_INTERVAL
        return not is_interval and not token.ending.startswith(("i", "l"))
    return not token.ending.startswith("l") and token.word.folded not in ("marti", "marta")


def _counted_units(tokens: Tokens, position: int) -> Part | None:
    """As in "üçüncü çeyrek", "ilk altı ay" and "son hafta"."""
    which = "ordinal|first|last|relative"
    found = tokens.match(position, which, "number", "unit") or tokens.match(position, which, "unit")
    if not found:
        return None
    place, unit = found[0], found[-1].unit
    count = found[1].number if len(found) == 3 else 1
    stop = position + len(found)
    if place.kind == "relative" and not (place.word.folded == "last" and tokens.match(stop, "of")):
        return None
    if tokens.match(position - 2, "ordinal", "and|dash"):  # "1. ve 2. çeyrek" is two
        return None
    from_end = place.kind in ("last", "relative")
    skipped = place.number - 1 if place.kind == "ordinal" else 0
    within = partial(_units_of, unit=unit, count=count, skipped=skipped, from_end=from_end)
    return Part(within, stop, alone=unit is Unit.QUARTER and count == 1 and not from_end)


def _units_of(
    whole: DateRange, *, unit: Unit, count: int, skipped: int, from_end: bool
) -> DateRange | None:
    if unit is Unit.HALF and whole.unit is Unit.MONTH:
        middle = whole.start.replace(day=16)
        ends = (middle, whole.end) if skipped or from_end else (whole.start, middle)
        return DateRange(*ends, sure=False)
    if not whole.is_longer_than(unit) or count < 1:
        return None
    start = moved(whole.end, unit, -count) if from_end else moved(whole.start, unit, skipped)
    # A month's first week may also be taken to start on a Monday.
    part = DateRange(
        start, moved(start, unit, count), unit if count == 1 else None, sure=unit is not Unit.WEEK
    )
    return part if whole.holds(part) else None


def _day_of_week(tokens: Tokens, position: int) -> Part | None:
    if not (found := tokens.match(position, "weekday")):
        return None

    def within(whole: DateRange) -> DateRange | None:
        if whole.unit is not Unit.WEEK:
            return None
        return DateRange.around(whole.start, Unit.DAY, found[0].number)

    return Part(within, tokens.after_unit_word(position + 1, Unit.DAY))


def weekend_of(week: DateRange) -> DateRange:
    return replace(week, start=week.start + _SATURDAY * ONE_DAY, unit=None, to_date=False)


def _present_unit(tokens: Tokens, position: int, today: date) -> Part | None:
    """The "bu ay" of "geçen sene bu ay", and the "bugün" of "geçen yıl bugün"."""
    if (found := tokens.match(position, "relative", "unit")) and found[0].number == 0:
        unit = found[1].unit
    elif (found := tokens.match(position, "named_day")) and found[0].word.folded == "bugun":
        unit = Unit.DAY
    else:
        return None
    if found[-1].case in ("to", "from"):  # "geçen yıl bu aya göre" compares two periods
        return None

    def within(whole: DateRange) -> DateRange | None:
        if whole.unit is not Unit.YEAR or unit is Unit.YEAR or whole.to_date:
            return None
        return DateRange.around(moved(today, Unit.YEAR, whole.start.year - today.year), unit)

    return Part(within, position + len(found))
