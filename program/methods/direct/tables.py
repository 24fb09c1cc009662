"""Choose the tables that the model is shown."""

import re
import threading
from collections.abc import Sequence
from fnmatch import fnmatchcase

from cachetools import LRUCache, cached

from sorgu.methods.demos import by_likeness
from sorgu.methods.direct.demos import Demo
from sorgu.methods.direct.imitation import imitates, in_outline
from sorgu.methods.model import Model
from sorgu.methods.steps import link_columns
from sorgu.prompts.budget import narrow
from sorgu.prompts.overview import Overview, Shown
from sorgu.prompts.rules import budget_for_tables
from sorgu.question import Question
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.language.text import fold

_WIDE = 150  # columns in one table; past this, the model picks them if they do not all fit
_NARROWEST = 12
_ASKED_TABLES = 12
_LIKEST_DEMOS = 2


def shown_tables(
    question: Question, model: Model, demos: Sequence[Demo], asked: Sequence[Table] = ()
) -> Shown:
    """The whole database if it fits. Otherwise the `asked` tables, and what retrieval finds."""
    if imitates(model, demos):
        return in_outline(question, model, _needed(question, demos, asked), asked)
    whole = whole_database(question, model)
    if whole and not asked:
        return whole
    overview = _overview(question.catalog, question.database.dialect)
    budget = budget_for_tables(question, model.profile.budget)
    needed = _within(_needed(question, demos, asked), question, model, overview, budget)
    return overview.part(needed, _ranked(question), budget)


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


def _needed(question: Question, demos: Sequence[Demo], asked: Sequence[Table]) -> list[Table]:
    """The `asked` tables, those of the last query and of the likest demos, and retrieval's."""
    local = [demo for demo in demos if not demo["tables"]]
    likest = [local[place] for place in by_likeness(local, question.text)[:_LIKEST_DEMOS]]
    queries = [turn.sql for turn in question.history[-1:]] + [demo.get("sql") for demo in likest]
    read = [table for sql in filter(None, queries) for table in question.tables_read(sql)]
    names = [table.name for table in (*asked, *read)] + question.found.tables
    return [question.catalog[name] for name in dict.fromkeys(names)]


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
