"""A solved question, as a prompt shows it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Solved:
    question: str
    sql: str
