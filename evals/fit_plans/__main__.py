"""Refit the weights that sorgu ships.

    python -m sorgu.evals.fit_plans SPIDER WORKPLACE GLOSSARIES WORK

SPIDER and WORKPLACE are folders with train.jsonl and database/. GLOSSARIES has NAME.toml, from
`sorgu learn`, for the workplace databases. WORK keeps each set's cases, so that a second fit takes
seconds; empty it when the planner has changed. The plans are searched with the current weights,
and the fit starts from `PRIOR`.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import joblib

from sorgu.evals.datasets import load_examples
from sorgu.evals.fit import write_weights
from sorgu.evals.fit_plans import invented
from sorgu.evals.fit_plans.cases import Case, collect
from sorgu.evals.fit_plans.fitting import HeldOut, fit_cases
from sorgu.evals.fit_plans.prior import PRIOR
from sorgu.methods.assisted.answering import SURE
from sorgu.pipeline import TextToSQL


@dataclass(frozen=True, kw_only=True)
class Source:
    file: Path
    databases: Path
    field: str = "question"
    every: int = 1  # takes every so many rows
    rule: str = "workplace"
    weight: float = 1.0
    glossaries: Path | None = None  # has NAME.toml; a database without one is left out

    def cases(self) -> list[Case]:
        examples = load_examples(
            self.file, self.databases, self.field, slice(None, None, self.every)
        )
        if self.rule == "spider":  # any wrong query that finds nothing would match these
            examples = [example for example in examples if not example.gold_empty]
        if not self.glossaries:
            return collect(TextToSQL(), examples, self.rule, self.weight)
        cases = []
        for glossary in sorted(self.glossaries.glob("*.toml")):
            asked = [example for example in examples if example.db_id == glossary.stem]
            cases += collect(TextToSQL(glossary=glossary), asked, self.rule, self.weight)
        return cases


def sources(
    spider: Path, workplace: Path, glossaries: Path, own: Path
) -> Iterator[tuple[str, Source]]:
    quiz = Source(
        file=spider / "train.jsonl", databases=spider / "database", rule="spider", weight=0.8
    )
    yield "spider-tr", replace(quiz, field="question_tr", every=2)
    yield "spider-en", replace(quiz, every=6)
    firms = Source(file=workplace / "train.jsonl", databases=workplace / "database", weight=2)
    yield "workplace-tr", firms
    yield "workplace-en", replace(firms, field="question_en", weight=0.7)
    yield "workplace, with glossaries", replace(firms, glossaries=glossaries, weight=1.5)
    yield "erp-odd", replace(firms, file=workplace / "erp.jsonl", every=2, glossaries=glossaries)
    made_up = Source(file=own / "questions.jsonl", databases=own, weight=1.5)
    yield "invented", made_up
    yield "invented, with glossaries", replace(made_up, glossaries=invented.GLOSSARIES, weight=1.2)


def summary(cases: list[Case], results: list[HeldOut]) -> str:
    pairs = list(zip(cases, results, strict=True))
    right = [case.right[result.order[0]] for case, result in pairs]
    sure = [
        result.confidence >= SURE and case.understood[result.order[0]] for case, result in pairs
    ]
    right_and_sure = sum(map(min, right, sure))
    return f"{sum(right)} of {len(cases)} right; {right_and_sure} of {sum(sure)} answered"


def main(spider: Path, workplace: Path, glossaries: Path, work: Path) -> None:
    invented.build(work / "invented")
    cached = joblib.Memory(work, verbose=0).cache(Source.cases)
    sets = {
        name: cached(source)
        for name, source in sources(spider, workplace, glossaries, work / "invented")
    }
    cases = [case for found in sets.values() for case in found]
    weights, results = fit_cases(cases, {"plans": PRIOR, "plans confidence": {}})
    for name, found in sets.items():
        print(f"{name}, on databases left out: {summary(found, results[: len(found)])}")
        results = results[len(found) :]
    write_weights(work / "plans.json", weights)
    print(f"Wrote {work / 'plans.json'}, to replace program/data/plans.json.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:5]))
