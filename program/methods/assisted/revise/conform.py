"""Bring a sketch to another shape: keep what fits it, and take what is lacking from the links."""

from sorgu.methods.assisted.revise.parts import Parts
from sorgu.methods.assisted.revise.sketch import AGGREGATES, COMPARISONS, COUNT, Filter, Sketch
from sorgu.sql.usage import Term

Shape = frozenset[str]

_LIMITS = range(2, 21)  # a number beyond these is seldom a LIMIT


def conform(old: Sketch, shape: Shape, parts: Parts) -> Sketch:
    functions = [name for name in AGGREGATES if name in shape]
    measured = [t.column for t in old.terms if t.function in AGGREGATES] + parts.roles["aggregated"]
    measures = [Term(measured[0], name) for name in functions]
    figures = list(parts.figures)
    size = COUNT if "count" in shape or not measures else measures[0]
    filters = []
    if "having" in shape:
        operators = _operators(shape) or ["eq"]
        bound = min(figures, key=_smallness, default=1.0)
        filters.append(Filter(size, operators[0], (bound,)))
        figures = [each for each in figures if each != bound]
    limit = 1 if "limit" in shape else None
    if limit and not _operators(shape) and (few := [n for n in figures if n in _LIMITS]):
        limit = int(few[0])
        figures.remove(few[0])
    if "where" in shape and "subquery" in shape and "avg" in shape and _operators(shape):
        filters.append(Filter(Term(measured[0]), _operators(shape)[0], ()))
        measures = [each for each in measures if each.function != "avg"]
    absent = {"not", "subquery"} <= shape
    if "where" in shape:
        filters += _comparisons(figures, shape, parts) + _texts(old, shape, parts, bool(filters))
    order = None
    if "order" in shape:
        plain = old.order if old.order and not old.order.function else None
        order = size if "sorts_groups" in shape else plain or Term(parts.roles["sorted"][0])
    outputs = _outputs(old, shape, measures, parts)
    keys = [term.column for term in outputs if not term.function] + parts.roles["grouped"]
    tables = parts.task.found.tables
    subject = outputs[0].column[0] if outputs[0].column else (old.tables or tables)[0]
    others = [name for name in (*tables, *parts.task.found.context) if name != subject]
    return Sketch(
        outputs,
        (subject,) if absent else tuple(tables),
        tuple(dict.fromkeys(filters)),
        next((name for name in ("intersect", "or") if name in shape), "and"),
        keys[0] if "group" in shape else None,
        order,
        "desc" in shape,
        limit,
        "distinct" in shape and not any(term.distinct for term in outputs),
        others[0] if absent and others else "",
    )


def _outputs(old: Sketch, shape: Shape, measures: list[Term], parts: Parts) -> tuple[Term, ...]:
    computed = []
    if "shows_count" in shape:
        counted = Term(parts.roles["counted"][0], "count", True)
        computed.append(counted if "distinct" in shape else COUNT)
    likely = sum(parts.task.links.selected[pair] > 0.4 for pair in parts.shown)
    width = 1 if "one" in shape else 2 if "two" in shape else max(3, likely)
    computed += measures[: max(0, width - len(computed) - ("shows_plain" in shape))]
    taken = {term.column for term in computed}
    own = [term.column for term in old.outputs if term.column and not term.function]
    if "shows_plain" in shape or not computed:
        # The model's own columns come first, where the links allow them.
        columns = sorted(parts.shown, key=lambda pair: pair not in own)
        plain = [Term(pair) for pair in columns if pair not in taken] or [Term(columns[0])]
        return (*plain[: max(1, width - len(computed))], *computed)
    more = [Term(pair, each.function) for pair in parts.roles["aggregated"] for each in measures]
    return tuple(dict.fromkeys(computed + more))[:width]


def _comparisons(figures: list[str | float], shape: Shape, parts: Parts) -> list[Filter]:
    operators = ["eq"] if "having" in shape else _operators(shape) or ["eq"]
    found = [holders[0] for each in figures if (holders := parts.holders(each))]
    if len(found) == 2 and type(figures[0]) is type(figures[1]):
        low, high = sorted(found, key=lambda each: each.constants)
        if "between" in shape:
            return [Filter(low.term, "between", low.constants + high.constants)]
        if len(operators) == 2:
            found = [high, low] if shape & {"or", "intersect"} else [low, high]
    return [f._replace(operator=operators[at % len(operators)]) for at, f in enumerate(found)]


def _texts(old: Sketch, shape: Shape, parts: Parts, filtered: bool) -> list[Filter]:
    """As many as the shape has room for beside the other filters, and any that are sure."""
    if "like" in shape and (own := [each for each in old.filters if each.operator == "like"]):
        return own
    room = 1 + bool(shape & {"and", "or", "intersect"}) - len(parts.figures) * (not filtered)
    room -= "subquery" in shape
    sure = {value.value for value in parts.task.values(0.5)}
    found = [
        each[0] for at, each in enumerate(parts.texts) if at < room or each[0].constants[0] in sure
    ]
    if found and "like" in shape and parts.task.names:
        found[:1] = parts.holders(f"%{parts.task.names[0]}%", "like")[:1]
    elif found and "not" in shape and "subquery" not in shape:
        found[-1] = found[-1]._replace(operator="neq")
    return found


def _operators(shape: Shape) -> list[str]:
    return [name for name in ("gt", "gte", "lt") if COMPARISONS[name] in shape]


def _smallness(figure: str | float) -> float:
    return figure if isinstance(figure, float) else float("inf")
