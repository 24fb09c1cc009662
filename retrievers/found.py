"""What retrieval returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sorgu.retrievers.catalog import Key

Pair = tuple[str, str]  # a table and a column
Cell = tuple[str, str, str]  # a table, a column and a text that it holds
ROLES = ("filtered", "sorted", "grouped", "aggregated", "counted")
_LISTED = 30
_PLAUSIBLE = 0.1


@dataclass(frozen=True)
class TableScore:
    table: str
    score: float
    cluster: int


@dataclass(frozen=True)
class Value:
    """A stored cell that some words of the question name."""

    table: str
    column: str
    value: str
    words: str = ""
    score: float = 1.0


@dataclass(frozen=True)
class Links:
    """What the query is expected to hold. The numbers are chances."""

    columns: dict[Pair, float]  # used other than in a join
    selected: dict[Pair, float]
    roles: dict[str, dict[Pair, float]]  # that a column has a role, if any has it
    operations: dict[str, float]
    shapes: dict[frozenset[str], float]  # that the query has exactly these operations
    numerals: list[int]  # the numbers that the question spells out in words
    gloss: str  # the question word by word, in the schema's terms and plain English
    on_topic: float  # that the question is about this database at all
    asks_for_write: bool
    asks_about_schema: bool
    stands_alone: bool  # it needs no earlier question


@dataclass(frozen=True)
class Found:
    tables: list[str]  # the best guess at exactly the tables needed
    context: list[str]  # the tables that the model will see
    scores: list[TableScore]  # the candidates, best first
    values: list[Value] = field(default_factory=list)  # best first
    links: Links | None = field(default=None, repr=False)  # the presets have none
    joins: list[Key] = field(default_factory=list)  # among the tables of `context`
    ranked: list[str] = field(default_factory=list, repr=False)  # every table, best first

    def to_json(self) -> dict[str, Any]:
        """What explains the choice to a reader."""
        return {
            "tables": self.tables,
            "context": self.context,
            "scores": [asdict(score) for score in self.scores[:_LISTED]],
            "joins": [
                " AND ".join(f"{key.table}.{a} = {key.target}.{b}" for a, b in key.pairs)
                for key in self.joins
            ],
            "values": [asdict(value) for value in self.values if value.score >= _PLAUSIBLE],
        }
