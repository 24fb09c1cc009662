"""What a plan shows and how it is sorted, with the columns that help a reader unasked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sorgu.plans.fields import NUMERIC, Field, Role
from sorgu.plans.plan import (
    Entity,
    Function,
    Measure,
    Option,
    Plan,
    Show,
)
from sorgu.plans.reading import Piece
from sorgu.plans.schema import Schema
from sorgu.plans.soundness import tells_rows_apart


def with_outputs(plan: Plan, outputs: list[Show | Entity], schema: Schema) -> Plan | None:
    is_list = not plan.aggregates and not plan.both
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
    if not is_list and any(tells_rows_apart(show.field, plan.root, schema) for show in shown):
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


def with_order(plan: Plan, *, has_entity: bool) -> Plan | None:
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


def with_variants(plan: Plan, pieces: Sequence[Piece], schema: Schema) -> Iterator[Plan]:
    """The top of each group, for "her şubenin en iyi ürünü"; and a list with its rows' names."""
    yield plan
    each = [p.part for p in pieces if p.has("grouped by each") or p.has("grouped by by")]
    if each and plan.order and plan.order.top:
        labels = [f for part in each if isinstance(part, Entity) for f in schema.label(part.table)]
        within = tuple(show for show in plan.shown if show in each or show.field in labels)
        if 0 < len(within) < len(plan.shown) and not plan.arithmetic:
            yield replace(plan, within=within)
    key = plan.order.key if plan.order and plan.limit else None
    if isinstance(key, Field) and not plan.options and Show(key) not in plan.shown:
        yield replace(plan, shown=(*plan.shown, Show(key)), is_explained=True)
    elif isinstance(key, Measure) and not plan.measures:
        yield replace(plan, measures=(key,), is_explained=True)
    elif plan.shown and not (plan.aggregates or plan.options or plan.both):
        joined = (one for one in plan.filters if plan.routes.single.issuperset(one.field.tables))
        tested = [Show(one.field) for one in joined if one.field.role in NUMERIC]
        if not set(tested) <= set(plan.shown):
            yield replace(plan, shown=(*dict.fromkeys([*plan.shown, *tested]),), is_explained=True)
    label = tuple(map(Show, schema.label(plan.root)))
    is_plain_list = plan.shown and not (plan.aggregates or plan.options or plan.both)
    if is_plain_list and not set(label) & set(plan.shown):
        yield replace(plan, shown=(*label, *plan.shown), is_introduced=True)
