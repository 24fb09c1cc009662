"""Queries one edit away from a doubtful one, in the direction that the question's links point."""

from collections.abc import Callable, Iterator
from functools import partial

from sqlglot import exp

from sorgu.database import guard
from sorgu.retrievers.keys import is_identifier, is_numeric
from sorgu.sql.mend.joins import add_table, stored_sources
from sorgu.sql.names import identifier_node
from sorgu.sql.usage import resolve, usage
from sorgu.task import Task

Pair = tuple[str, str]
Edit = Callable[[exp.Select], object]

_OPERATORS = {"greater": exp.GT, "at_least": exp.GTE, "less": exp.LT}
_OPERATIONS = {exp.GT: "greater", exp.GTE: "at_least", exp.LT: "less", exp.LTE: "less", exp.EQ: ""}


def revisions(sql: str, task: Task) -> Iterator[str]:
    tree = guard.parse(sql, task.database.dialect)
    if not isinstance(tree, exp.Select) or tree.ctes or tree.is_star:
        return
    for edit in _Reviser(tree, task).edits():
        edit(revised := tree.copy())
        if revised != tree:
            yield revised.sql(task.database.dialect)


class _Reviser:
    def __init__(self, tree: exp.Select, task: Task) -> None:
        self._tree, self._task, self._links = tree, task, task.links
        self._used = usage(tree, task.catalog)
        self._expected = task.links.operations

    def edits(self) -> Iterator[Edit]:
        for group in (self._outputs, self._columns, self._filters, self._sorting, self._tables):
            yield from group()

    def _outputs(self) -> Iterator[Edit]:
        selected, outputs = self._links.selected, self._tree.selects
        for pair in _best(selected, self._used.selected, 0.2):
            yield partial(self._add_output, pair)
        for at, output in enumerate(outputs if len(outputs) > 1 else ()):
            if selected.get(self._pair(output.find(exp.Column)), 0) < 0.7:
                yield partial(_drop_output, at)
        group, distinct = (bool(self._tree.args.get(name)) for name in ("group", "distinct"))
        if group and self._lacks("shows_count"):
            yield lambda select: select.select("COUNT(*)", copy=False)
        if not group and abs(self._expected["distinct"] - distinct) > 0.5:
            yield lambda select: select.distinct(distinct=not distinct, copy=False)

    def _columns(self) -> Iterator[Edit]:
        links = self._links
        for old in dict.fromkeys(map(self._pair, self._tree.find_all(exp.Column))):
            if old in self._used.columns and links.columns.get(old, 0) <= 0.8:
                chances = links.selected if old in self._used.selected else links.columns
                for new in _best(chances, self._used.columns, max(0.1, chances.get(old, 0) / 2)):
                    yield partial(self._swap, old, new)

    def _filters(self) -> Iterator[Edit]:
        for value in self._task.values(0.25)[:3]:
            if value.value not in self._used.texts and not value.value.isdigit():
                yield partial(self._add_filter, (value.table, value.column), value.value)
        for clause in ("where", "having", "order", "group"):
            if self._tree.args.get(clause) and self._expected[clause] < 0.3:
                yield partial(_drop, clause)
        doubtful = [
            test
            for test in self._tree.find_all(*_OPERATIONS)
            if test.expression.is_number and self._expected.get(_OPERATIONS[type(test)], 0) < 0.5
        ]
        for name, kind in _OPERATORS.items():
            if doubtful and self._lacks(name):
                yield partial(_recast, doubtful[0], kind)

    def _sorting(self) -> Iterator[Edit]:
        expected, order = self._expected, self._tree.args.get("order")
        descending, limited = expected["desc"] > expected["asc"], bool(self._tree.args.get("limit"))
        if order and bool(order.expressions[0].args.get("desc")) != descending:
            yield partial(_sort, order.expressions[0].this.copy(), descending)
        if order and (expected["limit"] > 0.5) != limited:
            yield partial(_drop, "limit") if limited else lambda s: s.limit(1, copy=False)
        if expected["order"] < 0.3 or (order and not order.find(exp.Count)):
            return
        for pair in _best(self._links.columns, self._used.columns - self._used.selected, 0.2, 3):
            column = self._task.catalog[pair[0]].column(pair[1])
            if column and not is_identifier(column) and (is_numeric(column) or not order):
                yield partial(self._sort_by, pair, descending)
        if not order and expected["count"] > 0.3 and expected["group"] > 0.2:
            yield partial(self._sort_by, None, descending)

    def _tables(self) -> Iterator[Edit]:
        """A table that is only counted has no column in the query, so mending did not join it."""
        task = self._task
        lacking = [task.catalog[n] for n in task.found.tables if n not in self._used.tables]
        if lacking and stored_sources(self._tree, task):
            yield lambda select: [add_table(select, table, task) for table in lacking]

    def _lacks(self, operation: str) -> bool:
        return self._expected[operation] > 0.3 and operation not in self._used.operations

    def _pair(self, node: exp.Column | None) -> Pair:
        found = node and resolve(node, self._task.catalog)
        return (found[0].name, found[1].name) if found else ("", "")

    def _node(self, pair: Pair, select: exp.Select) -> exp.Column:
        table = self._task.catalog[pair[0]]
        alias = add_table(select, table, self._task) or table.local
        several = len(stored_sources(select, self._task)) > 1
        return exp.column(identifier_node(pair[1]), identifier_node(alias) if several else None)

    def _add_output(self, pair: Pair, select: exp.Select) -> None:
        select.select(self._node(pair, select), copy=False)

    def _add_filter(self, pair: Pair, value: str, select: exp.Select) -> None:
        select.where(self._node(pair, select).eq(exp.Literal.string(value)), copy=False)

    def _swap(self, old: Pair, new: Pair, select: exp.Select) -> None:
        for node in list(select.find_all(exp.Column)):
            if self._pair(node) == old and node.find_ancestor(exp.Join, exp.Select) is select:
                node.replace(self._node(new, select))

    def _sort_by(self, pair: Pair | None, descending: bool, select: exp.Select) -> None:
        """By a column, or with none by the size of each group."""
        if pair and not any(output.find(exp.AggFunc) for output in select.selects):
            _drop("group", select)
        _sort(self._node(pair, select) if pair else exp.Count(this=exp.Star()), descending, select)
        if self._expected["limit"] > 0.5 and not select.args.get("limit"):
            select.limit(1, copy=False)


def _best(
    chances: dict[Pair, float], used: frozenset[Pair], floor: float, count: int = 2
) -> list[Pair]:
    unused = [pair for pair, chance in chances.items() if chance > floor and pair not in used]
    return sorted(unused, key=lambda pair: -chances[pair])[:count]


def _drop_output(at: int, select: exp.Select) -> None:
    select.selects[at].pop()


def _drop(clause: str, select: exp.Select) -> None:
    for name in (clause, *{"group": ["having"], "order": ["limit"]}.get(clause, ())):
        select.set(name, None)


def _recast(test: exp.Expr, kind: type[exp.Binary], select: exp.Select) -> None:
    own = next(node for node in select.find_all(type(test)) if node == test)
    own.replace(kind(this=own.this, expression=own.expression))


def _sort(key: exp.Expr, descending: bool, select: exp.Select) -> None:
    ordered = exp.Ordered(this=key, desc=descending or None, nulls_first=not descending)
    select.set("order", exp.Order(expressions=[ordered]))
