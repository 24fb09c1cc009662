"""Read how a question bounds something by a number: "100'den fazla", "en az 3", "5 ile 9 arası"."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from sorgu.plans.plan import Test
from sorgu.plans.sentence import NOWHERE, Sentence, Span, distance

_SIDES = (("more", Test.ABOVE, Test.AT_LEAST), ("less", Test.BELOW, Test.AT_MOST))
_OPPOSITES = {Test.ABOVE: Test.AT_MOST, Test.BELOW: Test.AT_LEAST}
_LEADING = {"fewest": Test.AT_LEAST, "minimum": Test.AT_LEAST, "maximum": Test.AT_MOST}
_REACH = 5  # tokens from a number to its "fazla"
_RANGE_WIDTH = 3


@dataclass(frozen=True)
class Bound:
    test: Test
    values: tuple[float, ...]
    number: Span
    cues: Span = NOWHERE


def bounds(sentence: Sentence) -> Iterator[Bound]:
    """Every reading of each number. One with no comparing word after it may be an exact value."""
    numbers = [
        (int(quantity.value) if quantity.value % 1 == 0 else quantity.value, span)
        for quantity, span in sentence.numbers
        if span and not isinstance(quantity.value, date)
    ]
    for (low, first), (high, second) in pairwise(numbers):
        between = sentence.after(second, "between", within=2) | sentence.before(first, "between")
        if between and distance(first, second) <= _RANGE_WIDTH:
            yield Bound(Test.BETWEEN, tuple(sorted([low, high])), first | second, between)
        either = sentence.after(first, "or")
        if either and max(either) + 1 == min(second):  # "4 veya 5"
            yield Bound(Test.IN, (low, high), first | second, either)
    for value, span in numbers:
        tests = [*_trailing(sentence, span), *_leading(sentence, span)]
        within = sentence.after(span, "within", within=2)
        if within and sentence.after(span, "day", "hour", "minute"):  # "3 gün içinde"
            tests.append((Test.AT_MOST, within))
        is_compared = any(
            token.case == "from" for token in sentence.tokens[max(span) : max(span) + 2]
        )
        if not is_compared and not any(min(cues) == max(span) + 1 for _, cues in tests):
            tests.append(
                (Test.EQUAL, sentence.after(span, "named") | sentence.beside(span, "equal"))
            )
        for test, cues in tests:
            yield Bound(test, (value,), span, cues)


def _trailing(sentence: Sentence, number: Span) -> Iterator[tuple[Test, Span]]:
    for name, strict, loose in _SIDES:
        cue = sentence.after(number, name, within=_REACH)
        if not cue or sentence.before(cue, "most"):
            continue
        if sentence.tokens[max(cue)].negative:  # "100'ü geçmeyen"
            yield _OPPOSITES[strict], cue
            continue
        joining = sentence.after(number, "or", within=3) | sentence.before(cue, "and")
        joining |= sentence.after(number, "equal", within=2)
        if joining and min(joining) < min(cue):  # "100 ve üzeri"
            yield loose, cue | joining
        else:
            yield strict, cue


def _leading(sentence: Sentence, number: Span) -> Iterator[tuple[Test, Span]]:
    previous = min(number) - 1
    if sentence.word(previous - 1) == "en" and sentence.word(previous) in ("az", "cok", "fazla"):
        test = Test.AT_LEAST if sentence.word(previous) == "az" else Test.AT_MOST
        yield test, frozenset([previous - 1, previous])
    for name, test in _LEADING.items():
        if sentence.before(number, name):
            yield test, sentence.before(number, name)
    if not sentence.english:
        return
    if sentence.before(number, "most"):
        yield Test.AT_MOST, sentence.before(number, "most")
    for name, strict, _ in _SIDES:
        if sentence.before(number, name, within=2):  # "more than 100"
            yield strict, sentence.before(number, name, within=2)
