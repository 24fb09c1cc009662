"""Two numbers that a question combines: "limit eksi borç", "iadenin ciroya oranı"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from sorgu.plans.amounts import is_stock, or_zero
from sorgu.plans.fields import NUMERIC, SIDE_AMOUNTS, Field, Role, made_of
from sorgu.plans.mentions import Mention
from sorgu.plans.schema import Schema
from sorgu.plans.sentence import Sentence, Span, distance

_WEAKEST = 0.4
_MOST = 8  # numbers that are tried in pairs
_REACH = 5
_UNSAID = 0.8  # the fit of a number that goes without saying


def combined_mentions(
    mentions: Sequence[Mention], sentence: Sentence, schema: Schema
) -> Iterator[Mention]:
    numbers = [m for m in mentions if m.field and not m.values and m.field.role in NUMERIC]
    numbers = [m for m in numbers if m.field and not m.field.is_term]  # a term has rows of its own
    numbers = sorted((m for m in numbers if m.fit >= _WEAKEST), key=lambda m: -m.fit)[:_MOST]
    for first, second in permutations(numbers, 2):
        assert first.field and second.field
        is_near = 0 < distance(first.words, second.words) <= _REACH
        if is_near and _is_joined(first.field, second.field, schema):
            for cue, field in _combinations(first, second, sentence):
                yield _mention(field, cue, first.words | second.words, min(first.fit, second.fit))
    for second in numbers:
        assert second.field
        cue = sentence.after(second.words, "subtract", within=2)
        for whole in _wholes(second.field, schema) if cue else ():
            said = [m for m in numbers if m.field is whole and m.words.isdisjoint(second.words)]
            words = second.words.union(*(mention.words for mention in said))
            fit = second.fit * max([_UNSAID, *(mention.fit for mention in said)])
            yield _mention(_difference(whole, second.field), cue, words, fit)


def _combinations(
    first: Mention, second: Mention, sentence: Sentence
) -> Iterator[tuple[Span, Field]]:
    a, b = first.field, second.field
    assert a and b

    def between(name: str) -> list[Span]:
        cues = sentence.cues(name)
        return [cue for cue in cues if max(first.words) < min(cue) <= max(cue) < min(second.words)]

    is_in_order = max(first.words) < min(second.words)
    second_case = sentence.tokens[max(second.words)].case
    last = sentence.after(second.words, "subtract", "gap", within=3)
    for cue in between("minus") or ([last] if last and is_in_order else []):
        yield cue, _difference(a, b)
    for cue in between("plus"):
        yield cue, _combined(a, b, "sum", f"({or_zero(a)} + {or_zero(b)})", a.role)
    last = sentence.after(second.words, "multiply", within=2)
    for cue in between("multiply") or ([last] if last and is_in_order else []):
        is_percent = "#percent" in b.concepts
        sql = f"{a.sql} * {b.sql} / 100.0" if is_percent else f"{a.sql} * {b.sql}"
        yield cue, _combined(a, b, "product", sql, Role.AMOUNT)
    dividing = sentence.governing(second.words, "per")
    if second_case in ("to", "of"):
        dividing = dividing or sentence.after(second.words, "share", "percent", "divide", within=2)
    is_of_second = not is_in_order and second_case == "of"  # "maliyetin yüzde kaçı malzeme"
    for cue in sentence.cues("percent") if is_of_second and a.table == b.table else ():
        if max(second.words) < min(cue) < min(first.words):
            sql = f"100.0 * SUM({a.sql}) / NULLIF(SUM({b.sql}), 0)"
            yield cue, _combined(a, b, "ratio", sql, Role.METRIC)
    if dividing and a.table == b.table:
        sql = f"1.0 * SUM({a.sql}) / NULLIF(SUM({b.sql}), 0)"
        yield dividing, _combined(a, b, "ratio", sql, Role.METRIC)


def _wholes(part: Field, schema: Schema) -> Iterator[Field]:
    """What `part` may be taken from, where the question does not say."""
    for field in schema.columns[part.table]:
        is_total = field.role == Role.AMOUNT and not field.concepts & SIDE_AMOUNTS
        is_whole = is_stock(field) if part.role == Role.QUANTITY else is_total
        if is_whole and field is not part and field.role in NUMERIC:
            yield field


def _is_joined(first: Field, second: Field, schema: Schema) -> bool:
    if first is second or not second.column or Role.SPAN in (first.role, second.role):
        return False
    parents = (step.table for step in schema.graph.steps.get(first.table, ()) if not step.to_many)
    return second.table in (first.table, *parents)


def _difference(whole: Field, part: Field) -> Field:
    return _combined(whole, part, "difference", f"({whole.sql} - {or_zero(part)})", whole.role)


def _combined(first: Field, second: Field, name: str, sql: str, role: Role) -> Field:
    return replace(made_of([first, second], name, sql, role), traits=frozenset([name]))


def _mention(field: Field, cue: Span, words: Span, fit: float) -> Mention:
    head = frozenset([min(words)])
    return Mention(table=field.table, field=field, head=head, words=words | cue, fit=fit)
