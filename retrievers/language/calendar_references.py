"""Read the phrases that lean on another period: "ondan önceki ay", "geçen yılın aynı dönemi"."""

from dataclasses import dataclass, replace
from datetime import date

from sorgu.retrievers.language.calendar_parts import Tokens
from sorgu.retrievers.language.date_ranges import DateRange, Unit, unit_between

_COMPARED = {"gore", "kiyasla", "oranla", "nazaran"}


@dataclass(frozen=True)
class Reference:
    first: int
    stop: int
    unit: Unit | None  # that it steps by; None for "önceki dönem", which steps by its own length
    step: int
    same: bool = False  # the same stretch of another year or month, not the whole of that
    same_unit: Unit | None = None  # the "ay" of "aynı ayı"
    from_today: bool = False  # with no period to lean on, it can be counted from today

    def resolve(self, anchor: DateRange | None, today: date) -> DateRange | None:
        if anchor is None:
            return self._from_today(today)
        if self.same and self.unit:
            if self.same_unit and anchor.is_longer_than(self.same_unit):
                return None
            if anchor.is_longer_than(self.unit):
                return None
            return anchor.shifted(self.unit, self.step)
        if self.unit is None:
            return _neighbour(anchor, self.step)
        if anchor.unit is self.unit or unit_between(anchor.start, anchor.end) is self.unit:
            return DateRange.around(anchor.start, self.unit, self.step)
        # "Martta, önceki yıla göre" may mean that year's March, or all of it.
        return None

    def _from_today(self, today: date) -> DateRange | None:
        if not self.from_today or self.unit is None:
            return None
        if self.same_unit:
            same = DateRange.around(today, self.same_unit).shifted(self.unit, self.step)
            return replace(same, sure=False)
        return None if self.same else DateRange.around(today, self.unit, self.step)


def read_reference(tokens: Tokens, position: int) -> Reference | None:
    return _same_stretch(tokens, position) or _adjacent_unit(tokens, position)


def _same_stretch(tokens: Tokens, position: int) -> Reference | None:
    start = _after_lead_in(tokens, position)
    if found := tokens.match(start, "relative|adjacent", "unit", "same", "unit|period"):
        which, whole, _, part = found
    elif found := tokens.match(
        start, "same", "unit|period", "relative|adjacent", "unit"
    ) or tokens.match(start, "same", "unit|period", "of|word", "relative|adjacent", "unit"):
        part, which, whole = found[1], found[-2], found[-1]
    else:
        return None
    return Reference(
        first=position,
        stop=start + len(found),
        unit=whole.unit,
        step=which.number,
        same=True,
        same_unit=part.unit if part.kind == "unit" else None,
        from_today=True,
    )


def _adjacent_unit(tokens: Tokens, position: int) -> Reference | None:
    start = _after_lead_in(tokens, position)
    if (found := tokens.match(start, "unit", "before")) and tokens.text(start + 2) in ("", "that"):
        return Reference(position, min(start + 3, len(tokens)), found[0].unit, -1)
    if not (found := tokens.match(start, "adjacent", "unit|period")):
        return None
    which, noun = found
    if noun.ending.startswith(("lar", "ler")) or noun.word.folded.endswith("s"):
        return None
    is_compared = tokens.text(start + 2) in _COMPARED or noun.case in ("to", "from")
    is_compared |= tokens.text(position - 1) in ("to", "than", "over", "from", "with", "vs")
    leans = tokens[position].kind == "that" or is_compared or which.number > 0
    unit = noun.unit if noun.kind == "unit" else None
    return Reference(position, start + 2, unit, which.number, from_today=not leans)


def _after_lead_in(tokens: Tokens, position: int) -> int:
    """Step over the "ondan" and the "bir" of "ondan bir önceki ay"."""
    if tokens.match(position, "that"):
        position += 1
    if tokens.text(position) == "bir" and tokens.match(position + 1, "adjacent"):
        position += 1
    return position


def _neighbour(anchor: DateRange, step: int) -> DateRange:
    if anchor.unit:
        return anchor.shifted(anchor.unit, step)
    length = (anchor.end - anchor.start).days
    return replace(anchor.shifted(Unit.DAY, step * length), sure=False)
