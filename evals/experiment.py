"""One configuration of the program, and the runs that measure it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dspy
import pandas as pd

from sorgu.errors import InputError
from sorgu.evals.measures import System, measure_answer, measure_retrieval
from sorgu.evals.metrics import check_rule
from sorgu.evals.runs import run
from sorgu.interfaces.building import Access, Answering, values_of
from sorgu.models.choose import ModelChoice, choose_lm
from sorgu.models.profile import model_profile
from sorgu.pipeline import TextToSQL
from sorgu.settings import Settings
from sorgu.textfile import read_bytes

HOSTED_THREADS = 8


@dataclass
class Experiment(Answering):
    changes: dict[str, Any] = field(default_factory=dict)  # to the preset's settings

    def build(self, database: str | list[str] | None = None, **more: Any) -> TextToSQL:
        """The program under test. It uses no remembered query, unless `changes` says so."""
        program = super().build(database, **more)
        known = [setting.name for setting in fields(Settings)]
        if unknown := [name for name in self.changes if name not in known]:
            raise InputError(f"There is no setting {unknown[0]!r}: choose from {', '.join(known)}.")
        program.settings = replace(program.settings, **{"remembered": False} | self.changes)
        program.is_on_test = True
        return program

    def lm(self) -> dspy.BaseLM:
        """The model without DSPy's cache, whose hits would count no tokens and take no time."""
        return choose_lm(self.model, self.api_base).copy(cache=False)

    def retrieve(
        self, examples: Sequence[dspy.Example], folder: Path, *, translate: bool = False
    ) -> pd.DataFrame:
        program = self.build()
        settings = self._describe(program) | {"model": translate and program.model.lm().model}
        return run(partial(measure_retrieval, program, translate), examples, folder, settings)

    def answer(
        self,
        examples: Sequence[dspy.Example],
        folder: Path | None = None,
        *,
        rule: str = "spider",
        threads: int | None = None,
        peer: tuple[str, System] | None = None,
    ) -> tuple[Path, pd.DataFrame]:
        """With no `folder`, one under runs/ is named after the settings and the questions."""
        check_rule(rule)
        lm = self.lm()
        if peer:
            name, system = peer
            settings: dict[str, Any] = {"system": name}
            if handbook := getattr(system, "handbook", ""):
                settings["handbook"] = _digest(handbook)
        else:
            system = program = self.build()
            program.model = ModelChoice(lm, None)
            settings = self._describe(program)
        settings |= {"model": lm.model, "server": _digest(self.api_base), "rule": rule}
        mark = _digest([settings, [[e.db_id, e.question, e.query, e.today] for e in examples]])
        folder = folder or Path("runs", f"{settings['system']}-{mark}")
        threads = threads or threads_for(lm)
        measure = partial(measure_answer, system, rule)
        return folder, run(measure, examples, folder, settings, threads=threads)

    def _describe(self, program: TextToSQL) -> dict[str, Any]:
        files = self.program, self.weights, self.glossary
        return {
            "system": "compiled" if self.program else self.preset or "default",
            "method": self.method,
            "window": self.window,
            "version": version("sorgu"),
            "embedder": program.indexes.embedder.name,
            "store": self.store or "faiss",
            "access": values_of(Access, self),
            "files": _digest([file and read_bytes(file).hex() for file in files]),
            **asdict(program.settings),
        }


def threads_for(lm: dspy.BaseLM) -> int:
    """Threads would only take turns on an embedded model, and spoil its timings."""
    return 1 if model_profile(lm).embedded else HOSTED_THREADS


def _digest(value: object) -> str:
    """Stands for what is long, or may hold a credential."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]
