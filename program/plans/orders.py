"""Pieces that sort, keep the top rows, or take the greatest or the least."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sorgu.plans.fields import NUMERIC, TIMES, Field, Role
from sorgu.plans.measures import implied, summed_metrics
from sorgu.plans.mentions import Mention
from sorgu.plans.plan import Function, Measure, Order
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.sentence import NOWHERE, Sentence, Span

_SORTED = set(Role) - {Role.METRIC, Role.CONDITION}
_RANKED = NUMERIC | TIMES | {Role.KEY, Role.FLAG}
_DURATIONS = {"#duration", "#time", "#day", "#hour", "#minute", "#second"}
# How the last word of a superlative starts.
_OF_FREQUENCY = ("cok", "fazla", "az", "most", "least", "fewest")
_OF_HABIT = ("sik", "yaygin", "populer", "nadir", "common", "freq", "popular")
_OF_SPEED = ("hizli", "cabuk", "yavas", "fast", "quick", "slow")
_OF_TIME = tuple("son yeni eski erken gec yakin guncel lat earl new old recent".split())


@dataclass(frozen=True)
class Key:
    """What rows or groups may be sorted or tested by, and the words that say so."""

    by: Measure | Field | None
    kind: str
    mention: Mention | None = None
    words: Span = NOWHERE
    traits: Features = field(default_factory=dict)
    is_reversed: bool = False  # the oldest person has the least date, and the first order too


def order_pieces(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for cue, greatest in superlatives(sentence):
        traits = _of_superlative(sentence.word(max(cue)))
        yield from _ordered(reading, cue, Order(None, greatest, top=True), traits)
        for mention in reading.fields(NUMERIC | TIMES):
            part = Measure(Function.MAX if greatest else Function.MIN, mention.field)
            yield reading.piece(part, "extreme of", mention, cue=cue, traits=traits)
    for name in ("first", "last"):
        for cue in sentence.cues(name):
            yield from _ordered(reading, cue, Order(None, name == "first", top=True), {name: 1})
    yield from _sorts(reading)


def superlatives(sentence: Sentence) -> list[tuple[Span, bool]]:
    """The words of each superlative, and whether it asks for the greatest."""
    found = [(span, True) for span in sentence.cues("maximum")]
    found += [(span, False) for span in sentence.cues("minimum")]
    for most in sentence.cues("most", "fewest"):
        more, less = sentence.after(most, "more"), sentence.after(most, "less")
        if _is_a_bound(sentence, max(most) + 1):
            continue
        found.append((most | (less or more), (most in sentence.cues("most")) != bool(less)))
    return found


def _is_a_bound(sentence: Sentence, position: int) -> bool:
    """No ranking is meant by "en az 3" or by "en fazla 2 faturası olan"."""
    if position + 1 not in sentence.span_of_numbers:
        return False
    has_them = "having" in sentence.cues_at(position + 3)
    return sentence.word(position) == "az" or (
        sentence.word(position) in ("cok", "fazla") and has_them
    )


def group_keys(reading: Reading) -> Iterator[Key]:
    sentence = reading.sentence
    yield Key(Measure(Function.COUNT), "count unsaid")
    for mention in reading.of_tables:
        counted = sentence.beside(mention.words, "count")
        yield Key(Measure(Function.COUNT, table=mention.table), "count", mention, counted)
    for mention in reading.fields(NUMERIC):
        for name, function in (("sum", Function.SUM), ("average", Function.AVG)):
            said = sentence.before(mention.words, name, within=3)
            said |= sentence.after(mention.words, name)
            if said or function == Function.SUM:
                traits: Features = {"function said": bool(said)}
                yield Key(Measure(function, mention.field), name, mention, said, traits)
    for mention in reading.fields([Role.METRIC]):
        yield Key(Measure(Function.METRIC, mention.field), "metric", mention)
    for number in implied(reading, Role.AMOUNT, Role.QUANTITY):
        yield Key(
            Measure(Function.SUM, number.field), "implied", number.table, traits=number.traits
        )
    for metric in summed_metrics(reading):
        if "#revenue" in metric.concepts:
            yield Key(Measure(Function.METRIC, metric), "implied metric")


def _row_keys(reading: Reading, cue: Span, *, top: bool) -> Iterator[Key]:
    word = reading.sentence.word(max(cue))
    senses = reading.sentence.senses
    is_ordinal = cue in reading.sentence.cues("first", "last")
    for mention in reading.fields(_RANKED if top else _SORTED):
        assert mention.field
        is_of_age = any(s.key == "#age" and s.positions <= mention.words for s in senses)
        by_age = mention.field.role in TIMES and is_of_age
        is_reversed = by_age or (is_ordinal and mention.field.role in TIMES)
        yield Key(mention.field, "field", mention, is_reversed=is_reversed)
    for number in implied(reading, Role.AMOUNT):
        if top and number.table:  # "en büyük 3 fatura"
            yield Key(number.field, "row", number.table, traits=number.traits)
    for table in reading.tables:
        date = reading.schema.main_date(table)
        if date and (is_ordinal or word.startswith(_OF_TIME)):
            yield Key(date, "date", reading.said(table), is_reversed=is_ordinal or word == "oldest")


def _of_superlative(word: str) -> Features:
    return {
        "of frequency": word.startswith(_OF_FREQUENCY),
        "of habit": word.startswith(_OF_HABIT),
        "as a noun": word.startswith(("maks", "max", "min")),
    }


def _sorts(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    directions = sentence.cues("ascending", "descending")
    for cue in directions:
        order = Order(None, cue in sentence.cues("descending"))
        yield from _ordered(reading, cue, order, {"directed": 1})
    if directions:
        return
    for cue in sentence.cues("sort"):
        yield from _ordered(reading, cue, Order(None, descending=False), {})
        yield from _ordered(reading, cue, Order(None, descending=True), {"unsaid descending": 1})
    if sentence.cues("list") and not sentence.cues("sort"):  # "yaşa göre listele"
        for mention in reading.fields(NUMERIC | TIMES):
            by = sentence.after(mention.words, "by")
            if by:
                yield reading.piece(Order(mention.field, False), "sort by", mention, cue=by)


def _is_a_duration(key: Measure | Field | None) -> bool:
    """The fastest has the least of it."""
    timed = key.field if isinstance(key, Measure) else key
    return bool(timed and (timed.role == Role.SPAN or timed.concepts & _DURATIONS))


def _ordered(reading: Reading, cue: Span, order: Order, traits: Features) -> Iterator[Piece]:
    """`order` with each key that it may have."""
    sentence = reading.sentence
    sorting = NOWHERE if order.top else sentence.all_of("sort")
    for key in (Key(None, "unsaid"), *_row_keys(reading, cue, top=order.top), *group_keys(reading)):
        by = sentence.beside(key.mention.words, "by") if key.mention else NOWHERE
        is_of_speed = sentence.word(max(cue)).startswith(_OF_SPEED)
        is_reversed = key.is_reversed or (is_of_speed and _is_a_duration(key.by))
        yield reading.piece(
            Order(key.by, order.descending != is_reversed, order.top),
            f"{'top' if order.top else 'sort'} {key.kind}",
            key.mention,
            cue=cue,
            explains=sorting | key.words | by,
            traits=traits | key.traits | {"by said": bool(by)},
        )
