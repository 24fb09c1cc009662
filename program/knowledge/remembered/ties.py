"""What else in a query may have been written for a slot's old content, and would not follow it."""

import re
from collections.abc import Sequence
from datetime import date

from sqlglot import exp

from sorgu.knowledge.remembered.dates import Move
from sorgu.knowledge.remembered.literals import Constant
from sorgu.retrievers.language.number_words import spelt_number
from sorgu.retrievers.language.numbers import quantities
from sorgu.retrievers.language.periods import periods
from sorgu.retrievers.language.text import fold, tokens
from sorgu.retrievers.language.words import split_words

# Percentages, cents, thousands and units of time are the same whatever is asked about.
_SCALES = {0, 1, 0.01, 0.001, 100, 1000, 1_000_000, 1_000_000_000}
_TIME_UNITS = {7, 12, 24, 60, 365, 365.25, 1440, 3600, 86_400}
_SHORTEST_STEM = 3  # letters; a shorter word starts too many others

_SHOWN = (exp.Alias, exp.Select, exp.DPipe, exp.Concat, exp.Add)
_CHOSEN = (exp.If, exp.Case, exp.Coalesce, exp.Tuple)
_LETTER_OR_CURRENCY = re.compile(r"[^\W\d_]|[$€£₺¥]")
_WORD_BREAK = re.compile(r"_|(?<=[a-zçğıöşü])(?=[A-ZÇĞİÖŞÜ\d])")
_YEAR_OR_QUARTER = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\b[qch] ?[1-4]\b")
_CALENDAR_COLUMNS = {"ay", "hafta", "ceyrek", "donem", "month", "week", "quarter", "period"}


def has_ties(query: exp.Query, swapped: Sequence[Constant], unsaid: Sequence[Constant]) -> bool:
    """Whether a constant that the question does not say, or a name, may go with a swapped one."""
    if any(_is_particular_figure(other) for other in unsaid):
        return True
    if any(_test_the_same(constant, other) for constant in swapped for other in unsaid):
        return True
    return any(_is_repeated(constant, query, unsaid) for constant in swapped)


def has_period_ties(
    query: exp.Query, moves: Sequence[Move], unsaid: Sequence[Constant], today: date
) -> bool:
    """Whether a name, a text or a test of a calendar's column still speaks of an old period."""
    for constant in unsaid:
        if constant.column and _CALENDAR_COLUMNS.intersection(tokens(_spaced(constant.column[1]))):
            return True
    asked = {(move.new.start, move.new.end) for move in moves}
    compared = [_spaced(c.text) for c in unsaid if c.is_string and c.comparison]
    for text in _captions(query, unsaid) + compared:
        if _LETTER_OR_CURRENCY.search(text) and _YEAR_OR_QUARTER.search(fold(text)):
            return True
        # An English month is read as one only after a preposition.
        named = periods(text, today) + periods(" in ".join(["", *text.split()]), today)
        if any((period.start, period.end) not in asked for period in named):
            return True
    return False


def _is_particular_figure(constant: Constant) -> bool:
    """Whether it is a rate, a target or the like: 36.5 may be right for one currency alone."""
    if constant.comparison or not re.fullmatch(r"\d*\.?\d+\.?(e-?\d+)?", constant.text.lower()):
        return False
    holder, figure = _holder(constant), float(constant.text)
    if isinstance(holder, exp.Mul | exp.Div):
        return figure not in _SCALES | _TIME_UNITS
    # Any other function's argument is a setting, as are the digits of ROUND.
    return isinstance(holder, (exp.Sub, *_SHOWN, *_CHOSEN)) and figure not in (0, 1)


def _test_the_same(constant: Constant, other: Constant) -> bool:
    """Whether both bound one thing, as in `age >= 30 AND age < 31`."""
    if not (constant.subject and other.subject and other.text):
        return False
    if constant.column and other.column:
        (read, name), (other_read, other_name) = constant.column, other.column
        return (read.table.name, name) == (other_read.table.name, other_name)
    return constant.subject == other.subject or bool(_reads(constant) & _reads(other))


def _reads(constant: Constant) -> set[str]:
    """The names of the columns that a constant tests, and of the output that its subject is."""
    if not constant.subject:
        return set()
    names = {fold(column.name) for column in constant.subject.find_all(exp.Column)}
    aliases = constant.node.root().find_all(exp.Alias)
    return names | {fold(alias.alias) for alias in aliases if alias.this == constant.subject}


def _is_repeated(constant: Constant, query: exp.Query, unsaid: Sequence[Constant]) -> bool:
    """Whether a caption repeats a swapped number or value: `top5`, `izmirdeki_ciro`."""
    captions = _captions(query, unsaid)
    if constant.node.is_number:
        return any(_has_number(text, constant.text) for text in captions)
    if not _LETTER_OR_CURRENCY.search(constant.text):
        return False
    # A fixed label may be the value in other words, as "Dolar" and "$" are for USD.
    labels = [other.text for other in unsaid if isinstance(_holder(other), _SHOWN)]
    if any(map(_LETTER_OR_CURRENCY.search, labels)):
        return True
    stems = [word for word in tokens(constant.text)[:1] if len(word) >= _SHORTEST_STEM]
    return any(word.startswith(tuple(stems)) for text in captions for word in tokens(text))


def _has_number(caption: str, number: str) -> bool:
    """Whether it has the number in figures, in words, or without its zeros, as in `over_5k`."""
    if any(run.rstrip("0") == number.rstrip("0") for run in re.findall(r"\d+", caption)):
        return True
    words = split_words(caption)
    readings = [spelt_number(words[i:], code) for i in range(len(words)) for code in ("tr", "en")]
    spelt = [float(reading[0]) for reading in readings if reading]
    return float(number) in spelt + [quantity.value for quantity in quantities(caption)]


def _captions(query: exp.Query, unsaid: Sequence[Constant]) -> list[str]:
    """The names that the query gives its columns, and the texts that it puts in its cells."""
    names = [alias.alias for alias in query.find_all(exp.Alias)]
    labels = [c.text for c in unsaid if c.is_string and isinstance(_holder(c), _SHOWN + _CHOSEN)]
    return [_spaced(text) for text in names + labels]


def _holder(constant: Constant) -> exp.Expr | None:
    holder = constant.node.parent
    while isinstance(holder, exp.Paren | exp.Cast | exp.Neg):
        holder = holder.parent
    return holder


def _spaced(name: str) -> str:
    return _WORD_BREAK.sub(" ", name)
