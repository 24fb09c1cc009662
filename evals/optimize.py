"""Compile the program with a DSPy optimiser, and measure it on questions that it did not see."""

import random
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec
from typing import Any

import dspy
import pandas as pd

from sorgu.errors import InputError, MissingExtraError
from sorgu.evals.datasets import run_whole
from sorgu.evals.experiment import threads_for
from sorgu.evals.labelled import compile_labelled
from sorgu.evals.measures import measure_answer
from sorgu.evals.metrics import execution_accuracy, is_sorted, predicted_rows
from sorgu.evals.runs import progress
from sorgu.evals.stats import compare
from sorgu.models.failures import model_errors
from sorgu.pipeline import TextToSQL
from sorgu.sql.compare import same_rows

OPTIMIZERS = ("bootstrap", "mipro", "gepa", "labelled")
Examples = Sequence[dspy.Example]


def split(examples: Examples, share: float, seed: int = 0) -> tuple[Examples, Examples]:
    """Hold out about `share`: whole databases if there are several, else whole gold queries.

    Two wordings of one query on both sides would show a gain that is only recall.
    """
    several = len({example.db_id for example in examples}) > 1
    keys = [
        e.db_id if several else " ".join((e.query or e.question).lower().split()) for e in examples
    ]
    sizes = Counter(keys)
    if len(sizes) < 2:
        raise InputError("Optimising needs more questions with different gold queries.")
    held: set[str] = set()
    chance = random.Random(seed)
    for key in chance.sample(list(sizes), len(sizes) - 1):
        if sum(sizes[each] for each in held) < share * len(examples):
            held.add(key)
    pairs = chance.sample(list(zip(keys, examples, strict=True)), len(examples))
    return [e for key, e in pairs if key not in held], [e for key, e in pairs if key in held]


def demo_metric(gold: dspy.Example, prediction: Any, trace: Any = None) -> float:
    """Execution accuracy that also leaves only right SQL in the trace that becomes demos.

    An answer can be right because mending or repair rescued a wrong first query.
    """
    score = execution_accuracy(gold, prediction)
    if score and trace:
        repairs = [step for step in trace if "faulty_queries" in step[1]]
        trace[:] = [step for step in trace if not any(step is early for early in repairs[:-1])]
        for _, _, outputs in trace:
            if "sql" in outputs:
                outputs["sql"] = prediction.sql
    return score


def feedback_metric(
    gold: dspy.Example,
    prediction: Any,
    trace: Any = None,
    pred_name: str | None = None,
    pred_trace: Any = None,
) -> dspy.Prediction:
    """For GEPA: what failed, or how the results differ. No cell is quoted, as it may be secret."""
    score = execution_accuracy(gold, prediction)
    lines = [f"{each.sql} -- {each.problem}" for each in prediction.attempts if each.problem][:4]
    if score:
        lines.append("The result is right.")
    else:
        lines += [_difference(gold, prediction), f"A right query: {gold.query}"]
    return dspy.Prediction(score=score, feedback="\n".join(lines))


def _difference(gold: dspy.Example, prediction: Any) -> str:
    wanted, found = run_whole(gold.database, gold.query), predicted_rows(gold, prediction)
    if found is None:
        return f"No query ran: {prediction.reason}"
    if len(found.columns) != len(wanted.columns):
        return f"The result has the columns {found.columns}; {wanted.columns} are expected."
    if is_sorted(gold) and same_rows(wanted.records, found.records):
        return "The rows are right, but in the wrong order."
    missing = (Counter(wanted.records) - Counter(found.records)).total()
    return (
        f"The result has {len(found.records)} rows; {len(wanted.records)} are expected, "
        f"and {missing} of those are missing."
    )


def compile_program(
    program: TextToSQL,
    examples: Examples,
    optimizer: str,
    *,
    teacher: dspy.BaseLM | None = None,
    demos: int = 4,
    budget: int = 150,
) -> TextToSQL:
    """`budget` is about how many questions MIPROv2 and GEPA may have answered."""
    if optimizer not in OPTIMIZERS:
        raise InputError(
            f"There is no optimizer {optimizer!r}: choose from {', '.join(OPTIMIZERS)}."
        )
    if optimizer == "labelled":
        return compile_labelled(program, examples[:demos])
    if optimizer == "mipro" and not find_spec("optuna"):  # DSPy finds out only much later
        raise MissingExtraError("optimize", "MIPROv2")
    lm, student = program.model.lm(), program.deepcopy()
    teacher = teacher or lm
    threads = threads_for(lm)
    shared = {
        "metric": demo_metric,
        "metric_threshold": 1.0,
        "teacher_settings": {"lm": teacher},
        "max_bootstrapped_demos": demos,
        "max_labeled_demos": 0,  # an example lacks the predictors' inputs
        "max_errors": 1,  # the program raises only when it cannot work at all
    }
    with dspy.context(lm=lm), model_errors(teacher), redirect_stdout(sys.stderr):
        if optimizer == "bootstrap":
            compiled = dspy.BootstrapFewShot(**shared).compile(student, trainset=examples)
        elif optimizer == "mipro":
            train, checks = split(examples, 0.4)
            compiled = dspy.MIPROv2(
                **shared, prompt_model=teacher, auto=None, num_candidates=4, num_threads=threads
            ).compile(
                student,
                trainset=train,
                valset=checks,
                num_trials=max(2, budget // len(checks)),
                minibatch=False,
            )
        else:
            train, checks = split(examples, 0.4)
            compiled = dspy.GEPA(
                feedback_metric,
                max_metric_calls=budget,
                reflection_lm=teacher,
                component_selector=lambda *_, **__: ["generate"],
                num_threads=threads,
            ).compile(student, trainset=train, valset=checks)
    for new, old in zip(compiled.predictors(), program.predictors(), strict=True):
        new.demos = new.demos or old.demos  # a stage that never ran keeps what it had
    return compiled


def gain(before: TextToSQL, after: TextToSQL, held_out: Examples) -> dict[str, Any]:
    first, second = (
        pd.DataFrame(measure_answer(each, "spider", e) for e in progress(held_out, len(held_out)))
        for each in (before, after)
    )
    return compare(first, second)


def verdict(result: dict[str, Any]) -> str:
    low, high = result["interval"]
    text = (
        f"EX on {result['questions']} unseen questions: {result['first']:.2f} before, "
        f"{result['second']:.2f} after (difference {low:+.2f} to {high:+.2f})."
    )
    if result["difference"] <= 0:
        return f"{text} There is no gain: keep the program that you had."
    return text + " The gain could be chance." * (low <= 0)
