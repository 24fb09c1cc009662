"""The columns and filters that a question's links offer for each place in a query."""

from collections.abc import Mapping
from functools import cached_property
from heapq import nlargest

from sorgu.methods.assisted.link_features import Signs
from sorgu.methods.assisted.revise.sketch import Filter
from sorgu.retrievers.found import Pair
from sorgu.retrievers.keys import is_identifier
from sorgu.retrievers.language.text import fold
from sorgu.sql.usage import Term

_OPTIONS = 4
_RAREST = 0.02


class Parts:
    """Every list has the likeliest first."""

    def __init__(self, signs: Signs) -> None:
        self.task, self._sense = signs.task, signs.sense
        links = self.task.links
        self.shown = _best(links.selected, _OPTIONS + 2)
        self.roles = {role: _best(chances) for role, chances in links.roles.items()}
        filtered = links.roles["filtered"]
        self._filtered = {pair: filtered[pair] for pair in _best(filtered, 3 * _OPTIONS, 0)}

    @cached_property
    def texts(self) -> list[list[Filter]]:
        """For each phrase that names a stored value, its readings."""
        by_phrase: dict[str, list[Filter]] = {}
        for value in self.task.values(0.03)[:8]:
            if value.words not in {quantity.written for quantity in self.task.quantities}:
                phrase = next((p for p in by_phrase if {*p.split()} & {*value.words.split()}), None)
                reading = Filter(Term((value.table, value.column)), "eq", (value.value,))
                by_phrase.setdefault(phrase or value.words, []).append(reading)
        unstored = [n for n in self.task.names if fold(n) not in fold(" ".join(by_phrase))]
        return [*by_phrase.values(), *filter(None, map(self.holders, unstored))]

    @cached_property
    def figures(self) -> list[str | float]:
        """The question's numbers and dates, in its order."""
        task = self.task
        written: list[str | float] = [
            quantity.value if isinstance(quantity.value, float) else quantity.standard
            for quantity in task.quantities
            if quantity.value in task.numbers or not isinstance(quantity.value, float)
        ]
        return list(dict.fromkeys([*written, *map(float, task.links.numerals)]))

    def holders(self, constant: str | float, operator: str = "eq") -> list[Filter]:
        """The filters that would compare a constant with a column whose cells are of its kind."""
        chances = {
            pair: chance * 0.3 ** self._sense.distance(pair, constant)
            for pair, chance in self._filtered.items()
            if chance
        }
        return [Filter(Term(pair), operator, (constant,)) for pair in _best(chances, 3, 0.002)]

    def identity(self, table: str) -> Pair | None:
        columns = self.task.catalog[table].columns
        keys = [c for c in columns if c.primary] or list(filter(is_identifier, columns[:1]))
        return (table, keys[0].name) if len(keys) == 1 else None


def _best(
    chances: Mapping[Pair, float], count: int = _OPTIONS, floor: float = _RAREST
) -> list[Pair]:
    best = nlargest(count, chances, key=chances.__getitem__)
    return best[:1] + [pair for pair in best[1:] if chances[pair] > floor]
