"""Write one filter as a SQL condition."""

from collections.abc import Sequence
from datetime import date

from sorgu.plans.fields import Field, Role, yes_and_no
from sorgu.plans.plan import Filter, Test
from sorgu.plans.schema import Schema
from sorgu.plans.spans import day_of
from sorgu.sql.names import identifier, literal, table_identifier
from sorgu.sql.stored_forms import in_range

_OPPOSITES = {
    Test.EQUAL: "<>",
    Test.ABOVE: "<=",
    Test.AT_LEAST: "<",
    Test.BELOW: ">=",
    Test.AT_MOST: ">",
}


def table_source(name: str, schema: Schema) -> str:
    """A table, or all the tables that split it by period."""
    table, dialect = schema.catalog[name], schema.dialect
    if not table.family:
        return table_identifier(table, dialect)
    columns = ", ".join(identifier(field.name, dialect) for field in schema.columns[name])
    members = (table_identifier(member, dialect) for member in schema.families[table.family])
    union = " UNION ALL ".join(f"SELECT {columns} FROM {member}" for member in members)
    return f"({union}) {table_identifier(table, dialect)}"


def condition(one: Filter, schema: Schema) -> str:
    field, dialect = one.field, schema.dialect
    if one.test == Test.HOLDS:
        if one.negated:
            return f"NOT ({field.sql})"
        return f"({field.sql})" if " OR " in field.sql else field.sql
    if one.test == Test.FILLED:
        return _filled(one)
    if one.test == Test.DURING:
        return _during(one, dialect)
    if isinstance(one.against, Field):
        sides = [day_of(f, dialect) if f.role == Role.DATE else f.sql for f in (field, one.against)]
        return f" {_OPPOSITES[one.test] if one.negated else one.test} ".join(sides)
    if one.against:
        whole = f"(SELECT {one.against}({field.sql}) FROM {table_source(field.table, schema)})"
        return f"{field.sql} {one.test} {whole}"
    if not one.negated:
        return tested(field.sql, one.test, one.values, dialect)
    answers = yes_and_no(field.column) if field.column and field.role == Role.FLAG else None
    if answers:
        return tested(field.sql, Test.IN, answers[1:], dialect)
    sql = tested(field.sql, one.test, one.values, dialect, negated=True)
    # Whoever is not in Ankara includes those with no city.
    return f"({sql} OR {field.sql} IS NULL)" if field.has_nulls else sql


def tested(
    sql: str, test: Test, values: Sequence[object], dialect: str, *, negated: bool = False
) -> str:
    written = [literal(value, dialect) for value in values]
    negation = "NOT " if negated else ""
    if test == Test.BETWEEN:
        return f"{sql} {negation}BETWEEN {written[0]} AND {written[1]}"
    if test == Test.LIKE:
        return f"{sql} {negation}LIKE {written[0]}"
    if len(written) > 1:
        return f"{sql} {negation}IN ({', '.join(written)})"
    test = Test.EQUAL if test == Test.IN else test
    return f"{sql} {_OPPOSITES[test] if negated else test} {written[0]}"


def _filled(one: Filter) -> str:
    sql, column = one.field.sql, one.field.column
    if column and "" in column.pool:
        sql = f"NULLIF({sql}, '')"
    return f"{sql} IS NULL" if one.negated else f"{sql} IS NOT NULL"


def _during(one: Filter, dialect: str) -> str:
    field = one.field
    start, end = (day if isinstance(day, date) else None for day in one.values)
    assert field.column
    if field.role == Role.DATE:
        return in_range(field.sql, field.column, start, end, dialect)
    last = date.fromordinal(end.toordinal() - 1).year if end else None
    if start and start.year == last:
        return f"{field.sql} = {last}"
    tests = [
        f"{field.sql} >= {start.year}" if start else "",
        f"{field.sql} <= {last}" if last else "",
    ]
    return " AND ".join(filter(None, tests))
