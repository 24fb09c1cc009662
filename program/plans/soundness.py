"""Which parts can be in a plan, and which whole plans make sense."""

import re
from collections import Counter

from sorgu.plans.fields import Field, Role
from sorgu.plans.plan import (
    OF_TWO,
    SHARES,
    TRENDS,
    Arithmetic,
    Entity,
    Factor,
    Filter,
    Function,
    Measure,
    Option,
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
from sorgu.plans.routes import Routes
from sorgu.plans.schema import Schema

_SMALL_COUNT = 100
_ADDING = (Function.SUM, Function.AVG, Function.METRIC)
_EXTREMES = (Function.MAX, Function.MIN)


def fits_root(part: Part, routes: Routes) -> bool:
    """Whether a plan with this root can have the part, and count no row twice."""
    tables = tables_of(part)
    if isinstance(part, Related):
        return part.table in routes.paths and part.table not in routes.single
    if isinstance(part, Filter | Waiver):
        return set(tables) <= routes.paths.keys() and len(set(map(routes.branch, tables))) <= 1
    if isinstance(part, Entity) and part.shown and part.table in routes.linked:
        return True
    measure = measure_of(part)
    added = measure.field if measure and measure.function == Function.SUM else None
    if added and added.is_term:
        return False  # the metric itself is that sum
    if added and added.role == Role.NUMBER and added.concepts & {"#rate", "#percent"}:
        return False
    if measure and measure.function in _ADDING and tables[0] != routes.root:
        return False
    return routes.single.issuperset(tables)


def fits_kind(part: Part, root: str, schema: Schema, *, adds_up: bool) -> bool:
    """Whether the part can be in a plan that adds rows up, or else in one that lists them."""
    if not adds_up:
        return not measure_of(part) and not isinstance(part, Arithmetic | Per | Factor)
    if isinstance(part, Entity):
        return part.table != root or not schema.identity(root)
    if isinstance(part, Show):
        return not tells_rows_apart(part.field, root, schema)
    return part not in (Option.DISTINCT, Option.EVERY_COLUMN)


def tells_rows_apart(field: Field, table: str, schema: Schema) -> bool:
    return field.table == table and ("unique" in field.traits or [field] == schema.identity(table))


def is_sound(plan: Plan, schema: Schema) -> bool:
    if any(_exceeds_all_rows(threshold, plan.root, schema) for threshold in plan.thresholds):
        return False
    if plan.options & {Option.UNDER, Option.OVER} and not _has_a_reporting_line(plan, schema):
        return False
    blank = {one.field for one in plan.filters if one.test == Test.FILLED and one.negated}
    tested = {one.field for one in plan.filters if one.test != Test.FILLED and not one.negated}
    if blank & tested and Option.EITHER not in plan.options:
        return False
    if any(measure.field in plan.waived for measure in plan.aggregates):
        return False  # "ciroya değil adede göre"
    return _has_sound_figures(plan) and _has_sound_arithmetic(plan) and _has_sound_options(plan)


def _has_a_reporting_line(plan: Plan, schema: Schema) -> bool:
    names_one = any(one.field in schema.label(plan.root) for one in plan.filters)
    return names_one and bool(schema.key_to_itself(plan.root)) and Option.EITHER not in plan.options


def _exceeds_all_rows(threshold: Threshold, root: str, schema: Schema) -> bool:
    """No group has 5,000 rows of a table of 80, so that number is about something else."""
    rows, number = schema.catalog[root].row_count, next(iter(threshold.values), 0)
    if not rows or threshold.measure.function != Function.COUNT:
        return False
    return isinstance(number, int | float) and number > max(rows, _SMALL_COUNT)


def _has_sound_figures(plan: Plan) -> bool:
    is_one_row = bool(plan.aggregates) and not plan.shown
    if is_one_row and (plan.order or plan.limit or (plan.thresholds and not plan.counts_groups)):
        return False
    if plan.factor and (len(plan.measures) != 1 or plan.arithmetic):
        return False
    sums = [_formula(m) for m in plan.measures if m.field and not m.field.where]
    if len(set(sums)) < len(sums):
        return False
    functions = Counter(m.field for m in plan.measures if m.function in _ADDING)
    if any(field and field.role == Role.SPAN and count > 1 for field, count in functions.items()):
        return False
    if plan.arithmetic in SHARES and not all(map(_has_parts, plan.measures)):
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
    if any(one.field in measured and one.against in _EXTREMES for one in plan.filters):
        return False  # "ortalama süresi en uzun" ranks the averages
    return not any(show.field in measured and not show.grain for show in plan.shown)


def _formula(measure: Measure) -> str:
    """The same for a sum and for a metric that is only that sum."""
    assert measure.field
    function = "" if measure.function == Function.METRIC else measure.function.name
    return re.sub(r"[() ]|DISTINCT", "", function + measure.field.sql)


def _has_parts(measure: Measure) -> bool:
    """Nothing is a share of an average, of a ratio or of a length of time."""
    field = measure.field
    if not field or measure.function == Function.COUNT:
        return True
    if measure.function == Function.METRIC:
        return not field.is_ratio and "AVG" not in field.traits
    return measure.function == Function.SUM and field.role != Role.SPAN


def _has_sound_arithmetic(plan: Plan) -> bool:
    if (plan.arithmetic or plan.per or plan.contrast) and len(plan.measures) != 1:
        return False
    if plan.per and plan.per.table == plan.root and plan.measures[0].function != Function.SUM:
        return False
    if plan.arithmetic in TRENDS and (not plan.shown or plan.thresholds):
        return False
    if plan.contrast:
        is_joined = plan.contrast[0].field.table in plan.routes.single
        return is_joined and plan.arithmetic in (None, *OF_TWO)
    if plan.arithmetic == Arithmetic.RUNNING:
        return any(show.grain for show in plan.shown)
    return plan.arithmetic not in OF_TWO


def _has_sound_options(plan: Plan) -> bool:
    if plan.aggregates and plan.options & {Option.DISTINCT, Option.EVERY_COLUMN}:
        return False
    if plan.both and any(show.field.role == Role.AMOUNT for show in plan.shown):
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
    return Option.BOTH not in plan.options or bool(plan.both) or len(set(nested)) < len(nested)
