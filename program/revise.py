"""Queries one edit away from a doubtful one, in the direction that the question's links point."""

from collections.abc import Callable, Iterator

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


def revisions(sql: str, task: Task) -> Iterator[tuple[str, str]]:
    """Each kind of edit with the query that it makes."""
    tree = guard.parse(sql, task.database.dialect)
    if not isinstance(tree, exp.Select) or tree.ctes or tree.is_star:
        return
    for kind, edit in _Reviser(tree, task).edits():
        edit(revised := tree.copy())
        if revised != tree:
            yield kind, revised.sql(task.database.dialect)


class _Reviser:
    def __init__(self, tree: exp.Select, task: Task) -> None:
        self._tree, self._task = tree, task
        self._used = usage(tree, task.catalog)
        self._operations = task.links.operations

    def edits(self) -> Iterator[tuple[str, Edit]]:
        for group in (self._outputs, self._columns, self._filters, self._sorting, self._tables):
            yield from group()

    def _outputs(self) -> Iterator[tuple[str, Edit]]:
        selected, outputs = self._task.links.selected, self._tree.selects
        for pair in _best(selected, self._used.selected, 0.2):
            yield "output", lambda s, pair=pair: self._add_output(s, pair)
        for at, output in enumerate(outputs if len(outputs) > 1 else ()):
            if selected.get(self._pair(output.find(exp.Column)), 0) < 0.7:
                yield "output", lambda s, at=at: s.selects[at].pop()
        group = self._tree.args.get("group")
        if group and self._operations["shows_count"] > 0.3 and "shows_count" not in self._used.operations:
            yield "output", lambda s: s.select("COUNT(*)", copy=False)
        if not group and abs(self._operations["distinct"] - bool(self._tree.args.get("distinct"))) > 0.5:
            yield "keyword", lambda s: s.distinct(distinct=not s.args.get("distinct"), copy=False)

    def _columns(self) -> Iterator[tuple[str, Edit]]:
        links, done = self._task.links, set()
        for node in self._tree.find_all(exp.Column):
            old = self._pair(node)
            if old in done or old not in self._used.columns or links.columns.get(old, 0) > 0.8:
                continue
            done.add(old)
            chances = links.selected if old in self._used.selected else links.columns
            for new in _best(chances, self._used.columns, max(0.1, chances.get(old, 0) / 2)):
                yield "column", lambda s, old=old, new=new: self._swap(s, old, new)

    def _filters(self) -> Iterator[tuple[str, Edit]]:
        for value in self._task.values(0.25)[:3]:
            if value.value not in self._used.texts and not value.value.isdigit():
                yield "filter", lambda s, v=value: self._add_filter(s, (v.table, v.column), v.value)
        for clause in ("where", "having", "order", "group"):
            if self._tree.args.get(clause) and self._operations[clause] < 0.3:
                yield "clause", lambda s, clause=clause: _drop(s, clause)
        test = next((t for t in self._tree.find_all(exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ) if t.right.is_number and self._operations.get(_name(t), 0) < 0.5), None)
        for name, kind in _OPERATORS.items():
            if test and self._operations[name] > 0.3 and name not in self._used.operations:
                yield "keyword", lambda s, kind=kind: _recast(s, test, kind)

    def _sorting(self) -> Iterator[tuple[str, Edit]]:
        operations, order = self._operations, self._tree.args.get("order")
        descending = operations["desc"] > operations["asc"]
        if order and bool(order.expressions[0].args.get("desc")) != descending:
            yield "keyword", lambda s: _sort(s, s.args["order"].expressions[0].this, descending)
        if order and (operations["limit"] > 0.5) != bool(self._tree.args.get("limit")):
            yield "keyword", lambda s: s.set("limit", None) if s.args.get("limit") else s.limit(1, copy=False)
        if operations["order"] < 0.3 or (order and not order.find(exp.Count)):
            return
        for pair in _best(self._task.links.columns, self._used.columns - self._used.selected, 0.2, 3):
            column = self._task.catalog[pair[0]].column(pair[1])
            if column and not is_identifier(column) and (is_numeric(column) or not order):
                yield "sorting", lambda s, pair=pair: self._sort_by(s, pair, descending)
        if not order and operations["count"] > 0.3 and operations["group"] > 0.2:
            yield "sorting", lambda s: self._sort_by(s, None, descending)

    def _tables(self) -> Iterator[tuple[str, Edit]]:
        """A table that is only counted has no column in the query, so mending did not join it."""
        present = {table.name for table in stored_sources(self._tree, self._task).values()}
        lacking = [self._task.catalog[n] for n in self._task.found.tables if n not in self._used.tables]
        if present and lacking:
            yield "table", lambda s: [add_table(s, table, self._task) for table in lacking]

    def _pair(self, node: exp.Column | None) -> Pair:
        found = node and resolve(node, self._task.catalog)
        return (found[0].name, found[1].name) if found else ("", "")

    def _node(self, select: exp.Select, pair: Pair) -> exp.Column:
        alias = add_table(select, self._task.catalog[pair[0]], self._task) or pair[0]
        several = len(stored_sources(select, self._task)) > 1
        return exp.column(identifier_node(pair[1]), identifier_node(alias) if several else None)

    def _add_output(self, select: exp.Select, pair: Pair) -> None:
        select.select(self._node(select, pair), copy=False)

    def _add_filter(self, select: exp.Select, pair: Pair, value: str) -> None:
        select.where(self._node(select, pair).eq(exp.Literal.string(value)), copy=False)

    def _swap(self, select: exp.Select, old: Pair, new: Pair) -> None:
        for node in list(select.find_all(exp.Column)):
            if self._pair(node) == old and node.find_ancestor(exp.Join, exp.Select) is select:
                node.replace(self._node(select, new))

    def _sort_by(self, select: exp.Select, pair: Pair | None, descending: bool) -> None:
        """By a column, or with none by the size of each group."""
        if pair and not any(output.find(exp.AggFunc) for output in select.selects):
            _drop(select, "group")
        _sort(select, self._node(select, pair) if pair else exp.Count(this=exp.Star()), descending)
        if self._operations["limit"] > 0.5 and not select.args.get("limit"):
            select.limit(1, copy=False)


def _best(chances: dict[Pair, float], used: frozenset[Pair], floor: float, count: int = 2) -> list[Pair]:
    unused = [pair for pair, chance in chances.items() if chance > floor and pair not in used]
    return sorted(unused, key=lambda pair: -chances[pair])[:count]


def _name(test: exp.Expr) -> str:
    return {"gt": "greater", "gte": "at_least", "lt": "less", "lte": "less"}.get(test.key, "")


def _drop(select: exp.Select, clause: str) -> None:
    for name in (clause, *{"group": ["having"], "order": ["limit"]}.get(clause, ())):
        select.set(name, None)


def _recast(select: exp.Select, test: exp.Expr, kind: type[exp.Binary]) -> None:
    own = next(node for node in select.find_all(type(test)) if node == test)
    own.replace(kind(this=own.this, expression=own.expression))


def _sort(select: exp.Select, key: exp.Expr, descending: bool) -> None:
    ordered = exp.Ordered(this=key, desc=descending or None, nulls_first=not descending)
    select.set("order", exp.Order(expressions=[ordered]))
