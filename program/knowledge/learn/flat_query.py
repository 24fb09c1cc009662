"""A SELECT with its plain subqueries folded in, so that a formula stands on stored columns."""

from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from sorgu.knowledge.fragments import column_node
from sorgu.knowledge.learn.draft import Draft, Fields
from sorgu.knowledge.learn.reports import (
    Report,
    holds_codes,
    is_date,
    lacks_argument,
    names_year,
)
from sorgu.knowledge.rules import is_lookup
from sorgu.knowledge.scopes import (
    Origin,
    Read,
    column_of,
    conditions,
    is_outer_joined,
    origin,
    projection,
    reads,
    sources,
)
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.shared import Shared
from sorgu.sql.names import identifier_node
from sorgu.sql.parse import write_query

_ORIGIN = "origin"  # the key under which a column's node remembers where it is stored


class _NotFlatError(Exception):
    """A formula rests on a window, a grouped subquery or something else that cannot be folded."""


@dataclass
class FlatQuery:
    report: Report
    outputs: list[tuple[str, exp.Expr]] = field(default_factory=list)
    filters: list[exp.Expr] = field(default_factory=list)  # no joins, rules or parameters
    facts: list[Read] = field(default_factory=list)  # the tables whose rows it counts
    ruled: list[Read] = field(default_factory=list)  # those joined for the sake of a rule
    has_parameters: bool = False

    def is_general(self, formula: exp.Expr) -> bool:
        """Whether a formula would hold in another year, and reads each of its tables once."""
        used = self._reads(formula)
        tables = {read.table.name for read in used}
        return bool(used) and len(tables) == len(used) and not names_year(formula)

    def definition(self, formula: exp.Expr) -> Fields:
        """The fields of a metric that computes `formula` over this query's rows."""
        used = self._reads(formula)
        where = [self._written(condition, used) for condition in self.filters]
        return {
            "tables": list(dict.fromkeys(read.table.name for read in used)),
            "sql": self._written(formula, used),
            "where": " AND ".join(dict.fromkeys(where)),
        }

    def _reads(self, formula: exp.Expr) -> list[Read]:
        used = [read for read, _ in _origins(formula)] or list(self.facts)
        used += [read for condition in self.filters for read, _ in _origins(condition)]
        used = list(dict.fromkeys(used + self.ruled))
        targets = {
            key.target for read in used for key in read.table.keys if key.target != key.table
        }
        return sorted(used, key=lambda read: read.table.name in targets)  # the rows added up first

    def _written(self, node: exp.Expr, used: list[Read]) -> str:
        dialect = self.report.dialect

        def named(part: exp.Expr) -> exp.Expr:
            if not isinstance(part, exp.Column):
                return part
            read, name = _origin_of(part)
            if sum(1 for other in used if other.table.column(name)) > 1:
                return column_node(read.table, name, dialect)
            return exp.Column(this=identifier_node(name, dialect))

        sql = write_query(node.transform(named), dialect, comments=False)
        return f"({sql})" if isinstance(node, exp.Or) else sql


def flatten(report: Report, scope: Scope, draft: Draft) -> FlatQuery | None:
    query = FlatQuery(report)
    try:
        _gather_filters(query, scope, draft)
    except _NotFlatError:
        return None
    for selected in scope.expression.expressions:
        formula = selected.unalias()
        while isinstance(formula, exp.Round):
            formula = formula.this
        try:
            query.outputs.append((selected.alias, _folded(formula, scope, report)))
        except _NotFlatError:
            continue
    return query


def is_aggregate(node: exp.Expr) -> bool:
    # sqlglot does not know SQLite's TOTAL.
    is_total = isinstance(node, exp.Anonymous) and node.name.upper() == "TOTAL"
    return is_total or isinstance(node, exp.AggFunc | exp.Filter)


def is_summary(formula: exp.Expr) -> bool:
    """Whether the formula has aggregates, and no column outside them."""
    outside = list(formula.walk(prune=is_aggregate))
    return any(map(is_aggregate, outside)) and not any(isinstance(n, exp.Column) for n in outside)


def _gather_filters(query: FlatQuery, scope: Scope, draft: Draft) -> None:
    report = query.report
    for source in sources(scope).values():
        if isinstance(source, Scope) and _is_plain(source):
            _gather_filters(query, source, draft)
    query.facts += [
        r for r in reads(scope, report.catalog) if not is_lookup(r, scope, report.catalog)
    ]
    for part in conditions(scope):
        if isinstance(part, exp.EQ) and all(
            isinstance(s, exp.Column) for s in part.iter_expressions()
        ):
            continue  # a join
        condition = _folded(part, scope, report)
        found = _origins(condition)
        test = report.code_test(part, scope)
        rule = (
            draft.entries.get(("tables", test.read.table.name, "rules", test.sql)) if test else None
        )
        if test and rule:
            if not rule.get("except_lookups") and not _is_dimension(test.read, draft, test.sql):
                query.ruled.append(test.read)
        elif test and _is_dimension(test.read, draft, test.sql):
            continue
        elif not test and _is_parameter(condition, found):
            query.has_parameters = True
        elif found and not any(is_outer_joined(read, scope) for read, _ in found):
            query.filters.append(condition)


def _is_dimension(read: Read, draft: Draft, test: str) -> bool:
    """Whether a test is part of a join to this table, as where one table holds many code lists."""
    joins = [path[3] for path in draft.entries if path[2:3] == ("joins",)]
    return any(f"{read.table.local}.{test}" in join for join in joins)


def _is_parameter(condition: exp.Expr, found: list[Origin]) -> bool:
    """Whether a condition picks one run's period or record."""
    if lacks_argument(condition) or (found and names_year(condition)):
        return True
    if len(found) != 1:
        return False
    column = column_of(found[0])
    compares_with_zero = [literal.name for literal in condition.find_all(exp.Literal)] == ["0"]
    return is_date(column) or not (holds_codes(column) or compares_with_zero)


def _folded(node: exp.Expr, scope: Scope, report: Report) -> exp.Expr:
    if node.find(exp.Window, exp.Select):
        raise _NotFlatError

    def fold_in(part: exp.Expr) -> exp.Expr:
        if not isinstance(part, exp.Column):
            return part
        for alias, source in sources(scope).items():
            if isinstance(source, Scope) and fold(part.table) in ("", alias):
                inner = projection(source, part.name)
                if inner is not None and not _is_plain(source):
                    raise _NotFlatError
                if inner is not None:
                    folded = _folded(inner, source, report)
                    is_operand = isinstance(part.parent, exp.Binary | exp.Unary)
                    return (
                        exp.paren(folded)
                        if is_operand and isinstance(folded, exp.Binary)
                        else folded
                    )
        found = origin(part, scope, report.catalog)
        if not found:
            raise _NotFlatError
        part.meta[_ORIGIN] = _Stored(found)
        return part

    return node.transform(fold_in)


def _is_plain(scope: Scope) -> bool:
    """Whether a subquery gives one row for each row that it reads."""
    select = scope.expression
    if not isinstance(select, exp.Select) or any(map(is_aggregate, select.walk())):
        return False
    return not any(select.args.get(clause) for clause in ("group", "limit", "distinct"))


class _Stored(Shared):
    """sqlglot copies a node's notes deeply, which would copy the whole table each time."""

    def __init__(self, found: Origin) -> None:
        self.origin = found


def _origin_of(column: exp.Column) -> Origin:
    return column.meta[_ORIGIN].origin


def _origins(node: exp.Expr) -> list[Origin]:
    return [_origin_of(column) for column in node.find_all(exp.Column, bfs=False)]
