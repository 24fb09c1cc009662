"""What retrieval returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sorgu.retrievers.catalog import Key

Pair = tuple[str, str]  # a table and a column
Cell = tuple[str, str, str]  # a table, a column and a text that it holds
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
    """The chance that the query uses each column of the candidate tables."""

    columns: dict[Pair, float]  # used other than in a join
    selected: dict[Pair, float]  # shown in the result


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
