"""Tables and one self-contained page from runs on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from sorgu.errors import InputError
from sorgu.evals.ablate import GRID
from sorgu.evals.report_words import LANGUAGES, number, percent, say
from sorgu.evals.runs import read_run
from sorgu.evals.stats import breakdown, grouped, summarise

BREAKDOWN = ["ex", "right", "wrong", "unsure", "declined", "f1", "complete", "seconds"]
_OVERVIEW = (
    "ex right wrong unsure declined failed runs f1 complete context_size calls prompt_tokens "
    "output_tokens seconds"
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
        return grouped(self.records, self.records.db_id.rename("database"), BREAKDOWN)

    def by_table_count(self) -> pd.DataFrame:
        counts = self.records.gold_tables.map(len).rename("gold tables")
        return grouped(self.records, counts, BREAKDOWN)

    def by_column(self, column: str) -> pd.DataFrame:
        return breakdown(self.records, column, BREAKDOWN)

    def failures(self) -> list[dict[Any, Any]]:
        """Wrong answers first, since they are the ones that mislead."""
        records = self.records
        if "verdict" in records:
            failed = records[records.verdict != "right"].sort_values(
                "wrong", ascending=False, kind="stable"
            )
        else:
            failed = records[records[self.measure] < 1]
        failed = failed.head(_FAILURES)
        return failed.astype(object).where(failed.notna(), None).to_dict("records")

    def clusterings(self) -> list[dict[Any, Any]]:
        """The questions with the most candidates, one for each database."""
        records = self.records.assign(size=self.records.get("scores", pd.Series()).str.len())
        widest = records[records["size"] > 1].sort_values("size", ascending=False, kind="stable")
        return widest.drop_duplicates("db_id").head(_PLOTS).to_dict("records")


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
        done, count = len(run.records), run.settings["count"]
        low, high = run.summary["intervals"][run.measure]
        row = {
            "run": f"{run.study}/{run.name}".strip("/"),
            "model": run.settings.get("model") or "none",
            "questions": done if done == count else f"{done} of {count}",
        }
        row |= {
            name: f"{run.summary[name]:.2f}" for name in _OVERVIEW.split() if name in run.summary
        }
        rows.append(row | {run.measure: f"{row[run.measure]} ({low:.2f}–{high:.2f})"})
    return pd.DataFrame(rows).fillna("")


def page(runs: Sequence[Run], language: str = "en", columns: Sequence[str] = ()) -> str:
    """`columns` are those of the question file by which to break the results down."""
    if language not in LANGUAGES:
        raise InputError(f"A report is in {' or '.join(LANGUAGES)}, not {language!r}.")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    main_runs = [run for run in runs if not run.study]
    return template.render(
        language=language,
        columns=columns,
        say=partial(say, language=language),
        number=partial(number, language=language),
        percent=partial(percent, language=language),
        overview=overview(main_runs or runs),
        runs=main_runs or runs[:1],
        variants=[run for run in runs if run.study],
    )
