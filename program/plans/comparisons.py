"""Pieces that hold a field or a group's measure against a number, or against its own average."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from sorgu.plans.amounts import is_stock
from sorgu.plans.bounds import Bound, bounds
from sorgu.plans.fields import NUMERIC, TIMES, Field, Role
from sorgu.plans.mentions import Mention
from sorgu.plans.orders import group_keys, superlatives
from sorgu.plans.plan import Filter, Function, Limit, Measure, Test, Threshold, Waiver
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.sentence import Sentence, Span, distance

_COMPARABLE = NUMERIC | {Role.YEAR, Role.KEY, Role.REFERENCE, Role.CATEGORY}
_COMPARED_WITH = ("of", "from", "object", "its")  # the cases of "limitin altında", "limiti aşan"
_SIDES = (("more", Test.ABOVE), ("less", Test.BELOW))
_BESIDE = 2
_REACH = 6
_PERCENT = 100
_MOST_UNSAID = 3
_MOST_ROWS = 1000


def comparison_pieces(reading: Reading) -> Iterator[Piece]:
    for bound in bounds(reading.sentence):
        is_bare = bound.test == Test.EQUAL and not bound.cues
        if is_bare and _counts_top_rows(reading, bound.number):
            continue
        if bound.test == Test.AT_LEAST and bound.values == (1,):
            # "En az bir siparişi olan" says no more than "siparişi olan".
            yield reading.piece(Waiver(None), "at least one", cue=bound.number | bound.cues)
        yield from _of_named_fields(reading, bound)
        yield from _of_unsaid_fields(reading, bound)
        if not _is_a_year(reading, bound) and not _is_a_percent(reading, bound):
            yield from _of_groups(reading, bound)
    for mention in reading.fields(NUMERIC | TIMES):
        if mention.field and len(mention.field.tables) == 1:
            yield from _with_own_table(reading, mention, mention.field)
    yield from _with_another_field(reading)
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


def _counts_top_rows(reading: Reading, number: Span) -> bool:
    """In "en pahalı üç ürün" the number can only be a limit."""
    sentence = reading.sentence
    follows = any(max(cue) < min(number) for cue, _ in superlatives(sentence))
    return bool(sentence.before(number, "first", "last")) or (follows and not sentence.english)


def _is_a_percent(reading: Reading, bound: Bound) -> bool:
    return any(number.percent for number, span in reading.sentence.numbers if span <= bound.number)


def _is_a_year(reading: Reading, bound: Bound) -> bool:
    return any(bound.number <= span for _, span in reading.sentence.periods)


def _may_compare(reading: Reading, bound: Bound, mention: Mention, role: Role) -> bool:
    """Neither is "5 müşteri" the customer number 5, nor "2025 cirosu" a revenue of 2025."""
    number, gap = bound.number, distance(bound.number, mention.words)
    if gap > _REACH or not mention.head.isdisjoint(number):
        return False
    number_leads = min(number) < min(mention.words)
    if bound.test == Test.EQUAL and role != Role.YEAR and _is_a_year(reading, bound):
        return False
    if role == Role.YEAR:
        return True
    if role in (Role.KEY, Role.REFERENCE):
        names_its_table = any(table.head == mention.words for table in reading.of_tables)
        if bound.test != Test.EQUAL:
            return not names_its_table and not number_leads
        counts_rows = any(min(table.words) == max(number) + 1 for table in reading.of_tables)
        return bool(bound.cues) or not (counts_rows or (number_leads and names_its_table))
    return not _is_a_year(reading, bound) or (not number_leads and gap <= _BESIDE)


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
        if _is_a_percent(reading, bound) and not (field.role == Role.NUMBER and field.column):
            continue
        if isinstance(low, int | float) and isinstance(high, int | float):
            scale = _PERCENT if high <= 1 and _is_a_percent(reading, bound) else 1
            values = tuple(value if scale == 1 else value / scale for value in bound.values)
            traits["within range" if low <= bound.values[0] / scale <= high else "out of range"] = 1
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
        for name, test in _SIDES:
            cue = sentence.beside(average, name, within=5)
            bounds_a_number = any(distance(cue, span) <= _BESIDE for _, span in sentence.numbers)
            if (
                cue
                and _is_compared_with(sentence, cue)
                and not bounds_a_number
                and not sentence.before(cue, "most")
            ):
                part = Filter(field, test, against=Function.AVG)
                yield reading.piece(part, "above average", mention, cue=average | cue)
    for cue, greatest in superlatives(sentence):
        if distance(cue, mention.words) <= _BESIDE:
            part = Filter(field, Test.EQUAL, against=Function.MAX if greatest else Function.MIN)
            yield reading.piece(part, "extreme", mention, cue=cue)


def _is_compared_with(sentence: Sentence, cue: Span) -> bool:
    """Whether the word before "fazla" or "altında" has the ending that they ask for."""
    position = min(cue) - 1
    if sentence.word(position) == "daha":
        position -= 1
    return sentence.english or sentence.tokens[position].case in _COMPARED_WITH


def _with_another_field(reading: Reading) -> Iterator[Piece]:
    """For "stoğu kritik seviyenin altında", "vadesinden sonra ödenen" and "limitini aşan"."""
    sentence = reading.sentence
    for name, test in _SIDES:
        for other in reading.fields(NUMERIC | {Role.DATE}):
            cue = sentence.governing(other.words, name, within=_BESIDE)
            if not cue or not _is_compared_with(sentence, cue):
                continue
            if sentence.before(other.words, "average", within=_BESIDE):
                continue
            if sentence.before(cue, "most") or min(cue) - 1 in sentence.span_of_numbers:
                continue
            assert other.field
            is_denied = sentence.tokens[max(cue)].negative
            traits = {
                "fit of the other": other.fit,
                "other is a date": other.field.role == Role.DATE,
            }
            for field, mention in _comparable(reading, other):
                parts: list[Filter | Threshold] = [
                    Filter(field, test, negated=is_denied, against=other.field)
                ]
                if field.table != other.table and field.role == Role.AMOUNT:
                    parts.append(Threshold(Measure(Function.SUM, field), test, against=other.field))
                for part in parts:
                    kind = "versus field" if isinstance(part, Filter) else "versus total"
                    kind += "" if mention else " unsaid"
                    words = other.words | frozenset(range(max(other.words), min(cue)))
                    yield reading.piece(part, kind, mention, cue=cue, explains=words, traits=traits)


def _comparable(reading: Reading, other: Mention) -> Iterator[tuple[Field, Mention | None]]:
    """The fields that may be held against `other`, each with the words that name it."""
    assert other.field
    is_date = other.field.role == Role.DATE
    if other.field.role == Role.SPAN:
        return
    for mention in reading.fields([Role.DATE] if is_date else NUMERIC - {Role.SPAN}):
        if mention.field and mention.field is not other.field and mention.head - other.words:
            yield mention.field, mention
    for field in reading.schema.columns[other.table]:
        is_likely = field.role == Role.DATE if is_date else is_stock(field)
        if is_likely and field is not other.field:
            yield field, None


def _limits(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for quantity, span in sentence.numbers:
        if isinstance(quantity.value, date) or quantity.percent:
            continue
        is_bare = sentence.tokens[max(span)].case not in ("from", "of", "having")
        is_bare = is_bare or bool(sentence.before(span, "first", "last"))
        if is_bare and quantity.value in range(1, _MOST_ROWS + 1):
            part, first = Limit(int(quantity.value)), sentence.before(span, "first", "last")
            traits = reading.surroundings(span) | {"one": part.rows == 1}
            traits["after a superlative"] = _counts_top_rows(reading, span)
            yield reading.piece(part, "limit", cue=span, explains=first, traits=traits)
