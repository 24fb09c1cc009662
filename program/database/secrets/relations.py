"""The columns of a table or subquery, each with its taint, and the names in reach of a clause."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from sorgu.database.secrets.taint import CLEAR, Level, Taint, computed, either
from sorgu.retrievers.language.text import fold

_NAME_BYTES = 63  # PostgreSQL ignores the rest of a name
_WRITTEN_NAME = re.compile(r"[^\W\d]+")


@lru_cache(maxsize=100_000)
def key(name: str) -> str:
    """Equal for all the names that any engine takes for the same."""
    return fold(name.encode(errors="replace")[:_NAME_BYTES].decode(errors="ignore"))


@dataclass(frozen=True)
class Field:
    written: str | None  # its name; None where the engine makes one up
    taint: Taint

    @property
    def name(self) -> str | None:
        return None if self.written is None else key(self.written)


@dataclass(frozen=True)
class Relation:
    fields: tuple[Field, ...] = ()
    ordered: bool = True  # the engine has exactly these fields, in this order
    everywhere: Taint = CLEAR  # may be in any field
    unstarred: Mapping[str, Taint] = field(default_factory=dict)  # row ids

    def named(self, name: str) -> list[Taint]:
        found = [field.taint for field in self.fields if field.name == name]
        if name in self.unstarred:
            found.append(self.unstarred[name])
        # A name such as `a_1` or `a:1` may be what the engine made of a second `a`.
        return found + self.unnamed() if found and not _WRITTEN_NAME.fullmatch(name) else found

    def unnamed(self) -> list[Taint]:
        """The secrets that may go by a name of the engine's making."""
        counts = Counter(field.name for field in self.fields)
        taints = [f.taint for f in self.fields if f.name is None or counts[f.name] > 1]
        return tainted([*taints, self.everywhere])

    def by_name(self, name: str) -> Taint:
        found = self.named(name)
        return either([*found, *tainted([self.everywhere])] if found else self.unnamed())

    def by_position(self, position: int) -> Taint:
        if self.ordered and 0 <= position < len(self.fields):
            return either([self.fields[position].taint, *tainted([self.everywhere])])
        return self.anywhere()

    def taints(self) -> list[Taint]:
        return [self.everywhere, *(field.taint for field in self.fields)]

    def anywhere(self) -> Taint:
        """Of a field that cannot be told."""
        return either([CLEAR, *self.taints()])

    def whole_row(self) -> Taint:
        return computed([self.anywhere()])

    def renamed(self, names: list[str]) -> "Relation":
        """Under an alias that lists its first columns."""
        if not names:
            return self
        listed = [Field(name, self.by_position(place)) for place, name in enumerate(names)]
        rest = self.fields[len(names) :] if self.ordered else self.fields
        return Relation((*listed, *rest), self.ordered, self.everywhere)


def side_by_side(relations: Iterable[Relation], *, ordered: bool = True) -> Relation:
    relations = list(relations)
    return Relation(
        fields=tuple(field for relation in relations for field in relation.fields),
        ordered=ordered and all(relation.ordered for relation in relations),
        everywhere=either(tainted(relation.everywhere for relation in relations)),
    )


def stacked(top: Relation, bottom: Relation) -> Relation:
    """A union's fields, which have the names of its first part."""
    if top.ordered and bottom.ordered and len(top.fields) == len(bottom.fields):
        fields = [
            Field(field.written, either([top.by_position(place), bottom.by_position(place)]))
            for place, field in enumerate(top.fields)
        ]
        return Relation(tuple(fields))
    if not bottom.fields:  # a recursive CTE, before its first round
        return top
    return Relation(top.fields, False, either([top.anywhere(), bottom.anywhere()]))


@dataclass
class Scope:
    outer: "Scope | None" = None
    sources: list[tuple[str, Relation]] = field(default_factory=list)  # with their aliases' keys
    aliases: list[Field] = field(default_factory=list)  # of the select list
    merges_columns: bool = False  # by USING or NATURAL

    def chain(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def aliased(self, alias: str) -> list[Relation]:
        alias = "" if alias.startswith("unnamed_") else alias  # DuckDB's name for a subquery
        return [r for scope in self.chain() for name, r in scope.sources if name == alias]

    def star(self) -> Relation:
        return side_by_side((r for _, r in self.sources), ordered=not self.merges_columns)

    def bare(self, name: str) -> list[Taint]:
        """The fields that a bare name may mean. Engines differ on which one wins."""
        found: list[Taint] = []
        is_column = False
        for scope in self.chain():
            relations = [relation for _, relation in scope.sources]
            named = [relation.by_name(name) for relation in relations if relation.named(name)]
            if not named and not is_column:
                found += [taint for relation in relations for taint in relation.unnamed()]
            found += named + [alias.taint for alias in scope.aliases if alias.name == name]
            is_column = is_column or bool(named)
        return found

    def has_column(self, name: str, *, exactly: bool) -> bool:
        fields = [f for scope in self.chain() for _, r in scope.sources for f in r.fields]
        return any(f.written == name if exactly else f.name == key(name) for f in fields)


def tainted(taints: Iterable[Taint]) -> list[Taint]:
    return [taint for taint in taints if taint.level > Level.CLEAR]
