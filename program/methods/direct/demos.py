"""Tell the demos of the asked database from those of others, whose names a model would copy."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.methods.model import Model
from sorgu.prompts.outline import as_outline
from sorgu.question import Question
from sorgu.sql.names import physical_tables, stored
from sorgu.sql.parse import parse_query

Demo = dict[str, Any]

_FEWEST_LOCAL = 3
_MOST_TYPICAL = 12
_SHAPE_WORDS = re.compile(r"\b(?:COUNT|SUM|AVG|GROUP|LIMIT|JOIN|CASE|EXISTS)\b")
_DATE = re.compile(r"'\d{4}-")


def demos_for(question: Question, model: Model) -> list[Demo]:
    """This database's demos, without their outlines. Failing those, a few of other databases.

    Those few keep their outlines, and are the same for every question, so they are read once.
    A small model is given a few in that form from its own database too.
    """
    demos = [dict(demo) for demo in model.prompt("generate").demos]
    local = [demo for demo in demos if _is_local(demo, question)]
    # A demo that declines fits any database, and a lone query may fit by chance.
    queries = [demo for demo in local if _tables_of(demo, question)]
    if len(local) < len(demos) and len(queries) < _FEWEST_LOCAL:
        return _typical(demos) or _bare(queries)
    if model.profile.capable:
        return _bare(local)
    return _typical(local) or _bare(local)


def _bare(demos: Sequence[Demo]) -> list[Demo]:
    return [demo | {"tables": ""} for demo in demos]


def _is_local(demo: Demo, question: Question) -> bool:
    """Whether the database has the tables of its query, and every name in its outline."""
    tables = [stored(node, question.catalog) for node in _tables_of(demo, question)]
    known = [table for table in tables if table]
    here = as_outline(known, question.database.dialect)
    return len(known) == len(tables) and _words(demo.get("tables") or "") <= _words(here)


def _tables_of(demo: Demo, question: Question) -> list[exp.Table]:
    return _parsed_tables(str(demo.get("sql") or ""), question.database.dialect)


@lru_cache(maxsize=2048)
def _parsed_tables(sql: str, dialect: str) -> list[exp.Table]:
    try:
        return physical_tables(parse_query(sql, dialect))
    except QueryError:
        return []


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _typical(demos: Sequence[Demo]) -> list[Demo]:
    """Those with an outline. Of many, the shortest of each common shape, the commonest last."""
    demos = [demo for demo in demos if demo.get("tables")]
    if len(demos) <= _MOST_TYPICAL:
        return demos
    by_shape = defaultdict(list)
    for demo in sorted(demos, key=_length)[: max(_MOST_TYPICAL, len(demos) // 2)]:
        sql = str(demo.get("sql"))
        by_shape[frozenset(_SHAPE_WORDS.findall(sql.upper())), bool(_DATE.search(sql))].append(demo)
    commonest = sorted(by_shape.values(), key=len)[-_MOST_TYPICAL:]
    return [alike[0] for alike in commonest]


def _length(demo: Demo) -> int:
    return sum(len(str(demo.get(name) or "")) for name in ("tables", "notes", "sql"))
