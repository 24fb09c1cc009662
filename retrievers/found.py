"""What retrieval returns."""

from dataclasses import dataclass, field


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

    columns: dict[tuple[str, str], float]  # used other than in a join
    selected: dict[tuple[str, str], float]
    operations: dict[str, float]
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
