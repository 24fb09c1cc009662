"""Put a choice of pieces together as a plan, unless they make no sense together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sorgu.plans.fields import Field, Role, concepts_of
from sorgu.plans.plan import (
    Arithmetic,
    Entity,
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
    Test,
    Threshold,
    Waiver,
    measure_of,
    tables_of,
)
from sorgu.plans.reading import Piece
from sorgu.plans.routes import Routes
from sorgu.plans.schema import Schema

SHARES = (Arithmetic.SHARE, Arithmetic.PERCENT)
TRENDS = {Arithmetic.ROSE: ">", Arithmetic.FELL: "<"}
_OF_TWO = (Arithmetic.DIFFERENCE, Arithmetic.GROWTH, Arithmetic.RATIO, *TRENDS)
_SEVERAL = 10  # rows, for "en iyi müşterilerimiz"
_ADDING = (Function.SUM, Function.AVG, Function.METRIC)


def fits_root(part: Part, routes: Routes) -> bool:
    """Whether a plan with this root can have the part, and count no row twice."""
    tables = tables_of(part)
    if isinstance(part, Related):
        return part.table in routes.paths and part.table not in routes.single
    if isinstance(part, Filter | Waiver):
        return set(tables) <= routes.paths.keys() and len(set(map(routes.branch, tables))) <= 1
    measure = measure_of(part)
    added = measure.field if measure and measure.function == Function.SUM else None
    if added and added.is_term:
        return False  # the metric itself is that sum
    if added and added.role == Role.NUMBER and added.concepts & {"#rate", "#percent"}:
        return False
    if measure and measure.function in _ADDING and tables[0] != routes.root:
        return False
    return routes.single.issuperset(tables)


def assemble(pieces: Sequence[Piece], routes: Routes, schema: Schema) -> Iterator[Plan]:
    """There are several where the pieces leave open whose share or what comparison is meant."""
    parts: dict[type, list[Any]] = defaultdict(list)
    for piece in pieces:
        part = _on_root(piece.part, routes.root)
        if part not in parts[type(part)]:
            parts[type(part)].append(part)
        elif isinstance(part, Related):
            return
    if Option.UNDER in parts[Option]:
        names_one = any(one.field in schema.label(routes.root) for one in parts[Filter])
        if not names_one or not schema.key_to_itself(routes.root) or Option.EITHER in parts[Option]:
            return
    plan = Plan(
        routes=routes,
        measures=tuple(parts[Measure]),
        related=tuple(parts[Related]),
        thresholds=tuple(parts[Threshold]),
        order=next(iter(parts[Order]), None),
        limit=next((limit.rows for limit in parts[Limit]), None),
        per=next(iter(parts[Per]), None),
        arithmetic=next(iter(parts[Arithmetic]), None),
        options=frozenset(parts[Option]),
        waived=frozenset(waiver.field for waiver in parts[Waiver] if waiver.field),
    )
    if not plan.measures and (plan.arithmetic or plan.per):
        plan = replace(plan, measures=(Measure(Function.COUNT),))
    if any(measure.field for measure in plan.measures) and _splits_by_hiring(pieces, schema):
        return
    asks_for_several = any(
        p.kind == "entity" and p.has("plural") and not p.has("tr case of") for p in pieces
    )
    if asks_for_several and plan.order and plan.order.top and not plan.limit:
        plan = replace(plan, limit=_SEVERAL)
    if plan.per:  # "sipariş başına ortalama" divides a sum
        plan = replace(
            plan,
            measures=tuple(
                replace(m, function=Function.SUM) if m.function == Function.AVG else m
                for m in plan.measures
            ),
        )
    tests = sorted((p for p in pieces if isinstance(p.part, Filter)), key=lambda p: p.is_baseline)
    outputs = [piece.part for piece in pieces if isinstance(piece.part, Show | Entity)]
    for filtered, compared in _with_filters(plan, tests):
        shaped = _with_outputs(filtered, [*outputs, *compared], schema)
        for whole in _with_portion(shaped) if shaped else ():
            ordered = _with_order(whole, has_entity=bool(parts[Entity]) or not outputs)
            if ordered and all(check(ordered) for check in _CHECKS):
                yield ordered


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


def _with_filters(plan: Plan, pieces: list[Piece]) -> Iterator[tuple[Plan, list[Show]]]:
    """Two values of one field are alternatives, and two periods are compared."""
    by_field: dict[tuple[Field, Test, bool], list[Filter]] = defaultdict(list)
    for piece in pieces:
        assert isinstance(piece.part, Filter)
        same = by_field[piece.part.field, piece.part.test, piece.part.negated]
        if piece.part not in same:
            same.append(piece.part)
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
    if pair[0].test == Test.DURING or plan.arithmetic in _OF_TWO:
        others = tuple(one for one in filters if one.field is not pair[0].field)
        yield replace(plan, filters=others, contrast=tuple(pair)), []
    else:
        yield replace(plan, filters=tuple(filters)), []
        yield replace(plan, filters=tuple(filters)), [Show(pair[0].field)]


def _with_outputs(plan: Plan, outputs: list[Show | Entity], schema: Schema) -> Plan | None:
    is_list = not plan.aggregates
    if not any(isinstance(output, Show) or output.shown for output in outputs):
        if outputs or not (is_list or plan.measures):
            return None
        if is_list and Option.EVERY_COLUMN not in plan.options:
            outputs = [Entity(plan.root)]
    shown: list[Show] = []
    keys: list[Field] = []
    for output in outputs:
        if isinstance(output, Show):
            shown.append(output)
            continue
        if not output.shown and (is_list or output.table == plan.root):
            return None
        if output.shown:
            shown += map(
                Show, _introduction(output.table, schema, at_length=is_list and len(outputs) == 1)
            )
        if output.table == plan.root and not is_list and schema.identity(plan.root):
            return None  # groups of one row each
        keys += schema.identity(output.table)
    if not is_list and any(
        show.field.table == plan.root and show.field in schema.identity(plan.root)[-1:]
        for show in shown
        if len(schema.identity(plan.root)) == 1
    ):
        return None
    if is_list and any(show.grain for show in shown) and Option.DISTINCT not in plan.options:
        return None
    for show in shown:
        # Two customers may share a name.
        if (
            show.field.table != plan.root
            and show.field in schema.label(show.field.table)
            and show.field.role != Role.CATEGORY
        ):
            keys += schema.identity(show.field.table)
    grouped_by = () if is_list else tuple(dict.fromkeys(keys))
    return replace(plan, shown=tuple(dict.fromkeys(shown)), grouped_by=grouped_by)


def _introduction(table: str, schema: Schema, *, at_length: bool) -> list[Field]:
    """A row's name. An invoice has only a number, so a list of them also has dates and amounts."""
    label = schema.label(table)
    date = schema.main_date(table)
    if not at_length or label[0].role == Role.LABEL or not date:
        return label
    amounts = [field for field in schema.with_role(table, Role.AMOUNT) if len(field.tables) == 1]
    totals = [field for field in amounts if "#total" in field.concepts] or amounts
    return [*label, date, *totals[-1:]]


def _with_portion(plan: Plan) -> Iterator[Plan]:
    if plan.arithmetic not in SHARES:
        yield plan
        return
    if plan.shown:
        yield plan  # each group's share of the whole
    for portion in plan.filters:
        if portion.test != Test.DURING and portion.field.table in plan.routes.single:
            others = tuple(one for one in plan.filters if one is not portion)
            yield replace(plan, filters=others, portion=portion)
    for related in plan.related:
        yield replace(plan, portion=related)


def _with_order(plan: Plan, *, has_entity: bool) -> Plan | None:
    order = plan.order
    if not order:
        return plan
    key = order.key or next(iter(plan.measures), None)
    if not key:
        if order.top or not plan.shown:
            return None
        key = plan.shown[0].field
    if isinstance(key, Field) and plan.aggregates and Show(key) not in plan.shown:
        key = Measure(Function.MAX if order.descending else Function.MIN, key)
    limit = plan.limit or (1 if order.top else None)
    plan = replace(plan, order=replace(order, key=key), limit=limit)
    # A ranking of names is more telling with its figures. A question that lists its columns has
    # said what it wants.
    if has_entity and isinstance(key, Field) and limit and limit > 1:
        return replace(plan, shown=tuple(dict.fromkeys([*plan.shown, Show(key)])))
    if has_entity and isinstance(key, Measure) and not plan.measures:
        is_telling = limit != 1 or key.function != Function.COUNT
        return replace(plan, measures=(key,) if is_telling else ())
    return plan


def _has_sound_figures(plan: Plan) -> bool:
    is_one_row = bool(plan.aggregates) and not plan.shown
    if is_one_row and (plan.order or plan.limit or plan.thresholds):
        return False
    if plan.limit and not plan.order and (plan.aggregates or plan.filters):
        return False
    grouped_tables = {field.table for field in plan.grouped_by} - {plan.root}
    if any(measure.table in grouped_tables for measure in plan.aggregates):
        return False  # each group would count itself
    key = plan.order.key if plan.order else None
    measured = {measure.field for measure in plan.measures} - {None}
    if isinstance(key, Measure) and key not in plan.measures and key.field in measured:
        return False  # "ortalaması en yüksek" is not sorted by the sum
    measured = {measure.field for measure in plan.aggregates}
    return not any(show.field in measured and not show.grain for show in plan.shown)


def _has_sound_arithmetic(plan: Plan) -> bool:
    if (plan.arithmetic or plan.per or plan.contrast) and len(plan.measures) != 1:
        return False
    if plan.per and plan.per.table == plan.root and plan.measures[0].function != Function.SUM:
        return False
    if plan.arithmetic in TRENDS and (not plan.shown or plan.thresholds):
        return False
    if plan.contrast:
        is_joined = plan.contrast[0].field.table in plan.routes.single
        return is_joined and plan.arithmetic in (None, *_OF_TWO)
    if plan.arithmetic == Arithmetic.RUNNING:
        return any(show.grain for show in plan.shown)
    return plan.arithmetic not in _OF_TWO


def _has_sound_options(plan: Plan) -> bool:
    if plan.aggregates and plan.options & {Option.DISTINCT, Option.EVERY_COLUMN}:
        return False
    if Option.EVERY_COLUMN in plan.options and plan.shown:
        return False
    key = plan.order.key if plan.order else None
    if Option.DISTINCT in plan.options and isinstance(key, Field) and Show(key) not in plan.shown:
        return False  # engines refuse to sort different rows by what they do not show
    last_branches = [plan.routes.branch(one.field.table) for one in plan.filters[-2:]]
    if Option.EITHER in plan.options and (len(last_branches) < 2 or len(set(last_branches)) > 1):
        return False
    nested = [one.field for one in plan.filters if one.field.table not in plan.routes.single]
    return Option.BOTH not in plan.options or len(set(nested)) < len(nested)


_CHECKS = (_has_sound_figures, _has_sound_arithmetic, _has_sound_options)
