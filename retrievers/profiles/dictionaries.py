"""Label coded columns from a dictionary table: rows of a code's kind, the code, and its label."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sorgu.retrievers.catalog import Catalog, Column, Kind, Table
from sorgu.retrievers.language.text import local_name, name_words, squeeze

_CODE_NAME = re.compile("cod|kod|val|deger|key|anahtar")
_LABEL_NAME = re.compile("label|etiket|name|text|txt|title|desc|aciklama|tanim|anlam|ad$|adi$")
_ORDER_NAME = re.compile("sort|order|sira|seq")
_LABELLED = 0.8  # of a column's cells; with fewer, the dictionary is about something else


@dataclass(frozen=True)
class _Entry:
    """The codes of one kind."""

    dictionary: str
    labels: dict[str, str]  # by the code as text, since one column holds the codes of every type


def with_labels(catalog: Catalog) -> Catalog:
    coded = {squeeze(c.name) for t in catalog.tables for c in t.columns if _may_be_coded(c)}
    entries: dict[str, list[_Entry]] = defaultdict(list)
    for table in catalog.tables:
        if not table.copy_of:
            for name, entry in _entries(table, coded):
                entries[name].append(entry)
    if not entries:
        return catalog
    tables = []
    for table in catalog.tables:
        columns = [_labelled(column, table, entries) for column in table.columns]
        tables.append(replace(table, columns=tuple(columns)))
    return Catalog(tuple(tables))


def _may_be_coded(column: Column) -> bool:
    is_code = column.profile.kind in (Kind.WHOLE, Kind.TEXT, Kind.NUMBER_AS_TEXT)
    return is_code and not column.primary


def _entries(table: Table, coded: set[str]) -> Iterator[tuple[str, _Entry]]:
    """A dictionary shows itself by a column whose cells are the names of coded columns."""
    for kinds in table.columns:
        repeats = 0 < len(kinds.values) < len(kinds.pool)
        if not repeats or all(coded.isdisjoint(_endings(kind)) for kind in kinds.values):
            continue
        if not (found := _code_and_label(table, kinds)):
            continue
        labels: dict[str, dict[str, str]] = defaultdict(dict)
        for kind, code, label in zip(kinds.pool, found[0].pool, found[1].pool, strict=True):
            if kind and label and code is not None:
                labels[str(kind)][str(code)] = str(label)
        for kind, by_code in labels.items():
            for name in _endings(kind):
                yield name, _Entry(table.name, by_code)


def _endings(kind: str) -> list[str]:
    """The kind `sys_user_sex` may be that of the column `sex`, or of `user.sex`."""
    if " " in kind:  # "Attending Physician" is prose, not a kind of the column `physician`
        return [squeeze(kind)]
    words = name_words(kind)
    return [squeeze("".join(words[start:])) for start in range(len(words))]


def _code_and_label(table: Table, kinds: Column) -> tuple[Column, Column] | None:
    """Within a kind, each row has a code and a label of its own."""
    distinct = [
        column
        for column in table.columns
        if column is not kinds
        and len(set(zip(kinds.pool, column.pool, strict=False))) == len(kinds.pool)
        and not _ORDER_NAME.search(squeeze(column.name))
    ]
    texts = [column for column in distinct if column.profile.kind is Kind.TEXT]
    label = max(texts, key=lambda c: (_is_named(c, _LABEL_NAME), len(str(c.values))), default=None)
    codes = [column for column in distinct if column is not label and column.pool]
    # A number for each row of the whole table is seldom the code.
    code = max(
        codes,
        key=lambda c: (len(set(c.pool)) < len(c.pool), _is_named(c, _CODE_NAME), not c.primary),
        default=None,
    )
    return (code, label) if code and label else None


def _is_named(column: Column, name: re.Pattern[str]) -> bool:
    return bool(name.search(squeeze(column.name)))


def _labelled(column: Column, table: Table, entries: dict[str, list[_Entry]]) -> Column:
    name, owner = squeeze(column.name), squeeze(local_name(table.name))
    names = (owner + name, owner.removesuffix("s") + name, name)
    options = next((entries[name] for name in names if name in entries), [])
    cells = [str(cell) for cell in column.pool if cell not in (None, "")]
    fitting = [
        entry
        for entry in options
        if entry.dictionary != table.name
        and sum(cell in entry.labels for cell in cells) >= _LABELLED * len(cells)
    ]
    if len(fitting) != 1 or not cells or not _may_be_coded(column):
        return column
    is_whole = column.profile.kind is Kind.WHOLE
    labels = [
        (int(code) if is_whole and re.fullmatch(r"-?\d+", code) else code, label)
        for code, label in fitting[0].labels.items()
    ]
    return replace(column, labels=tuple(labels), dictionary=fitting[0].dictionary)
