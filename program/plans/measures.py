"""Pieces that count and add up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sorgu.plans.fields import NUMERIC, Field, Role
from sorgu.plans.mentions import Mention
from sorgu.plans.plan import Function, Measure, Per
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.sentence import NOWHERE, Span

_COUNTED = set(Role) - NUMERIC - {Role.METRIC, Role.CONDITION} | {Role.NUMBER}
_TELLING = {"#total", "#net", "#gross", "#tax", "#discount", "#revenue", "#stock"}
_MOST_IMPLIED = 4
_FUNCTIONS = {
    "sum": Function.SUM,
    "much": Function.SUM,
    "count": Function.SUM,  # "kaç adet sattık"
    "average": Function.AVG,
}


@dataclass(frozen=True)
class Implied:
    """A number that goes without saying: "ne kadar sattık" means a sale's amount."""

    field: Field
    table: Mention | None
    traits: Features


def measure_pieces(reading: Reading) -> Iterator[Piece]:
    yield from _counts(reading)
    yield from _cued(reading)
    yield from _bare_sums(reading)
    yield from _metrics(reading)
    averages = reading.sentence.all_of("average")
    for mention in reading.of_tables:
        per = reading.sentence.governing(mention.words, "per")
        if per:
            yield reading.piece(Per(mention.table), "per", mention, cue=per, explains=averages)


def implied(reading: Reading, *roles: Role) -> Iterator[Implied]:
    asks_for_money = bool(reading.sentence.cues("money", "much"))
    for table in reading.tables:
        fields = reading.schema.with_role(table, *roles)[:_MOST_IMPLIED]
        for field in fields:
            traits = dict.fromkeys([f"implied {field.role}", *field.concepts & _TELLING], 1.0)
            traits["only one"] = len(fields) == 1
            traits["currency"] = asks_for_money and field.role != Role.QUANTITY
            yield Implied(field, reading.said(table), traits)


def summed_metrics(reading: Reading) -> Iterator[Field]:
    for table in reading.tables:
        for metric in reading.schema.with_role(table, Role.METRIC):
            if metric.sql.startswith("SUM") and not _is_ratio(metric):
                yield metric


def _counts(reading: Reading) -> Iterator[Piece]:
    sentence, rows = reading.sentence, Measure(Function.COUNT)
    for cue in sentence.cues("count"):
        traits = _of_cue(reading, cue)
        total = sentence.before(cue, "sum", within=3)
        yield reading.piece(rows, "count unsaid", cue=cue, explains=total, traits=traits)
        for mention in reading.of_tables + reading.fields(_COUNTED):
            distinct = sentence.before(mention.words, "distinct", within=3)
            part = Measure(Function.COUNT, mention.field, "" if mention.field else mention.table)
            kind = "count values" if mention.field else "count"
            more = traits | {"distinct": bool(distinct)}
            yield reading.piece(
                part, kind, mention, cue=cue, explains=distinct | total, traits=more
            )
    traits = {name: 1.0 for name in ("breakdown", "trend", "running") if sentence.cues(name)}
    yield reading.piece(rows, "count unasked", traits=traits, choice="measure")


def _of_cue(reading: Reading, cue: Span) -> Features:
    sentence = reading.sentence
    return {
        "in pieces": sentence.word(max(cue)).startswith(("adet", "aded", "tane")),
        "asks": sentence.word(min(cue)).startswith(("kac", "how")),
        "before currency": bool(sentence.after(cue, "money")),
        "cue names a column": reading.best_fit[min(cue)],
    }


def _cued(reading: Reading) -> Iterator[Piece]:
    for name in _FUNCTIONS:
        for cue in reading.sentence.cues(name):
            yield from _with_cue(reading, name, cue)


def _with_cue(reading: Reading, name: str, cue: Span) -> Iterator[Piece]:
    sentence, function, traits = reading.sentence, _FUNCTIONS[name], _of_cue(reading, cue)
    asking = sentence.all_of("money", "much")
    # In "ortalaması kaç?" the last word only makes it a question.
    last_words = frozenset(range(max(max(cue) + 1, len(sentence.tokens) - 2), len(sentence.tokens)))
    closing = last_words & sentence.all_of("count") if name == "average" else NOWHERE
    for mention in reading.fields(NUMERIC):
        part = Measure(function, mention.field)
        words = asking | closing | sentence.before(mention.words, "count")
        yield reading.piece(part, f"{name} of", mention, cue=cue, explains=words, traits=traits)
    for number in implied(reading, Role.AMOUNT, Role.QUANTITY, Role.PRICE):
        part, kind, more = (
            Measure(function, number.field),
            f"{name} implied",
            traits | number.traits,
        )
        words = NOWHERE if number.field.role == Role.QUANTITY else asking
        yield reading.piece(part, kind, number.table, cue=cue, explains=words, traits=more)
    for number in implied(reading, Role.NUMBER):
        if name == "average" and number.field.concepts & {"#score", "#rating"}:  # sınav ortalaması
            part, kind = Measure(function, number.field), "average implied score"
            yield reading.piece(part, kind, number.table, cue=cue, traits=number.traits)


def _bare_sums(reading: Reading) -> Iterator[Piece]:
    """Nothing says to add up in "aylık ciro" or "geçen ayın satışları"."""
    for mention in reading.fields(NUMERIC):
        yield reading.piece(Measure(Function.SUM, mention.field), "bare sum", mention)
    for number in implied(reading, Role.AMOUNT):
        if number.table:
            part = Measure(Function.SUM, number.field)
            yield reading.piece(part, "table sum", number.table, traits=number.traits)


def _metrics(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for mention in reading.fields([Role.METRIC]):
        assert mention.field
        if not mention.field.sql.startswith("COUNT") or sentence.cues("count", "breakdown"):
            words = sentence.all_of(*_cues_that_ask_for(mention.field))
            part = Measure(Function.METRIC, mention.field)
            yield reading.piece(part, "metric", mention, explains=words)
    for cue in sentence.cues("much"):
        for metric in summed_metrics(reading):
            part, table = Measure(Function.METRIC, metric), reading.said(metric.table)
            traits = {"#revenue": "#revenue" in metric.concepts}
            yield reading.piece(part, "much implied metric", table, cue=cue, traits=traits)


def _cues_that_ask_for(metric: Field) -> list[str]:
    cues = ["sum", "count"]
    if not metric.sql.startswith("COUNT"):
        cues += ["much", "money"]
    if _is_ratio(metric):
        cues += ["average", "percent", "share"]
    if "AVG(" in metric.sql:
        cues.append("average")
    return cues


def _is_ratio(metric: Field) -> bool:
    """Dividing by a constant, as cents by 100, makes no ratio."""
    return bool(re.search(r"/ [^\d]|^100(?:\.0)? \*", metric.sql))
