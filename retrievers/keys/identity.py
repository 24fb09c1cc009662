"""What the names and types of columns say about keys."""

import re
from functools import lru_cache
from typing import NamedTuple

from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.language.text import fold, local_name, name_words, squeeze

ID_WORDS = {"id", "no", "num", "number", "code", "key", "kod", "kodu", "nr"}

_NUMERIC = re.compile(r"(?i)(?!enum|interval|point|struct|map|.*\]$).*(int|num|dec|real|flo|dou)")
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("ler", ""), ("lar", ""))


class Target(NamedTuple):
    """A column that a key may refer to."""

    table: Table
    column: Column


def is_numeric(column: Column) -> bool:
    return bool(_NUMERIC.match(column.type))


def is_identifier(column: Column) -> bool:
    return _names_identifier(column.name)


@lru_cache(maxsize=100_000)
def _names_identifier(name: str) -> bool:
    return fold(name_words(name)[-1]) in ID_WORDS or name.lower().endswith("id")


def identity(table: Table) -> Column | None:
    """The column that names a row: the primary key, else a first column that looks like one."""
    primary = [column for column in table.columns if column.primary]
    if table.view or len(primary) > 1 or not table.columns:
        return None
    if primary:
        return primary[0]
    first = table.columns[0]
    is_named_so = is_identifier(first) and is_named_after(first, table)
    return first if is_named_so or squeeze(first.name) in ID_WORDS else None


def singulars(table: Table) -> set[str]:
    name = squeeze(local_name(table.name))
    return {name} | {name.removesuffix(end) + new for end, new in _PLURALS if name.endswith(end)}


def is_named_after(column: Column, table: Table) -> bool:
    return squeeze(column.name).startswith(tuple(singulars(table)))


def namespace(table: Table) -> str:
    """The schema or the source before a table's own name. No key is inferred across two."""
    return table.name.removesuffix(local_name(table.name))
