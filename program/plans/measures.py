"""Pieces that count and add up, and those that sort by a field or by a measure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sorgu.plans.fields import NUMERIC, TIMES, Field, Role
from sorgu.plans.mentions import Mention
from sorgu.plans.plan import Function, Measure, Order, Per
from sorgu.plans.reading import Piece, Reading
from sorgu.plans.sentence import NOWHERE, Sentence, Span

_NOT_ADDED = set(Role) - NUMERIC - {Role.METRIC, Role.CONDITION}
_SORTABLE = set(Role) - {Role.METRIC, Role.CONDITION}
_TELLING = {"#total", "#net", "#gross", "#tax", "#discount", "#revenue", "#stock"}
_MOST_IMPLIED = 4


@dataclass(frozen=True)
class Ranked:
    """A measure by which groups may be sorted or tested."""

    measure: Measure
    kind: str
    mention: Mention | None = None
    words: Span = NOWHERE
    traits: dict[str, float] = field(default_factory=dict)


def measure_pieces(reading: Reading) -> Iterator[Piece]:
    yield from _counts(reading)
    yield from _aggregates(reading)
    yield from _orders(reading)
    sentence = reading.sentence
    for mention in reading.of_tables:
        per = (
            sentence.before(mention.words, "per")
            if sentence.english
            else sentence.after(mention.words, "per")
        )
        if per:
            averages = NOWHERE.union(*sentence.cues("average"))
            yield reading.piece(Per(mention.table), "per", mention, cue=per, explains=averages)


def superlatives(sentence: Sentence) -> list[tuple[Span, bool]]:
    """The words of each superlative, and whether it asks for the greatest."""
    found = [(span, True) for span in sentence.cues("maximum")]
    found += [(span, False) for span in sentence.cues("minimum")]
    for most in sentence.cues("most", "fewest"):
        is_most = "most" in sentence.cues_at(min(most))
        more, less = sentence.after(most, "more"), sentence.after(most, "less")
        if not (
            less and sentence.word(min(less)) == "az" and max(less) + 1 in sentence.span_of_numbers
        ):
            found.append((most | (less or more), is_most != bool(less)))
    return found


def _implied(
    reading: Reading, *roles: Role
) -> Iterator[tuple[Field, Mention | None, dict[str, float]]]:
    """The numbers that go without saying: "ne kadar sattık" means a sale's amount."""
    for table in reading.tables:
        fields = reading.schema.with_role(table, *roles)[:_MOST_IMPLIED]
        for number in fields:
            traits = {f"implied {number.role}": 1.0, "only one": float(len(fields) == 1)}
            traits |= dict.fromkeys(number.concepts & _TELLING, 1.0)
            traits["currency"] = float(
                bool(reading.sentence.cues("money", "much")) and number.role != Role.QUANTITY
            )
            yield number, reading.said(table), traits


def _counts(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for cue in sentence.cues("count"):
        traits = _of_cue(reading, cue)
        total = sentence.before(cue, "sum", within=3)
        yield reading.piece(
            Measure(Function.COUNT), "count unsaid", cue=cue, explains=total, traits=traits
        )
        for mention in reading.of_tables + reading.fields(_NOT_ADDED | {Role.NUMBER}):
            distinct = sentence.before(mention.words, "distinct", within=3)
            part = Measure(Function.COUNT, mention.field, "" if mention.field else mention.table)
            kind = "count values" if mention.field else "count"
            own = traits | {"distinct": float(bool(distinct))}
            yield reading.piece(part, kind, mention, cue=cue, explains=distinct | total, traits=own)
    traits = {name: 1.0 for name in ("breakdown", "trend", "running") if sentence.cues(name)}
    yield reading.piece(Measure(Function.COUNT), "count unasked", traits=traits, choice="measure")


def _of_cue(reading: Reading, cue: Span) -> dict[str, float]:
    token = reading.sentence.tokens[max(cue)]
    return {
        "in pieces": float(token.word.folded.startswith(("adet", "aded", "tane"))),
        "asks": float(reading.sentence.tokens[min(cue)].word.folded.startswith(("kac", "how"))),
        "before currency": float(bool(reading.sentence.after(cue, "money"))),
        "cue names a column": reading.best_fit[min(cue)],
    }


def _aggregates(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    currency = NOWHERE.union(*sentence.cues("money"))
    asking = currency.union(*sentence.cues("much"))
    cued = [
        (name, span, Function.SUM)
        for name in ("sum", "much", "count")
        for span in sentence.cues(name)
    ]
    cued += [("average", span, Function.AVG) for span in sentence.cues("average")]
    for name, cue, function in cued:
        traits = _of_cue(reading, cue)
        for mention in reading.fields(NUMERIC):
            explains = asking | sentence.before(mention.words, "count")
            if name == "average":
                explains |= NOWHERE.union(
                    *(
                        span
                        for span in sentence.cues("count")
                        if min(span) > max(cue) and max(span) >= len(sentence.tokens) - 2
                    )
                )
            part = Measure(function, mention.field)
            yield reading.piece(
                part, f"{name} of", mention, cue=cue, explains=explains, traits=traits
            )
        for number, table, implied in _implied(reading, Role.AMOUNT, Role.QUANTITY, Role.PRICE):
            explains = NOWHERE if number.role == Role.QUANTITY else asking
            part = Measure(function, number)
            yield reading.piece(
                part, f"{name} implied", table, cue=cue, explains=explains, traits=traits | implied
            )
    for cue in sentence.cues("average"):  # "sınav ortalaması"
        for number, table, implied in _implied(reading, Role.NUMBER):
            if number.concepts & {"#score", "#rating"}:
                part = Measure(Function.AVG, number)
                yield reading.piece(part, "average implied score", table, cue=cue, traits=implied)
    for cue, greatest in superlatives(sentence):
        for mention in reading.fields(NUMERIC | TIMES):
            part = Measure(Function.MAX if greatest else Function.MIN, mention.field)
            yield reading.piece(
                part, "extreme of", mention, cue=cue, traits=_of_superlative(sentence, cue)
            )
    for mention in reading.fields(NUMERIC):
        yield reading.piece(Measure(Function.SUM, mention.field), "bare sum", mention)
    for number, table, implied in _implied(reading, Role.AMOUNT):
        if table:
            yield reading.piece(Measure(Function.SUM, number), "table sum", table, traits=implied)
    for mention in reading.fields([Role.METRIC]):
        assert mention.field
        cues = (
            ["sum", "count"]
            if mention.field.sql.startswith("COUNT")
            else ["sum", "count", "much", "money"]
        )
        is_ratio = _is_ratio(mention.field)
        if "AVG(" in mention.field.sql or is_ratio:
            cues.append("average")
        if is_ratio:
            cues += ["percent", "share"]
        explains = NOWHERE.union(*sentence.cues(*cues))
        if mention.field.sql.startswith("COUNT") and not sentence.cues("count", "breakdown"):
            continue
        yield reading.piece(
            Measure(Function.METRIC, mention.field), "metric", mention, explains=explains
        )
    for cue in sentence.cues("much"):
        for metric in _metrics_of_money(reading):
            part = Measure(Function.METRIC, metric)
            traits = {"#revenue": float("#revenue" in metric.concepts)}
            yield reading.piece(
                part, "much implied metric", reading.said(metric.table), cue=cue, traits=traits
            )


def _metrics_of_money(reading: Reading) -> list[Field]:
    metrics = (
        metric
        for table in reading.tables
        for metric in reading.schema.with_role(table, Role.METRIC)
    )
    return [metric for metric in metrics if metric.sql.startswith("SUM") and not _is_ratio(metric)]


def _is_ratio(metric: Field) -> bool:
    """Dividing by a constant, as cents by 100, makes no ratio."""
    return bool(re.search(r"/ [^\d]|^100(?:\.0)? \*", metric.sql))


def _of_superlative(sentence: Sentence, cue: Span) -> dict[str, float]:
    word = sentence.tokens[max(cue)].word.folded
    return {
        "of frequency": float(word.startswith(("cok", "fazla", "az", "most", "least", "fewest"))),
        "of habit": float(
            word.startswith(("sik", "yaygin", "populer", "nadir", "common", "freq", "popular"))
        ),
        "as a noun": float(word.startswith(("maks", "max", "min"))),
    }


def ranked_measures(reading: Reading, cue: Span) -> Iterator[Ranked]:
    sentence = reading.sentence
    yield Ranked(Measure(Function.COUNT), "count unsaid")
    for mention in reading.of_tables:
        counted = sentence.after(mention.words, "count") | sentence.before(mention.words, "count")
        yield Ranked(Measure(Function.COUNT, table=mention.table), "count", mention, counted)
    for mention in reading.fields(NUMERIC):
        for name, function in (("sum", Function.SUM), ("average", Function.AVG)):
            said = sentence.before(mention.words, name, within=3) | sentence.after(
                mention.words, name
            )
            if said or function == Function.SUM:
                traits = {"function said": float(bool(said))}
                yield Ranked(Measure(function, mention.field), name, mention, said, traits)
    for mention in reading.fields([Role.METRIC]):
        yield Ranked(Measure(Function.METRIC, mention.field), "metric", mention)
    for number, table, traits in _implied(reading, Role.AMOUNT, Role.QUANTITY):
        yield Ranked(Measure(Function.SUM, number), "implied", table, traits=traits)
    for metric in _metrics_of_money(reading):
        if "#revenue" in metric.concepts:
            yield Ranked(Measure(Function.METRIC, metric), "implied metric")


def _orders(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for cue, descending in superlatives(sentence):
        traits = _of_superlative(sentence, cue)
        yield from _sorted_by(reading, "top", cue, descending, traits)
    for name in ("first", "last"):
        for cue in sentence.cues(name):
            yield from _sorted_by(reading, "top", cue, name == "first", {name: 1.0})
    if not sentence.cues("sort", "ascending", "descending"):  # "yaşa göre listele"
        for mention in reading.fields(NUMERIC | TIMES) if sentence.cues("list") else ():
            by = sentence.after(mention.words, "by")
            if by:
                yield reading.piece(
                    Order(mention.field, descending=False), "sort by", mention, cue=by
                )
    directions = sentence.cues("ascending", "descending")
    sorting = NOWHERE.union(*sentence.cues("sort"))
    for cue in directions or sentence.cues("sort"):
        for descending in [cue in sentence.cues("descending")] if directions else [False, True]:
            traits = {
                "directed": float(bool(directions)),
                "unsaid descending": float(descending and not directions),
            }
            yield from _sorted_by(reading, "sort", cue, descending, traits, sorting)


def _sorted_by(
    reading: Reading,
    kind: str,
    cue: Span,
    descending: bool,
    traits: dict[str, float],
    explains: Span = NOWHERE,
) -> Iterator[Piece]:
    sentence, top = reading.sentence, kind == "top"

    def piece(
        key: Measure | Field | None,
        name: str,
        mention: Mention | None,
        words: Span = NOWHERE,
        more: dict[str, float] | None = None,
        flipped: bool = False,
    ) -> Piece:
        by = (
            sentence.after(mention.words, "by") | sentence.before(mention.words, "by")
            if mention
            else NOWHERE
        )
        own = traits | (more or {}) | {"by said": float(bool(by))}
        part = Order(key, descending != flipped, top)
        return reading.piece(
            part, f"{kind} {name}", mention, cue=cue, explains=explains | words | by, traits=own
        )

    yield piece(None, "unsaid", None)
    is_ordinal = "first" in traits or "last" in traits
    for mention in reading.fields(NUMERIC | TIMES | {Role.KEY, Role.FLAG} if top else _SORTABLE):
        key = mention.field
        assert key
        by_age = "#birth" in key.concepts and mention.guessed  # the oldest has the least date
        yield piece(key, "field", mention, flipped=by_age or (is_ordinal and key.role in TIMES))
    for ranked in ranked_measures(reading, cue):
        yield piece(ranked.measure, ranked.kind, ranked.mention, ranked.words, ranked.traits)
    for number, table, implied in _implied(reading, Role.AMOUNT) if top else ():
        if table:  # "en büyük 3 fatura"
            yield piece(number, "row", table, more=implied)
    word = sentence.tokens[max(cue)].word.folded
    if is_ordinal or word.startswith(
        (
            "son",
            "yeni",
            "eski",
            "erken",
            "gec",
            "yakin",
            "guncel",
            "lat",
            "earl",
            "new",
            "old",
            "recent",
        )
    ):
        for table in reading.tables:
            date = reading.schema.main_date(table)
            if date:
                yield piece(
                    date, "date", reading.said(table), flipped=is_ordinal or word == "oldest"
                )
