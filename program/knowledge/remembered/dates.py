"""Move a query's dates to another period or another day, or refuse to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta
from sqlglot import exp

from sorgu.knowledge.remembered.date_filters import (
    LOWER,
    MONTH_OR_YEAR,
    ONE_DAY,
    UPPER,
    YEAR,
    Filter,
    date_filters,
    day_of,
    may_be_a_date,
)
from sorgu.knowledge.remembered.literals import Constant, Edit
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.periods import Period
from sorgu.retrievers.language.text import fold
from sorgu.sql.names import physical_tables, stored
from sorgu.sql.parse import write_query


class DoubtError(Exception):
    """The query may not be right for the new question, so it can only serve as an example."""


@dataclass(frozen=True, kw_only=True)
class Move:
    old: Period
    new: Period
    was_to_date: bool  # it ran up to the day on which it was asked
    is_to_date: bool

    @property
    def changes(self) -> bool:
        return (self.old.start, self.old.end) != (self.new.start, self.new.end)


def date_edits(
    constants: Sequence[Constant], moves: Sequence[Move], then: date, today: date, dialect: str
) -> list[Edit]:
    """The edits that make a query of the day `then` right `today`, for the periods in `moves`."""
    edits: list[Edit] = []
    placed = {id(bound) for bound in period_bounds(constants, moves)}
    is_moving = any(move.changes for move in moves)
    filters = list(date_filters(constants))
    for move in moves:
        if move.changes:
            matched = [test for test in filters if _tests_for(test, move)]
            _check_movable(move, matched, constants)
            edits += [edit for test in matched for edit in _moved(test, move, dialect)]
    if len(dict(edits)) < len(edits):  # two periods were the same, and now are not
        raise DoubtError
    for constant in constants:
        if id(constant) in placed or not may_be_a_date(constant):
            continue
        # On the first of a month, that day may have stood for the month's start instead.
        if day_of(constant) == then and not moves and then.day != 1:
            edits.append(_with_day(constant, today))
        elif is_moving or not _holds(constant, moves, then, today):
            raise DoubtError
    return edits


def period_bounds(constants: Sequence[Constant], moves: Sequence[Move]) -> list[Constant]:
    """The constants that stand for the question's periods."""
    tests = [
        test for test in date_filters(constants) if any(_tests_for(test, move) for move in moves)
    ]
    return [bound for test in tests for bound in test.bounds]


def is_tied_to_a_period(query: exp.Query, catalog: Catalog) -> bool:
    """Whether it reads one month's table, or has a year in some name."""
    tables = [stored(node, catalog) for node in physical_tables(query)]
    names = [node.name for node in query.find_all(exp.Identifier)]
    return any(table and table.family for table in tables) or any(map(YEAR.search, names))


def _holds(constant: Constant, moves: Sequence[Move], then: date, today: date) -> bool:
    """Whether a date that no period accounts for is still right. It may have counted from then."""
    year, day = YEAR.search(constant.text), day_of(constant)
    if ":" in constant.text and not day:  # it may have counted from that hour
        return False
    if then == today or day == then:
        return then == today
    is_edge = day is None or 1 in (day.day, (day + ONE_DAY).day)
    if year and is_edge and any(year[1] in move.old.words for move in moves):
        return True
    is_lone_year = year is not None and constant.text == year[1]
    return is_lone_year and then.year == today.year


def _check_movable(move: Move, matched: Sequence[Filter], constants: Sequence[Constant]) -> None:
    old, new = move.old, move.new
    same_ends = (old.start is None, old.end is None) == (new.start is None, new.end is None)
    if not (matched and same_ends and (new.sure or fold(new.words) == fold(old.words))):
        raise DoubtError
    # A daily or monthly average divides by the period's length.
    outdated = _lengths(old) - _lengths(new)
    for constant in constants:
        is_arithmetic = not constant.comparison and constant.node.find_ancestor(exp.Div, exp.Mul)
        if is_arithmetic and constant.node.is_number and float(constant.text) in outdated:
            raise DoubtError


def _lengths(period: Period) -> set[int]:
    if not (period.start and period.end):
        return set()
    days = (period.end - period.start).days
    return {days, days - 1, round(days / 7), round(days / 30.4)} - {0, 1}


def _tests_for(test: Filter, move: Move) -> bool:
    start, end = move.old.start, move.old.end
    if (test.start, test.end) == (start, end):
        return True
    # "Bu ay" runs to today, but its query may leave the end open or take the whole month.
    if not (move.was_to_date and start and end and test.start == start):
        return False
    lengths = [relativedelta(weeks=1), *(relativedelta(months=n) for n in (1, 3, 12))]
    return test.end is None or any(test.end == start + length > end for length in lengths)


def _moved(test: Filter, move: Move, dialect: str) -> Iterator[Edit]:
    start, end = move.new.start, move.new.end
    is_same_phrase = move.is_to_date and fold(move.new.words) == fold(move.old.words)
    if start and test.start and test.end and test.end != move.old.end and is_same_phrase:
        end = start + relativedelta(test.end, test.start)
    for bound in test.bounds:
        if bound.comparison in LOWER and start:
            span, text = _with_day(bound, start if bound.comparison == ">=" else start - ONE_DAY)
            if test.end is None and end and not move.is_to_date:
                text += _upper_bound(bound, end, dialect)
            yield span, text
        elif bound.comparison in UPPER and end:
            yield _with_day(bound, end if bound.comparison == "<" else end - ONE_DAY)
        elif start and end:
            yield _with_whole_unit(bound, start, end, is_same_phrase=is_same_phrase)


def _with_whole_unit(bound: Constant, start: date, end: date, *, is_same_phrase: bool) -> Edit:
    """A test such as month = '2026-01' can name only another whole month."""
    if day_of(bound):
        if end - start != ONE_DAY:
            raise DoubtError
        return _with_day(bound, start)
    written = MONTH_OR_YEAR.fullmatch(bound.text)
    if not written:
        raise DoubtError
    first = start.replace(day=1) if written[3] else date(start.year, 1, 1)
    last = first + relativedelta(months=1 if written[3] else 12)
    if start != first or end > last or (end < last and not is_same_phrase):
        raise DoubtError
    month = f"{written[2]}{start:%m}" if written[3] else ""
    return _edit(bound, f"{start:%Y}{month}{written['rest'] or ''}")


def _upper_bound(lower: Constant, end: date, dialect: str) -> str:
    """The test that closes an open range, to follow the constant that opens it."""
    predicate = lower.predicate
    is_last = predicate and predicate.args.get("expression") is lower.node
    if not (predicate and is_last and lower.subject):
        raise DoubtError
    if not isinstance(predicate.parent, exp.And | exp.Where | exp.Join | exp.If | exp.Paren):
        raise DoubtError
    return f" AND {write_query(lower.subject, dialect)} < {_with_day(lower, end)[1]}"


def _with_day(constant: Constant, day: date) -> Edit:
    written = day.isoformat() if "-" in constant.text else f"{day:%Y%m%d}"
    return _edit(constant, written + constant.text[len(written) :])


def _edit(constant: Constant, text: str) -> Edit:
    return constant.span, f"'{text}'" if constant.is_string else text
