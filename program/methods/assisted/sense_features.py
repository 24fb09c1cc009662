"""What a sensible query, or its result, seldom does. Each is a feature for the judge."""

import math
from contextlib import suppress
from functools import cache

from sorgu.database import Result
from sorgu.retrievers.found import ROLES, Pair
from sorgu.retrievers.keys import is_identifier, is_numeric
from sorgu.sql.usage import Term, Usage
from sorgu.task import Task

COMPARED_ROWS = 200
_FAR = 3.0  # the distance of a constant from cells of another kind
_FEW = 20  # a LIMIT, or a bound on a count, is seldom more


class Sense:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.distance = cache(self._distance)
        self._is_unique = cache(self._seems_unique)

    def of_query(self, used: Usage) -> dict[str, float]:
        return self._of_columns(used) | self._of_tests(used)

    def _of_columns(self, used: Usage) -> dict[str, float]:
        operations = used.operations
        roles = {role: [pair for own, pair in used.roles if own == role] for role in ROLES}
        plain = {term.column for term in used.outputs if not term.function}
        aggregated = not operations.isdisjoint(("count", "avg", "sum", "max", "min"))
        extremes = roles["sorted"] * ("limit" in operations)
        measured = roles["aggregated"] + extremes
        idle = used.tables.difference(table for table, _ in used.columns)
        return {
            "ungrouped": 0 < len(plain) < len(set(used.outputs)) and "group" not in operations,
            "needless_group": "group" in operations and not aggregated,
            "lone_groups": len(used.tables) == 1 and any(map(self._is_unique, roles["grouped"])),
            "hidden_group": any(p not in plain and not self._is_key(p) for p in roles["grouped"]),
            "idle_tables": len(idle),
            "idle_uncounted": bool(idle) and not aggregated,
            "measured_key": any(map(self._is_key, measured)),
            "measured_text": any(map(self._holds_words, measured)),
            "shown_filter": "intersect" not in operations
            and not plain.isdisjoint(roles["filtered"]),
            "shown_extreme": not plain.isdisjoint(extremes),
            "shown_measure": not plain.isdisjoint(roles["aggregated"]),
            "repeated_output": len(set(used.outputs)) < len(used.outputs),
            "expressions": used.outputs.count(Term(None)),
            "width": len(used.outputs) / 2,
        }

    def _of_tests(self, used: Usage) -> dict[str, float]:
        constants = [test.constant for test in used.tests if test.constant != 1]
        numbers = [test for test in used.tests if isinstance(test.constant, float)]
        fixed = [t.term for t in used.tests if t.operator == "eq" and t.term.column]
        at_once = "and" in used.operations and "intersect" not in used.operations
        gaps = [self.distance(c, n) for (c, function, _), _, n in numbers if c and not function]
        return {
            "repeated_constant": len(set(constants)) < len(constants),
            "contradiction": at_once and len(set(fixed)) < len(fixed),
            "far_constant": sum(gaps) / 2,
            "far_count": any(not t.term.column and float(t.constant) > _FEW for t in numbers),
        }

    def _is_key(self, pair: Pair) -> bool:
        return (column := self._task.column(pair)).primary or is_identifier(column)

    def _holds_words(self, pair: Pair) -> bool:
        return self.distance(pair, 0.0) == _FAR and not is_numeric(self._task.column(pair))

    def _seems_unique(self, pair: Pair) -> bool:
        table, column = self._task.catalog[pair[0]], self._task.column(pair)
        cells = [str(row.get(column.name)) for row in table.samples]
        most = 0 < len(column.values) == max(len(each.values) for each in table.columns)
        sole_key = [each for each in table.columns if each.primary] == [column]
        return sole_key or (most and len(set(cells)) == len(cells))

    def _distance(self, pair: Pair, constant: str | float) -> float:
        """How unlike a column's cells a constant is: in kind, or by orders of magnitude."""
        column = self._task.column(pair)
        samples = [row.get(pair[1]) for row in self._task.catalog[pair[0]].samples]
        cells = [cell for cell in (*samples, *column.values[:4]) if cell not in (None, "")]
        if isinstance(constant, str):
            alike = [isinstance(c, str) and c[0].isdigit() == constant[:1].isdigit() for c in cells]
            return 0.0 if any(alike) else _FAR if cells or is_numeric(column) else 1.0
        gaps = [_FAR] if cells else [1.0]
        for cell in cells:
            with suppress(ValueError):
                number = float(str(cell).split("-")[0] or str(cell))  # of a date, the year
                gaps.append(abs(math.log1p(abs(number)) - math.log1p(abs(constant))) / 2)
        return min(gaps)


def of_result(result: Result, used: Usage) -> dict[str, float]:
    records, operations = result.records[:COMPARED_ROWS], used.operations
    counts = [at for at, term in enumerate(used.outputs) if term.function == "count"]
    ones = bool(counts) and "star" not in operations and {row[counts[0]] for row in records} == {1}
    return {
        "empty": not records,
        "nothing": len(records) == 1 and any(cell in (None, 0) for cell in records[0]),
        "all_same": len(records) > 2 and len(set(records)) == 1,
        "repeated_rows": len(set(records)) < len(records),
        "one_row": len(records) == 1 and "limit" not in operations and "shows_plain" in operations,
        "counts_of_one": ones,
    }
