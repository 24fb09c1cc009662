"""Read the phrases that each name one stretch of the calendar: "dün", "2025'in ilk yarısı"."""

import re
from dataclasses import dataclass, replace
from datetime import date

from sorgu.retrievers.language.calendar_parts import Tokens, after_unit_word, read_part, weekend_of
from sorgu.retrievers.language.calendar_years import is_a_year
from sorgu.retrievers.language.date_ranges import ONE_DAY, DateRange, Unit, moved

_EVERY = {"her", "each", "every", "hangi", "which"}
_COUNTED = re.compile(r"sayi\w*|basina")  # "geçen gün sayısı" is the days that passed
_SHORT_FOR_NEXT = {"haftaya": Unit.WEEK, "seneye": Unit.YEAR}


@dataclass(frozen=True)
class Phrase:
    dates: DateRange
    first: int  # the position of its first token
    stop: int  # the position after its last
    edge: str = ""  # "start" or "end", as in "nisan başı"


class PhraseReader:
    """Each method reads one form at a position, and gives None where the form is not there."""

    def __init__(self, tokens: Tokens, today: date) -> None:
        self._tokens, self._today = tokens, today

    def read(self, position: int) -> Phrase | None:
        tokens = self._tokens
        if tokens.match(position, "start|end", "of"):
            inner = self.read(position + 2) or self._present(position + 2)
            return inner and replace(inner, first=position, edge=tokens[position].kind)
        phrase = (
            self._part_then_whole(position)
            or self._whole(position)
            or self._part_alone(position)
            or self._unit_with_part(position)
        )
        return phrase and self._with_edge(self._narrowed(phrase))

    def _whole(self, position: int) -> Phrase | None:
        return (
            self._figures(position)
            or self._named_day(position)
            or self._rolling(position)
            or self._relative_unit(position)
            or self._relative_name(position)
            or self._ago(position)
        )

    def _figures(self, position: int) -> Phrase | None:
        if not (found := self._tokens.match(position, "year|date|dated_month")):
            return None
        token = found[0]
        if token.day:
            dates = DateRange.around(token.day, Unit.DAY if token.kind == "date" else Unit.MONTH)
        elif is_a_year(self._tokens, position, self._today):
            dates = DateRange.around(date(token.number, 1, 1), Unit.YEAR)
        else:
            return None
        stop = after_unit_word(self._tokens, position + 1, dates.unit or Unit.DAY)
        return Phrase(dates, position, stop)

    def _named_day(self, position: int) -> Phrase | None:
        tokens, text = self._tokens, self._tokens.text(position)
        if found := tokens.match(position, "named_day"):
            return self._around(Unit.DAY, found[0].number, position, position + 1)
        if text in ("evvelsi", "evelsi") and tokens.text(position + 1).startswith("gun"):
            return self._around(Unit.DAY, -2, position, position + 2)
        if text == "day" and tokens.match(position + 1, "before|after", "named_day"):
            return self._around(Unit.DAY, 2 * tokens[position + 2].number, position, position + 3)
        # "Haftaya göre" groups by week, and "haftaya" after a number or "bu" is a plain dative.
        is_dative = position > 0 and tokens[position - 1].kind not in ("word", "mark")
        if text in _SHORT_FOR_NEXT and not is_dative and tokens.text(position + 1) != "gore":
            return self._around(_SHORT_FOR_NEXT[text], 1, position, position + 1)
        return None

    def _rolling(self, position: int) -> Phrase | None:
        """As in "son 30 gün", "önümüzdeki iki hafta" and "son üç tam ay"."""
        tokens, today = self._tokens, self._today
        found = (
            tokens.match(position, "last|relative", "number", "unit")
            or tokens.match(position, "last|relative", "number", "whole", "unit")
            or tokens.match(position, "last", "unit")
        )
        if not found or (found[0].kind == "relative" and not found[0].number):
            return None
        unit, stop = found[-1].unit, position + len(found)
        count = found[1].number if len(found) > 2 else 1
        if len(found) == 2 and (unit in (Unit.DAY, Unit.HALF) or "lar" in found[1].ending):
            return None
        sure = len(found) > 2 and not self._follows_an_owner(position)
        if found[0].number > 0:
            dates = DateRange(today, moved(today, unit, count) + ONE_DAY, sure=sure)
        elif len(found) == 4 or unit is Unit.QUARTER:
            end = DateRange.around(today, unit).start
            dates = DateRange(moved(end, unit, -count), end, sure=len(found) == 4)
        else:
            dates = DateRange(moved(today, unit, -count), today + ONE_DAY, sure=sure)
        return Phrase(dates, position, stop)

    def _follows_an_owner(self, position: int) -> bool:
        """In "aboneliğin son 3 ayı" the months may be the subscription's, not the latest."""
        tokens = self._tokens
        unit = next(token for token in tokens[position:] if token.kind == "unit")
        return bool(re.match("s?[iu]n[dtiu]|s?[iu]$", unit.ending)) and position > 0

    def _relative_unit(self, position: int) -> Phrase | None:
        tokens = self._tokens
        if found := tokens.match(position, "relative", "weekend"):
            week = self._around(Unit.WEEK, found[0].number, position, position + 2)
            return replace(week, dates=replace(weekend_of(week.dates), sure=False))
        if not (found := tokens.match(position, "relative", "unit")):
            return None
        step, unit = found[0].number, found[1].unit
        is_vague = found[1].ending.startswith(("lar", "ler", "lik", "luk")) or unit is Unit.HALF
        is_vague |= found[1].english and found[1].word.folded.endswith("s")
        if is_vague or (unit is Unit.DAY and step) or _COUNTED.match(tokens.text(position + 2)):
            return None
        return self._around(unit, step, position, position + 2)

    def _relative_name(self, position: int) -> Phrase | None:
        """As in "geçen cuma" and "geçtiğimiz ağustos": the nearest one, in that direction."""
        if not (found := self._tokens.match(position, "relative|last", "weekday|month")):
            return None
        step = found[0].number if found[0].kind == "relative" else -1
        name, today = found[1], self._today
        if name.kind == "weekday":
            unit, cycle = Unit.DAY, Unit.WEEK
            day = DateRange.around(today, cycle).start + name.number * ONE_DAY
        else:
            unit, cycle, day = Unit.MONTH, Unit.YEAR, date(today.year, name.number, 1)
        if step == 0 and name.word.folded.startswith(("arali", "pazar")):  # an interval, a market
            return None
        if found[0].word.folded == "son":  # "ayın son cuması"
            return None
        dates, present = DateRange.around(day, unit), DateRange.around(today, unit)
        if (dates.start - present.start).days * step <= 0:
            dates = dates.shifted(cycle, step)
        stop = after_unit_word(self._tokens, position + 2, unit)
        return Phrase(replace(dates, sure=step < 0), position, stop)

    def _ago(self, position: int) -> Phrase | None:
        """As in "3 gün önce". "Teslimden 3 gün önce" counts from an event, not from today."""
        tokens = self._tokens
        found = tokens.match(position, "number", "unit", "ago|before|adjacent")
        if not found or found[2].number > 0 or found[2].word.folded == "before":
            return None
        if re.search("[dt][ae]n$|^az$|^fazla$", tokens.text(position - 1)):
            return None
        if position and tokens[position - 1].case == "from":
            return None
        phrase = self._around(found[1].unit, -found[0].number, position, position + 3)
        return replace(phrase, dates=replace(phrase.dates, sure=found[1].unit is Unit.DAY))

    def _part_then_whole(self, position: int) -> Phrase | None:
        """As in "Mart 2025", "Q3 2025" and "the first half of last year"."""
        tokens = self._tokens
        if not (part := read_part(tokens, position, self._today)):
            return None
        stop = part.stop
        is_english = any(token.english for token in tokens[position:stop])
        if tokens.match(stop, "of") or (is_english and tokens.text(stop) == ","):
            stop += 1
        if (year := tokens.match(stop, "year")) and tokens[position].kind != "relative":
            whole: Phrase | None = Phrase(
                DateRange.around(date(year[0].number, 1, 1), Unit.YEAR), stop, stop + 1
            )
            if tokens[part.stop - 1].ending:  # "martta 2000 adet"
                return None
        elif is_english:
            whole = self.read(stop) or self._present(stop)
        else:
            return None
        dates = whole and part.within(whole.dates)
        if not whole or not dates:
            return None
        stop = after_unit_word(tokens, whole.stop, dates.unit or Unit.DAY)
        return Phrase(_inheriting(dates, whole.dates), position, stop)

    def _part_alone(self, position: int) -> Phrase | None:
        part = read_part(self._tokens, position, self._today)
        dates = part and part.alone and part.within(DateRange.around(self._today, Unit.YEAR))
        if not part or not dates:
            return None
        return Phrase(replace(dates, yearless=True), position, part.stop)

    def _unit_with_part(self, position: int) -> Phrase | None:
        """In "yılın ilk yarısı" and "ay başından" a bare unit is the present one."""
        phrase = self._present(position)
        if not phrase or self._tokens.text(position - 1) in _EVERY:
            return None
        token = self._tokens[position]
        if self._tokens.text(position - 1) in ("o", "ayni", "mali", "egitim", "ogretim"):
            return None
        if self._tokens.match(position + 1, "start|end") and not token.ending.startswith("l"):
            return phrase
        if token.english and self._tokens.text(position + 2) == "date":  # year to date
            return replace(phrase, stop=position + 3)
        if token.case == "of" and not token.ending.startswith("l") and token.unit is Unit.YEAR:
            narrowed = self._narrowed(replace(phrase, dates=replace(phrase.dates, yearless=True)))
            return narrowed if narrowed.stop > phrase.stop else None
        return None

    def _present(self, position: int) -> Phrase | None:
        found = self._tokens.match(position, "unit")
        if not found or found[0].unit in (Unit.DAY, Unit.HALF):
            return None
        return self._around(found[0].unit, 0, position, position + 1)

    def _narrowed(self, phrase: Phrase) -> Phrase:
        """Follow "geçen yılın" with "son çeyreğinin", and that with "ilk ayı"."""
        tokens = self._tokens
        while part := read_part(tokens, phrase.stop, self._today):
            dates = part.within(phrase.dates)
            is_owned = tokens[phrase.stop - 1].case == "of"
            # "Bu yıl son 3 ayda" means the latest three months, not those still to come.
            is_latest = tokens.match(phrase.stop, "last") and phrase.dates.to_date and not is_owned
            if not dates or is_latest or tokens[phrase.stop - 1].case in ("from", "to"):
                break
            phrase = Phrase(_inheriting(dates, phrase.dates), phrase.first, part.stop)
        return phrase

    def _with_edge(self, phrase: Phrase) -> Phrase:
        found = self._tokens.match(phrase.stop, "start|end")
        if not found or found[0].ending.startswith(("lar", "ler")):
            return phrase
        is_weekend = phrase.dates.unit is Unit.WEEK and found[0].kind == "end"
        if is_weekend and found[0].case != "to" and phrase.stop - phrase.first > 1:
            weekend = replace(weekend_of(phrase.dates), sure=not phrase.dates.to_date)
            return Phrase(weekend, phrase.first, phrase.stop + 1)
        return replace(phrase, stop=phrase.stop + 1, edge=found[0].kind)

    def _around(self, unit: Unit, step: int, first: int, stop: int) -> Phrase:
        dates = DateRange.around(self._today, unit, step)
        return Phrase(replace(dates, to_date=step == 0), first, stop)


def _inheriting(part: DateRange, whole: DateRange) -> DateRange:
    return replace(part, sure=part.sure and whole.sure, yearless=whole.yearless)
