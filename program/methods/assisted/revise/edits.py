"""The sketches that are one edit away from another."""

from collections.abc import Iterator
from typing import TypeVar

from sorgu.methods.assisted.revise.parts import Parts
from sorgu.methods.assisted.revise.sketch import AGGREGATES, COUNT, Filter, Sketch
from sorgu.sql.usage import Term

Item = TypeVar("Item")

_ORDERINGS = ("eq", "gt", "gte", "lt", "lte")
_POSSIBLE = 0.08  # an operation less likely than this is not tried


def edits(old: Sketch, parts: Parts) -> Iterator[Sketch]:
    for outputs in _outputs(old, parts):
        yield old._replace(outputs=outputs)
        if Term(old.group) in old.outputs and outputs[0].column and not outputs[0].function:
            yield old._replace(outputs=outputs, group=outputs[0].column)
    yield from (old._replace(filters=filters) for filters in _filters(old, parts))
    if len(old.where) > 1:
        yield from (old._replace(connective=name) for name in ("and", "or", "intersect"))
    if not old.group:
        yield old._replace(distinct=not old.distinct)
    yield from _groups(old, parts)
    yield from _orders(old, parts)
    yield from _tables(old, parts)


def _outputs(old: Sketch, parts: Parts) -> Iterator[tuple[Term, ...]]:
    shown = [Term(pair) for pair in parts.shown]
    measured = parts.roles["aggregated"][:2]
    measures = [Term(pair, name) for name in _functions(parts) for pair in measured]
    for at, term in enumerate(old.outputs):
        others = _rivals(term, parts) if term.function else shown
        yield from _replaced(old.outputs, at, others)
        if len(old.outputs) > 1:
            yield old.outputs[:at] + old.outputs[at + 1 :]
    for term in (*shown[:4], *measures, *[COUNT] * bool(old.group)):
        if term not in old.outputs:
            yield (*old.outputs, term)


def _rivals(term: Term, parts: Parts) -> list[Term]:
    """Other aggregates for the same place."""
    measured = parts.roles["aggregated"]
    if term.function == "count":
        distinct = [Term(pair, "count", True) for pair in parts.roles["counted"][:2]]
        return [COUNT, *distinct, Term(measured[0], "sum")]
    others = [term._replace(function=name) for name in _functions(parts)]
    return [COUNT, *others, *(term._replace(column=pair) for pair in measured)]


def _functions(parts: Parts) -> list[str]:
    return [name for name in AGGREGATES if parts.task.links.operations[name] > _POSSIBLE]


def _filters(old: Sketch, parts: Parts) -> Iterator[tuple[Filter, ...]]:
    used = {constant for each in old.filters for constant in each.constants}
    for at, each in enumerate(old.filters):
        yield old.filters[:at] + old.filters[at + 1 :]
        yield from _replaced(old.filters, at, _other_filters(each, parts))
    for readings in parts.texts:
        if used.isdisjoint(reading.constants[0] for reading in readings):
            yield (*old.filters, readings[0])
    for figure in parts.figures:
        for holder in parts.holders(figure)[:1] if figure not in used else ():
            yield from ((*old.filters, holder._replace(operator=o)) for o in ("eq", "gt", "lt"))


def _other_filters(own: Filter, parts: Parts) -> list[Filter]:
    if not own.constants:
        return [own._replace(term=Term(pair)) for pair in parts.roles["aggregated"]]
    first = own.constants[0]
    if isinstance(first, float) or first in parts.figures:
        terms = [holder.term for holder in parts.holders(first)]
        found = [
            own._replace(term=t) for t in (_rivals(own.term, parts) if own.term.function else terms)
        ]
        return found + [own._replace(operator=o) for o in _ORDERINGS if len(own.constants) == 1]
    if own.operator == "like":
        return parts.holders(first, "like")
    same = [each for each in parts.texts if any(f.constants == own.constants for f in each)]
    readings = same[0] if same else [each[0] for each in parts.texts] + parts.holders(first)
    found = [reading._replace(operator=own.operator) for reading in readings]
    return [*found, own._replace(operator="neq" if own.operator == "eq" else "eq")]


def _groups(old: Sketch, parts: Parts) -> Iterator[Sketch]:
    if old.group:
        shown = [term.column for term in old.outputs if term.column and not term.function]
        keys = [*shown, *(parts.identity(table) for table, _ in shown), *parts.roles["grouped"][:2]]
        yield from (old._replace(group=key) for key in keys if key)


def _orders(old: Sketch, parts: Parts) -> Iterator[Sketch]:
    plain = [Term(pair) for pair in parts.roles["sorted"]]
    if not old.order:
        expected = parts.task.links.operations
        limit = 1 if expected["limit"] > expected["order"] / 2 else None
        descending = expected["desc"] > expected["asc"]
        yield old._replace(
            order=COUNT if old.group else plain[0], descending=descending, limit=limit
        )
        return
    yield old._replace(order=None, descending=False, limit=None)
    yield old._replace(descending=not old.descending)
    yield old._replace(limit=None if old.limit else 1)
    for term in _rivals(old.order, parts) if old.order.function else plain:
        yield old._replace(order=term)
    if old.order.function and not any(term.function for term in old.outputs):
        yield old._replace(order=plain[0], group=None)


def _tables(old: Sketch, parts: Parts) -> Iterator[Sketch]:
    likely = [name for name, chance in parts.task.table_chances.items() if chance > _POSSIBLE][:4]
    for at in range(len(old.tables)):
        yield old._replace(tables=old.tables[:at] + old.tables[at + 1 :])
    for name in likely:
        yield old._replace(absent=name) if old.absent else old._replace(tables=(*old.tables, name))
        if not any(term.column for term in old.terms):
            yield old._replace(tables=(name,), absent=old.absent and old.tables[0])


def _replaced(items: tuple[Item, ...], at: int, others: list[Item]) -> Iterator[tuple[Item, ...]]:
    return ((*items[:at], other, *items[at + 1 :]) for other in others if other not in items)
