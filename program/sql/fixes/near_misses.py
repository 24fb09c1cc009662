"""The names that a wrong name may have been meant for."""

import math
from functools import lru_cache

from rapidfuzz.distance import OSA

from sorgu.retrievers.catalog import Table
from sorgu.retrievers.language.text import fold, squeeze

_PLURAL_ENDINGS = ("s", "es", "ler", "lar")
_SHORT_NAME = 6  # letters; below this, one changed letter makes another word: date, rate
_SAME, _PLURAL, _TYPO = 0, 1, 2


@lru_cache(maxsize=1024)
def near_misses(name: str, names: tuple[str, ...]) -> list[str]:
    """The closest of `names`, if they differ by no more than spelling, a plural or a typo."""
    wanted = squeeze(name)
    distances = {other: _distance(wanted, squeeze(other)) for other in names}
    least = min(distances.values(), default=math.inf)
    return [other for other, distance in distances.items() if distance == least < math.inf]


def columns_meant(name: str, table: Table) -> list[str]:
    """The columns of `table` that `name` may mean, with or without the table's name before it."""
    stems = sorted({table.local, table.local.removesuffix("s")})
    variants = [name, *(f"{stem}_{name}" for stem in stems)]
    variants += [name[len(stem) :] for stem in stems if fold(name).startswith(fold(stem))]
    for variant in variants:
        if found := near_misses(variant, table.column_names):
            return found
    return []


def _distance(wanted: str, known: str) -> float:
    if known == wanted:
        return _SAME
    if _is_plural(known, wanted) or _is_plural(wanted, known):
        return _PLURAL
    if _digits(known) != _digits(wanted):  # address1 is not a typo for address2
        return math.inf
    swapped = sorted(known) == sorted(wanted)
    # A changed last letter often tells two columns apart: price_a, price_b.
    other_ending = len(known) == len(wanted) and known[:-1] == wanted[:-1]
    is_long = min(len(known), len(wanted)) >= _SHORT_NAME
    if OSA.distance(known, wanted) == 1 and (swapped or is_long) and not other_ending:
        return _TYPO
    return math.inf


def _is_plural(plural: str, singular: str) -> bool:
    return plural in (*(singular + ending for ending in _PLURAL_ENDINGS), singular[:-1] + "ies")


def _digits(name: str) -> list[str]:
    return [letter for letter in name if letter.isdigit()]
