"""Put a choice of pieces together as a plan, unless they make no sense together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from sorgu.plans.columns import with_order, with_outputs, with_variants
from sorgu.plans.fields import Role, concepts_of
from sorgu.plans.mentions import WELL_NAMED
from sorgu.plans.plan import (
    Arithmetic,
    Entity,
    Factor,
    Filter,
    Function,
    Limit,
    Measure,
    Option,
    Order,
    Part,
    Per,
    Plan,
    Related,
    Show,
    Threshold,
    Waiver,
    tables_of,
)
from sorgu.plans.reading import Piece
from sorgu.plans.routes import Routes
from sorgu.plans.schema import Schema
from sorgu.plans.selections import with_filters, with_portion
from sorgu.plans.soundness import is_sound

_PERCENT = 100.0
_AMONG = ("tr case of", "tr case from", "tr precedes within", "tr precedes between")
_SEVERAL = 10  # rows, for "en iyi müşterilerimiz"


def assemble(pieces: Sequence[Piece], routes: Routes, schema: Schema) -> Iterator[Plan]:
    """There are several where the pieces leave open whose share or what comparison is meant."""
    plan = _outline(pieces, routes)
    if not plan or (any(m.field for m in plan.measures) and _splits_by_hiring(pieces, schema)):
        return
    if _has_a_spare_measure(pieces):
        return
    if _averages_lines_unasked(plan, pieces, schema):
        plan = replace(plan, per=Per(schema.dated_table(plan.root)))
    plan = _with_what_is_implied(plan, pieces)
    tests = sorted((p for p in pieces if isinstance(p.part, Filter)), key=lambda p: p.is_baseline)
    outputs = [piece.part for piece in pieces if isinstance(piece.part, Show | Entity)]
    has_entity = not outputs or any(isinstance(output, Entity) for output in outputs)
    for filtered, compared in with_filters(plan, tests):
        if any(piece.has("short of") for piece in pieces):
            filtered = replace(filtered, contrast=filtered.contrast[::-1])
        shaped = with_outputs(filtered, [*outputs, *compared], schema)
        for whole in with_portion(shaped) if shaped else ():
            ordered = with_order(whole, has_entity=has_entity)
            if ordered and is_sound(ordered, schema) and not _misuses_a_default(ordered, pieces):
                yield from with_variants(ordered, pieces, schema)


def _outline(pieces: Sequence[Piece], routes: Routes) -> Plan | None:
    """The plan without its filters and columns."""
    parts: dict[type, list[Any]] = defaultdict(list)
    for piece in pieces:
        part = _on_root(piece.part, routes.root)
        if part not in parts[type(part)]:
            parts[type(part)].append(part)
        elif isinstance(part, Related):
            return None
    linked = [entity.table for entity in parts[Entity] if entity.table in routes.linked]
    if linked:
        routes = routes.grouped_through(linked[0])
        is_related = any(related.table in routes.single for related in parts[Related])
        if len(linked) > 1 or is_related or not parts[Measure] + parts[Order] + parts[Threshold]:
            return None
    return Plan(
        routes=routes,
        measures=tuple(parts[Measure]),
        related=tuple(parts[Related]),
        thresholds=tuple(parts[Threshold]),
        order=next(iter(parts[Order]), None),
        limit=next((limit.rows for limit in parts[Limit]), None),
        per=next(iter(parts[Per]), None),
        factor=next((factor.by for factor in parts[Factor]), None),
        arithmetic=next(iter(parts[Arithmetic]), None),
        options=frozenset(parts[Option]),
        waived=frozenset(waiver.field for waiver in parts[Waiver] if waiver.field),
    )


def _has_a_spare_measure(pieces: Sequence[Piece]) -> bool:
    """ "Toplam alacak" asks for one figure, and not for a total beside the receivables."""
    asked = [piece for piece in pieces if isinstance(piece.part, Measure) and piece.words]
    return any(a.part != b.part and a.words <= b.words for a, b in permutations(asked, 2))


def _with_what_is_implied(plan: Plan, pieces: Sequence[Piece]) -> Plan:
    if not plan.arithmetic and any(piece.has("in percent") for piece in pieces):
        plan = replace(plan, factor=_PERCENT)
    if not plan.measures and (plan.arithmetic or plan.per):
        plan = replace(plan, measures=(Measure(Function.COUNT),))
    asks_for_several = any(
        p.kind == "entity" and p.has("plural") and not any(map(p.has, _AMONG)) for p in pieces
    )
    if asks_for_several and plan.order and plan.order.top and not plan.limit:
        plan = replace(plan, limit=_SEVERAL)
    if plan.per:  # "sipariş başına ortalama" divides a sum
        plan = replace(plan, measures=tuple(map(_as_sum, plan.measures)))
    return plan


def _averages_lines_unasked(plan: Plan, pieces: Sequence[Piece], schema: Schema) -> bool:
    """An average order is that of whole orders, though only their lines have amounts."""
    if plan.per or len(plan.measures) != 1 or plan.measures[0].function != Function.AVG:
        return False
    field, header = plan.measures[0].field, schema.dated_table(plan.root)
    if not field or field.role != Role.AMOUNT or header == plan.root:
        return False
    fits = [p.fit if p.target == plan.root else p.features.get("table said", 0) for p in pieces]
    return "#line" in concepts_of(schema.catalog[plan.root]) and max(fits) < WELL_NAMED


def _as_sum(measure: Measure) -> Measure:
    return replace(measure, function=Function.SUM) if measure.function == Function.AVG else measure


def _misuses_a_default(plan: Plan, pieces: Sequence[Piece]) -> bool:
    """A filter that nobody asked for is not what a share is about, nor overrules a metric."""
    defaults = [p.part for p in pieces if isinstance(p.part, Filter) and not p.words and p.choice]
    metrics = [m.field for m in plan.aggregates if m.field and m.field.is_term]
    return any(
        one == plan.portion or any(metric.reads & one.field.reads for metric in metrics)
        for one in defaults
        if not one.field.is_term
    )


def _splits_by_hiring(pieces: Sequence[Piece], schema: Schema) -> bool:
    """A yearly salary is not a salary for each year of hiring, though staff have no other date."""
    unsaid = (piece for piece in pieces if piece.kind == "grain" and not piece.borrows)
    return any("#employee" in concepts_of(schema.catalog[tables_of(p.part)[0]]) for p in unsaid)


def _on_root(part: Part, root: str) -> Part:
    """A count of the root's rows is the same whether or not the question names the table."""
    if isinstance(part, Measure) and part.table == root:
        return Measure(Function.COUNT)
    if isinstance(part, Order) and isinstance(part.key, Measure) and part.key.table == root:
        return replace(part, key=Measure(Function.COUNT))
    return part
