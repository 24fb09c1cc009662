"""How a plan's filters combine: as alternatives, as a comparison, or as the part of a share."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from sorgu.plans.fields import Field
from sorgu.plans.plan import (
    OF_TWO,
    SHARES,
    Filter,
    Option,
    Plan,
    Show,
    Test,
)
from sorgu.plans.reading import Piece


def with_filters(plan: Plan, pieces: list[Piece]) -> Iterator[tuple[Plan, list[Show]]]:
    """Two values of one field are alternatives, and two periods are compared."""
    by_field: dict[tuple[Field, Test, bool], list[Filter]] = defaultdict(list)
    for piece in pieces:
        assert isinstance(piece.part, Filter)
        same = by_field[piece.part.field, piece.part.test, piece.part.negated]
        if piece.part not in same:
            same.append(piece.part)
    yield from _with_both(plan, [one for same in by_field.values() for one in same])
    filters: list[Filter] = []
    pair: list[Filter] = []
    for (_, test, negated), same in by_field.items():
        if len(same) == 2 and test in (Test.IN, Test.DURING) and not negated:
            pair = same
        if test in (Test.IN, Test.EQUAL) and len(same) > 1 and Option.BOTH not in plan.options:
            values = tuple(dict.fromkeys(value for one in same for value in one.values))
            same = [replace(same[0], test=Test.IN, values=values)]
        filters += same
    if not pair or not plan.measures or any(related.absent for related in plan.related):
        yield replace(plan, filters=tuple(filters)), []
        return
    if pair[0].test == Test.DURING and not any(piece.is_baseline for piece in pieces):
        pair.sort(key=lambda one: str(one.values), reverse=plan.arithmetic is not None)
    if pair[0].test == Test.DURING or plan.arithmetic in OF_TWO:
        others = tuple(one for one in filters if one.field is not pair[0].field)
        yield replace(plan, filters=others, contrast=tuple(pair)), []
    else:
        yield replace(plan, filters=tuple(filters)), []
        yield replace(plan, filters=tuple(filters)), [Show(pair[0].field)]


def _with_both(plan: Plan, filters: list[Filter]) -> Iterator[tuple[Plan, list[Show]]]:
    """No row is of both years, so "hem 2024'te hem 2025'te alanlar" tests groups of rows."""
    if plan.aggregates or plan.order or plan.options - {Option.BOTH}:
        return
    for one, other in combinations(filters, 2):
        is_joined = plan.routes.single.issuperset(one.field.tables)
        if one.field is other.field and is_joined and not (one.negated or other.negated):
            rest = tuple(test for test in filters if test not in (one, other))
            yield replace(plan, filters=rest, both=(one, other)), []


def with_portion(plan: Plan) -> Iterator[Plan]:
    if plan.arithmetic not in SHARES:
        yield plan
        return
    if plan.shown and not plan.routes.joined_link:
        yield plan  # each group's share of the whole
    for portion in plan.filters:
        others = tuple(one for one in plan.filters if one is not portion)
        is_fixed = any(o.field.reads & portion.field.reads and not o.negated for o in others)
        is_fixed = is_fixed or any(
            m.field and m.field.where and m.field.reads & portion.field.reads for m in plan.measures
        )
        if portion.test != Test.DURING and not is_fixed:
            yield replace(plan, filters=others, portion=portion)
    for related in plan.related:
        yield replace(plan, portion=related)
