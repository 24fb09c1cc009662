"""One compilation from its questions to its file, which can be stopped and taken up again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import dspy

from sorgu.errors import InputError
from sorgu.evals.compiling.holdout import Examples, gain, split, verdict
from sorgu.evals.compiling.optimizers import Recipe, compile_program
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
        with _replies_kept_in(self._replies_folder()):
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

    def _replies_folder(self) -> Path:
        """Made beside the program, which shows before any model call that it can be written."""
        if self.out.is_dir():
            raise InputError(f"Cannot write {self.out}: it is a folder, so name a file in it.")
        folder = self.out.with_name(f"{self.out.stem}.replies")
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise InputError(f"Cannot write {folder}: {error.strerror}.") from None
        return folder

    def _save(self, compiled: TextToSQL) -> None:
        """With remembered queries on again, which were off so that none would be a gold one."""
        saved = compiled.deepcopy()
        saved.settings = replace(saved.settings, remembered=saved.settings.link_words)
        saved.save(self.out)


def _remembering(lm: dspy.BaseLM) -> dspy.BaseLM:
    return lm if isinstance(lm, BatchLM) else lm.copy(cache=True)  # a batch keeps its own replies


@contextmanager
def _replies_kept_in(folder: Path) -> Iterator[None]:
    """Optimisers are seeded, so a second run repeats the first from here, at no cost."""
    usual = dspy.cache
    dspy.configure_cache(
        enable_disk_cache=True, enable_memory_cache=True, disk_cache_dir=str(folder)
    )
    try:
        yield
    finally:
        dspy.cache = usual
