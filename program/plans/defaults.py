"""Filters that go without saying: no void rows, and no purchases among the sales."""

from collections.abc import Iterator

from sorgu.plans.fields import Role, yes_and_no
from sorgu.plans.mentions import WELL_NAMED
from sorgu.plans.names import read_name
from sorgu.plans.plan import Filter, Test
from sorgu.plans.reading import Piece, Reading
from sorgu.plans.schema import Schema

_OF_SALES = {"#sale", "#revenue", "#profit"}
_MOST_KINDS = 12
_VOID = ("#cancelled", "#failed", "#draft", "#deleted")


def default_pieces(reading: Reading) -> Iterator[Piece]:
    yield from _void_pieces(reading)
    yield from _only_sales(reading)


def void_rows(schema: Schema, table: str) -> Iterator[tuple[str, Filter]]:
    """Each concept of a void row that the table has, with the filter that leaves those out."""
    for field in schema.columns[table]:
        assert field.column
        answers = yes_and_no(field.column)
        for concept in _VOID:
            if field.role == Role.CATEGORY and "#status" in field.concepts:
                void = tuple(v for v in field.column.values if concept in read_name(v).concepts)
                if void:
                    yield concept, Filter(field, Test.IN, void, negated=True)
            elif field.role == Role.FLAG and answers and concept in field.concepts:
                yield f"{concept} flag", Filter(field, Test.IN, answers[:1], negated=True)
            elif field.role == Role.DATE and concept == "#deleted" and concept in field.concepts:
                yield f"{concept} flag", Filter(field, Test.FILLED, negated=True)


def _void_pieces(reading: Reading) -> Iterator[Piece]:
    """People who ask about payments seldom mean the failed ones, though they do not say so."""
    named = {value for mention in reading.of_values for value in mention.values}
    for table in reading.tables:
        for concept, part in void_rows(reading.schema, table):
            is_spoken_of = reading.fit(part.field) >= WELL_NAMED and "flag" in concept
            if part.field.role == Role.CATEGORY:
                is_spoken_of = not named.isdisjoint(part.values)
            if not is_spoken_of and not reading.schema.glossary.rules_for([table]):
                choice = "void flag" if "flag" in concept else "void"
                yield reading.piece(part, "void", traits={concept: 1.0}, choice=choice)


def _only_sales(reading: Reading) -> Iterator[Piece]:
    """Where one table holds sales and purchases, "ciro" means only the sales."""
    asked = {sense.key for sense in reading.sentence.senses}
    for table in reading.tables if asked & _OF_SALES and "#purchase" not in asked else ():
        for field in reading.schema.with_role(table, Role.CATEGORY):
            kinds = {value: read_name(value).concepts for value in field.texts[:_MOST_KINDS]}
            sales = tuple(value for value, concepts in kinds.items() if concepts == {"#sale"})
            if sales and any("#purchase" in concepts for concepts in kinds.values()):
                yield reading.piece(Filter(field, Test.IN, sales), "only sales", choice="kind")
