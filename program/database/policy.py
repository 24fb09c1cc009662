"""What the owner of a database has chosen to hide, show and allow."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Self

from sorgu.errors import InputError
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.language.text import fold

Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Policy:
    """A name is `table` or `table.column`, where `*` matches any text."""

    exclude: tuple[str, ...] = ()
    includes: tuple[tuple[str, ...], ...] = ()  # a column must be named by each of these lists
    reveal: tuple[str, ...] = ()
    functions: frozenset[str] = frozenset()

    def extended(self, *, exclude: Names, include: Names, reveal: Names, functions: Names) -> Self:
        included = as_names(include)
        return replace(
            self,
            exclude=self.exclude + as_names(exclude),
            includes=(*self.includes, included) if included else self.includes,
            reveal=self.reveal + as_names(reveal),
            functions=self.functions | {name.strip().lower() for name in as_names(functions)},
        )

    @property
    def hides(self) -> bool:
        return bool(self.exclude or self.includes)

    def excludes(self, table: Table, column: str) -> bool:
        return _any_names(self.exclude, table, column)

    def offers(self, table: Table, column: str) -> bool:
        return all(_any_names(names, table, column) for names in self.includes)

    def reveals(self, table: Table, column: str) -> bool:
        return _any_names(self.reveal, table, column)

    def check(self, catalog: Catalog, known: "Policy") -> None:
        """Refuse a name, new since `known`, that fits nothing: a typo might otherwise be a leak."""
        new = {
            "exclude": self.exclude[len(known.exclude) :],
            "include": [name for names in self.includes[len(known.includes) :] for name in names],
            "reveal": self.reveal[len(known.reveal) :],
        }
        for option, names in new.items():
            for name in names:
                places = ((t, column) for t in catalog.tables for column in t.column_names)
                if "*" not in name and not any(_names(name, *place) for place in places):
                    raise InputError(f"Cannot {option} {name!r}: there is no such table or column.")


def as_names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def _any_names(names: tuple[str, ...], table: Table, column: str) -> bool:
    return any(_names(name, table, column) for name in names)


def _names(name: str, table: Table, column: str) -> bool:
    """A name without a schema means that table in every schema."""
    pattern = _pattern(name)
    spellings = {table.name, table.local}
    if "." in pattern and not pattern.startswith("*"):
        spellings.add(f"{table.schema}.{table.local}")
    if column and "." in pattern:
        spellings |= {f"{spelling}.{column}" for spelling in spellings}
    return any(fnmatchcase(fold(spelling), pattern) for spelling in spellings)


@lru_cache(maxsize=10_000)
def _pattern(name: str) -> str:
    return fold(name.strip()).replace("[", "[[]").replace("?", "[?]")
