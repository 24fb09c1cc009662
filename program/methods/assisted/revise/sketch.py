"""A query of a common shape as plain data, which is cheap to edit and to score."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.found import Pair
from sorgu.sql.usage import Term, Test, Usage, term

# sqlglot's name for each comparison, and the operation that it counts as.
COMPARISONS = {
    "eq": "",
    "neq": "not",
    "gt": "greater",
    "gte": "at_least",
    "lt": "less",
    "lte": "less",
    "like": "like",
    "between": "between",
}
AGGREGATES = ("avg", "sum", "max", "min")
COUNT = Term(None, "count")


class Filter(NamedTuple):
    """With no constants, the column is compared with its own average."""

    term: Term
    operator: str
    constants: tuple[str | float, ...]


class Sketch(NamedTuple):
    outputs: tuple[Term, ...]
    tables: tuple[str, ...]  # read even if none of their columns is
    filters: tuple[Filter, ...] = ()  # those on an aggregate go in HAVING
    connective: str = "and"  # or "or", or "intersect"
    group: Pair | None = None
    order: Term | None = None
    descending: bool = False
    limit: int | None = None
    distinct: bool = False
    absent: str = ""  # a table in which the rows have no match

    @property
    def where(self) -> list[Filter]:
        return [each for each in self.filters if not each.term.function]

    @property
    def having(self) -> list[Filter]:
        return [each for each in self.filters if each.term.function]

    @property
    def terms(self) -> list[Term]:
        """Every one, other than those in WHERE."""
        sorted_by = [self.order] if self.order else []
        grouped = [Term(self.group)] if self.group else []
        return [*self.outputs, *sorted_by, *grouped, *(each.term for each in self.having)]

    @property
    def is_whole(self) -> bool:
        """Whether its clauses make sense together."""
        on_groups = self.having or (self.order and self.order.function)
        plain = {not term.function for term in self.outputs}
        if self.connective == "intersect" and len(self.where) > 1:
            return plain == {True} and not (self.group or self.order or self.absent or on_groups)
        return bool(plain and (self.group or (len(plain) == 1 and not on_groups)))

    def operations(self) -> frozenset[str]:
        where, terms, order = self.where, self.terms, self.order
        averaged = any(not each.constants for each in where)
        holds = {
            "where": where or self.absent,
            "having": self.having,
            "group": self.group,
            "order": order,
            "desc" if self.descending else "asc": order,
            "sorts_groups": order and order.function,
            "limit": self.limit,
            "distinct": self.distinct or any(each.distinct for each in terms),
            self.connective: len(where) > 1,
            "not": self.absent,
            "subquery": self.absent or averaged,
            "avg": averaged,
            "shows_count": any(each.function == "count" for each in self.outputs),
            "shows_plain": any(not each.function for each in self.outputs),
            {1: "one", 2: "two"}.get(len(self.outputs), "many"): True,
        }
        found = [name for name, held in holds.items() if held]
        found += [each.function for each in terms]
        found += [COMPARISONS[each.operator] for each in self.filters]
        return frozenset(found) - {""}

    def usage(self, tables: Iterable[str]) -> Usage:
        """What `usage` would find in its SQL, which reads `tables`."""
        roles = [("filtered", each.term.column) for each in self.where]
        roles += [("aggregated", each.term.column) for each in self.where if not each.constants]
        roles += [("grouped", self.group)]
        roles += [("sorted", self.order.column)] if self.order and not self.order.function else []
        roles += [
            ("counted" if each.function == "count" else "aggregated", each.column)
            for each in self.terms
            if each.function
        ]
        either = "or " * (self.connective == "or" and len(self.where) > 1)
        tests = [
            Test(each.term, either * (not each.term.function) + each.operator, constant)
            for each in self.filters
            for constant in each.constants
        ]
        tests += [Test(Term(None), "limit", float(self.limit))] if self.limit else []
        selected = frozenset(each.column for each in self.outputs if each.column)
        return Usage(
            frozenset(tables),
            selected.union(column for _, column in roles if column),
            selected,
            frozenset((role, column) for role, column in roles if column),
            self.outputs,
            tuple(tests),
            frozenset(test.constant for test in tests if isinstance(test.constant, str)),
            frozenset(abs(test.constant) for test in tests if isinstance(test.constant, float)),
            self.operations(),
        )


def sketch(tree: exp.Query, used: Usage, catalog: Catalog) -> Sketch:
    """What a sketch can hold of a query. Of a set operation, that is mostly its first part."""
    select = tree.find(exp.Select, bfs=False) or tree
    keys = [term(key, catalog).column for key in _listed(select, "group")]
    ordered = [key for key in _listed(tree, "order") if _is_known(term(key.this, catalog))]
    limits = [test.constant for test in used.tests if test.operator == "limit"]
    connectives = [name for name in ("intersect", "or") if name in used.operations]
    return Sketch(
        tuple(dict.fromkeys(filter(_is_known, used.outputs))),
        tuple(sorted(used.tables)),
        tuple(dict.fromkeys(_filters(used.tests))),
        connectives[0] if connectives else "and",
        keys[0] if keys else None,
        term(ordered[0].this, catalog) if ordered else None,
        bool(ordered and ordered[0].args.get("desc")),
        int(limits[0]) if ordered and limits and isinstance(limits[0], float) else None,
        bool(select.args.get("distinct")),
    )


def _listed(query: exp.Expr, clause: str) -> list[exp.Expr]:
    return query.args[clause].expressions if query.args.get(clause) else []


def _is_known(term: Term) -> bool:
    return term == COUNT or bool(term.column and term.function in ("", "count", *AGGREGATES))


def _filters(tests: Iterable[Test]) -> list[Filter]:
    known = [
        Filter(tested, operator.removeprefix("or ").replace("not eq", "neq"), (constant,))
        for tested, operator, constant in tests
        if _is_known(tested)
    ]
    bounds = [each for each in known if each.operator == "between"]
    ranges = [a._replace(constants=a.constants + b.constants) for a, b in pairwise(bounds)][::2]
    return [each for each in known if each.operator in COMPARISONS and each not in bounds] + ranges
