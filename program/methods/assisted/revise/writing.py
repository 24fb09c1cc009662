"""Write a sketch as shorthand SQL, to which mending adds the join conditions."""

from collections.abc import Iterable
from functools import cache

from sorgu.methods.assisted.revise.sketch import Filter, Sketch
from sorgu.sql.names import identifier, literal, table_identifier
from sorgu.sql.usage import Term
from sorgu.task import Task

_SIGNS = {"eq": "=", "neq": "<>", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


class Writer:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._joined = cache(self._join)

    def tables(self, sketch: Sketch) -> tuple[list[str], list[str]] | None:
        """Those that the query joins, and those that its NOT IN does. None if keys do not."""
        named = [term.column[0] for term in sketch.terms if term.column] + list(sketch.tables)
        filtered = [each.term.column[0] for each in sketch.where if each.term.column]
        outer = self._joined(tuple(dict.fromkeys(named if sketch.absent else named + filtered)))
        if not outer or sketch.absent in outer:
            return None
        if not sketch.absent:
            return outer, []
        rest = [sketch.absent, *(name for name in filtered if name not in outer)]
        both = self._joined((*outer, *rest))
        return (outer, both[len(outer) :]) if both else None

    def sql(self, sketch: Sketch) -> str:
        tables = self.tables(sketch)
        assert tables
        outer, inner = tables
        several = len(outer) + len(inner) > 1
        own = [each for each in sketch.where if each.term.column and each.term.column[0] in outer]
        tests = [self._test(each, several) for each in own]
        absence = [self._absence(sketch, outer, inner)] if inner else []
        if sketch.connective == "or" and len(tests) > 1:
            tests = [f"({' OR '.join(tests)})" if inner else " OR ".join(tests)]
        outputs = ", ".join(self._term(term, several) for term in sketch.outputs)
        start = f"SELECT {'DISTINCT ' * sketch.distinct}{outputs} FROM {self._from(outer)}"
        if sketch.connective == "intersect" and len(tests) > 1:
            return " INTERSECT ".join(f"{start} WHERE {test}" for test in tests)
        order = sketch.order and self._term(sketch.order, several) + " DESC" * sketch.descending
        clauses = {
            "WHERE": " AND ".join(tests + absence),
            "GROUP BY": sketch.group and self._term(Term(sketch.group), several),
            "HAVING": " AND ".join(self._test(each, several) for each in sketch.having),
            "ORDER BY": order,
            "LIMIT": sketch.limit,
        }
        return " ".join([start, *(f"{word} {text}" for word, text in clauses.items() if text)])

    def _join(self, names: tuple[str, ...]) -> list[str]:
        joined = list(names[:1])
        for name in names[1:]:
            if not (path := self._task.linker.graph.path(name, joined, self._task.found.context)):
                return []
            joined += path[-2::-1]
        return joined

    def _absence(self, sketch: Sketch, outer: list[str], inner: list[str]) -> str:
        between = self._task.linker.graph.between
        key = next(key for name in outer for key in between(name, inner[0]))
        ends = (key.table, key.columns[0]), (key.target, key.target_columns[0])
        own, other = (self._term(Term(end)) for end in (ends if key.table in outer else ends[::-1]))
        tests = [self._test(f) for f in sketch.where if f.term.column and f.term.column[0] in inner]
        tests = [f"({' OR '.join(tests)})"] if sketch.connective == "or" and tests[1:] else tests
        # One NULL among them would make NOT IN true of no row.
        where = " AND ".join([*tests, f"{other} IS NOT NULL"])
        return f"{own} NOT IN (SELECT {other} FROM {self._from(inner)} WHERE {where})"

    def _from(self, names: Iterable[str]) -> str:
        return " JOIN ".join(table_identifier(self._task.catalog[name], "sqlite") for name in names)

    def _test(self, test: Filter, qualified: bool = True) -> str:
        sides = [f"{c:.15g}" if isinstance(c, float) else literal(c) for c in test.constants]
        if not sides and (column := test.term.column):
            average = self._term(Term(column, "avg"), qualified)
            sides = [f"(SELECT {average} FROM {self._from(column[:1])})"]
        sign = _SIGNS.get(test.operator, test.operator.upper())
        return f"{self._term(test.term, qualified)} {sign} {' AND '.join(sides)}"

    def _term(self, term: Term, qualified: bool = True) -> str:
        text = "*"
        if term.column:
            table = f"{identifier(self._task.catalog[term.column[0]].local)}." * qualified
            text = "DISTINCT " * term.distinct + table + identifier(term.column[1])
        return f"{term.function.upper()}({text})" if term.function else text
