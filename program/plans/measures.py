"""Pieces that count and add up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain

from sorgu.plans.fields import NUMERIC, SIDE_AMOUNTS, Field, Role
from sorgu.plans.mentions import WHOLE, Mention, asks_for_a_count
from sorgu.plans.plan import Factor, Function, Measure, Per
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.sentence import NOWHERE, Span

_COUNTED = set(Role) - NUMERIC - {Role.METRIC, Role.CONDITION} | {Role.NUMBER}
_TELLING = {"#total", "#net", "#gross", "#tax", "#discount", "#revenue", "#stock"}
_MOST_IMPLIED = 6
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
    defined = _words_of_metrics(reading)
    for piece in chain(_counts(reading), _cued(reading), _bare_sums(reading)):
        if not piece.words or not any(piece.words <= words for words in defined):
            yield piece
    yield from _metrics(reading)
    averages = reading.sentence.all_of("average")
    for mention in reading.of_tables:
        per = reading.sentence.governing(mention.words, "per")
        if per:
            yield reading.piece(Per(mention.table), "per", mention, cue=per, explains=averages)
        for cue in reading.sentence.cues("average"):  # "bir siparişte ortalama kaç kalem"
            if not per and reading.sentence.beside(cue, "count", within=2):
                yield reading.piece(Per(mention.table), "per unsaid", mention, cue=cue)
    yield from _factors(reading)


def _words_of_metrics(reading: Reading) -> list[Span]:
    """Where the firm has defined "satış adedi", those words count no sales."""
    return [
        mention.words
        for mention in reading.fields([Role.METRIC])
        if mention.field
        and mention.field.is_term
        and not mention.field.sql.startswith("COUNT")
        and mention.fit >= WHOLE
        and len(mention.words) > 1
    ]


def _factors(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for quantity, span in sentence.numbers:
        if isinstance(quantity.value, date) or sentence.tokens[max(span)].case == "from":
            continue
        multiplying = sentence.beside(span, "multiply", within=2)
        raising = sentence.after(span, "rose", "more", "raise")
        if sentence.after(sentence.all_of("much") or span, "change"):  # "ne kadar artar"
            raising = NOWHERE
        if quantity.percent:
            by = (100 + quantity.value if raising else quantity.value) / 100
            words = raising | sentence.before(span, "percent") | sentence.all_of("raise")
            yield reading.piece(Factor(by), "factor", cue=span, explains=words)
        elif multiplying:
            yield reading.piece(Factor(quantity.value), "factor", cue=span, explains=multiplying)


def implied(reading: Reading, *roles: Role) -> Iterator[Implied]:
    asks_for_money = bool(reading.sentence.cues("money", "much"))
    for table in reading.tables:
        fields = reading.schema.with_role(table, *roles)[:_MOST_IMPLIED]
        for field in fields:
            traits = dict.fromkeys([f"implied {field.role}", *field.concepts & _TELLING], 1.0)
            traits["only one"] = len(fields) == 1
            traits["computed"] = not field.column
            traits |= {f"trait {trait}": 1 for trait in field.traits}
            traits["first"] = field is fields[0]
            traits["side"] = bool(field.concepts & SIDE_AMOUNTS)
            traits["named elsewhere"] = reading.fit(field)
            traits["currency"] = asks_for_money and field.role != Role.QUANTITY
            yield Implied(field, reading.said(table), traits)


def summed_metrics(reading: Reading) -> Iterator[Field]:
    for table in reading.tables:
        for metric in reading.schema.with_role(table, Role.METRIC):
            if metric.sql.startswith("SUM") and not metric.is_ratio:
                yield metric


def _counts(reading: Reading) -> Iterator[Piece]:
    sentence, rows = reading.sentence, Measure(Function.COUNT)
    for cue in sentence.cues("count"):
        traits = _of_cue(reading, cue)
        if _asks_in_a_unit(reading, cue) and not reading.names_a_table(max(cue) + 1):
            continue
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


def _asks_in_a_unit(reading: Reading, cue: Span) -> bool:
    """No rows are counted by "kaç dakika" or "kaç ton"."""
    sentence = reading.sentence
    asks = sentence.word(min(cue)).startswith(("kac", "how"))
    return asks and bool(sentence.after(cue, "hour", "minute", "second", "unit"))


def _of_cue(reading: Reading, cue: Span) -> Features:
    sentence = reading.sentence
    return {
        "in pieces": sentence.word(max(cue)).startswith(("adet", "aded", "tane")),
        "in packs": bool(sentence.after(cue, "piece", "unit")),
        "asks": sentence.word(min(cue)).startswith(("kac", "how")),
        "before currency": bool(sentence.after(cue, "money")),
        "cue names a column": reading.best_fit[min(cue)],
        "after average": bool(sentence.before(cue, "average")),
        "cue in a later sentence": sentence.tokens[min(cue)].sentence > 0,
        "only says how": bool(sentence.after(cue, "as", "by")),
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
    if name == "average":
        closing |= sentence.after(cue, "count")
    for mention in reading.fields(NUMERIC):
        part = Measure(function, mention.field)
        words = asking | closing | sentence.before(mention.words, "count", within=2)
        yield reading.piece(part, f"{name} of", mention, cue=cue, explains=words, traits=traits)
        is_listed = sentence.before(mention.words, "and") and min(mention.words) > max(cue)
        if name == "average" and is_listed:  # "ortalama fiyat ve ağırlık"
            yield reading.piece(part, "average too", mention)
    for number in implied(reading, Role.AMOUNT, Role.QUANTITY, Role.PRICE):
        if name == "count" and number.field.role != Role.QUANTITY:
            continue
        part, kind, more = (
            Measure(function, number.field),
            f"{name} implied",
            traits | number.traits,
        )
        words = (
            sentence.after(cue, "piece", "unit") if number.field.role == Role.QUANTITY else asking
        )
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
        if not mention.field.sql.startswith("COUNT") or asks_for_a_count(sentence):
            words = sentence.all_of(*_cues_that_ask_for(mention.field))
            words |= _count_words(reading, mention.field, mention)
            part = Measure(Function.METRIC, mention.field)
            traits = {"in percent": _wants_percent(reading, mention.field)}
            yield reading.piece(part, "metric", mention, explains=words, traits=traits)
    for cue in sentence.cues("much"):
        for metric in summed_metrics(reading):
            part, table = Measure(Function.METRIC, metric), reading.said(metric.table)
            traits = {"#revenue": "#revenue" in metric.concepts}
            yield reading.piece(part, "much implied metric", table, cue=cue, traits=traits)


def _count_words(reading: Reading, metric: Field, mention: Mention) -> Span:
    """ "Ciro kaç?" asks for the metric. "Kaç açık fırsat var?" asks for no sum of money."""
    sentence = reading.sentence
    if metric.sql.startswith("COUNT") or "not money" in metric.traits:
        return sentence.all_of("count", "piece")
    later = [cue for cue in sentence.cues("count") if min(cue) > max(mention.words)]
    return NOWHERE.union(*(cue for cue in later if not reading.names_a_table(max(cue) + 1)))


def _wants_percent(reading: Reading, metric: Field) -> bool:
    is_fraction = metric.is_ratio and not re.search(r"100(?:\.0)? \*|\* 100", metric.sql)
    return is_fraction and bool(reading.sentence.cues("percent"))


def _cues_that_ask_for(metric: Field) -> list[str]:
    cues = ["sum"]
    if not metric.sql.startswith("COUNT"):
        cues += ["much", "money"]
    if metric.is_ratio:
        cues += ["average", "percent", "share"]
    if "AVG(" in metric.sql:
        cues.append("average")
    return cues
