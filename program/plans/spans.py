"""What two dates of a row make: the time between them, and whether something was late."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from sorgu.plans.fields import Computed, Field, Role, made_of
from sorgu.retrievers.catalog import Kind
from sorgu.retrievers.profiles.formats import read_moment
from sorgu.sql.stored_forms import as_date, days_between, seconds_between

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
_DEADLINES = {"#due", "#planned", "#expected"}
_NEVER_AWAITED = {"#cancelled", "#deleted", "#updated", "#created"}
_MOST_DATES = 6
_MOST_ENDS = 3
_COMPARED_ROWS = 40
_NEARLY_ALL = 0.9


def computed_spans(
    fields: Sequence[Field], parent_dates: Sequence[Field], dialect: str
) -> Iterator[Computed]:
    """`parent_dates` are those of the rows that this table's refer to, as a receipt's order."""
    dates = [f for f in fields if f.role == Role.DATE and "#birth" not in f.concepts][:_MOST_DATES]
    pairs = [_in_order(one, other) for one, other in combinations(dates, 2)]
    pairs += [(start, end) for start in parent_dates[:_MOST_DATES] for end in dates[:_MOST_ENDS]]
    for start, end in pairs:
        if (start.concepts | end.concepts) & {"#deleted", "#updated"}:
            continue
        traits = {"from the first date"} if start in (dates[0], *parent_dates[:1]) else set()
        if start.table != end.table:
            traits.add("from a parent")
        traits |= {f"to {concept}" for concept in end.concepts & (_DEADLINES | _NEVER_AWAITED)}
        if _can_be_late(start, end) and (start.table == end.table or "#end" not in start.concepts):
            traits.add("from a deadline")
            yield from _lateness(start, end, dialect)
        yield from _lengths(start, end, frozenset(traits), dialect)
    for deadline in dates:
        if deadline.concepts & {"#due", "#end", "#valid"}:
            past = _condition([deadline], "past", f"{day_of(deadline, dialect)} < CURRENT_DATE")
            yield Computed(past, (f"passed {_title(deadline)}",))


def day_of(field: Field, dialect: str) -> str:
    assert field.column
    return as_date(field.sql, field.column, dialect)


def _lengths(start: Field, end: Field, traits: frozenset[str], dialect: str) -> Iterator[Computed]:
    lengths = {"day": days_between(day_of(start, dialect), day_of(end, dialect), dialect)}
    if all(f.column and f.column.profile.kind == Kind.TIMESTAMP for f in (start, end)):
        seconds = seconds_between(start.sql, end.sql, dialect)
        lengths = {"calendar day": lengths["day"]}
        lengths |= {unit: f"{seconds} / {length}.0" for unit, length in _SECONDS.items()}
    ends = ends_alone = f"{_title(start)} {_title(end)}"
    if "from a deadline" in traits:
        ends += " overdue"
    for unit, sql in lengths.items():
        names = [f"{unit} {ends}"]
        if unit == "day":
            names.append(f"duration {ends}")
        field = made_of([end, start], f"{unit.split()[-1]}s", sql, Role.SPAN)
        yield Computed(replace(field, traits=traits), tuple(names), ends)
        if unit == "day" and "from a deadline" in traits:  # "en çok geciken", "ortalama gecikme"
            yield Computed(
                replace(field, traits=traits | {"delay"}), (f"delay {ends_alone}",), ends_alone
            )


def _lateness(deadline: Field, done: Field, dialect: str) -> Iterator[Computed]:
    due, day, aside = day_of(deadline, dialect), day_of(done, dialect), _title(done)
    happened = f"{done.sql} IS NOT NULL" if done.has_nulls else ""
    for name, test in (("overdue", ">"), ("punctual", "<=")):
        field = _condition([done, deadline], name, f"{day} {test} {due}")
        yield Computed(replace(field, where=happened), (f"{name} {aside}",), aside)
    if done.has_nulls:
        field = _condition([done, deadline], "owed", f"{done.sql} IS NULL AND {due} < CURRENT_DATE")
        yield Computed(field, (f"passed {_title(deadline)}", "overdue"))


def _condition(dates: Sequence[Field], name: str, sql: str) -> Field:
    return replace(made_of(dates, name, sql, Role.CONDITION), traits=frozenset([name]))


def _can_be_late(start: Field, end: Field) -> bool:
    return bool(start.concepts & _DEADLINES) and not end.concepts & (_DEADLINES | _NEVER_AWAITED)


def _title(field: Field) -> str:
    assert field.column
    return (field.column.synonyms or (field.name,))[0]


def _in_order(one: Field, other: Field) -> tuple[Field, Field]:
    """The date that nearly always comes first; else the deadline; else the earlier column."""
    rows = [pair for pair in zip(_days(one), _days(other), strict=False) if all(pair)]
    for first, second, wins in (
        (one, other, sum(a <= b for a, b in rows)),
        (other, one, sum(b <= a for a, b in rows)),
    ):
        if rows and wins >= _NEARLY_ALL * len(rows):
            return first, second
    return (other, one) if _can_be_late(other, one) else (one, other)


@lru_cache(maxsize=64)
def _days(field: Field) -> list[str]:
    """The first cells of the pool, as texts that sort by time."""
    assert field.column
    form = field.column.profile.format
    cells = [str(cell or "") for cell in field.column.pool[:_COMPARED_ROWS]]
    return [str(read_moment(cell, form) or "") for cell in cells] if form else cells
