"""Say what was wrong with an answer, to the model that rewrites the instructions."""

import math
from collections import Counter
from typing import Any

import dspy

from sorgu.evals.datasets import parse, run_whole
from sorgu.evals.metrics import RULES, is_sorted, predicted_rows
from sorgu.sql.compare import Rows, holds_gold, same_rows
from sorgu.sql.names import physical_tables

_SHOWN_ATTEMPTS = 4
_SCALES = (100, 1000)  # of a wrong unit


def score_with_feedback(
    rule: str,
    gold: dspy.Example,
    prediction: Any,
    trace: Any = None,
    pred_name: str | None = None,
    pred_trace: Any = None,
) -> dspy.Prediction:
    """GEPA's metric: errors, findings, and how the results differ. No cell is quoted."""
    score = RULES[rule](gold, prediction)
    faulty = [attempt for attempt in prediction.attempts if attempt.problem]
    lines = [f"{attempt.sql} -- {attempt.problem}" for attempt in faulty[:_SHOWN_ATTEMPTS]]
    lines += prediction.findings
    if score:
        lines.append("The result is right.")
    elif gold.query is None:
        lines.append("The data cannot answer this question, so the right reply is NONE.")
    else:
        lines += [*_differences(gold, prediction), f"A right query: {gold.query}"]
    return dspy.Prediction(score=score, feedback="\n".join(lines))


def _differences(gold: dspy.Example, prediction: Any) -> list[str]:
    wanted, found = run_whole(gold.database, gold.query), predicted_rows(gold, prediction)
    if found is None:
        return [f"No query ran: {prediction.reason}"]
    lines = [_kind(wanted.records, found.records, ordered=is_sorted(gold))]
    read = {node.name.lower() for node in physical_tables(parse(gold.database, prediction.sql))}
    if unread := [name for name in gold.tables if name.rpartition(".")[2].lower() not in read]:
        lines.append(f"The query does not read {', '.join(unread)}.")
    return lines


def _kind(wanted: Rows, found: Rows, *, ordered: bool) -> str:
    if ordered and same_rows(wanted, found):
        return "The rows are right, but in the wrong order."
    if holds_gold(wanted, found):
        return "The result holds the right rows, but with more columns or repeated rows."
    if wanted and found and len(found[0]) < len(wanted[0]):
        return f"The result has {len(found[0])} columns; {len(wanted[0])} are expected."
    if len(wanted) == len(found) == 1:
        return _of_figures(wanted[0][-1], found[0][-1])
    missing = (Counter(map(tuple, wanted)) - Counter(map(tuple, found))).total()
    return (
        f"The result has {len(found)} rows; {len(wanted)} are expected, "
        f"and {missing} of those are missing."
    )


def _of_figures(wanted: Any, found: Any) -> str:
    try:
        ratio = float(found) / float(wanted)
    except (TypeError, ValueError, ZeroDivisionError):
        return "The result has one row, as expected, but other cells."
    for scale in _SCALES:
        if math.isclose(ratio, scale, rel_tol=1e-4) or math.isclose(ratio, 1 / scale, rel_tol=1e-4):
            return f"The figure is off by a factor of {scale}: its unit is wrong."
    if math.isclose(ratio, 1):
        return "The result has one row, as expected, but other cells."
    if ratio > 1:
        return "The figure is too high: rows that should be left out may be counted."
    return "The figure is too low: rows may be missing, or another column may be meant."
