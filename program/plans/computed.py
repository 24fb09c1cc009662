"""Fields that no column holds: a line's amount, the days between two dates, a key of JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from sqlglot import exp

from sorgu.knowledge.terms import Term
from sorgu.plans.fields import NUMERIC, Field, Role
from sorgu.plans.names import read_name
from sorgu.retrievers.catalog import Column, Kind, Profile
from sorgu.sql.stored_forms import as_date, days_between, json_text, seconds_between

_SECONDS = {"millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600}
_PLAIN_SUM = re.compile(r"SUM\((.+)\)((?: / [\d.]+)?)")
_MOST_DATES = 4
_WHOLE_PERCENT = 100


@dataclass(frozen=True)
class Computed:
    field: Field
    names: tuple[str, ...]
    aside: str = ""  # words of those names that a question need not say


def computed_fields(
    fields: Sequence[Field], of_parents: Sequence[Field], dialect: str
) -> Iterator[Computed]:
    """`fields` are one table's columns, and `of_parents` those of the tables that it refers to."""
    yield from _amounts(fields, of_parents)
    yield from _spans(fields, dialect)
    for field in fields:
        yield from _in_other_units(field)
        yield from _json_keys(field, dialect)


def term_fields(term: Term, table: str, dialect: str, *, is_line: bool) -> Iterator[Field]:
    """A metric or a named filter; and what a sum adds up, which can be averaged and compared.

    Nobody asks for the average of an invoice's lines, so those get no such second field.
    """
    field = Field(
        table=table,
        name=term.name,
        sql=term.sql,
        role=Role.METRIC if term.kind == "metric" else Role.CONDITION,
        tables=tuple(dict.fromkeys([table, *term.joined])),
        concepts=read_name(term.name).concepts,
        is_term=True,
        where=term.where,
        reads=frozenset(term.columns),
    )
    yield field
    plain_sum = _PLAIN_SUM.fullmatch(term.sql)
    if not plain_sum or is_line:
        return
    if len(list(exp.condition(term.sql, dialect).find_all(exp.AggFunc))) == 1:
        yield replace(field, sql=f"({plain_sum[1]}){plain_sum[2]}", role=Role.NUMBER)


def _amounts(fields: Sequence[Field], of_parents: Sequence[Field]) -> Iterator[Computed]:
    if any(field.role == Role.AMOUNT for field in fields):
        return
    quantity = next((f for f in fields if f.role == Role.QUANTITY), None)
    if quantity and "#stock" in quantity.concepts:
        quantity = None
    price = _price(fields) or (quantity and _price(of_parents))
    kept = next(filter(None, map(_share_kept, fields)), "")
    if price and (quantity or kept):
        factors = [field for field in (quantity, price) if field]
        sql = " * ".join(field.sql for field in factors)
        names: tuple[str, ...] = ("amount", "revenue", "sale amount", "total amount")
        if kept:
            yield Computed(_made(factors, "amount", f"{sql} * {kept}", Role.AMOUNT), names)
            cut = _made(factors, "discount", f"{sql} * (1 - {kept})", Role.NUMBER)
            yield Computed(cut, ("discount amount",), "amount")
            names = ("gross amount", "gross revenue")
        yield Computed(_made(factors, "gross" if kept else "amount", sql, Role.AMOUNT), names)
    for stock in fields:
        if price and stock.role in NUMERIC and "#stock" in stock.concepts:
            worth = _made([stock, price], "stock_value", f"{stock.sql} * {price.sql}", Role.NUMBER)
            yield Computed(worth, ("stock value",))


def _price(fields: Sequence[Field]) -> Field | None:
    prices = [field for field in fields if field.role == Role.PRICE and "#price" in field.concepts]
    return min(prices, key=lambda f: bool(f.concepts & {"#purchase", "#cost"}), default=None)


def _share_kept(field: Field) -> str:
    """What a discount leaves of a price, if the field is a discount as a fraction or a percent."""
    high = field.column.profile.high if field.column else None
    if "#discount" not in field.concepts or not isinstance(high, int | float):
        return ""
    rate = field.sql
    if field.has_nulls:
        rate = f"COALESCE({rate}, 0)"
    if high <= 1:
        return f"(1 - {rate})"
    if high <= _WHOLE_PERCENT and field.concepts & {"#percent", "#rate"}:
        return f"(1 - {rate} / 100.0)"
    return ""


def _spans(fields: Sequence[Field], dialect: str) -> Iterator[Computed]:
    dates = [f for f in fields if f.role == Role.DATE and "#birth" not in f.concepts]
    for start, end in combinations(dates[:_MOST_DATES], 2):
        assert start.column and end.column
        days = [as_date(f.sql, f.column, dialect) for f in (start, end) if f.column]
        lengths = {"day": days_between(days[0], days[1], dialect)}
        if start.column.profile.kind == end.column.profile.kind == Kind.TIMESTAMP:
            seconds = seconds_between(start.sql, end.sql, dialect)
            lengths |= {unit: f"{seconds} / {_SECONDS[unit]}.0" for unit in ("minute", "hour")}
        ends = " ".join((f.column.synonyms or (f.name,))[0] for f in (start, end) if f.column)
        for unit, sql in lengths.items():
            names = [f"{unit} {ends}", f"duration {ends}"] if unit == "day" else [f"{unit} {ends}"]
            yield Computed(_made([start, end], f"{unit}s", sql, Role.SPAN), tuple(names), ends)


def _in_other_units(field: Field) -> Iterator[Computed]:
    stored = next((unit for unit in _SECONDS if f"#{unit}" in field.concepts), "")
    if field.role != Role.NUMBER or not stored:
        return
    for unit, seconds in _SECONDS.items():
        if seconds > _SECONDS[stored]:
            sql = f"{field.sql} / {round(seconds / _SECONDS[stored])}.0"
            yield Computed(_made([field], f"{unit}s", sql, Role.NUMBER), (unit,))


def _json_keys(field: Field, dialect: str) -> Iterator[Computed]:
    if not field.column or not field.column.profile.json_keys:
        return
    objects = []
    for cell in field.column.pool:
        with suppress(ValueError):
            objects.append(json.loads(cell) if isinstance(cell, str) else cell)
    for key in field.column.profile.json_keys:
        cells = [found.get(key) for found in objects if isinstance(found, dict)]
        texts = tuple(dict.fromkeys(cell for cell in cells if isinstance(cell, str)))
        if texts:
            made = _made([field], key, json_text(field.sql, key, dialect), Role.CATEGORY)
            column = Column(key, values=texts, profile=Profile(Kind.TEXT))
            yield Computed(replace(made, column=column), (key,))


def _made(sources: Sequence[Field], name: str, sql: str, role: Role) -> Field:
    tables = tuple(dict.fromkeys(source.table for source in sources))
    return Field(table=tables[0], name=name, sql=sql, role=role, tables=tables)
