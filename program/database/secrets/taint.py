"""How much of a secret a value may hold."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from sorgu.database.schema import Place
from sorgu.database.secrets.documents import Path


class Level(IntEnum):
    CLEAR = 0
    REVEALED = 1  # a secret that the owner has chosen to show
    PROSE = 2  # text with secrets here and there, which are masked where they stand
    CUT = 3  # made from such text, in a way that may have changed their form
    DOCUMENT = 4  # JSON with secret keys
    WHOLE = 5  # a secret as it is stored
    DERIVED = 6  # computed from a secret


@dataclass(frozen=True)
class Taint:
    level: Level = Level.CLEAR
    # The stored columns of the secret; for a clear value, the column that it is, if it is one.
    sources: frozenset[Place] = frozenset()
    paths: frozenset[Path] = frozenset()  # of a document's secrets
    numbers: bool = False  # bare identity or card numbers stand in the text
    is_mixed: bool = False  # a secret in some rows, and in others a value that the query chose

    @property
    def is_secret(self) -> bool:
        """Whether a comparison with it could give a secret away."""
        return self.level >= Level.DOCUMENT

    @property
    def is_comparable(self) -> bool:
        """Whether its rows may be matched or sorted: that tests no guess and no part."""
        return self.level < Level.DERIVED and not self.is_mixed

    @property
    def is_masked(self) -> bool:
        """Whether nothing of it may be shown."""
        return self.level == Level.CUT or self.level >= Level.WHOLE

    def at(self, level: Level) -> "Taint":
        return replace(self, level=level)

    def stored(self) -> "Taint":
        """As the column of a view or a formula, which its owner wrote and no query chose."""
        return replace(self, level=Level.WHOLE if self.is_masked else self.level, is_mixed=False)


CLEAR = Taint()


def either(taints: Iterable[Taint]) -> Taint:
    """Of a value that is one of several, unchanged."""
    taints = list(taints)
    levels = {taint.level for taint in taints}
    level = max(levels, default=Level.CLEAR)
    if level <= Level.REVEALED:
        are_columns = all(taint.sources for taint in taints)
        return Taint(level, _sources(taints)) if are_columns else Taint(level)
    is_mixed = level >= Level.DOCUMENT and (len(levels) > 1 or any(t.is_mixed for t in taints))
    if level == Level.DOCUMENT and Level.CUT in levels:
        level = Level.DERIVED
    return Taint(
        level=level,
        sources=_sources(taint for taint in taints if taint.level > Level.REVEALED),
        paths=frozenset().union(*(taint.paths for taint in taints)),
        numbers=any(taint.numbers for taint in taints),
        is_mixed=is_mixed,
    )


def computed(taints: Iterable[Taint]) -> Taint:
    """Of a value that any function made from others."""
    taint = either(taints)
    if taint.level <= Level.REVEALED:
        return Taint(taint.level)
    return taint.at(Level.DERIVED if taint.is_secret else Level.CUT)


def _sources(taints: Iterable[Taint]) -> frozenset[Place]:
    return frozenset().union(*(taint.sources for taint in taints))
