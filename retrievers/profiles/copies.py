"""Find the backups of tables, and the tables of a test company."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sorgu.retrievers.catalog import Catalog, Kind, Table
from sorgu.retrievers.language.text import fold, name_words, tokens

Words = tuple[str, ...]

_MARKS = "bak backup bkp bck bk old eski yedek ydk yed copy kopya tmp temp gecici test demo deneme"
_COPY_MARKS = frozenset(_MARKS.split()) | {"sil", "del", "orig", "snapshot"}
_GLUED_MARK = re.compile(r"(.{4,}?)(bak|backup|yedek|ydk|old|copy|tmp|temp|test)")
_TEST_WORDS = frozenset({"test", "demo", "deneme", "sandbox"})
_ADDED_WORDS = 5  # as in invoice_bak_2026_06_30
_SHARED_COLUMNS = 0.7  # the live table may have gained some since
_SHARED_TEXTS = 0.8
_TEXTS_TO_TELL = 3
_TWINS_OF_A_COMPANY = 3
_SMALL_COMPANY = 0.1  # of the live company's rows
_COMPANY_LIST = 100  # rows, at most, in a table that names the companies


def with_copies(catalog: Catalog) -> Catalog:
    tables = {_words(table): table for table in catalog.tables if not table.view}
    live = dict(_backups(tables))
    originals = {words: table for words, table in tables.items() if table.name not in live}
    live |= _test_companies(originals)
    marked = [replace(table, copy_of=_followed(table.name, live)) for table in catalog.tables]
    return Catalog(tuple(marked))


def repeats_rows(table: Table, other: Table) -> bool:
    """Whether what tells `table`'s rows apart is nearly all in `other` too."""
    shares = []
    for column in table.columns:
        twin = other.column(column.name)
        tells_apart = 2 * len(column.values) > len(column.pool) and _is_text(column.profile.kind)
        if twin and tells_apart and len(column.values) >= _TEXTS_TO_TELL:
            shares.append(len(set(column.values) & set(twin.values)) / len(column.values))
    return bool(shares) and min(shares) >= _SHARED_TEXTS


def _is_text(kind: Kind) -> bool:
    return kind in (Kind.TEXT, Kind.DATE, Kind.TIMESTAMP)


def _followed(name: str, live: dict[str, str]) -> str:
    """A backup of a test company's table is a copy of the live company's."""
    original = live.get(name, "")
    return live.get(original, original)


def _words(table: Table) -> Words:
    *head, last = map(fold, name_words(table.name))
    glued = _GLUED_MARK.fullmatch(last)
    return (*head, *glued.groups()) if glued else (*head, last)


def _backups(tables: dict[Words, Table]) -> Iterator[tuple[str, str]]:
    """A backup's name is the live table's and more: a mark, or anything if its rows repeat."""
    for words, table in tables.items():
        for shorter, added in _shortened(words):
            original = tables.get(shorter)
            if not original or not _has_the_columns(table, original):
                continue
            is_alike = table.column_names == original.column_names
            if _COPY_MARKS & set(added) or (is_alike and repeats_rows(table, original)):
                yield table.name, original.name
                break


def _shortened(words: Words) -> Iterator[tuple[Words, Words]]:
    """Each name that is left without a run of words, shortest first, and that run."""
    for count in range(min(_ADDED_WORDS, len(words) - 1), 0, -1):
        for start in range(len(words) - count + 1):
            yield words[:start] + words[start + count :], words[start : start + count]


def _has_the_columns(table: Table, original: Table) -> bool:
    shared = sum(bool(original.column(name)) for name in table.column_names)
    return shared >= _SHARED_COLUMNS * max(len(table.columns), len(original.columns))


def _test_companies(tables: dict[Words, Table]) -> dict[str, str]:
    """An ERP keeps each company in tables whose names differ in one word, often a number."""
    twins: dict[tuple[Words, Words, Words], dict[str, Table]] = defaultdict(dict)
    for words, table in tables.items():
        for place, word in enumerate(words[:-1]):
            twins[words[:place], words[place + 1 :], table.column_names][word] = table
    by_prefix: dict[Words, list[dict[str, Table]]] = defaultdict(list)
    for (prefix, _, _), group in twins.items():
        if len(group) > 1:
            by_prefix[prefix].append(group)
    called_test = _called_test(tables) if by_prefix else set()
    live: dict[str, str] = {}
    for groups in by_prefix.values():
        companies: dict[str, list[dict[str, Table]]] = defaultdict(list)
        for group in groups:
            for company in group:
                companies[company].append(group)
        real = [name for name in companies if name.lstrip("0") not in called_test]
        main = max(real, key=lambda n: sum(g[n].row_count or 0 for g in companies[n]), default="")
        for company, its_groups in companies.items():
            pairs = [(group[company], group[main]) for group in its_groups if main in group]
            is_company = company != main and len(pairs) >= _TWINS_OF_A_COMPANY
            if is_company and (company not in real or _is_a_trial(pairs)):
                live |= {table.name: original.name for table, original in pairs}
    return live


def _called_test(tables: dict[Words, Table]) -> set[str]:
    """The words for a test, and the numbers that a list of companies puts beside one."""
    called = set(_TEST_WORDS)
    for table in tables.values():
        if not 1 < (table.row_count or 0) <= _COMPANY_LIST:
            continue
        for row in zip(*(column.pool for column in table.columns if column.pool), strict=False):
            texts = {word for cell in row if isinstance(cell, str) for word in tokens(cell)}
            if texts & _TEST_WORDS and any(_names_a_company(word) for word in texts):
                called |= _own_numbers(table, row)
    return called


def _names_a_company(word: str) -> bool:
    return word.startswith(("firma", "sirket", "company", "tenant", "ltd"))


def _own_numbers(table: Table, row: tuple[object, ...]) -> set[str]:
    """The whole numbers in `row` that no other row has anywhere."""
    cells = [cell for column in table.columns for cell in column.pool if isinstance(cell, int)]
    return {
        str(cell) for cell in row if isinstance(cell, int) and cells.count(cell) == row.count(cell)
    }


def _is_a_trial(pairs: list[tuple[Table, Table]]) -> bool:
    """A trial is small and starts from copied rows. So does a new year, but it has later dates."""
    copies, originals = zip(*pairs, strict=True)
    rows, live_rows = (sum(t.row_count or 0 for t in side) for side in (copies, originals))
    if rows > _SMALL_COMPANY * live_rows or _latest(copies) > _latest(originals):
        return False
    return sum(repeats_rows(*pair) for pair in pairs) >= _TWINS_OF_A_COMPANY - 1


def _latest(tables: tuple[Table, ...]) -> str:
    profiles = [column.profile for table in tables for column in table.columns]
    dates = [p.high for p in profiles if p.kind in (Kind.DATE, Kind.TIMESTAMP) and p.high]
    return max(map(str, dates), default="")
