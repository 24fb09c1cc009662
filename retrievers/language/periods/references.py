"""Read the phrases that lean on another period: "ondan önceki ay", "geçen yılın aynı dönemi"."""

from dataclasses import dataclass, replace
from datetime import date

from sorgu.retrievers.language.periods.date_ranges import DateRange, Unit, moved, unit_between
from sorgu.retrievers.language.periods.tokens import Tokens

_COMPARED = {"gore", "kiyasla", "oranla", "nazaran"}


@dataclass(frozen=True)
class Reference:
    first: int
    stop: int
    unit: Unit | None  # that it steps by; None for "önceki dönem", which steps by its own length
    step: int
    same: bool = False  # the same stretch of another year or month, not the whole of that
    same_unit: Unit | None = None  # the "ay" of "aynı ayı"
    count: int = 1  # the 30 of "önceki 30 gün"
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
        if self.count > 1 and self.unit:
            start = moved(anchor.start, self.unit, -self.count)
            return DateRange(start, anchor.start, sure=anchor.sure) if self.step < 0 else None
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
        from_today=not _is_compared(tokens, position, start + len(found)),
    )


def _adjacent_unit(tokens: Tokens, position: int) -> Reference | None:
    start = _after_lead_in(tokens, position)
    if (found := tokens.match(start, "unit", "before")) and tokens.text(start + 2) in ("", "that"):
        return Reference(position, min(start + 3, len(tokens)), found[0].unit, -1)
    if found := tokens.match(start, "adjacent", "number", "unit"):
        which, count, noun = found
        return Reference(position, start + 3, noun.unit, which.number, count=count.number)
    if not (found := tokens.match(start, "adjacent", "unit|period")):
        return None
    which, noun = found
    if noun.ending.startswith(("lar", "ler")) or noun.word.folded.endswith("s"):
        return None
    is_compared = _is_compared(tokens, position, start + 2)
    leans = tokens[position].kind == "that" or is_compared or which.number > 0
    unit = noun.unit if noun.kind == "unit" else None
    return Reference(position, start + 2, unit, which.number, from_today=not leans)


def _is_compared(tokens: Tokens, first: int, stop: int) -> bool:
    """With no other period in sight, "önceki aya göre" is said of every month."""
    if tokens.text(stop) in _COMPARED or tokens[stop - 1].case in ("to", "from"):
        return True
    return tokens.text(first - 1) in ("to", "than", "over", "from", "with", "vs")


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
