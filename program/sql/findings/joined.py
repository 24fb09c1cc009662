"""How the rows of a query's sources are tied to each other."""

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Table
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


class Joined:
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
            if join.kind in ("SEMI", "ANTI") or join.method:
                self.unclear.add(join.this.alias_or_name)
        keys = [self._place(key) or self._place(traced(key, catalog)) for key in group_keys(select)]
        self.grouped = {place for place in keys if place}

    def are_linked(self, first: str, second: str) -> bool:
        return any((one[0], other[0]) == (first, second) for one, other in self.links)

    def many_for_each(self, measured: set[str]) -> list[str]:
        """The tables that have several rows for one row of the measured sources."""
        determined, known = self.determined(measured)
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

    def determined(self, given: set[str]) -> tuple[set[str], set[Place]]:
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
            sought = [{name} for alias, name in self.constant if alias == source.alias_or_name]
            unique = [names for names in sought if _is_unique(table, names)]
            return [names for names in (primary, *cited, *unique) if names]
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
                is_fixed = not self.aliases(other) and not other.find(exp.Select)
                if place and is_fixed and not test.args.get("negate"):
                    self.constant.add(place)
                    if isinstance(other, exp.Null):  # as in a LEFT JOIN that seeks absence
                        self.unclear.update(self._kept_when_absent(place[0]))
                    return
        if len(self.aliases(test)) > 1 or (isinstance(test, exp.EQ) and test.find(exp.Select)):
            self.unclear |= self.aliases(test)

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

    def aliases(self, *nodes: exp.Expr) -> set[str]:
        places = [self._place(column) for node in nodes for column in node.find_all(exp.Column)]
        return {place[0] for place in places if place}

    def name(self, alias: str) -> str:
        return self.sources[alias].name or alias


def _sampled(table: Table, names: set[str]) -> list[str]:
    """The sampled rows that have a value in each of these columns."""
    pools = [column.pool for column in table.columns if column.name in names]
    return [repr(row) for row in zip(*pools, strict=False) if None not in row]


def _is_unique(table: Table, names: set[str]) -> bool:
    rows = _sampled(table, names)
    return len(set(rows)) == len(rows) > 1


def _has_repeats(table: Table, names: set[str], catalog: Catalog) -> bool:
    """Whether several rows share their values of these columns, by the sample or the counts."""
    rows = _sampled(table, names)
    if len(set(rows)) < len(rows):
        return True
    for key in table.keys:
        target = catalog.table(key.target)
        if target and set(key.columns) == names:
            has_nulls = any(None in column.pool for column in table.columns if column.name in names)
            if table.row_count is None or target.row_count is None:
                return not rows
            return table.row_count > target.row_count and not has_nulls
    return False
