"""A small model follows demos only if they are short, and its own question looks like theirs."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from sorgu.methods.direct.demos import Demo
from sorgu.methods.model import Model
from sorgu.prompts.budget import fit
from sorgu.prompts.outline import NEEDED, as_outline, columns_read, outlined
from sorgu.prompts.overview import Shown
from sorgu.prompts.rules import budget_for_tables
from sorgu.question import Question
from sorgu.retrievers.catalog import Kind, Table
from sorgu.retrievers.found import Pair

_LABEL = re.compile(r'\s+AS ("[^"]+")')
_DATES = (Kind.DATE, Kind.TIMESTAMP, Kind.DATE_AS_TEXT)


def imitates(model: Model, demos: Sequence[Demo]) -> bool:
    return not model.profile.capable and any(demo["tables"] for demo in demos)


def simplified(demo: Demo) -> Demo:
    """Without the day, on which the model would filter, and without labels that nothing uses."""
    sql = str(demo.get("sql") or "")
    unused = [found[0] for found in _LABEL.finditer(sql) if sql.count(found[1]) == 1]
    for label in unused:
        sql = sql.replace(label, "")
    return demo | {"today": "", "sql": sql}


def in_outline(
    question: Question, model: Model, tables: Sequence[Table], asked: Sequence[Table]
) -> Shown:
    """`tables` with their likeliest columns. The `asked` ones among them have all of theirs."""
    links = question.found.links
    need = dict(links.columns) if links else {}
    need |= {(table.name, name): NEEDED for table in asked for name in table.column_names}
    need |= {(value.table, value.column): NEEDED for value in question.named_values}
    if question.history:
        need |= columns_read(question, question.history[-1].sql)
    if question.periods:
        need |= dict.fromkeys(_likeliest_dates(tables, need), NEEDED)
    write = partial(as_outline, dialect=question.database.dialect)
    budget = budget_for_tables(question, model.profile.budget)
    text = fit(outlined(tables, need), write, budget, need)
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
