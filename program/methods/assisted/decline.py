"""Decline a question that asks for a write, or that the data cannot answer."""

from sorgu.outcome import OFF_TOPIC, Outcome
from sorgu.task import Task

WRITE = "The question asks for a change, and sorgu only reads."
SCHEMA = "The question is about the database's structure, and the query did not read it."
_SURELY_OFF = 0.015
_LIKELY_OFF = 0.1
_UNSURE = 0.25


def before_asking(task: Task) -> Outcome | None:
    if task.links.asks_for_write:
        return Outcome("declined", WRITE)
    # The embedded model's reply is made to start a query, so it cannot decline by itself.
    if task.links.on_topic < _SURELY_OFF:
        return Outcome("declined", OFF_TOPIC)
    return None


def after_asking(task: Task, outcome: Outcome) -> Outcome:
    chosen = outcome.chosen
    if not chosen or not chosen.result:
        return outcome
    if task.links.asks_about_schema:
        counted = chosen.result.records == [(task.table_count,)]
        if not counted and "sqlite_" not in chosen.sql.lower():
            return Outcome("declined", SCHEMA)
    elif task.links.on_topic < _LIKELY_OFF and (outcome.confidence or 0) < _UNSURE:
        return Outcome("declined", OFF_TOPIC)
    return outcome
