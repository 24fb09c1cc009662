"""What the parts of the benchmark share."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import dspy

from sorgu.evals.bench import generated
from sorgu.evals.experiment import Experiment
from sorgu.interfaces.building import Model, values_of


class Figure(NamedTuple):
    case: str
    measure: str
    value: float | None  # None where the system cannot do the job


@dataclass(frozen=True)
class Setup:
    experiment: Experiment
    examples: Sequence[dspy.Example]
    count: int  # generated questions that a model answers in each case
    tables: int  # in the large generated database
    scratch: Path
    out: Path
    rule: str = "spider"

    def database(self, tables: int = generated.CORE, rows: int = 20) -> str:
        path = self.scratch / f"{tables}-tables-{rows}-rows.sqlite"
        if not path.exists():
            generated.write_database(path, tables, rows)
        return str(path)

    def command(self, *arguments: str) -> list[str]:
        """`sorgu …` with the benchmark's model."""
        given = values_of(Model, self.experiment)
        options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items() if value]
        return [sys.executable, "-m", "sorgu", *arguments, *options]

    def environment(self) -> dict[str, str]:
        """For a process that finds DSPy's cache empty."""
        fresh = {"DSPY_CACHEDIR": tempfile.mkdtemp(dir=self.scratch), "SORGU_TOKEN": ""}
        return dict(os.environ) | fresh


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
