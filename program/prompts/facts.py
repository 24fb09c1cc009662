"""What is known to be true of a question, in lines for a model. No guess belongs here."""

from collections import defaultdict

from sorgu.question import Question
from sorgu.retrievers.language.periods import Period
from sorgu.sql.names import identifier, literal, table_identifier

FOLLOW_UP = "-- follow-up"

_SPELLINGS = 12  # of one phrase
_PHRASES = 8


def facts(question: Question) -> list[str]:
    lines = [_period(period) for period in question.periods if period.sure]
    lines += _numbers(question) + _stored_values(question) + _earlier_turns(question)
    if question.hint:
        lines.append(question.hint)
    return lines


def _period(period: Period) -> str:
    bounds = []
    if period.start:
        bounds.append(f">= {period.start}")
    if period.end:
        bounds.append(f"< {period.end}")
    return f'As dates, "{period.words}" is {" and ".join(bounds)}'


def _numbers(question: Question) -> list[str]:
    """Only those whose marks a reader of English could take for another number."""
    return [
        f'"{quantity.written}" is {quantity.standard}'
        for quantity in question.quantities
        if {".", ","} & set(quantity.written) and quantity.written != quantity.standard
    ]


def _stored_values(question: Question) -> list[str]:
    dialect = question.database.dialect
    places: dict[str, list[str]] = defaultdict(list)
    for value in question.named_values:
        table = question.catalog[value.table]
        if not table.copy_of:
            column = f"{table_identifier(table, dialect)}.{identifier(value.column, dialect)}"
            places[value.words].append(f"{column} = {literal(value.value)}")
    lines = []
    for words, tests in list(places.items())[:_PHRASES]:
        more = f", and {len(tests) - _SPELLINGS} more" if len(tests) > _SPELLINGS else ""
        lines.append(
            f'Stored values that are or begin with "{words}": {", ".join(tests[:_SPELLINGS])}{more}'
        )
    return lines


def _earlier_turns(question: Question) -> list[str]:
    lines = []
    for turn in question.history:
        lines.append(f"Earlier question: {turn.question}")
        lines.append(f"Its query: {turn.sql}" if turn.sql else f"You asked: {turn.asked_back}")
    if lines:
        lines.append(
            "The question may stand alone. If it builds on an earlier one instead, keep what it "
            f'does not change, and begin your reply with the line "{FOLLOW_UP}".'
        )
    return lines
