"""Read the days of a month that go by their number: "5 Mart", "ayın 1'i ile 15'i"."""

from dataclasses import replace
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import DateRange, Unit
from sorgu.retrievers.language.periods.tokens import Part, Phrase, Tokens


def days_with_month(tokens: Tokens, position: int) -> Part | None:
    """As in "5 Mart", "15-31 ağustos", "March 5" and "martın 5'i"."""
    day = "number|ordinal"
    link = "dash|until|and" if _is_ranged(tokens, position) else "dash|until"
    if found := tokens.match(position, day, link, day, "month"):
        first, _, last, month = found
    elif found := tokens.match(position, day, "month"):
        first, last, month = found[0], found[0], found[1]
    elif found := tokens.match(position, day, "of", "month"):
        first, last, month = found[0], found[0], found[-1]
    elif (found := tokens.match(position, "month", day, "dash", day)) and found[0].english:
        month, first, _, last = found
    elif (found := tokens.match(position, "month", day)) and _day_follows(tokens, position):
        month, first, last = found[0], found[1], found[1]
    else:
        return None

    def within(whole: DateRange) -> DateRange | None:
        if whole.unit is not Unit.YEAR or first.number > last.number:
            return None
        # An impossible day raises ValueError, and then the question has no periods.
        days = (date(whole.start.year, month.number, end.number) for end in (first, last))
        return DateRange.of_days(*days)

    stop = tokens.after_unit_word(position + len(found), Unit.DAY)
    return Part(within, stop, alone=True)


def numbered_day(tokens: Tokens, position: int) -> Part | None:
    """The "15'inde" of "geçen ayın 15'inde"."""
    found = tokens.match(position, "number")
    if not found or not position or tokens[position - 1].case != "of":
        return None
    pair = tokens.match(position, "number", "and|dash", "number")  # "ayın 1-15'i"
    if not found[0].is_possessed and not (pair and pair[-1].is_possessed):
        return None

    def within(whole: DateRange) -> DateRange | None:
        day = DateRange.around(whole.start, Unit.DAY, found[0].number - 1)
        return day if whole.unit is Unit.MONTH and whole.holds(day) else None

    return Part(within, position + 1)


def later_day(tokens: Tokens, earlier: Phrase) -> Phrase | None:
    """The second day of "ayın 1'i ile 15'i" and "1'inden 15'ine", which leans on the first."""
    first = tokens[earlier.stop - 1]
    if earlier.dates.unit is not Unit.DAY or first.kind != "number":
        return None
    found = tokens.match(earlier.stop, "and|dash", "number")
    if first.case == "from":
        found = tokens.match(earlier.stop, "number")
    if not found or not found[-1].is_possessed:
        return None
    dates, number = earlier.dates, found[-1].number
    if number < first.number:  # "25'inden 5'ine" likely runs into the next month
        dates = replace(dates.shifted(Unit.MONTH, 1), sure=False)
    day = dates.start.replace(day=number)
    stop = earlier.stop + len(found)
    return Phrase(dates.shifted(Unit.DAY, (day - dates.start).days), stop - 1, stop)


def _is_ranged(tokens: Tokens, position: int) -> bool:
    closed = any(tokens.match(position + ahead, "among") for ahead in (4, 5, 6))
    return closed or bool(tokens.match(position - 1, "between"))


def _day_follows(tokens: Tokens, position: int) -> bool:
    month, day = tokens[position : position + 2]
    if tokens.match(position + 2, "unit"):
        return False
    return month.english or (month.case == "of" and bool(day.ending))
