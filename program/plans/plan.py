"""A query plan, and the parts that it is made of."""

from dataclasses import dataclass
from enum import StrEnum

from sorgu.plans.fields import Field
from sorgu.plans.routes import Routes
from sorgu.sql.stored_forms import Grain


class Test(StrEnum):
    IN = "in"
    EQUAL = "="
    ABOVE = ">"
    AT_LEAST = ">="
    BELOW = "<"
    AT_MOST = "<="
    BETWEEN = "between"
    LIKE = "like"
    FILLED = "filled"
    DURING = "during"  # the values are the first day, and the day after the last
    HOLDS = "holds"  # the field is a condition itself


class Function(StrEnum):
    COUNT = "COUNT"
    SUM = "SUM"
    AVG = "AVG"
    MAX = "MAX"
    MIN = "MIN"
    METRIC = "metric"  # the field is an aggregate itself


@dataclass(frozen=True)
class Measure:
    """Without a field, it counts the rows of `table`, or else the plan's own."""

    function: Function
    field: Field | None = None
    table: str = ""


@dataclass(frozen=True)
class Filter:
    """With `against`, the field is compared with another, or with that aggregate of its table."""

    field: Field
    test: Test
    values: tuple[object, ...] = ()
    negated: bool = False
    against: Function | Field | None = None


@dataclass(frozen=True)
class Threshold:
    """A test of each group's measure, by `values` or by a field that the group has one of."""

    measure: Measure
    test: Test
    values: tuple[object, ...] = ()
    against: Field | None = None


@dataclass(frozen=True)
class Related:
    """Keeps the rows that have some row of `table`, or those that have none."""

    table: str
    absent: bool = False


@dataclass(frozen=True)
class Show:
    """A column of the result. Beside a measure, it is also a grouping."""

    field: Field
    grain: Grain | None = None


@dataclass(frozen=True)
class Entity:
    """The rows of a table, each told apart by its key and shown by its name."""

    table: str
    shown: bool = True


@dataclass(frozen=True)
class Order:
    """Without a key, it is by the first measure or column. `top` keeps only the first rows."""

    key: Measure | Field | None
    descending: bool
    top: bool = False


@dataclass(frozen=True)
class Limit:
    rows: int


@dataclass(frozen=True)
class Per:
    """Divides the measure by the number of different rows of `table`."""

    table: str


@dataclass(frozen=True)
class Factor:
    """Multiplies the measure: a commission of 5%, or a fraction that is asked for in percent."""

    by: float


@dataclass(frozen=True)
class Waiver:
    """The question says that this field must leave no row out: "iptaller dahil"."""

    field: Field | None


class Arithmetic(StrEnum):
    SHARE = "share"
    PERCENT = "percent"
    DIFFERENCE = "difference"
    GROWTH = "growth"
    RATIO = "ratio"
    ROSE = "rose"  # the difference, of only the groups where it is positive
    FELL = "fell"
    RUNNING = "running"


SHARES = (Arithmetic.SHARE, Arithmetic.PERCENT)
TRENDS = {Arithmetic.ROSE: ">", Arithmetic.FELL: "<"}
OF_TWO = (Arithmetic.DIFFERENCE, Arithmetic.GROWTH, Arithmetic.RATIO, *TRENDS)


class Option(StrEnum):
    DISTINCT = "distinct"
    EITHER = "either"  # the last two filters are alternatives
    BOTH = "both"  # each value of one field needs a related row of its own
    UNDER = "under"  # the named person is the manager of the rows that are wanted
    OVER = "over"  # the named person's manager is wanted
    EVERY_COLUMN = "every column"


Part = (Measure | Filter | Threshold | Related | Show | Entity | Order | Limit | Per | Waiver) | (
    Factor | Arithmetic | Option
)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A query over the rows of one root table.

    Only tables that hold one row for each of the root's are joined, and only the root's numbers
    are added up, so no row is counted twice. Other tables are tested in subqueries.
    """

    routes: Routes
    shown: tuple[Show, ...] = ()
    grouped_by: tuple[Field, ...] = ()  # keys that tell groups apart without being shown
    measures: tuple[Measure, ...] = ()
    filters: tuple[Filter, ...] = ()
    related: tuple[Related, ...] = ()
    thresholds: tuple[Threshold, ...] = ()
    order: Order | None = None
    limit: int | None = None
    within: tuple[Show, ...] = ()  # the limit holds for each group of these
    per: Per | None = None
    factor: float | None = None
    arithmetic: Arithmetic | None = None
    portion: Filter | Related | None = None  # the rows whose share is asked
    contrast: tuple[
        Filter, ...
    ] = ()  # the rows that are compared, then those they are held against
    both: tuple[Filter, ...] = ()  # each group must have some row for each of these
    options: frozenset[Option] = frozenset()
    waived: frozenset[Field] = frozenset()
    is_explained: bool = False  # it shows what it is sorted by, unasked
    is_introduced: bool = False  # it shows its rows' names, which the question did not ask for

    @property
    def root(self) -> str:
        return self.routes.root

    @property
    def counts_groups(self) -> bool:
        """Whether it asks how many customers, say, pass the thresholds."""
        if not self.thresholds or self.shown or len(self.measures) != 1:
            return False
        [measure] = self.measures
        is_plain = not (self.arithmetic or self.per or self.contrast or self.factor)
        return is_plain and measure.function == Function.COUNT and bool(tables_of(measure))

    @property
    def aggregates(self) -> list[Measure]:
        """Every measure that is shown, tested or sorted by."""
        measures = [*self.measures, *(threshold.measure for threshold in self.thresholds)]
        if self.order and isinstance(self.order.key, Measure):
            measures.append(self.order.key)
        return measures


def tables_of(part: Part) -> tuple[str, ...]:
    """The tables that a query with this part must read."""
    field = field_of(part)
    other = part.against if isinstance(part, Filter | Threshold) else None
    if field:
        return field.tables + (other.tables if isinstance(other, Field) else ())
    if isinstance(part, Threshold):
        return tables_of(part.measure)
    if isinstance(part, Order) and isinstance(part.key, Measure):
        return tables_of(part.key)
    if isinstance(part, Measure | Related | Entity | Per) and part.table:
        return (part.table,)
    return ()


def field_of(part: Part) -> Field | None:
    if isinstance(part, Measure | Filter | Show | Waiver):
        return part.field
    if isinstance(part, Threshold):
        return part.measure.field
    if isinstance(part, Order):
        return part.key.field if isinstance(part.key, Measure) else part.key
    return None


def measure_of(part: Part) -> Measure | None:
    if isinstance(part, Threshold):
        return part.measure
    if isinstance(part, Order) and isinstance(part.key, Measure):
        return part.key
    return part if isinstance(part, Measure) else None
