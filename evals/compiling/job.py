"""One compilation from its questions to its file, which can be stopped and taken up again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import dspy
import pandas as pd

from sorgu.evals.compiling.optimizers import Examples, Recipe, compile_program, split
from sorgu.evals.measures import measure_answer
from sorgu.evals.runs import progress
from sorgu.evals.stats import compare
from sorgu.models.batch import BatchLM, PendingError
from sorgu.models.choose import ModelChoice
from sorgu.pipeline import TextToSQL

_PENDING = (
    "Replies are pending: their requests are in the batch folder. Put the results beside them, "
    "and run this command again."
)


@dataclass(frozen=True)
class Job:
    program: TextToSQL
    recipe: Recipe
    examples: Examples
    holdout: float  # the share of the examples on which the gain is measured
    out: Path

    def expected_calls(self) -> int:
        train, unseen = self._parts
        return self.recipe.expected_calls(len(train)) + 2 * len(unseen)

    def run(self) -> dict[str, Any]:
        """The gain on the unseen questions, with a `verdict` in words; or `pending`."""
        train, unseen = self._parts
        program, teacher = self.program.deepcopy(), self.recipe.teacher
        lm = program.current_model().lm
        program.model = ModelChoice(_remembering(lm), None)
        recipe = replace(self.recipe, teacher=teacher and _remembering(teacher))
        result: dict[str, Any] = {"model": lm.model, "program": str(self.out)}
        with _replies_kept_in(self.out.with_name(f"{self.out.stem}.replies")):
            try:
                compiled = compile_program(program, train, recipe)
                if unseen:
                    result |= gain(program, compiled, unseen, recipe.rule)
            except PendingError:
                return result | {"pending": True, "verdict": _PENDING}
        self._save(program if result.get("difference", 0) < 0 else compiled)
        said = verdict(result) if unseen else "No question was held out, so no gain was measured."
        return result | {"verdict": f"{said} Wrote {self.out}."}

    @cached_property
    def _parts(self) -> tuple[Examples, Examples]:
        return split(self.examples, self.holdout) if self.holdout else (self.examples, [])

    def _save(self, compiled: TextToSQL) -> None:
        """With remembered queries on again, which were off so that none would be a gold one."""
        saved = compiled.deepcopy()
        saved.settings = replace(saved.settings, remembered=saved.settings.link_words)
        saved.save(self.out)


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
        raise PendingError(_PENDING)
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


def _remembering(lm: dspy.BaseLM) -> dspy.BaseLM:
    return lm if isinstance(lm, BatchLM) else lm.copy(cache=True)  # a batch keeps its own replies


@contextmanager
def _replies_kept_in(folder: Path) -> Iterator[None]:
    """Optimisers are seeded, so a second run repeats the first from here, at no cost."""
    usual = dspy.cache
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    dspy.configure_cache(
        enable_disk_cache=True, enable_memory_cache=True, disk_cache_dir=str(folder)
    )
    try:
        yield
    finally:
        dspy.cache = usual
