"""Scores for one question. Each takes (gold, prediction), so each is a DSPy metric."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import dspy

from sorgu.database import Result
from sorgu.errors import InputError, QueryError
from sorgu.evals.datasets import parse, run_whole, scoring_database
from sorgu.retrievers.found import Found
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.vectors.embedders import SentenceEmbedder
from sorgu.sql.compare import Rows, holds_gold, same_rows, same_set
from sorgu.sql.names import physical_tables
from sorgu.sql.usage import usage

_MATCHES = 8


def predicted_rows(gold: dspy.Example, prediction: Any) -> Result | None:
    """The query is run again, because the rows of an answer may be cut."""
    if prediction.sql and getattr(prediction, "status", "") not in ("declined", "failed"):
        with suppress(QueryError):
            return run_whole(gold.database, prediction.sql)
    return None


def is_sorted(gold: dspy.Example) -> bool:
    return bool(parse(gold.database, gold.query).args.get("order"))


def execution_accuracy(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    """Spider's rule: the same bag of rows in any column order, and in order if the gold sorts."""
    return _score(gold, prediction, lambda *rows: same_rows(*rows, ordered=is_sorted(gold)))


def bird_accuracy(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    """BIRD's rule: the same set of rows."""
    return _score(gold, prediction, same_set)


def workplace_accuracy(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    """A colleague's rule: some of the columns hold the gold rows, whatever else is shown."""
    return _score(gold, prediction, holds_gold)


def _score(gold: dspy.Example, prediction: Any, agree: Callable[[Rows, Rows], bool]) -> float:
    """An unsure answer is scored by its best guess."""
    found = predicted_rows(gold, prediction)
    if gold.query is None:
        # A peer has no status, so for it to give no query that runs is to decline.
        return float(getattr(prediction, "status", "" if found else "declined") == "declined")
    if found is None:
        return 0.0
    return float(agree(run_whole(gold.database, gold.query).records, found.records))


def table_precision(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    return _share(prediction.tables, gold.tables)


def table_recall(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    return _share(gold.tables, prediction.tables)


def table_f1(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    precision, recall = table_precision(gold, prediction), table_recall(gold, prediction)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def context_complete(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    return float(_share(gold.tables, prediction.context) == 1)


def context_size(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    return float(len(prediction.context))


def values_found(gold: dspy.Example, found: Found) -> list[bool]:
    """For each text that the gold query compares with, whether it is among the first matches.

    LIKE patterns are left out, since they are not cells.
    """
    texts = usage(parse(gold.database, gold.query), scoring_database(gold.database).schema).texts
    matches = {fold(value.value).strip() for value in found.values[:_MATCHES]}
    return [fold(text).strip() in matches for text in sorted(texts) if text and "%" not in text]


def sql_similarity(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    """The cosine of the two queries, always under the default embedder so that runs compare."""
    return _cosine(gold.query or "", prediction.sql or "")


def table_similarity(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    """The cosine of the two queries' sorted table names."""
    try:
        used = {table.name for table in physical_tables(parse(gold.database, prediction.sql or ""))}
    except QueryError:
        return 0.0
    return _cosine(*(", ".join(sorted({*map(fold, names)})) for names in (gold.tables, used)))


RULES = {"spider": execution_accuracy, "bird": bird_accuracy, "workplace": workplace_accuracy}
RETRIEVAL = {
    "precision": table_precision,
    "recall": table_recall,
    "f1": table_f1,
    "complete": context_complete,
    "context_size": context_size,
}


def check_rule(rule: str) -> None:
    if rule not in RULES:
        raise InputError(f"There is no rule {rule!r}: choose from {', '.join(RULES)}.")


def _share(names: Iterable[str], among: Iterable[str]) -> float:
    distinct, others = set(map(fold, names)), set(map(fold, among))
    return len(distinct & others) / len(distinct) if distinct else float(not others)


def _cosine(first: str, second: str) -> float:
    if not first or not second:
        return 0.0
    if first == second:
        return 1.0
    one, other = SentenceEmbedder().embed([first, second], "query")
    return float(one @ other)
