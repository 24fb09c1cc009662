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
_MOST_FOREIGN = 12
_SHAPE_WORDS = re.compile(r"\b(?:COUNT|SUM|AVG|GROUP|LIMIT|JOIN|CASE|EXISTS)\b")
_LABEL = re.compile(r'\s+AS ("[^"]+")')
_DATE = re.compile(r"'\d{4}-")


def demos_for(question: Question, model: Model) -> list[Demo]:
    """This database's demos, without their outlines. Failing those, a few of other databases.

    Those keep their outlines, and are the same for every question, so that they are read once.
    """
    demos = [dict(demo) for demo in model.prompt("generate").demos]
    local = [demo for demo in demos if _is_local(demo, question)]
    # A demo that declines fits any database, and a lone query may fit by chance.
    queries = [demo for demo in local if _tables_of(demo, question)]
    if len(local) < len(demos) and len(queries) < _FEWEST_LOCAL:
        return _typical([demo for demo in demos if demo.get("tables")]) or _bare(queries)
    return _bare(local)


def simplified(demo: Demo) -> Demo:
    """For a small model, which would filter on the day, and spend its reply on long labels."""
    sql = str(demo.get("sql") or "")
    unused = [found[0] for found in _LABEL.finditer(sql) if sql.count(found[1]) == 1]
    for label in unused:
        sql = sql.replace(label, "")
    return demo | {"today": "", "sql": sql}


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
    """Of many, the shortest of each common shape of short query, the commonest last."""
    if len(demos) <= _MOST_FOREIGN:
        return list(demos)
    by_shape = defaultdict(list)
    for demo in sorted(demos, key=_length)[: max(_MOST_FOREIGN, len(demos) // 2)]:
        sql = str(demo.get("sql"))
        by_shape[frozenset(_SHAPE_WORDS.findall(sql.upper())), bool(_DATE.search(sql))].append(demo)
    commonest = sorted(by_shape.values(), key=len)[-_MOST_FOREIGN:]
    return [alike[0] for alike in commonest]


def _length(demo: Demo) -> int:
    return sum(len(str(demo.get(name) or "")) for name in ("tables", "notes", "sql"))
