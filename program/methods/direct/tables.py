"""Choose the tables that the model is shown."""

import re
import threading
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial

from cachetools import LRUCache, cached

from sorgu.methods.demos import by_likeness
from sorgu.methods.direct.demos import Demo
from sorgu.methods.model import Model
from sorgu.methods.steps import link_columns
from sorgu.prompts.budget import fit, narrow
from sorgu.prompts.facts import budget_for_tables
from sorgu.prompts.outline import NEEDED, as_outline, columns_read, outlined
from sorgu.prompts.overview import Overview, Shown
from sorgu.question import Question
from sorgu.retrievers.catalog import Catalog, Kind, Table
from sorgu.retrievers.found import Pair
from sorgu.retrievers.language.text import fold

_WIDE = 150  # columns in one table; past this, the model picks them if they do not all fit
_NARROWEST = 12
_ASKED_TABLES = 12
_LIKEST_DEMOS = 2
_DATES = (Kind.DATE, Kind.TIMESTAMP, Kind.DATE_AS_TEXT)


def shown_tables(
    question: Question, model: Model, demos: Sequence[Demo], asked: Sequence[Table] = ()
) -> Shown:
    """The whole database if it fits. Otherwise the `asked` tables, and what retrieval finds."""
    if imitates(model, demos):
        return _in_outline(question, model, demos, asked)
    whole = whole_database(question, model)
    if whole and not asked:
        return whole
    overview = _overview(question.catalog, question.database.dialect)
    budget = budget_for_tables(question, model.profile.budget)
    needed = _needed(question, asked, _precedents(question, demos))
    needed = _within(needed, question, model, overview, budget)
    return overview.part(needed, _ranked(question), budget)


def imitates(model: Model, demos: Sequence[Demo]) -> bool:
    """A small model follows demos only if its own question looks like theirs, and is as short."""
    return bool(demos) and not model.profile.capable


def whole_database(question: Question, model: Model) -> Shown | None:
    budget = budget_for_tables(question, model.profile.budget)
    return _overview(question.catalog, question.database.dialect).whole(budget)


def tables_named(text: str, catalog: Catalog) -> list[Table]:
    """The tables that a model's request, query or reason names. A family goes by its pattern."""
    names = [fold(name).strip(".") for name in re.findall(r"[\w.*$]+", text)]
    names += [fold(name).strip(' `"[]') for name in re.split(r"[,\n]", text)]
    wanted = set(names)
    patterns = [name for name in wanted if "*" in name and name.strip("*.")]
    return [
        table
        for table in catalog.tables
        if not wanted.isdisjoint((fold(table.name), fold(table.local)))
        or any(fnmatchcase(fold(table.name), pattern) for pattern in patterns)
    ]


def next_likeliest(question: Question, shown: Shown) -> list[Table]:
    """The best tables that the model has not seen, for when it names none."""
    unseen = {table.name for table in question.catalog.tables if table.is_live} - {*shown.tables}
    if not unseen:
        return []
    return [table for table in _by_likelihood(question) if table.name in unseen][:_ASKED_TABLES]


# An overview holds its catalog, so no other catalog can take that id while it is cached.
@cached(LRUCache(32), key=lambda catalog, dialect: id(catalog), lock=threading.Lock())
def _overview(catalog: Catalog, dialect: str) -> Overview:
    return Overview(catalog, dialect)


def _ranked(question: Question) -> list[Table]:
    """The tables that the glossary speaks of, cut to the columns that it does; then the others.

    A firm uses a small part of a large database, and that part is needed whatever the wording.
    """
    known, tables = question.glossary.known_columns, _by_likelihood(question)
    familiar = []
    for table in (table for table in tables if table.name in known):
        need = {(table.name, name): 2.0 for name in known[table.name]}
        width = max(_NARROWEST, len(need) + 1)
        familiar.append(narrow(table, width, need) if width < len(table.columns) else table)
    return familiar + [table for table in tables if table.name not in known]


def _by_likelihood(question: Question) -> list[Table]:
    return [question.catalog[name] for name in question.found.ranked]


def _precedents(question: Question, demos: Sequence[Demo]) -> list[str]:
    """The last query, on which a follow-up would build, and this database's likest demos."""
    local = [demo for demo in demos if not demo["tables"]]
    likest = [local[place] for place in by_likeness(local, question.text)[:_LIKEST_DEMOS]]
    queries = [turn.sql for turn in question.history[-1:]] + [demo.get("sql") for demo in likest]
    return [sql for sql in queries if sql]


def _needed(question: Question, asked: Sequence[Table], precedents: Sequence[str]) -> list[Table]:
    read = [table for sql in precedents for table in question.tables_read(sql)]
    names = [table.name for table in (*asked, *read)] + question.found.tables
    return [question.catalog[name] for name in dict.fromkeys(names)]


def _in_outline(
    question: Question, model: Model, demos: Sequence[Demo], asked: Sequence[Table]
) -> Shown:
    """Only the needed tables, with their likeliest columns. The `asked` ones have all of theirs."""
    links, precedents = question.found.links, _precedents(question, demos)
    need = dict(links.columns) if links else {}
    need |= {(table.name, name): NEEDED for table in asked for name in table.column_names}
    need |= {(value.table, value.column): NEEDED for value in question.named_values}
    for sql in precedents:
        need |= columns_read(question, sql)
    tables = _needed(question, asked, precedents)
    if question.periods:
        need |= dict.fromkeys(_likeliest_dates(tables, need), NEEDED)
    tables = outlined(tables, need)
    write = partial(as_outline, dialect=question.database.dialect)
    text = fit(tables, write, budget_for_tables(question, model.profile.budget), need)
    names = [table.name for table in tables]
    return Shown(text, names, is_whole=False, is_same_for_all=False, narrowed=names)


def _likeliest_dates(tables: Sequence[Table], need: Mapping[Pair, float]) -> list[Pair]:
    """One column of dates for each table that has any, since a period names none."""
    likeliest = []
    for table in tables:
        dates = [(table.name, c.name) for c in table.columns if c.profile.kind in _DATES]
        if dates:
            likeliest.append(max(dates, key=lambda pair: need.get(pair, 0)))
    return likeliest


def _within(
    tables: list[Table], question: Question, model: Model, overview: Overview, budget: int
) -> list[Table]:
    """Make `tables` fit: give up their least needed columns, and then the last tables."""
    if overview.holds(tables, budget):
        return tables
    links = question.found.links
    need = dict(links.columns) if links else {}
    need |= {(key.table, name): 1.0 for t in tables for key in t.keys for name in key.columns}
    need |= {(t.name, c.name): 1.0 for t in tables for c in t.columns if c.primary}
    width = max(len(table.columns) for table in tables)
    if width > _WIDE:
        need = link_columns(question.text, tables, need, model)
    while not overview.holds(tables, budget):
        if width > _NARROWEST:
            width = width * 3 // 4
            tables = [narrow(table, width, need) for table in tables]
        elif len(tables) > 1:
            tables = tables[:-1]
        else:
            break
    return tables
