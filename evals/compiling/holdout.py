"""Hold some questions out of a compilation, and measure its gain on them."""

import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import dspy
import pandas as pd

from sorgu.errors import InputError
from sorgu.evals.measures import measure_answer
from sorgu.evals.runs import progress
from sorgu.evals.stats import compare
from sorgu.models.batch import PendingError
from sorgu.pipeline import TextToSQL

Examples = Sequence[dspy.Example]


def split(examples: Examples, share: float) -> tuple[Examples, Examples]:
    """Hold out about `share`: whole databases if there are several, else whole gold queries.

    Two wordings of one query on both sides would show a gain that is only recall.
    """
    if len({example.db_id for example in examples}) > 1:
        keys = [example.db_id for example in examples]
    else:
        keys = [" ".join((e.query or e.question).lower().split()) for e in examples]
    sizes = Counter(keys)
    if len(sizes) < 2:
        raise InputError("Optimising needs more questions with different gold queries.")
    held: set[str] = set()
    chance = random.Random(0)
    for key in chance.sample(list(sizes), len(sizes) - 1):
        if sum(sizes[name] for name in held) < share * len(examples):
            held.add(key)
    pairs = chance.sample(list(zip(keys, examples, strict=True)), len(examples))
    return [e for key, e in pairs if key not in held], [e for key, e in pairs if key in held]


def gain(
    before: TextToSQL, after: TextToSQL, unseen: Examples, rule: str = "spider"
) -> dict[str, Any]:
    runs = []
    for program in before, after:
        records = []
        for example in progress(unseen, len(unseen)):
            with suppress(PendingError):  # so that one round holds the requests of both
                records.append(measure_answer(program, rule, example))
        runs.append(pd.DataFrame(records))
    if any(len(records) < len(unseen) for records in runs):
        raise PendingError("Some of the unseen questions await their replies.")
    return compare(*runs)


def verdict(result: dict[str, Any]) -> str:
    low, high = result["interval"]
    text = (
        f"EX on {result['questions']} unseen questions: {result['first']:.2f} before, "
        f"{result['second']:.2f} after (difference {low:+.2f} to {high:+.2f})."
    )
    if result["difference"] < 0:
        return f"{text} Compiling did harm, so the file holds the program that you had."
    if result["difference"] == 0:
        return f"{text} There is no gain: keep the program that you had."
    return f"{text} The gain could be chance." if low <= 0 else text
