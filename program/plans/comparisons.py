"""Pieces that hold a field or a group's measure against a number, or against its own average."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from sorgu.plans.fields import NUMERIC, Role
from sorgu.plans.measures import ranked_measures, superlatives
from sorgu.plans.mentions import Mention
from sorgu.plans.plan import Filter, Function, Limit, Test, Threshold, Waiver
from sorgu.plans.reading import Piece, Reading
from sorgu.plans.sentence import NOWHERE, Sentence, Span, distance
from sorgu.retrievers.language.numbers import Quantity

_COMPARABLE = NUMERIC | {Role.YEAR, Role.KEY, Role.REFERENCE, Role.CATEGORY}
_REACH = 6
_MOST_ROWS = 1000


@dataclass(frozen=True)
class Comparison:
    test: Test
    values: tuple[object, ...]
    number: Span
    cues: Span = NOWHERE


def comparison_pieces(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for comparison in _comparisons(sentence):
        if comparison.test == Test.AT_LEAST and comparison.values == (1,):
            # "En az bir siparişi olan" says no more than "siparişi olan".
            yield reading.piece(
                Waiver(None), "at least one", cue=comparison.number | comparison.cues
            )
        yield from _of_rows(reading, comparison)
        yield from _of_groups(reading, comparison)
    yield from _with_own_table(reading)
    for quantity, span in sentence.numbers:
        is_plain = (
            sentence.tokens[max(span)].case not in ("from", "of", "having") and not quantity.percent
        )
        if is_plain and quantity.value in range(1, _MOST_ROWS + 1):
            assert not isinstance(quantity.value, date)
            traits = reading.surroundings(span) | {"one": float(quantity.value == 1)}
            cue = sentence.before(span, "first", "last")
            yield reading.piece(
                Limit(int(quantity.value)), "limit", cue=span, explains=cue, traits=traits
            )


def _comparisons(sentence: Sentence) -> Iterator[Comparison]:
    numbers = [(q, span) for q, span in sentence.numbers if span and not isinstance(q.value, date)]
    for (low, first), (high, second) in pairwise(numbers):
        between = sentence.after(second, "between", within=2) | sentence.before(first, "between")
        if between and distance(first, second) <= 3:
            values = tuple(sorted([_plain(low), _plain(high)]))
            yield Comparison(Test.BETWEEN, values, first | second, between)
    for quantity, span in numbers:
        tests = list(_tests(sentence, span))
        if not any(distance(cues, span) == 1 and min(cues) > min(span) for _, cues in tests):
            named = sentence.after(span, "equal", "named") | sentence.before(span, "equal")
            tests.append((Test.EQUAL, named))
        for test, cues in tests:
            yield Comparison(test, (_plain(quantity),), span, cues)


def _plain(quantity: Quantity) -> float:
    assert not isinstance(quantity.value, date)
    return int(quantity.value) if quantity.value == int(quantity.value) else quantity.value


def _tests(sentence: Sentence, number: Span) -> Iterator[tuple[Test, Span]]:
    """ "100'den fazla", "100 ve üzeri", "en az 100", "more than 100", and plain 100."""
    for cue, strict, loose in (
        ("more", Test.ABOVE, Test.AT_LEAST),
        ("less", Test.BELOW, Test.AT_MOST),
    ):
        later = sentence.after(number, cue, within=5)
        earlier = sentence.before(number, cue, within=2)
        joined = (
            sentence.after(number, "or", within=3)
            | sentence.before(later or number, "and")
            | sentence.after(number, "equal", within=2)
        )
        if later and not sentence.before(later, "most"):
            yield (
                (loose, later | joined) if joined and min(joined) < min(later) else (strict, later)
            )
        most = sentence.before(earlier, "most") if earlier else NOWHERE
        if (
            most
            and distance(earlier, number) == 1
            and sentence.tokens[min(earlier)].word.folded in ("az", "cok", "fazla")
        ):
            yield Test.AT_MOST if cue == "more" else Test.AT_LEAST, most | earlier
        elif earlier and sentence.english:
            yield strict, earlier
    for cue, test in (
        ("fewest", Test.AT_LEAST),
        ("minimum", Test.AT_LEAST),
        ("maximum", Test.AT_MOST),
    ):
        if sentence.before(number, cue):
            yield test, sentence.before(number, cue)
    if sentence.english and sentence.before(number, "most"):
        yield Test.AT_MOST, sentence.before(number, "most")


def _traits(reading: Reading, comparison: Comparison) -> dict[str, float]:
    last = reading.sentence.tokens[max(comparison.number)]
    return {
        f"test {comparison.test}": 1.0,
        "cue far off": float(distance(comparison.cues, comparison.number) > 2),
        "spelt one": float(last.word.folded in ("bir", "one", "a")),
    }


def _is_year(reading: Reading, number: Span) -> bool:
    return any(number <= span for _, span in reading.sentence.periods)


def _may_compare(reading: Reading, comparison: Comparison, mention: Mention) -> bool:
    """ "5 müşteri" is not the customer number 5, and "2025 cirosu" is no revenue of 2025."""
    field, number = mention.field, comparison.number
    if not field or not mention.head.isdisjoint(number):
        return False
    number_leads = min(number) < min(mention.words)
    if field.role in (Role.KEY, Role.REFERENCE):
        names_its_table = any(table.head == mention.words for table in reading.of_tables)
        if comparison.test == Test.EQUAL:
            counts_rows = any(min(table.words) == max(number) + 1 for table in reading.of_tables)
            return bool(comparison.cues) or not (counts_rows or (number_leads and names_its_table))
        return not names_its_table and not number_leads
    if _is_year(reading, number) and field.role != Role.YEAR:
        return not number_leads and distance(number, mention.words) <= 2
    return True


def _of_rows(reading: Reading, comparison: Comparison) -> Iterator[Piece]:
    number, test = comparison.number, comparison.test
    currency = reading.sentence.after(number, "money")
    explains = comparison.cues | currency
    for mention in reading.fields(_COMPARABLE):
        field = mention.field
        assert field
        if distance(mention.words, number) <= _REACH and _may_compare(reading, comparison, mention):
            traits = _traits(reading, comparison) | {f"{test} {field.role}": 1.0}
            profile = field.column.profile if field.column else None
            if (
                profile
                and isinstance(profile.low, int | float)
                and isinstance(profile.high, int | float)
            ):
                inside = profile.low <= comparison.values[0] <= profile.high  # type: ignore[operator]
                traits["within range" if inside else "out of range"] = 1.0
            elif field.column and field.column.values and field.role not in NUMERIC:
                if test != Test.EQUAL or str(comparison.values[0]) not in field.column.values:
                    continue
                traits["text"] = 1.0
            values = tuple(map(str, comparison.values)) if "text" in traits else comparison.values
            part = Filter(field, test, values)
            yield reading.piece(
                part, "compare", mention, cue=number, explains=explains, traits=traits
            )
    for table in reading.tables:
        roles = (Role.KEY,) if test == Test.EQUAL and comparison.cues else ()
        if test != Test.EQUAL and not _is_year(reading, number):
            roles = (Role.AMOUNT, Role.PRICE)
        mention = reading.said(table)
        for field in reading.schema.with_role(table, *roles)[:3]:
            if mention and not reading.said(field) and not (field.column and field.column.values):
                traits = _traits(reading, comparison) | {"currency": float(bool(currency))}
                traits |= {f"role {field.role}": 1.0, "total": float("#total" in field.concepts)}
                part = Filter(field, test, comparison.values)
                yield reading.piece(
                    part, "compare unsaid", mention, cue=number, explains=explains, traits=traits
                )


def _of_groups(reading: Reading, comparison: Comparison) -> Iterator[Piece]:
    explains = comparison.cues | reading.sentence.after(comparison.number, "money")
    if _is_year(reading, comparison.number):
        return
    for ranked in ranked_measures(reading, comparison.number):
        part = Threshold(ranked.measure, comparison.test, comparison.values)
        yield reading.piece(
            part,
            f"threshold {ranked.kind}",
            ranked.mention,
            cue=comparison.number,
            explains=explains | ranked.words,
            traits=_traits(reading, comparison) | ranked.traits,
        )


def _with_own_table(reading: Reading) -> Iterator[Piece]:
    """ "Fiyatı ortalamanın üzerinde", and "en büyük depodaki" where the order is not the point."""
    sentence = reading.sentence
    for mention in reading.fields(NUMERIC | {Role.DATE, Role.YEAR}):
        field = mention.field
        if not field or len(field.tables) > 1:
            continue
        for average in sentence.cues("average") if field.role in NUMERIC else ():
            for name, test in (("more", Test.ABOVE), ("less", Test.BELOW)):
                cue = sentence.after(average, name, within=4) | sentence.before(
                    average, name, within=4
                )
                if (
                    cue
                    and not sentence.before(cue, "most")
                    and not any(distance(cue, number) <= 2 for _, number in sentence.numbers)
                ):
                    part = Filter(field, test, against=Function.AVG)
                    yield reading.piece(part, "above average", mention, cue=average | cue)
        for span, greatest in superlatives(sentence):
            if distance(span, mention.words) <= 2:
                part = Filter(field, Test.EQUAL, against=Function.MAX if greatest else Function.MIN)
                yield reading.piece(part, "extreme", mention, cue=span)
