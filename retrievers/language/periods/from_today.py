"""Read the phrases that count from today: "dün", "geçen ay", "son 30 gün", "3 gün önce"."""

import re
from dataclasses import replace
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import ONE_DAY, DateRange, Unit, moved
from sorgu.retrievers.language.periods.outlook import Outlook
from sorgu.retrievers.language.periods.parts import weekend_of
from sorgu.retrievers.language.periods.tokens import Phrase, Tokens

_COUNTED = re.compile(r"sayi\w*|basina")  # "geçen gün sayısı" is the days that passed
_BEFORE_A_SPAN_OF_TIME = re.compile("[dt][ae]n$|^(?:az|fazla|sonra|itibaren)$")
_ALSO_A_THING = re.compile("arali|pazar(?!tesi)")  # an interval, a market
_GROUPS_BY = re.compile(r"gore|(?:bol|ayir|indir)(?:[aeiu]r\w*|[iu]n)?")
SHORT_FOR_NEXT = {"haftaya": Unit.WEEK, "seneye": Unit.YEAR}


class FromToday:
    def __init__(self, tokens: Tokens, today: date, looking: Outlook) -> None:
        self._tokens, self._today, self._looking = tokens, today, looking

    def read(self, position: int) -> Phrase | None:
        return (
            self._named_day(position)
            or self._rolling(position)
            or self._relative_unit(position)
            or self._relative_name(position)
            or self._ago(position)
            or self._lasting(position)
        )

    def around(self, unit: Unit, step: int, first: int, stop: int) -> Phrase:
        dates = DateRange.around(self._today, unit, step)
        return Phrase(replace(dates, to_date=step == 0), first, stop)

    def _named_day(self, position: int) -> Phrase | None:
        tokens, text = self._tokens, self._tokens.text(position)
        if found := tokens.match(position, "named_day"):
            return self.around(Unit.DAY, found[0].number, position, position + 1)
        if text in ("evvelsi", "evelsi") and tokens.text(position + 1).startswith("gun"):
            return self.around(Unit.DAY, -2, position, position + 2)
        if text == "day" and tokens.match(position + 1, "before|after", "named_day"):
            return self.around(Unit.DAY, 2 * tokens[position + 2].number, position, position + 3)
        if text in SHORT_FOR_NEXT and not self._is_plain_dative(position):
            return self.around(SHORT_FOR_NEXT[text], 1, position, position + 1)
        return None

    def _is_plain_dative(self, position: int) -> bool:
        """Next week is not meant by "ikinci haftaya", "haftadan haftaya" or "haftaya göre"."""
        tokens = self._tokens
        if tokens.match(position - 1, "number|ordinal|first|last|relative|adjacent|same"):
            return True
        before = tokens.match(position - 1, "unit")
        if before and before[0].case == "from":
            return True
        return bool(_GROUPS_BY.fullmatch(tokens.text(position + 1)))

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
            week = self.around(Unit.WEEK, found[0].number, position, position + 2)
            return replace(week, dates=replace(weekend_of(week.dates), sure=False))
        if not (found := tokens.match(position, "relative", "unit")):
            return None
        step, unit = found[0].number, found[1].unit
        is_vague = found[1].ending.startswith(("lar", "ler", "lik", "luk")) or unit is Unit.HALF
        is_vague |= found[1].english and found[1].word.folded.endswith("s")
        if is_vague or (unit is Unit.DAY and step) or _COUNTED.match(tokens.text(position + 2)):
            return None
        return self.around(unit, step, position, position + 2)

    def _relative_name(self, position: int) -> Phrase | None:
        """As in "geçen cuma" and "geçtiğimiz ağustos": the nearest one, in that direction."""
        if (since := self._tokens.match(position, "weekday", "since")) and not since[0].english:
            days_back = (self._today.weekday() - since[0].number - 1) % 7 + 1
            return self.around(Unit.DAY, -days_back, position, position + 1)
        if not (found := self._tokens.match(position, "relative|last", "weekday|month")):
            return None
        step = found[0].number if found[0].kind == "relative" else -1
        name, today = found[1], self._today
        if name.kind == "weekday":
            unit, cycle = Unit.DAY, Unit.WEEK
            day = DateRange.around(today, cycle).start + name.number * ONE_DAY
        else:
            unit, cycle, day = Unit.MONTH, Unit.YEAR, date(today.year, name.number, 1)
        if step == 0 and _ALSO_A_THING.match(name.word.folded):
            return None
        if found[0].word.folded == "son":  # "ayın son cuması"
            return None
        dates, present = DateRange.around(day, unit), DateRange.around(today, unit)
        if (dates.start - present.start).days * step <= 0:
            dates = dates.shifted(cycle, step)
        stop = self._tokens.after_unit_word(position + 2, unit)
        return Phrase(replace(dates, sure=step < 0), position, stop)

    def _ago(self, position: int) -> Phrase | None:
        """As in "3 gün önce"."""
        tokens = self._tokens
        found = tokens.match(position, "number", "unit", "ago|before|adjacent")
        if not found or found[2].number > 0 or found[2].word.folded == "before":
            return None
        if self._follows_an_event(position):
            return None
        phrase = self.around(found[1].unit, -found[0].number, position, position + 3)
        return replace(phrase, dates=replace(phrase.dates, sure=found[1].unit is Unit.DAY))

    def _lasting(self, position: int) -> Phrase | None:
        """As in "3 aydır sipariş vermeyenler" and "30 gün içinde vadesi dolacaklar"."""
        tokens, today = self._tokens, self._today
        found = tokens.match(position, "number", "unit")
        if not found or self._follows_an_event(position):
            return None
        count, unit = found[0].number, found[1].unit
        if found[1].ending in ("dir", "dur", "tir"):
            dates = DateRange(moved(today, unit, -count), today + ONE_DAY, sure=False)
            return Phrase(dates, position, position + 2)
        if tokens.text(position + 2) == "icinde" and self._looking is Outlook.FUTURE:
            dates = DateRange(today, moved(today, unit, count) + ONE_DAY)
            return Phrase(dates, position, position + 3)
        return None

    def _follows_an_event(self, position: int) -> bool:
        """In "teslimden 3 gün önce" the days count from the delivery, not from today."""
        if position and self._tokens[position - 1].case == "from":
            return True
        return bool(_BEFORE_A_SPAN_OF_TIME.search(self._tokens.text(position - 1)))
