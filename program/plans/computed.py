"""Fields from a glossary's terms, from a column in another unit, and from a key of JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from sorgu.knowledge.terms import Term
from sorgu.plans.fields import CURRENCIES, NUMERIC, Computed, Field, Role, made_of
from sorgu.plans.names import read_name
from sorgu.retrievers.catalog import Column, Kind, Profile
from sorgu.retrievers.language.text import fold
from sorgu.sql.stored_forms import json_text

_SECONDS = {"millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600}
_PLAIN_SUM = re.compile(r"SUM\((.+)\)((?: / [\d.]+)?)")


def converted_fields(field: Field, dialect: str) -> Iterator[Computed]:
    yield from _in_other_units(field)
    words = read_name(field.name).words
    if "kg" in words and field.role in NUMERIC:
        what = " ".join(word for word in words if word != "kg")
        tons = made_of([field], "tons", f"{field.sql} / 1000.0", field.role)
        yield Computed(tons, (f"metric tonne {what}",), what)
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
        traits=frozenset(_traits(term)),
    )
    yield field
    plain_sum = _PLAIN_SUM.fullmatch(term.sql)
    if not plain_sum or is_line:
        return
    if len(list(exp.condition(term.sql, dialect).find_all(exp.AggFunc))) == 1:
        yield replace(field, sql=f"({plain_sum[1]}){plain_sum[2]}", role=Role.NUMBER)


def _traits(term: Term) -> Iterator[str]:
    if term.kind == "metric":
        yield re.split(r"\W", term.sql)[0] if term.sql[0].isalpha() else "formula"
        if term.unit and fold(term.unit) not in CURRENCIES:
            yield "not money"
        if term.where:
            yield "of some rows"


def _in_other_units(field: Field) -> Iterator[Computed]:
    stored = next((unit for unit in _SECONDS if f"#{unit}" in field.concepts), "")
    if field.role != Role.NUMBER or not stored:
        return
    words = read_name(field.name).words
    what = " ".join(word for word in words if f"#{stored}" not in read_name(word).concepts)
    for unit, seconds in _SECONDS.items():
        if seconds > _SECONDS[stored]:
            sql = f"{field.sql} / {round(seconds / _SECONDS[stored])}.0"
            made = made_of([field], f"{unit}s", sql, Role.NUMBER)
            yield Computed(made, (f"{unit} {what}",), what)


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
            made = made_of([field], key, json_text(field.sql, key, dialect), Role.CATEGORY)
            column = Column(key, values=texts, profile=Profile(Kind.TEXT))
            yield Computed(replace(made, column=column), (key,))
