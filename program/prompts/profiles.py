"""Describe a table by its keys, its glossary entries and what its cells are like."""

import re
from dataclasses import replace
from enum import Enum

from sorgu.prompts.definitions import foreign_key, name_list, reference, sample_rows
from sorgu.retrievers.catalog import Catalog, Column, Kind, Table
from sorgu.retrievers.keys import is_identifier
from sorgu.sql.names import identifier, literal, table_identifier

_DESCRIPTION_LENGTH = 500
_EXAMPLE_LENGTH = 30
_CATEGORY_LENGTH = 400  # characters for all of a column's values; longer ones are prose
_LISTED_LABELS = 40
_LISTED_SYNONYMS = 4
_FEW_COLUMNS = 8  # in so narrow a table, each column was put there for a reason
_DATE_LENGTH = len("2026-03-11")
_DATES = (Kind.DATE, Kind.TIMESTAMP)
_STORED_FORMS = {
    Kind.UNUSED: "always empty",
    Kind.NUMBER_AS_TEXT: "a number stored as text, written like {format}",
    Kind.DATE_AS_TEXT: "a date stored as {format}",
    Kind.EPOCH_SECONDS: "Unix time in seconds",
    Kind.EPOCH_MILLISECONDS: "Unix time in milliseconds",
}


class Detail(Enum):
    FULL = "sample rows, and every column with its type"
    BRIEF = "one example for a column in place of rows, and no unused column"


def describe_table(table: Table, catalog: Catalog, dialect: str, detail: Detail) -> str:
    if detail is Detail.BRIEF:
        table = _without_unused_columns(table)
    primary = [column.name for column in table.columns if column.primary]
    parts = []
    for column in table.columns:
        keys = [key for key in table.keys if key.columns == (column.name,)]
        words = [identifier(column.name, dialect), _type(column, detail, is_key=bool(keys))]
        if primary == [column.name]:
            words.append("PRIMARY KEY")
        words += [reference(key, catalog, dialect) for key in keys]
        words.append(_comment(_column_facts(table, column, detail, is_key=bool(keys))))
        parts.append(" ".join(filter(None, words)))
    if len(primary) > 1:
        parts.append(f"PRIMARY KEY ({name_list(primary, dialect)})")
    parts += [foreign_key(key, catalog, dialect) for key in table.keys if len(key.columns) > 1]
    start = f"CREATE {'VIEW' if table.view else 'TABLE'} {table_identifier(table, dialect)}"
    text = f"{start} ({', '.join(parts)}); {_comment(_table_facts(table))}".strip()
    if detail is Detail.FULL and table.samples:
        return f"{text}\n{sample_rows(table)}"
    return text


def _type(column: Column, detail: Detail, *, is_key: bool) -> str:
    """In brief, a type is left out where a key or a list of codes tells as much."""
    if detail is Detail.FULL:
        return column.type
    if is_key or (column.profile.kind is Kind.WHOLE and column.profile.categories):
        return ""
    return re.sub(r"(?i)(?<=CHAR)\(\d+\)", "", column.type)


def _without_unused_columns(table: Table) -> Table:
    used = tuple(column for column in table.columns if not _is_unused(table, column))
    return replace(table, columns=used) if used else table


def _is_unused(table: Table, column: Column) -> bool:
    """Always empty; or, as most of a packaged ERP's columns are, always zero."""
    if column.description or column.synonyms or column.labels or table.row_count == 0:
        return False
    profile = column.profile
    is_zero = profile.low == profile.high == 0
    return profile.kind is Kind.UNUSED or (is_zero and len(table.columns) > _FEW_COLUMNS)


def _glossary_words(part: Table | Column) -> list[str]:
    synonyms = [word for word in part.synonyms if word not in part.description]
    return [part.description[:_DESCRIPTION_LENGTH], ", ".join(synonyms[:_LISTED_SYNONYMS])]


def _table_facts(table: Table) -> list[str]:
    facts = _glossary_words(table)
    if table.row_count == 0:
        facts.append("empty")
    if table.copy_of:
        facts.append(f"seems to be a copy of {table.copy_of}, the live table")
    if table.main_date:
        facts.append(f"periods go by {table.main_date}")
    return facts


def _column_facts(table: Table, column: Column, detail: Detail, *, is_key: bool) -> list[str]:
    profile = column.profile
    facts = [*_glossary_words(column), column.unit and f"in {column.unit}"]
    if column.secret:
        return [*facts, "secret, so shown masked"]
    if profile.kind in _STORED_FORMS and table.row_count != 0:
        facts.append(_STORED_FORMS[profile.kind].format(format=profile.format))
    if profile.json_keys:
        facts.append(f"JSON with the keys {', '.join(profile.json_keys)}")
    if column.labels:
        return [*facts, _labels(column)]
    if is_key or column.primary:
        return facts
    if profile.kind in _DATES and profile.low is not None:
        # The first bound shows how a time of day is written.
        facts.append(f"{profile.low} to {str(profile.high)[:_DATE_LENGTH]}")
    elif _lists_values(table, column, detail):
        values = "|".join(map(literal, profile.categories))
        facts.append(f"{values}|…" if profile.may_have_more else values)
    elif detail is Detail.BRIEF:
        return [*facts, _example(table, column)]
    else:
        return facts
    if profile.has_nulls:
        facts[-1] += "|NULL"
    return facts


def _labels(column: Column) -> str:
    """Codes that are stored but have no label are listed too, or a filter would miss them."""
    labels = dict(column.labels[:_LISTED_LABELS])
    pairs = [f"{literal(code)} = {label}" for code, label in labels.items()]
    others = [code for code in column.profile.categories if code not in labels]
    return ", ".join([*pairs, *map(literal, others)])


def _lists_values(table: Table, column: Column, detail: Detail) -> bool:
    categories = column.profile.categories
    if not categories or len(str(categories)) > _CATEGORY_LENGTH:
        return False
    sampled = [row.get(column.name) for row in table.samples]
    return detail is Detail.BRIEF or any(value not in sampled for value in categories)


def _example(table: Table, column: Column) -> str:
    cells = [row.get(column.name) for row in table.samples]
    cell = next((cell for cell in cells if cell not in (None, "", 0)), None)
    is_plain_number = not isinstance(cell, str) and (is_identifier(column) or column.description)
    if cell is None or is_plain_number:
        return ""
    return f"e.g. {literal(cell[:_EXAMPLE_LENGTH] if isinstance(cell, str) else cell)}"


def _comment(facts: list[str]) -> str:
    # A cell or a description must not be able to end the comment.
    text = " ".join("; ".join(filter(None, facts)).split()).replace("*/", "* /")
    return f"/* {text} */" if text else ""
