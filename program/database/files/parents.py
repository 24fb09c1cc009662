"""Find the rows that add up the codes under theirs, as a trial balance's 100 does 100.01."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from sorgu.database.files.lines import Line
from sorgu.database.files.readings import Sort, cell_text, read_cell
from sorgu.database.files.sums import Tally, figures
from sorgu.errors import InputError
from sorgu.retrievers.language.text import fold, name_words

_CODE = re.compile(r"\d\w*(?:[.,-]\w+| \d+\b)*(?= |$)")  # its account's name may follow it
_PADDING = re.compile(r"([., -]0+)+$")  # some charts write 100 as 100.00.000
_CODE_WORDS = frozenset("account code hesap kalem kod kodu no poz sira wbs".split())
_POSTING_WORDS = frozenset("alacak borc credit debit".split())
_BALANCE_WORDS = frozenset("bak bakiye bakiyesi balance kalan".split())
_GLANCED = 2_000  # a longer column is read on only if a parent in this many rows is a sum


@dataclass(frozen=True, kw_only=True)
class _Parent:
    line: Line
    code: str
    child: str  # the code of the first row under it
    children: int  # of the rows under it, those that have none under them
    filled: set[int]  # the columns in which it has an amount
    summed: set[int]  # those in which that is its children's sum


def find_parents(labels: Sequence[str], lines: Sequence[Line], place: str) -> set[int]:
    """Their row numbers. Raises InputError if a parent may as well have an amount of its own."""
    headers = [{fold(word) for word in name_words(label)} for label in labels]
    postings = {column for column, words in enumerate(headers) if words & _POSTING_WORDS}
    balances = {column for column, words in enumerate(headers) if words & _BALANCE_WORDS}
    is_ledger = bool(postings or balances)
    for column, words in enumerate(headers):
        opens_ledger = is_ledger and column == 0
        if column in postings | balances or not (words & _CODE_WORDS or opens_ledger):
            continue
        parents = _parents_in_any_form(lines, column, is_ledger)
        added = _added_columns(parents, is_ledger)
        # A parent nets its children's balances, so their debits and credits count first.
        checked = (added | postings) - balances or added
        odd = [parent for parent in parents if (parent.filled - parent.summed) & checked]
        if added and not odd:
            return {parent.line.number for parent in parents}
        has_subtotals = is_ledger and any(p.summed and p.children > 1 for p in parents)
        if added and (has_subtotals or 2 * len(odd) < len(parents)):
            raise _unclear(odd[0], place)
        if is_ledger and _lists_accounts(lines, column, parents):
            raise _unclear(next(p for p in odd or parents if p.filled), place)
    return set()


def _parents_in_any_form(lines: Sequence[Line], column: int, is_ledger: bool) -> list[_Parent]:
    """A parent stands above its children or below them, and its code may end in zeros."""
    for is_padded, ordered in product((False, True), (lines, lines[::-1])):
        first = _parents(ordered[:_GLANCED], column, is_ledger=is_ledger, is_padded=is_padded)
        if first and len(lines) <= _GLANCED:
            return first
        if any(parent.summed for parent in first):
            return _parents(ordered, column, is_ledger=is_ledger, is_padded=is_padded)
    return []


def _parents(
    lines: Sequence[Line], column: int, *, is_ledger: bool, is_padded: bool
) -> list[_Parent]:
    """The rows that are followed at once by longer forms of their code."""
    coded = [line for line in lines if _code(line, column)]
    codes = [_code(line, column) for line in coded]
    if is_padded:
        codes = [_PADDING.sub("", code) for code in codes]
    ends = [_end_of_children(codes, position, is_ledger) for position in range(len(codes))]
    parents = []
    for position, (code, line) in enumerate(zip(codes, coded, strict=True)):
        below = range(position + 1, ends[position])
        if not below:
            continue
        children = Tally()
        for child in below:
            if ends[child] == child + 1:
                children.add(figures(coded[child].cells))
        row = {key: amount for key, amount in figures(line.cells).items() if key[0] != column}
        parent = _Parent(
            line=line,
            code=code,
            child=codes[position + 1],
            children=children.rows,
            filled={filled for (filled, _), amount in row.items() if amount},
            summed=children.summed_columns(row),
        )
        parents.append(parent)
    return parents


def _code(line: Line, column: int) -> str:
    found = _CODE.match(unicodedata.normalize("NFKC", cell_text(line.cells[column])))
    return found[0] if found else ""


def _end_of_children(codes: list[str], position: int, is_ledger: bool) -> int:
    end = position + 1
    while end < len(codes) and _is_under(codes[end], codes[position], is_ledger):
        end += 1
    return end


def _is_under(code: str, parent: str, is_ledger: bool) -> bool:
    """A chart of accounts also puts 100 under 10, but 120.10 is never under 120.1."""
    if code == parent or not code.startswith(parent):
        return False
    return not code[len(parent)].isalnum() or (is_ledger and parent.isdecimal())


def _added_columns(parents: list[_Parent], is_ledger: bool) -> set[int]:
    """Those in which at least half of the parents have their children's sum."""
    # A product and its only variant have one price, so outside a ledger that proves nothing.
    telling = [parent for parent in parents if parent.children > 1 and parent.filled]
    if is_ledger and not telling:
        telling = parents
    added = set()
    for column in {column for parent in telling for column in parent.summed}:
        are_sums = [column in parent.summed for parent in telling if column in parent.filled]
        if 2 * sum(are_sums) >= len(are_sums):
            added.add(column)
    return added


def _lists_accounts(lines: Sequence[Line], column: int, parents: list[_Parent]) -> bool:
    """Whether it has 100 above 100.01, and is no journal, whose rows have dates or repeat codes."""
    unpadded = [parent for parent in parents if parent.code == _code(parent.line, column)]
    dotted = [p for p in unpadded if p.filled and not p.child[len(p.code)].isalnum()]
    if not dotted:
        return False
    readings = filter(None, map(read_cell, dotted[0].line.cells))
    has_date = any(reading.sort is Sort.DATE for reading in readings)
    codes = [code for line in lines if (code := _code(line, column))]
    # One branch under its head office does not make a list of customers a trial balance.
    is_nested = 2 * sum(parent.children + 1 for parent in dotted) > len(codes)
    return is_nested and not has_date and len(set(codes)) == len(codes)


def _unclear(parent: _Parent, place: str) -> InputError:
    return InputError(
        f"{place}, row {parent.line.number}, has {parent.code}, which may be the total of "
        f"{parent.child} and its like, but is not their sum: delete the row if it is a total, or "
        f"give it a code such as {parent.code}.99 if its amounts are its own."
    )
