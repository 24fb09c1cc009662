"""Read the phrases that each name one stretch of the calendar: "dün", "2025'in ilk yarısı"."""

from dataclasses import replace
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import DateRange, Unit
from sorgu.retrievers.language.periods.from_today import SHORT_FOR_NEXT, FromToday
from sorgu.retrievers.language.periods.outlook import Outlook
from sorgu.retrievers.language.periods.parts import read_part, weekend_of
from sorgu.retrievers.language.periods.tokens import Phrase, Token, Tokens
from sorgu.retrievers.language.periods.years import is_a_year

_NOT_THE_PRESENT = frozenset("her each every hangi which o ayni mali egitim ogretim".split())


class PhraseReader:
    """Each method reads one form at a position, and gives None where the form is not there."""

    def __init__(self, tokens: Tokens, today: date, looking: Outlook) -> None:
        self._tokens, self._today = tokens, today
        self._from_today = FromToday(tokens, today, looking)

    def read(self, position: int) -> Phrase | None:
        tokens = self._tokens
        if tokens.match(position, "start|end", "of"):
            inner = self.read(position + 2) or self._present(position + 2)
            return inner and replace(inner, first=position, edge=tokens[position].kind)
        phrase = (
            self._part_then_whole(position)
            or self._figures(position)
            or self._from_today.read(position)
            or self._part_alone(position)
            or self._unit_with_part(position)
        )
        return phrase and self._with_edge(self._narrowed(phrase))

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
        stop = self._tokens.after_unit_word(position + 1, dates.unit or Unit.DAY)
        return Phrase(dates, position, stop)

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
        stop = tokens.after_unit_word(whole.stop, dates.unit or Unit.DAY)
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
        if not phrase or self._tokens.text(position - 1) in _NOT_THE_PRESENT:
            return None
        token = self._tokens[position]
        if self._edge(position + 1) and not token.ending.startswith("l"):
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
        return self._from_today.around(found[0].unit, 0, position, position + 1)

    def _narrowed(self, phrase: Phrase) -> Phrase:
        """Follow "geçen yılın" with "son çeyreğinin", and that with "ilk ayı"."""
        tokens = self._tokens
        while part := read_part(tokens, phrase.stop, self._today):
            dates = part.within(phrase.dates)
            is_owned = tokens[phrase.stop - 1].case == "of"
            # "Bu yıl son 3 ayda" means the latest three months, not those still to come.
            is_latest = tokens.match(phrase.stop, "last") and phrase.dates.to_date and not is_owned
            is_next = tokens.text(phrase.first) in SHORT_FOR_NEXT  # "haftaya cuma"
            ends_a_range = tokens[phrase.stop - 1].case in ("from", "to") and not is_next
            if not dates or is_latest or ends_a_range:
                break
            phrase = Phrase(_inheriting(dates, phrase.dates), phrase.first, part.stop)
        return phrase

    def _with_edge(self, phrase: Phrase) -> Phrase:
        edge = self._edge(phrase.stop)
        if not edge:
            return phrase
        is_weekend = phrase.dates.unit is Unit.WEEK and edge.kind == "end"
        if is_weekend and edge.case != "to" and phrase.stop - phrase.first > 1:
            weekend = replace(weekend_of(phrase.dates), sure=not phrase.dates.to_date)
            return Phrase(weekend, phrase.first, phrase.stop + 1)
        return replace(phrase, stop=phrase.stop + 1, edge=edge.kind)

    def _edge(self, position: int) -> Token | None:
        """The "sonu" of "ay sonu". In "bu ay sona erecek" and "martta başı çeken" there is none."""
        found = self._tokens.match(position, "start|end")
        if not found or self._tokens[position - 1].case not in ("", "of"):
            return None
        return found[0] if found[0].english or found[0].is_possessed else None


def _inheriting(part: DateRange, whole: DateRange) -> DateRange:
    return replace(part, sure=part.sure and whole.sure, yearless=whole.yearless)
