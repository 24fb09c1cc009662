"""Questions for a new user to start with, taken from what is known to work on their database."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, islice, zip_longest

from pydantic import BaseModel

from sorgu.index import Index
from sorgu.knowledge.fragments import as_of
from sorgu.message import Message
from sorgu.presentation.titles import capitalized
from sorgu.sql.explain.names import table_name
from sorgu.sql.names import table_identifier

SHOWN = 6
_TABLES = 3
_COUNT = Message("How many {} records are there?", "Kaç {} kaydı var?")
_TOTAL = Message("What is the {}?", "{} ne kadar?")
_DATED = (
    Message("What is the {} this year?", "Bu yıl {} ne kadar?"),
    Message("{} by month", "Aylara göre {}"),
)


class Example(BaseModel):
    question: str
    sql: str | None = None  # if given, this is run and no model is asked


def examples(index: Index, remembered: Iterable[str], language: str) -> list[Example]:
    """Remembered questions, saved reports and metrics in turn; else counts of the main tables."""
    sources = [
        (Example(question=question) for question in remembered),
        _saved_reports(index),
        _metrics(index, language),
    ]
    in_turn = filter(None, chain.from_iterable(zip_longest(*sources)))
    found = list(islice(in_turn, SHOWN))
    if len(found) < _TABLES:
        found += _counts(index, language)
    return list({example.question: example for example in found}.values())


def _saved_reports(index: Index) -> Iterator[Example]:
    database = index.database
    for report in index.glossary.entries.examples:
        if report.question and not database.compile_error(report.sql):
            sql = as_of(report.sql, date.today(), database.dialect)
            yield Example(question=report.question, sql=sql)


def _metrics(index: Index, language: str) -> Iterator[Example]:
    metrics = [term for term in index.glossary.terms() if term.kind == "metric"]
    for position, metric in enumerate(metrics):
        is_dated = any(index.catalog[table].main_date for table in metric.joined)
        form = _DATED[position % len(_DATED)] if is_dated else _TOTAL
        yield Example(question=capitalized(form.text(language).format(metric.name), language))


def _counts(index: Index, language: str) -> Iterator[Example]:
    """Of the tables that most others refer to. A count must not overlook a rule of the glossary."""
    tables = [table for table in index.catalog.tables if not table.view and not table.copy_of]
    referred = Counter(key.target for table in tables for key in table.keys)
    for table in sorted(tables, key=lambda table: -referred[table.name])[:_TABLES]:
        sql = f"SELECT COUNT(*) FROM {table_identifier(table, index.database.dialect)}"
        yield Example(
            question=_COUNT.text(language).format(table_name(table, language == "tr")),
            sql=None if index.glossary.rules_for([table.name]) else sql,
        )
