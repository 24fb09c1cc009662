"""A firm's terms, metrics and named filters, and where a question uses them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp

from sorgu.knowledge.entries import FilterEntry, MetricEntry, TermEntry
from sorgu.knowledge.fragments import MisfitError, Place, find_table, resolve
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.words import Likeness, Span, find_phrase, split_words
from sorgu.sql.parse import write_query


@dataclass(frozen=True, kw_only=True)
class Term:
    name: str
    kind: Literal["term", "metric", "filter"]
    line: str  # the whole definition, for a prompt
    synonyms: tuple[str, ...] = ()
    sql: str = ""  # a metric's aggregate or a filter's condition, with columns as table.column
    where: str = ""  # the rows that a metric counts
    unit: str = ""
    tables: tuple[str, ...] = ()  # all that it reads
    joined: tuple[str, ...] = ()  # those of them that a query must join: not its subqueries'
    columns: tuple[Place, ...] = ()
    words: tuple[Span, ...] = ()  # each word of the question that names it
    likeness: Likeness = Likeness.NONE  # of the least sure of those words

    @property
    def span(self) -> Span:
        """From its first word in the question to its last, in characters."""
        return self.words[0][0], self.words[-1][1]


def prose_term(name: str, entry: TermEntry, catalog: Catalog) -> Term:
    tables = [find_table(table, catalog).name for table in entry.tables]
    written = re.findall(r"\w+(?:\.\w+)?", entry.description)
    # Only an exact spelling names a table: "sale" in a sentence may, "Sale" may be just a word.
    names = {table.name for table in catalog.tables}
    tables += [part for word in written for part in (word, *word.split(".")) if part in names]
    tables = list(dict.fromkeys(tables))
    words = {part for word in written for part in word.split(".")}
    columns = [(t, c) for t in tables for c in catalog[t].column_names if c in words]
    return Term(
        name=name,
        kind="term",
        line=f"{_title(name, entry.synonyms)} means {entry.description}",
        synonyms=tuple(entry.synonyms),
        tables=tuple(tables),
        columns=tuple(columns),
    )


def sql_term(name: str, entry: FilterEntry, catalog: Catalog, dialect: str) -> Term:
    """A metric or a named filter."""
    is_metric = isinstance(entry, MetricEntry)
    where, unit = (entry.where, entry.unit) if isinstance(entry, MetricEntry) else ("", "")
    parts = [resolve(text, entry.tables, catalog, dialect) for text in (entry.sql, where) if text]
    joined = list(dict.fromkeys(table for part in parts for table in part.tables))
    if not parts or not joined:
        raise MisfitError("it needs `sql`, and `tables` unless its columns are table.column")
    if is_metric and not parts[0].tree.find(exp.AggFunc, exp.Anonymous):
        raise MisfitError("a metric needs an aggregate, such as SUM or COUNT")

    line = f"{_title(name, entry.synonyms)} {'=' if is_metric else 'means'} {entry.sql}"
    line += f" {'FROM' if is_metric else 'in'} {', '.join(joined)}"
    if where:
        line += f" WHERE {where}"
    if unit:
        line += f" (in {unit})"
    if entry.description:
        line += f". {entry.description}"
    nested = [table for part in parts for table in part.nested_tables]
    return Term(
        name=name,
        kind="metric" if is_metric else "filter",
        line=line,
        synonyms=tuple(entry.synonyms),
        sql=write_query(parts[0].tree, dialect),
        where=write_query(parts[1].tree, dialect) if where else "",
        unit=unit,
        tables=tuple(dict.fromkeys(joined + nested)),
        joined=tuple(joined),
        columns=tuple(dict.fromkeys(place for part in parts for place in part.columns)),
    )


def used_terms(terms: Iterable[Term], question: str) -> list[Term]:
    """The terms that `question` uses. Those that explain more of its words come first."""
    used = []
    for term in terms:
        phrases = term.name, *term.synonyms
        matches = [match for phrase in phrases for match in find_phrase(phrase, question)]
        if matches:
            best = max(matches, key=lambda match: (len(match.positions), match.likeness))
            words = tuple(split_words(question)[position].span for position in best.positions)
            used.append(replace(term, words=words, likeness=best.likeness))
    return sorted(used, key=lambda term: (-len(term.words), -term.likeness, term.span))


def _title(name: str, synonyms: Sequence[str]) -> str:
    return f"{name} (also {', '.join(synonyms)})" if synonyms else name
