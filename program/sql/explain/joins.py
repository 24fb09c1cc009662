"""Which joins go without saying, and whose rows a query is about."""

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.sql.lineage import (
    conjuncts,
    group_keys,
    origin,
    row_tests,
    source_query,
    sources,
    traced,
)

Stored = tuple[Table, Column]


def stored_place(node: exp.Expr, catalog: Catalog) -> Stored | None:
    found = origin(traced(node, catalog), catalog)
    return (found.table, found.column) if found and found.table and found.column else None


def identified(node: exp.Expr, catalog: Catalog) -> Table | None:
    """The table whose rows a column tells apart: its own if it is the key, or the one it cites."""
    place = stored_place(node, catalog)
    if not place:
        return None
    table, column = place
    if [other for other in table.columns if other.primary] == [column]:
        return table
    for key in table.keys:
        if key.columns == (column.name,) and _is_only_key(table, key.target):
            return catalog.table(key.target)
    return None


def follows_key(first: exp.Expr, second: exp.Expr, catalog: Catalog) -> bool:
    """Whether equating two columns relates their tables in the one way that a reader expects."""
    one, other = stored_place(first, catalog), stored_place(second, catalog)
    if not one or not other:
        return False
    if _cites(one, other) or _cites(other, one):
        return True
    thing = identified(first, catalog)
    is_same_thing = thing is not None and thing is identified(second, catalog)
    through_subquery = traced(first, catalog) is not first or traced(second, catalog) is not second
    return is_same_thing and (through_subquery or one[0] is not other[0])


def cites_in_a_role(citing: exp.Expr, cited: exp.Expr, catalog: Catalog) -> Column | None:
    """The citing column, if it is a key whose name must be said: a manager, an origin."""
    one, other = stored_place(citing, catalog), stored_place(cited, catalog)
    return one[1] if one and other and _has_key(one, other) and not _cites(one, other) else None


def is_key_join(test: exp.Expr, catalog: Catalog) -> bool:
    return isinstance(test, exp.EQ) and follows_key(test.left, test.right, catalog)


def main_sources(select: exp.Select, catalog: Catalog) -> list[exp.Expr]:
    """The sources that are not merely looked up: of orders and their customers, the orders."""
    absent = [join.this for join in select.args.get("joins", []) if absence_test(join, catalog)]
    passed_over = [id(source) for source in absent]
    for test in row_tests(select):
        if not isinstance(test, exp.EQ):
            continue
        for citing, cited in ((test.left, test.right), (test.right, test.left)):
            start, end = origin(citing, catalog), origin(cited, catalog)
            if not start or not start.source or start.source.parent_select is not select:
                continue
            place = stored_place(citing, catalog)
            if not place or not end or not end.table or not end.column:
                continue
            if _has_key(place, (end.table, end.column)) and start.source not in absent:
                is_lookup = _is_joined_summary(start.source)
                passed_over.append(id(start.source if is_lookup else end.source))
    main = [source for source in sources(select) if id(source) not in passed_over]
    return main or sources(select)[:1]


def grouped_sources(select: exp.Select, catalog: Catalog) -> list[exp.Expr]:
    """The sources that are grouped by their whole key, so that a group has one row of each."""
    grouped = []
    for key in group_keys(select):
        found = origin(key, catalog)
        if found and found.source and found.table and identified(key, catalog) is found.table:
            grouped.append(found.source)
    return grouped


def adds_unmatched_rows(select: exp.Select, catalog: Catalog) -> bool:
    """Whether an outer join gives rows in which a main source has no record."""
    main = {id(source) for source in main_sources(select, catalog)}
    for position, join in enumerate(select.args.get("joins", []), start=1):
        if join.side in ("LEFT", "FULL") and id(join.this) in main:
            return True
        earlier = {id(source) for source in sources(select)[:position]}
        if join.side in ("RIGHT", "FULL") and earlier & main:
            return True
    return False


def absence_test(join: exp.Join, catalog: Catalog) -> exp.Expr | None:
    """The `IS NULL` in WHERE by which a LEFT JOIN keeps only the rows that have no match."""
    condition = join.args.get("on")
    if join.side != "LEFT" or not condition or not join.parent:
        return None
    equated = [
        side
        for test in conjuncts(condition)
        if isinstance(test, exp.EQ)
        for side in test.iter_expressions()
    ]
    for test in conjuncts(join.parent.args.get("where")):
        is_null = (
            isinstance(test, exp.Is) and test.right == exp.null() and not test.args.get("negate")
        )
        found = origin(test.this, catalog) if is_null else None
        if found and found.source is join.this:
            never_null = test.this in equated or (found.column and found.column.primary)
            if never_null:
                return test
    return None


def _is_joined_summary(source: exp.Expr) -> bool:
    """Totals by invoice that are joined to the invoices add columns, not rows."""
    query = source_query(source)
    return isinstance(source.parent, exp.Join) and bool(query and query.args.get("group"))


def _cites(citing: Stored, cited: Stored) -> bool:
    """A flight's origin and destination both cite airports, so such a join must be said."""
    is_unambiguous = citing[0] is not cited[0] and _is_only_key(citing[0], cited[0].name)
    return is_unambiguous and _has_key(citing, cited)


def _has_key(citing: Stored, cited: Stored) -> bool:
    pair = citing[1].name, cited[1].name
    return any(key.target == cited[0].name and pair in key.pairs for key in citing[0].keys)


def _is_only_key(table: Table, target: str) -> bool:
    return target != table.name and sum(key.target == target for key in table.keys) == 1
