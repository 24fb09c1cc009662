"""Make a match that ignores case do so for Turkish letters too.

Engines change the case of ASCII letters alone, or pair i with I. So the letters that matter are
replaced before the engine compares, which works in any client and under any locale.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from sqlglot import exp

from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog, Column, Kind
from sorgu.sql.dialects import engine
from sorgu.sql.edits import Edit, find_span, leaf_span
from sorgu.sql.lineage import stored_column
from sorgu.sql.names import ascii_lower, literal

_TO_SMALL = dict(zip("İıIÇĞÖŞÜÂÎÛ", "iiiçğöşüâîû", strict=True))
_TO_CAPITAL = dict(zip("İıiçğöşüâîû", "IIIÇĞÖŞÜÂÎÛ", strict=True))
_SMALL = str.maketrans(_TO_SMALL)
_TURKISH_LETTER = re.compile("[İıçÇğĞöÖşŞüÜ]")
_MATCHES = (exp.Like, exp.ILike, exp.EQ, exp.NEQ, exp.In)


@dataclass(frozen=True, kw_only=True)
class _Match:
    subject: exp.Expr  # what is searched, inside any LOWER or UPPER
    texts: list[exp.Expr]  # the literals that are sought
    is_pattern: bool
    in_capitals: bool


def _small_letters(text: str) -> str:
    """Lower case, with i, İ, ı and I as one."""
    return ascii_lower(text.translate(_SMALL))


def _capital_letters(text: str) -> str:
    """Upper case for ASCII and Turkish letters alone: ß would become SS."""
    turkish = text.translate(str.maketrans(_TO_CAPITAL))
    return "".join(letter.upper() if letter.isascii() else letter for letter in turkish)


def letter_case_edits(tree: exp.Expr, sql: str, catalog: Catalog, dialect: str) -> Iterator[Edit]:
    for test in tree.find_all(*_MATCHES):
        match = _caseless_match(test, dialect)
        if not match or not _may_differ(match, catalog):
            continue
        subject_span = find_span(match.subject, sql, dialect)
        text_spans = [span for text in match.texts if (span := leaf_span(text))]
        if not subject_span or len(text_spans) < len(match.texts):
            continue
        letters = _TO_CAPITAL if match.in_capitals else _TO_SMALL
        in_one_case = _capital_letters if match.in_capitals else _small_letters
        sought = [in_one_case(text.name) for text in match.texts]
        needed = ascii_lower("".join(sought))
        subject = sql[subject_span]
        for old, new in letters.items():
            # In a Turkish locale the engine pairs I with ı; SQLite has no locale.
            handled = old.isascii() and engine(dialect).like_ignores_case
            if ascii_lower(new) in needed and not handled:
                subject = f"REPLACE({subject}, {literal(old, dialect)}, {literal(new, dialect)})"
        yield Edit(span=subject_span, text=subject, change=_change(match))
        for span, text in zip(text_spans, sought, strict=True):
            yield Edit(span=span, text=literal(text, dialect))


def _caseless_match(test: exp.Expr, dialect: str) -> _Match | None:
    subject = test.this
    if isinstance(test.parent, exp.Escape) and test.parent.expression.name.isalpha():
        return None  # the escape letter would change its case
    sides = test.expressions if isinstance(test, exp.In) else [test.expression]
    is_pattern = isinstance(test, exp.Like | exp.ILike)
    by_itself = isinstance(test, exp.ILike) or (is_pattern and engine(dialect).like_ignores_case)
    if _is_nocase(subject) or any(map(_is_nocase, sides)):
        by_itself = True
        subject, *sides = (side.this if _is_nocase(side) else side for side in (subject, *sides))
    changes_case = isinstance(subject, exp.Lower | exp.Upper)
    if not by_itself and not changes_case:
        return None
    texts = []
    for side in sides:
        alike = changes_case and type(side) is type(subject)
        text = side.this if isinstance(side, exp.Lower | exp.Upper) else side
        if not text.is_string and not isinstance(text, exp.National):
            return None
        in_its_case = text.name.isupper() if isinstance(subject, exp.Upper) else text.name.islower()
        if not (by_itself or alike or (in_its_case and text is side)):
            return None
        texts.append(text)
    return _Match(
        subject=subject.this if changes_case else subject,
        texts=texts,
        is_pattern=is_pattern,
        in_capitals=isinstance(subject, exp.Upper),
    )


def _is_nocase(node: exp.Expr) -> bool:
    return isinstance(node, exp.Collate) and node.expression.name.lower() == "nocase"


def _may_differ(match: _Match, catalog: Catalog) -> bool:
    """Whether the change may alter which rows match, by what is known of the cells."""
    texts = [text.name for text in match.texts]
    if not any(letter in _TO_SMALL.values() for letter in "".join(texts).translate(_SMALL)):
        return False
    if match.subject.find(exp.Replace):  # its author has seen to the letters
        return False
    columns = [stored_column(node, catalog) for node in match.subject.find_all(exp.Column)]
    known = [column for column in columns if column]
    cells = [cell for column in known for cell in _known_texts(column)]
    if isinstance(match.subject, exp.Column) and known and _is_fully_known(known[0]):
        return any(_differs(text, cells, match.is_pattern) for text in texts)
    if known and not cells and all(column.profile.kind != Kind.UNKNOWN for column in known):
        return False
    return not cells or any(map(_TURKISH_LETTER.search, [*texts, *cells]))


def _known_texts(column: Column) -> list[str]:
    return [cell for cell in (*column.values, *column.pool) if isinstance(cell, str)]


def _is_fully_known(column: Column) -> bool:
    """Long texts are never indexed, so a sampled cell that `values` lacks means there are more."""
    sampled = {cell for cell in column.pool if isinstance(cell, str) and cell.strip()}
    return bool(column.values) and not column.partial and sampled <= set(column.values)


def _differs(text: str, cells: list[str], is_pattern: bool) -> bool:
    as_written, as_turkish = ascii_lower(text), _small_letters(text)
    for cell in cells:
        before = _matches(as_written, ascii_lower(cell), is_pattern)
        if before != _matches(as_turkish, _small_letters(cell), is_pattern):
            return True
    return False


def _matches(text: str, cell: str, is_pattern: bool) -> bool:
    if not is_pattern:
        return text == cell
    wildcards = {"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"}
    return fnmatchcase(cell, text.translate(str.maketrans(wildcards)))


def _change(match: _Match) -> Message:
    sought = ", ".join(f"“{text.name.strip('%')}”" for text in match.texts)
    return Message(
        f"The search for {sought} ignores the case of Turkish letters too.",
        f"{sought} aranırken Türkçe harflerde de büyük-küçük ayrımı yapılmadı.",
        "letter_case",
    )
