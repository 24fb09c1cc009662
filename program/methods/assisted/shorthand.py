"""The SQL that the embedded model writes: SQLite's, without join conditions.

Joins are half of a query's tokens and many of a small model's faults, and the key graph knows
them. So the model sees demos without them, and mending writes them in. One dialect keeps one
cached prefix, and its queries are translated for the database. A translated question is shown in
English alone, as the original takes three times the tokens.
"""

import re
from contextlib import suppress
from functools import lru_cache

import dspy
from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.sql.parse import parse_query, write_query

DIALECT = "sqlite"


def tables(text: str) -> str:
    return re.sub(r"\nJoins: .*", "", text)


def demo(example: dspy.Example) -> dspy.Example:
    if not example.get("tables") or not example.get("sql"):
        return example
    return example.copy(
        tables=tables(example["tables"]),
        question=example.get("question", "").rpartition(" | ")[2],
        sql=_shorten(example["sql"]),
    )


def translate(sql: str, dialect: str) -> str:
    if dialect != DIALECT:
        with suppress(QueryError):
            tree = parse_query(sql, DIALECT)
            for like in list(tree.find_all(exp.Like)) if dialect != "mysql" else ():
                like.replace(exp.ILike(**like.args))  # SQLite's and MySQL's ignore case
            return write_query(tree, dialect)
    return sql


@lru_cache(maxsize=256)
def _shorten(sql: str) -> str:
    return re.sub(r" ON \w+\.\w+ = \w+\.\w+(?! AND| OR\b)", "", sql)
