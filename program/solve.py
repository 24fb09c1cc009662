"""Write and repair queries until one answers the question."""

import re
from dataclasses import dataclass, field
from typing import Any

import dspy

from sorgu.answer import Attempt, Outcome
from sorgu.errors import RefusedError
from sorgu.methods.assisted import shorthand
from sorgu.methods.assisted.guide_bonuses import plan
from sorgu.methods.assisted.review import Review
from sorgu.methods.assisted.run_candidates import CUT_OFF, NO_ROWS, Trial
from sorgu.progress import reached

_ASK_AGAIN = 0.3  # below this confidence, a model without beams is asked again
OFF_TOPIC = "The database does not seem to hold what the question asks about."
_CANNOT = re.compile(r"\W*NONE\b")
_OFF_TOPIC_IF_FAILED = 0.3
_SHOWN_LENGTH = 500
_MORE_REPLIES = 2


@dataclass
class Solver:
    generate: dspy.Predict
    repair: dspy.Predict
    inputs: dict[str, str]
    trial: Trial
    local: bool
    in_shorthand: bool
    attempts: list[Attempt] = field(default_factory=list)
    _faulty: list[Attempt] = field(default_factory=list)  # the best of each round

    def solve(self) -> Outcome:
        task = self.trial.task
        for _ in range(self.trial.settings.repairs + 1):
            tried = self._repair() if self._faulty else self._generate()
            self.attempts += tried
            if tried[0].error and tried[0].error.final:
                return Outcome("declined", tried[0].problem)
            if task and _CANNOT.match(tried[0].written):
                return Outcome("declined", OFF_TOPIC)
            best = self.trial.best(tried)
            if not best.problem:
                return Outcome("answered", chosen=best)
            self._faulty.append(best)
            if task and best.usage and best.problem == NO_ROWS:
                checked = Review(best.usage, task)
                self.trial.filters |= checked.filters
                if self._searches or checked.rightly_empty:
                    break
            if self._searches and len(self._faulty) > 1:
                break  # two searches have tried more queries than four single replies would
        if empty := [attempt for attempt in self._faulty if attempt.problem == NO_ROWS]:
            return Outcome("empty", NO_ROWS, empty[0])
        last = self._faulty[-1]
        refused = isinstance(last.error, RefusedError)
        if task and task.links.on_topic < _OFF_TOPIC_IF_FAILED:
            return Outcome("declined", OFF_TOPIC)
        return Outcome("declined" if refused else "failed", last.problem, last)

    @property
    def _searches(self) -> bool:
        return self.local and self.trial.task is not None

    def _generate(self) -> list[Attempt]:
        settings, demos = self.trial.settings, self.generate.demos
        if self.in_shorthand:
            demos = [shorthand.demo(demo) for demo in demos]
        tried = self._ask(self.generate, {}, demos=demos)
        if self._searches or not self.trial.task or tried[0].problem:
            return tried
        if (self.trial.best(tried).confidence or 0) < _ASK_AGAIN:
            with dspy.context(trace=None):  # optimisers take only the first reply for a demo
                for _ in range(min(settings.candidates - 1, _MORE_REPLIES)):
                    tried += self._ask(self.generate, {"temperature": 0.7, "cache": False})
        return tried

    def _repair(self) -> list[Attempt]:
        faults = "\n".join(
            f"{' '.join(attempt.sql.split())[:_SHOWN_LENGTH]}\n-- {attempt.problem}"
            for attempt in self._faulty
        )
        config = {"temperature": self.trial.settings.repair_temperature, "cache": False}
        return self._ask(self.repair, config, faulty_queries=faults)

    def _ask(self, predictor: dspy.Predict, config: dict[str, Any], **more: Any) -> list[Attempt]:
        if self.local and self.trial.task:
            config["guide"] = plan(self.trial.task, self.trial.settings)
        reached("repair" if self._faulty else "generate")
        replies = predictor(**self.inputs, **more, config=config).completions
        reached("run")
        written = [Attempt(r.sql, r.sql, "" if r.complete else CUT_OFF, r.logprob) for r in replies]
        for attempt in written if self.in_shorthand else ():
            attempt.sql = shorthand.translate(attempt.sql, self.trial.database.dialect)
        return self.trial.attempts(written)
