"""A join that repeats the rows that are summed, averaged or counted."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.sql.findings.query import Examined
from sorgu.sql.lineage import (
    group_keys,
    origin,
    row_tests,
    source_query,
    source_table,
    sources,
    traced,
)

Place = tuple[str, str]  # a source's alias, and one of its columns


def repeated_rows(query: Examined) -> Iterator[Message]:
    for select in query.tree.find_all(exp.Select):
        if not select.args.get("joins"):
            continue
        joined = _Joined(select, query.catalog)
        for call in select.find_all(exp.Sum, exp.Avg, exp.Count, bfs=False):
            if call.parent_select is not select or call.find(exp.Distinct, exp.Select):
                continue
            if isinstance(call.parent, exp.Window):
                continue
            if cause := joined.repeating(call):
                yield _message(query.text(call), cause)


@dataclass(frozen=True, kw_only=True)
class _Cause:
    measured: str
    repeating: str


class _Joined:
    """The sources of one SELECT, and the equalities that tie their rows together."""

    def __init__(self, select: exp.Select, catalog: Catalog) -> None:
        self.select, self.catalog = select, catalog
        self.sources = {source.alias_or_name: source for source in sources(select)}
        self.links: list[tuple[Place, Place]] = []
        self.constant: set[Place] = set()
        self.unclear: set[str] = set()  # sources that a test other than equality may narrow
        for test in row_tests(select):
            self._add_test(test)
        for join in select.args["joins"]:
            self._add_shared_columns(join)
        keys = [self._place(key) or self._place(traced(key, catalog)) for key in group_keys(select)]
        self.grouped = {place for place in keys if place}

    def repeating(self, call: exp.Expr) -> _Cause | None:
        """Why `call` takes some row more than once within a group, if it surely can."""
        measured = self._aliases(*_values(call.this))
        if not measured:
            return self._crossed() if isinstance(call, exp.Count) else None
        one_per_group, _ = self._determined(set())
        if measured <= one_per_group and not isinstance(call, exp.Sum):
            return None  # the average is unchanged, and the count is that of the joined rows
        if isinstance(call, exp.Count) and not self._counts_things(call.this):
            return None
        for alias in self._many_for_each(measured):
            return _Cause(measured=self._name(min(measured)), repeating=self._name(alias))
        return None

    def _crossed(self) -> _Cause | None:
        """COUNT(*) counts no table's rows if two tables each have several for the same row."""
        others = {alias: self._many_for_each({alias}) for alias in self.sources}
        if not all(others.values()):
            return None
        for alias, many in others.items():
            for other in many:
                if alias in others[other] and self._name(alias) != self._name(other):
                    return _Cause(measured=self._name(alias), repeating=self._name(other))
        return None

    def _counts_things(self, argument: exp.Expr) -> bool:
        """COUNT(o.id) claims to count orders; COUNT(c.name) is a common way to count any rows."""
        found = [origin(value, self.catalog) for value in _values(argument)]
        return any(one and one.column and one.column.primary for one in found)

    def _many_for_each(self, measured: set[str]) -> list[str]:
        """The tables that have several rows for one row of the measured sources."""
        determined, known = self._determined(measured)
        many = []
        for alias, source in self.sources.items():
            table = source_table(source, self.catalog)
            if not table or alias in determined or alias in self.unclear:
                continue
            linked = any(one[0] == alias and other[0] in determined for one, other in self.links)
            columns = {column for owner, column in known if owner == alias}
            if linked and _has_repeats(table, columns, self.catalog):
                many.append(alias)
        return many

    def _determined(self, given: set[str]) -> tuple[set[str], set[Place]]:
        """The sources and columns that have one value, given a group and a row of `given`."""
        determined, known = set(given), self.constant | self.grouped
        while True:
            size = len(determined) + len(known)
            known |= {one for one, other in self.links if other in known or other[0] in determined}
            for alias, source in self.sources.items():
                columns = {column for owner, column in known if owner == alias}
                if any(key <= columns for key in self._unique_keys(source)):
                    determined.add(alias)
            if len(determined) + len(known) == size:
                return determined, known

    def _unique_keys(self, source: exp.Expr) -> list[set[str]]:
        if table := source_table(source, self.catalog):
            primary = {column.name for column in table.columns if column.primary}
            cited = [
                set(key.target_columns)
                for other in self.sources.values()
                if (citing := source_table(other, self.catalog))
                for key in citing.keys
                if key.target == table.name
            ]
            return [primary, *cited] if primary else cited
        query = source_query(source)
        if isinstance(query, exp.Select) and query.args.get("group"):
            return [{key.name.lower() for key in group_keys(query)}]
        return []

    def _add_test(self, test: exp.Expr) -> None:
        if isinstance(test, exp.EQ | exp.Is):
            left, right = self._place(test.left), self._place(test.right)
            if left and right:
                self.links += [(left, right), (right, left)]
                return
            for place, other in ((left, test.right), (right, test.left)):
                is_fixed = not self._aliases(other) and not other.find(exp.Select)
                if place and is_fixed and not test.args.get("negate"):
                    self.constant.add(place)
                    if isinstance(other, exp.Null):  # as in a LEFT JOIN that seeks absence
                        self.unclear.update(self._kept_when_absent(place[0]))
                    return
        if len(self._aliases(test)) > 1 or (isinstance(test, exp.EQ) and test.find(exp.Select)):
            self.unclear |= self._aliases(test)

    def _kept_when_absent(self, alias: str) -> list[str]:
        join = self.sources[alias].parent
        return [alias] if isinstance(join, exp.Join) and join.side else []

    def _add_shared_columns(self, join: exp.Join) -> None:
        for shared in join.args.get("using") or ():
            holders = [
                (alias, column.name)
                for alias, source in self.sources.items()
                if (table := source_table(source, self.catalog))
                and (column := table.column(shared.name))
            ]
            self.links += [(one, other) for one in holders for other in holders if one != other]

    def _place(self, node: exp.Expr) -> Place | None:
        found = origin(node, self.catalog)
        if not found or not found.source or found.source.parent_select is not self.select:
            return None
        name = found.column.name if found.column else node.name.lower()
        return found.source.alias_or_name, name

    def _aliases(self, *nodes: exp.Expr) -> set[str]:
        places = [self._place(column) for node in nodes for column in node.find_all(exp.Column)]
        return {place[0] for place in places if place}

    def _name(self, alias: str) -> str:
        return self.sources[alias].name or alias


def _values(argument: exp.Expr | None) -> list[exp.Expr]:
    """What an aggregate takes its values from; the conditions of a CASE only choose among them."""
    if argument is None or argument.find(exp.AggFunc):
        return []
    if isinstance(argument, exp.Case):
        branches = [*argument.args["ifs"], argument.args.get("default")]
        return [value for branch in branches for value in _values(branch)]
    if isinstance(argument, exp.If):
        return _values(argument.args.get("true")) + _values(argument.args.get("false"))
    return [] if isinstance(argument, exp.Predicate) else [argument]


def _has_repeats(table: Table, names: set[str], catalog: Catalog) -> bool:
    """Whether several rows share their values of these columns, by the sample or the counts."""
    pools = [column.pool for column in table.columns if column.name in names]
    rows = [repr(row) for row in zip(*pools, strict=False) if None not in row]
    if len(set(rows)) < len(rows):
        return True
    for key in table.keys:
        target = catalog.table(key.target)
        if target and set(key.columns) == names:
            has_nulls = any(None in pool for pool in pools)
            if table.row_count is None or target.row_count is None:
                return not rows
            return table.row_count > target.row_count and not has_nulls
    return False


def _message(call: str, cause: _Cause) -> Message:
    return Message(
        f"{call} takes a row of {cause.measured} once for each row of {cause.repeating} that is "
        "joined to it, so the join can repeat rows in this figure.",
        f"{cause.measured} tablosunun her kaydı, {cause.repeating} tablosunda eşleştiği kayıt "
        f"sayısı kadar hesaba giriyor; bu yüzden {call} aynı kaydı birden çok kez içerebilir.",
        "repeated_rows",
    )
