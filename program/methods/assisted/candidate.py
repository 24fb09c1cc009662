"""A query that competes with others for being the answer."""

from dataclasses import dataclass, field

from sorgu.outcome import Attempt
from sorgu.sql.usage import Usage


@dataclass
class Candidate(Attempt):
    revised: bool = field(default=False, repr=False)  # it was found by editing `written`
    usage: Usage | None = field(default=None, repr=False)
    features: dict[str, float] = field(default_factory=dict, repr=False)
    confidence: float | None = None
