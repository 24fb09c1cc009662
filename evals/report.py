"""Tables and one self-contained page from runs on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from sorgu.errors import InputError
from sorgu.evals.ablate import GRID
from sorgu.evals.runs import read_run
from sorgu.evals.stats import summarise

_BREAKDOWN = ["ex", "precision", "recall", "f1", "complete", "seconds"]
_OVERVIEW = (
    "ex ex_nonempty runs f1 complete context_size table_similarity sql_similarity calls "
    "prompt_tokens output_tokens seconds"
)
_FAILURES = 200
_PLOTS = 3


@dataclass(frozen=True)
class Run:
    name: str
    study: str  # empty unless the run is a variant in an ablation
    settings: dict[str, Any]
    records: pd.DataFrame
    summary: dict[str, Any]

    @property
    def measure(self) -> str:
        return "ex" if "ex" in self.summary else "f1"

    def by_database(self) -> pd.DataFrame:
        return self._by(self.records.db_id.rename("database"))

    def by_table_count(self) -> pd.DataFrame:
        return self._by(self.records.gold_tables.map(len).rename("gold tables"))

    def failures(self) -> list[dict[Any, Any]]:
        failed = self.records[self.records[self.measure] < 1].head(_FAILURES)
        return failed.astype(object).where(failed.notna(), None).to_dict("records")

    def clusterings(self) -> list[dict[Any, Any]]:
        """The questions with the most candidates, one for each database."""
        records = self.records.assign(size=self.records.get("scores", pd.Series()).str.len())
        widest = records[records["size"] > 1].sort_values("size", ascending=False, kind="stable")
        return widest.drop_duplicates("db_id").head(_PLOTS).to_dict("records")

    def _by(self, groups: pd.Series) -> pd.DataFrame:
        grouped = self.records.groupby(groups)
        means = grouped[[name for name in _BREAKDOWN if name in self.records]].mean().round(2)
        return grouped.size().rename("questions").to_frame().join(means).reset_index()


def find_runs(folders: Sequence[Path]) -> list[Run]:
    runs = []
    for folder in folders:
        places = [
            file.parent for file in sorted(folder.rglob("records.jsonl")) if file.stat().st_size
        ]
        if not places:
            raise InputError(f"{folder} holds no run.")
        for place in map(Path.resolve, places):
            settings, records = read_run(place)
            study = place.parent.name if place.parent.name in GRID else ""
            runs.append(Run(place.name, study, settings, records, summarise(records)))
    return runs


def overview(runs: Sequence[Run]) -> pd.DataFrame:
    rows = []
    for run in runs:
        done = len(run.records)
        low, high = run.summary["intervals"][run.measure]
        row = {
            "run": f"{run.study}/{run.name}".strip("/"),
            "model": run.settings.get("model") or "none",
            "questions": done
            if done == run.settings["count"]
            else f"{done} of {run.settings['count']}",
        }
        row |= {
            name: f"{run.summary[name]:.2f}" for name in _OVERVIEW.split() if name in run.summary
        }
        rows.append(row | {run.measure: f"{row[run.measure]} ({low:.2f}–{high:.2f})"})
    return pd.DataFrame(rows).fillna("")


def page(runs: Sequence[Run]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    own = [run for run in runs if not run.study]
    return template.render(
        overview=overview(own or runs),
        runs=own or runs[:1],
        variants=[run for run in runs if run.study],
    )
