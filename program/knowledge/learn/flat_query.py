"""A SELECT with its plain subqueries folded in, so that a formula stands on stored columns."""

from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from sorgu.knowledge.fragments import column_node
from sorgu.knowledge.learn.draft import Draft, Fields
from sorgu.knowledge.learn.reports import (
    CodeTest,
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
from sorgu.retrievers.language.words import find_phrase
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
    optional: set[Read] = field(default_factory=set)  # outer-joined: they leave out no row
    has_parameters: bool = False

    def is_general(self, formula: exp.Expr) -> bool:
        """Whether a formula would hold in another year, and reads each of its tables once."""
        used = self._reads(formula)
        tables = {read.table.name for read in used}
        return bool(used) and len(tables) == len(used) and not names_year(formula)

    def definition(self, formula: exp.Expr) -> Fields:
        """The fields of a metric that computes `formula` over this query's rows."""
        used = self._reads(formula)
        where = [self._written(condition, used) for condition in self._filters(formula)]
        return {
            "tables": list(dict.fromkeys(read.table.name for read in used)),
            "sql": self._written(formula, used),
            "where": " AND ".join(dict.fromkeys(where)),
        }

    def _filters(self, formula: exp.Expr) -> list[exp.Expr]:
        """An outer-joined table's conditions count only for a formula over that table."""
        unused = self.optional - {read for read, _ in _origins(formula)}
        return [test for test in self.filters if unused.isdisjoint(dict(_origins(test)))]

    def _reads(self, formula: exp.Expr) -> list[Read]:
        used = [read for read, _ in _origins(formula)] or list(self.facts)
        used += [read for condition in self._filters(formula) for read, _ in _origins(condition)]
        used += [read for read in self.ruled if read not in self.optional]
        used = list(dict.fromkeys(used))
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
    catalog = query.report.catalog
    for source in sources(scope).values():
        if isinstance(source, Scope) and _is_plain(source):
            _gather_filters(query, source, draft)
    query.facts += [read for read in reads(scope, catalog) if not is_lookup(read, scope, catalog)]
    for part in conditions(scope):
        sides = [part.this, part.expression] if isinstance(part, exp.EQ) else []
        is_join = bool(sides) and all(isinstance(side, exp.Column) for side in sides)
        if not is_join:
            _sort_condition(query, part, scope, draft)
    used = [read for condition in query.filters for read, _ in _origins(condition)]
    query.optional |= {read for read in used + query.ruled if is_outer_joined(read, scope)}


def _sort_condition(query: FlatQuery, part: exp.Expr, scope: Scope, draft: Draft) -> None:
    """A condition belongs to a join, a standing rule, one run of the report, or the definition."""
    test = query.report.code_test(part, scope)
    if test and _is_in_a_join(test, draft):
        return
    rule = draft.entries.get(("tables", test.read.table.name, "rules", test.sql)) if test else None
    condition = _folded(part, scope, query.report)
    if test and rule:
        if not rule.get("except_lookups"):
            query.ruled.append(test.read)
    elif _is_parameter(condition, query.report.title):
        query.has_parameters = True
    elif _origins(condition):
        query.filters.append(condition)


def _is_in_a_join(test: CodeTest, draft: Draft) -> bool:
    """As where one table holds many lists of codes."""
    joins = [path[3] for path in draft.entries if path[-2] == "joins"]
    return any(f"{test.read.table.local}.{test.sql}" in join for join in joins)


def _is_parameter(condition: exp.Expr, title: str) -> bool:
    """Whether a condition picks one run's period, record or city."""
    found = _origins(condition)
    if lacks_argument(condition) or names_year(condition):
        return True
    if len(found) != 1 or condition.find(exp.Is):
        return False
    literals = [literal.name for literal in condition.find_all(exp.Literal)]
    column = column_of(found[0])
    if is_date(column):  # a bare comparison with today defines what is overdue
        return not set(literals) <= {"now", "localtime", "UTC"}
    is_in_title = any(text.isalpha() and find_phrase(text, title) for text in literals)
    picks_record = isinstance(condition, exp.EQ | exp.In) and not holds_codes(column)
    return picks_record or (isinstance(condition, exp.EQ) and is_in_title)


def _folded(node: exp.Expr, scope: Scope, report: Report) -> exp.Expr:
    """`node` with each column of a plain subquery replaced by its formula."""
    if node.find(exp.Window, exp.Select):
        raise _NotFlatError
    return node.transform(
        lambda part: _folded_column(part, scope, report) if isinstance(part, exp.Column) else part
    )


def _folded_column(column: exp.Column, scope: Scope, report: Report) -> exp.Expr:
    for alias, source in sources(scope).items():
        if not isinstance(source, Scope) or fold(column.table) not in ("", alias):
            continue
        inner = projection(source, column.name)
        if inner is None:
            continue
        if not _is_plain(source):
            raise _NotFlatError
        formula = _folded(inner, source, report)
        is_operand = isinstance(column.parent, exp.Binary | exp.Unary)
        return exp.paren(formula) if is_operand and isinstance(formula, exp.Binary) else formula
    found = origin(column, scope, report.catalog)
    if not found:
        raise _NotFlatError
    column.meta[_ORIGIN] = _Stored(found)
    return column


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
