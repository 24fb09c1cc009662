"""SQL without join conditions, for the embedded model.

Joins are half of a query's tokens and many of a small model's faults, and the key graph knows
them. So the model sees demos without them, and mending writes them in.
"""

import re
from functools import lru_cache

import dspy


def tables(text: str) -> str:
    return re.sub(r"\nJoins: .*", "", text)


def demo(example: dspy.Example) -> dspy.Example:
    if not example.get("tables") or not example.get("sql"):
        return example
    return example.copy(tables=tables(example["tables"]), sql=_shorten(example["sql"]))


@lru_cache(maxsize=256)
def _shorten(sql: str) -> str:
    return re.sub(r" ON \w+\.\w+ = \w+\.\w+(?! AND| OR\b)", "", sql)
