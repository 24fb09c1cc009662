"""The signs that a query is right: how well it fits the links, its rivals and common sense."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache
from typing import Any

from scipy.special import softmax

from sorgu.checks import Review
from sorgu.database import Result
from sorgu.retrievers.found import ROLES, Pair
from sorgu.retrievers.keys import is_identifier, is_numeric
from sorgu.retrievers.values import squeeze
from sorgu.sql.usage import Term, Usage
from sorgu.task import Task

COMPARED_ROWS = 200
_FAR = 3.0  # the distance of a constant from cells of another kind
_VOTED = ("operations", "tables", "columns", "selected", "roles", "tests")


class _Expectation:
    """Chances of parts. It costs to use an unlikely part, and to leave out a likely one."""

    def __init__(self, chances: Mapping[Any, float]) -> None:
        self._chances = chances
        self._likely = {k: -math.log(1.02 - min(c, 1)) for k, c in chances.items() if c > 0.05}
        self._total = sum(self._likely.values())

    def costs(self, used: Set[Any]) -> tuple[float, float]:
        extra, lacking = 0.0, self._total
        for part in used:
            extra -= math.log(self._chances.get(part, 0.0) + 0.02)
            lacking -= self._likely.get(part, 0.0)
        return extra / 3, lacking / 3


class Signs:
    """`written` has what each of the model's own queries uses, and its log-probability."""

    def __init__(self, task: Task, written: Sequence[tuple[Usage, float]]) -> None:
        self.task, links = task, task.links
        values = task.values(0.02)[::-1]
        self._places = {(v.table, v.column, squeeze(v.value)): v.score for v in values}
        self._named = {squeeze(value.value): value.score for value in values}
        self._expected = {
            "operations": _Expectation(links.operations),
            "tables": _Expectation(task.table_chances),
            "columns": _Expectation(links.columns),
            "selected": _Expectation(links.selected),
            "values": _Expectation(self._named),
        }
        self._votes: dict[str, dict[Hashable, float]] = {n: defaultdict(float) for n in _VOTED}
        shares = softmax([logprob / 2 for _, logprob in written]) if written else ()
        for (used, _), share in zip(written, shares, strict=True):
            for name, votes in self._votes.items():
                for part in set(getattr(used, name)):
                    votes[part] += float(share)
        self._cast = {name: sum(votes.values()) for name, votes in self._votes.items()}
        every = [*links.operations.values(), *links.selected.values(), *task.table_chances.values()]
        self._unsure = sum(min(chance, 1 - chance) for chance in every) / 3
        self.distance = cache(self._distance)
        self._is_key = cache(lambda pair: is_identifier(c := task.column(pair)) or c.primary)

    def of_query(self, used: Usage) -> dict[str, float]:
        checked = Review(used, self.task)
        return {
            **self._against_links(used),
            **self._against_rivals(used),
            **self._of_sense(used),
            "missing_numbers": len(checked.missing_numbers),
            "invented_numbers": len(checked.invented_numbers),
            "invented_texts": len(checked.invented_texts),
            "absent_texts": len(checked.absent_texts),
            "mistyped": checked.mistyped,
            "unsure": self._unsure,
        }

    def _against_links(self, used: Usage) -> dict[str, float]:
        links, signs = self.task.links, dict.fromkeys([f"odd_{role}" for role in ROLES], 0.0)
        said = {squeeze(text) for text in used.texts} | {f"{n:g}" for n in used.numbers}
        for name, expected in self._expected.items():
            parts = said & self._named.keys() if name == "values" else getattr(used, name)
            signs[f"extra_{name}"], signs[f"lacking_{name}"] = expected.costs(parts)
        for role, pair in used.roles:
            signs[f"odd_{role}"] -= math.log(links.roles[role].get(pair, 0.0) + 0.02) / 3
        places = [
            self._places.get((*term.column, squeeze(constant)))
            for term, _, constant in used.tests
            if term.column and isinstance(constant, str)
        ]
        return signs | {
            "odd_shape": -math.log(links.shapes.get(used.operations, 0.0) + 0.002) / 3,
            "odd_place": sum(-math.log((chance or 0.03) + 0.02) for chance in places) / 3,
        }

    def _against_rivals(self, used: Usage) -> dict[str, float]:
        signs = {}
        for name, votes in self._votes.items():
            parts = set(getattr(used, name))
            kept = sum(votes.get(part, 0.0) for part in parts)
            signs[f"added_{name}"] = (len(parts) - kept) / 2
            signs[f"dropped_{name}"] = (self._cast[name] - kept) / 2
        return signs

    def _of_sense(self, used: Usage) -> dict[str, float]:
        """What a sensible query seldom does."""
        operations, column = used.operations, self.task.column
        roles: dict[str, list[Pair]] = {role: [] for role in ROLES}
        for role, pair in used.roles:
            roles[role].append(pair)
        plain = {term.column for term in used.outputs if not term.function}
        aggregated = not operations.isdisjoint(("count", "avg", "sum", "max", "min"))
        compared = [test for test in used.tests if test.term.column and not test.term.function]
        fixed = [term.column for term, operator, _ in compared if operator == "eq"]
        constants = [test.constant for test in used.tests if test.constant != 1]
        ranked = roles["aggregated"] + roles["sorted"] * ("limit" in operations)
        return {
            "ungrouped": 0 < len(plain) < len(set(used.outputs)) and "group" not in operations,
            "needless_group": "group" in operations and not aggregated,
            "repeated_output": len(set(used.outputs)) < len(used.outputs),
            "repeated_constant": len(set(constants)) < len(constants),
            "far_constant": sum(
                self.distance(term.column, constant)
                for term, _, constant in compared
                if isinstance(constant, float)
            )
            / 2,
            "far_count": any(
                term.function == "count" and isinstance(constant, float) and constant > 20
                for term, _, constant in used.tests
            ),
            "idle_tables": len(used.tables.difference(table for table, _ in used.columns)),
            "idle_uncounted": not aggregated
            and len({t for t, _ in used.columns}) < len(used.tables),
            "measured_key": any(map(self._is_key, ranked)),
            "measured_text": any(
                self.distance(pair, 0.0) == _FAR and not is_numeric(column(pair)) for pair in ranked
            ),
            "lone_groups": len(used.tables) == 1
            and any(column(p).primary for p in roles["grouped"]),
            "hidden_group": any(p not in plain and not self._is_key(p) for p in roles["grouped"]),
            "shown_filter": "intersect" not in operations and not plain.isdisjoint(fixed),
            "shown_extreme": "limit" in operations and not plain.isdisjoint(roles["sorted"]),
            "shown_measure": not plain.isdisjoint(roles["aggregated"]),
            "contradiction": "intersect" not in operations
            and len(set(fixed)) < len(fixed)
            and "and" in operations,
            "width": len(used.outputs) / 2,
            "expressions": sum(term == Term(None) for term in used.outputs),
        }

    def _distance(self, pair: Pair, constant: str | float) -> float:
        """How unlike a column's cells a constant is: in kind, or by orders of magnitude."""
        column = self.task.column(pair)
        samples = [row.get(pair[1]) for row in self.task.catalog[pair[0]].samples]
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
    records = result.records[:COMPARED_ROWS]
    counts = [at for at, term in enumerate(used.outputs) if term.function == "count"]
    return {
        "empty": not records,
        "nothing": len(records) == 1 and any(cell in (None, 0) for cell in records[0]),
        "all_same": len(records) > 2 and len(set(records)) == 1,
        "repeated_rows": len(set(records)) < len(records),
        "one_row": len(records) == 1
        and "limit" not in used.operations
        and "shows_plain" in used.operations,
        "counts_of_one": len(records) > 2
        and any(
            all(r[at] == 1 for r in records) for at in counts[:1] if "star" not in used.operations
        ),
    }
