"""The signs that a query is right: how well it fits the links, its rivals and common sense."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from typing import Any

from scipy.special import softmax

from sorgu.methods.assisted.review import Review
from sorgu.methods.assisted.sense_features import Sense
from sorgu.retrievers.found import ROLES
from sorgu.retrievers.linker.values import squeeze
from sorgu.sql.usage import Usage
from sorgu.task import Task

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
        self.sense = Sense(task)

    def of_query(self, used: Usage) -> dict[str, float]:
        checked = Review(used, self.task)
        return {
            **self._against_links(used),
            **self._against_rivals(used),
            **self.sense.of_query(used),
            "missing_numbers": len(checked.missing_numbers),
            "missing_numerals": len({*self.task.links.numerals} - used.numbers - {1}),
            "missing_names": max(0, len(self.task.names) - len(used.texts) - len(used.numbers)),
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
