"""What a plan can show, test or add up: a table's columns, each with the role that it plays."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from sorgu.plans.names import read_name
from sorgu.retrievers.catalog import Column, Kind, Table
from sorgu.retrievers.keys import is_numeric
from sorgu.retrievers.language.text import fold
from sorgu.sql.names import identifier, table_identifier
from sorgu.sql.stored_forms import DATE_KINDS, as_number


class Role(StrEnum):
    KEY = "key"
    REFERENCE = "reference"
    LABEL = "label"  # the name by which people know a row
    CATEGORY = "category"
    TEXT = "text"
    FLAG = "flag"
    DATE = "date"
    YEAR = "year"
    AMOUNT = "amount"  # money that adds up
    QUANTITY = "quantity"
    PRICE = "price"
    NUMBER = "number"
    SPAN = "span"  # the time between two dates
    METRIC = "metric"
    CONDITION = "condition"


NUMERIC = frozenset({Role.AMOUNT, Role.QUANTITY, Role.PRICE, Role.NUMBER, Role.SPAN})
TIMES = frozenset({Role.DATE, Role.YEAR})

SIDE_AMOUNTS = frozenset(
    "#tax #discount #fee #commission #refund #stock #freight #cost #tip #penalty #limit".split()
)

_WHOLES = {"#total", "#net", "#gross", "#tax_excluded", "#revenue"}
_GENERAL = _WHOLES | {"#amount", "#line", "#all_included", "#sale", "#product"}
_PLACES = ("largest", "second largest", "smaller")
_NAMING = (Role.KEY, Role.LABEL, Role.TEXT)
_FEWEST_NAMED = 3
_CELLS_TO_TRUST = 30
_YES_AND_NO = {
    "1": "0",
    "true": "false",
    "t": "f",
    "y": "n",
    "yes": "no",
    "e": "h",
    "evet": "hayir",
    "var": "yok",
}
_AMOUNTS = {"#amount", "#total", "#revenue", "#net", "#gross", "#spend", "#payment", "#sale"}
_AMOUNTS |= {"#balance", "#debt", "#expense", "#refund"}
_PRICES = {"#price", "#cost", "#fee", "#salary"}
_NAMES = {"#name", "#first_name", "#last_name", "#full_name", "#title"}
_KEY_WORDS = ("id", "no", "kod", "kodu", "code", "numarasi", "sku")
CURRENCIES = {"tl", "try", "usd", "eur", "gbp", "lira", "dolar", "euro"}
_CENTS = {"cent", "cents", "kurus"}
_DATE_TYPES = ("date", "timestamp")
_YEARS = range(1700, 2101)


@dataclass(frozen=True, eq=False, kw_only=True)
class Field:
    table: str
    name: str
    sql: str  # with its table's name, and read as a number where it is one
    role: Role
    tables: tuple[str, ...]  # all that `sql` reads
    column: Column | None = None  # None if it is computed
    concepts: frozenset[str] = frozenset()
    is_term: bool = False  # the glossary defines it
    where: str = ""  # the rows that a metric counts
    reads: frozenset[tuple[str, str]] = frozenset()  # the table and name of each column it tests
    traits: frozenset[str] = frozenset()  # what else the ranking should know of it

    @property
    def has_nulls(self) -> bool:
        return bool(self.column and self.column.profile.has_nulls)

    @property
    def is_ratio(self) -> bool:
        """Dividing by a constant, as cents by 100, makes no ratio."""
        return bool(re.search(r"/ [^\d]|^100(?:\.0)? \*|^AVG\(.*CASE WHEN", self.sql))

    @property
    def texts(self) -> tuple[str, ...]:
        return self.column.values if self.column else ()

    def __repr__(self) -> str:
        return f"{self.table}.{self.name}"


@dataclass(frozen=True)
class Computed:
    """A field that no column holds, and what it is called."""

    field: Field
    names: tuple[str, ...]
    aside: str = ""  # words of those names that a question need not say


def made_of(sources: Sequence[Field], name: str, sql: str, role: Role) -> Field:
    tables = tuple(dict.fromkeys(table for source in sources for table in source.tables))
    return Field(table=tables[0], name=name, sql=sql, role=role, tables=tables)


def column_fields(table: Table, dialect: str) -> list[Field]:
    fields = [
        _column_field(table, column, dialect) for column in table.columns if not column.secret
    ]
    amounts = [f for f in fields if f.role == Role.AMOUNT and not f.concepts & SIDE_AMOUNTS]
    amounts = [field for field in amounts if "qualified" not in field.traits]
    amounts.sort(key=_size, reverse=True)
    for place, field in enumerate(amounts if len(amounts) > 1 else ()):
        traits = {_PLACES[min(place, len(_PLACES) - 1)]}
        fields[fields.index(field)] = replace(field, traits=field.traits | traits)
    return fields


def _size(field: Field) -> float:
    cells = field.column.pool if field.column else ()
    return sum(float(cell) for cell in cells if isinstance(cell, int | float | Decimal))


def _column_field(table: Table, column: Column, dialect: str) -> Field:
    concepts = concepts_of(column)
    role = _role(table, column, concepts)
    sql = column_sql(table, column.name, dialect)
    if role in NUMERIC:
        sql = as_number(sql, column, dialect)
        if _CENTS & {*read_name(column.name).words, fold(column.unit)}:
            sql = f"{sql} / 100.0"
    return Field(
        table=table.name,
        name=column.name,
        sql=sql,
        role=role,
        tables=(table.name,),
        column=column,
        concepts=concepts,
        reads=frozenset([(table.name, column.name)]),
        traits=frozenset(_traits(table, column, role)),
    )


def _traits(table: Table, column: Column, role: Role) -> Iterator[str]:
    if role in _NAMING and _is_unique(column):
        yield "unique"
    if role == Role.AMOUNT and _is_qualified(table, column):
        yield "qualified"
    # A glossary that names several of a table's columns leaves out those that nobody asks about.
    named = sum(bool(other.synonyms) for other in table.columns)
    is_plain = not (column.synonyms or column.description or read_name(column.name).concepts)
    if named >= _FEWEST_NAMED and is_plain and column.name != table.main_date:
        yield "bookkeeping"


def _is_qualified(table: Table, column: Column) -> bool:
    """A deposit amount is not its row's amount, as a total or an invoice amount is."""
    read, general = read_name(column.name), _GENERAL | concepts_of(table)
    plain = {p for sense in read.senses if sense.key in general for p in sense.positions}
    words = (word for position, word in enumerate(read.words) if position not in plain)
    is_general = all(word in CURRENCIES | _CENTS | {"grand", "genel"} for word in words)
    return not is_general and not concepts_of(column) & {"#revenue", "#all_included"}


def _is_unique(column: Column) -> bool:
    return len(set(map(str, column.pool))) == len(column.pool) >= _CELLS_TO_TRUST


def column_sql(table: Table, name: str, dialect: str) -> str:
    return f"{table_identifier(table, dialect)}.{identifier(name, dialect)}"


def concepts_of(named: Table | Column) -> frozenset[str]:
    texts = (named.name, *named.synonyms[:1])
    return frozenset(concept for text in texts for concept in read_name(text).concepts)


def yes_and_no(column: Column) -> tuple[object, object] | None:
    """The two stored values of a column that only says yes or no."""
    stored = {fold(str(cell)): cell for cell in column.profile.categories}
    if not stored and "bool" in column.type.lower():
        return True, False
    for yes, no in _YES_AND_NO.items():
        if len(stored) == 2 and stored.keys() == {yes, no}:
            return stored[yes], stored[no]
    return None


def _role(table: Table, column: Column, concepts: frozenset[str]) -> Role:
    profile = column.profile
    words = read_name(column.name).words
    if any(key.columns == (column.name,) for key in table.keys):
        return Role.REFERENCE
    is_unread = profile.kind in (Kind.UNKNOWN, Kind.UNUSED)
    if profile.kind in DATE_KINDS or (is_unread and column.type.lower().startswith(_DATE_TYPES)):
        return Role.DATE
    if yes_and_no(column) and "#gender" not in concepts and not column.primary:
        return Role.FLAG
    if column.labels:
        return Role.CATEGORY
    is_number = profile.kind in (Kind.WHOLE, Kind.NUMBER, Kind.NUMBER_AS_TEXT) or (
        is_unread and is_numeric(column)
    )
    if is_number and _holds_years(column, concepts):
        return Role.YEAR
    if words[-1] in _KEY_WORDS or (column.primary and is_number):
        return Role.KEY
    if is_number:
        return _number_role(column, concepts)
    if concepts & _NAMES:
        return Role.LABEL
    if column.primary or "#id" in concepts:
        return Role.KEY
    return Role.CATEGORY if profile.categories else Role.TEXT


def _holds_years(column: Column, concepts: frozenset[str]) -> bool:
    ends = [str(column.profile.low), str(column.profile.high)]
    in_range = all(end.removesuffix(".0").isdigit() and int(float(end)) in _YEARS for end in ends)
    return in_range and not concepts & (_AMOUNTS | _PRICES | {"#id", "#quantity", "#count"})


def _number_role(column: Column, concepts: frozenset[str]) -> Role:
    if concepts & {"#percent", "#rate"} and not concepts & _PRICES:
        return Role.NUMBER
    is_added_up = "#total" in concepts or ("#cost" in concepts and concepts & {"#amount", "#line"})
    if concepts & _PRICES and not is_added_up:
        return Role.PRICE
    if "#stock" in concepts and not concepts & _AMOUNTS:
        return Role.QUANTITY
    if "#quantity" in concepts and (column.profile.kind == Kind.WHOLE or "#amount" not in concepts):
        return Role.QUANTITY
    if is_added_up or concepts & _AMOUNTS or fold(column.unit) in CURRENCIES:
        return Role.AMOUNT
    return Role.QUANTITY if "#quantity" in concepts else Role.NUMBER
