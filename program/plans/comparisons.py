"""Pieces that hold a field or a group's measure against a number, or against its own average."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from sorgu.plans.bounds import Bound, bounds
from sorgu.plans.fields import NUMERIC, TIMES, Field, Role
from sorgu.plans.mentions import Mention
from sorgu.plans.orders import group_keys, superlatives
from sorgu.plans.plan import Filter, Function, Limit, Measure, Test, Threshold, Waiver
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.sentence import distance

_COMPARABLE = NUMERIC | {Role.YEAR, Role.KEY, Role.REFERENCE, Role.CATEGORY}
_BESIDE = 2
_REACH = 6
_MOST_UNSAID = 3
_MOST_ROWS = 1000


def comparison_pieces(reading: Reading) -> Iterator[Piece]:
    for bound in bounds(reading.sentence):
        if bound.test == Test.AT_LEAST and bound.values == (1,):
            # "En az bir siparişi olan" says no more than "siparişi olan".
            yield reading.piece(Waiver(None), "at least one", cue=bound.number | bound.cues)
        yield from _of_named_fields(reading, bound)
        yield from _of_unsaid_fields(reading, bound)
        if not _is_a_year(reading, bound):
            yield from _of_groups(reading, bound)
    for mention in reading.fields(NUMERIC | TIMES):
        if mention.field and len(mention.field.tables) == 1:
            yield from _with_own_table(reading, mention, mention.field)
    yield from _limits(reading)


def _piece(
    reading: Reading,
    bound: Bound,
    part: Filter | Threshold,
    kind: str,
    mention: Mention | None,
    traits: Features,
) -> Piece:
    sentence = reading.sentence
    of_bound = {
        f"test {bound.test}": True,
        "cue far off": distance(bound.cues, bound.number) > _BESIDE,
        "spelt one": sentence.word(max(bound.number)) in ("bir", "one", "a"),
    }
    words = bound.cues | sentence.after(bound.number, "money")
    return reading.piece(
        part, kind, mention, cue=bound.number, explains=words, traits=traits | of_bound
    )


def _is_a_year(reading: Reading, bound: Bound) -> bool:
    return any(bound.number <= span for _, span in reading.sentence.periods)


def _may_compare(reading: Reading, bound: Bound, mention: Mention, role: Role) -> bool:
    """Neither is "5 müşteri" the customer number 5, nor "2025 cirosu" a revenue of 2025."""
    number, gap = bound.number, distance(bound.number, mention.words)
    if gap > _REACH or not mention.head.isdisjoint(number):
        return False
    number_leads = min(number) < min(mention.words)
    if role in (Role.KEY, Role.REFERENCE):
        names_its_table = any(table.head == mention.words for table in reading.of_tables)
        if bound.test != Test.EQUAL:
            return not names_its_table and not number_leads
        counts_rows = any(min(table.words) == max(number) + 1 for table in reading.of_tables)
        return bool(bound.cues) or not (counts_rows or (number_leads and names_its_table))
    if _is_a_year(reading, bound) and role != Role.YEAR:
        return not number_leads and gap <= _BESIDE
    return True


def _of_named_fields(reading: Reading, bound: Bound) -> Iterator[Piece]:
    for mention in reading.fields(_COMPARABLE):
        field = mention.field
        if not field or not _may_compare(reading, bound, mention, field.role):
            continue
        values: tuple[object, ...] = bound.values
        traits: Features = {f"{bound.test} {field.role}": 1}
        low, high = (
            (field.column.profile.low, field.column.profile.high) if field.column else ("", "")
        )
        if isinstance(low, int | float) and isinstance(high, int | float):
            traits["within range" if low <= bound.values[0] <= high else "out of range"] = 1
        elif field.texts and field.role not in NUMERIC:
            values, traits["text"] = (str(bound.values[0]),), 1
            if bound.test != Test.EQUAL or values[0] not in field.texts:
                continue
        yield _piece(reading, bound, Filter(field, bound.test, values), "compare", mention, traits)


def _of_unsaid_fields(reading: Reading, bound: Bound) -> Iterator[Piece]:
    """The key in "98 nolu fatura", and the amount in "500 liradan büyük faturalar"."""
    if bound.test == Test.EQUAL:
        roles = [Role.KEY] if bound.cues else []
    else:
        roles = [] if _is_a_year(reading, bound) else [Role.AMOUNT, Role.PRICE]
    has_currency = bool(reading.sentence.after(bound.number, "money"))
    for table in filter(None, map(reading.said, reading.tables)):
        for field in reading.schema.with_role(table.table, *roles)[:_MOST_UNSAID]:
            if not reading.said(field) and not field.texts:
                traits: Features = {"currency": has_currency, "total": "#total" in field.concepts}
                traits[f"role {field.role}"] = 1
                part = Filter(field, bound.test, bound.values)
                yield _piece(reading, bound, part, "compare unsaid", table, traits)


def _of_groups(reading: Reading, bound: Bound) -> Iterator[Piece]:
    for key in group_keys(reading):
        assert isinstance(key.by, Measure)
        part, worded = (
            Threshold(key.by, bound.test, bound.values),
            replace(bound, cues=bound.cues | key.words),
        )
        yield _piece(reading, worded, part, f"threshold {key.kind}", key.mention, key.traits)


def _with_own_table(reading: Reading, mention: Mention, field: Field) -> Iterator[Piece]:
    """For "fiyatı ortalamanın üzerinde", and "en büyük depodaki" where no order is wanted."""
    sentence = reading.sentence
    for average in sentence.cues("average") if field.role in NUMERIC else ():
        for name, test in (("more", Test.ABOVE), ("less", Test.BELOW)):
            cue = sentence.beside(average, name, within=4)
            bounds_a_number = any(distance(cue, span) <= _BESIDE for _, span in sentence.numbers)
            if cue and not bounds_a_number and not sentence.before(cue, "most"):
                part = Filter(field, test, against=Function.AVG)
                yield reading.piece(part, "above average", mention, cue=average | cue)
    for cue, greatest in superlatives(sentence):
        if distance(cue, mention.words) <= _BESIDE:
            part = Filter(field, Test.EQUAL, against=Function.MAX if greatest else Function.MIN)
            yield reading.piece(part, "extreme", mention, cue=cue)


def _limits(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for quantity, span in sentence.numbers:
        if isinstance(quantity.value, date) or quantity.percent:
            continue
        is_bare = sentence.tokens[max(span)].case not in ("from", "of", "having")
        if is_bare and quantity.value in range(1, _MOST_ROWS + 1):
            part, first = Limit(int(quantity.value)), sentence.before(span, "first", "last")
            traits = reading.surroundings(span) | {"one": part.rows == 1}
            yield reading.piece(part, "limit", cue=span, explains=first, traits=traits)
