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
    glossary: Path | None = None  # keeps only the questions of its database

    def cases(self) -> list[Case]:
        examples = load_examples(
            self.file, self.databases, self.field, slice(None, None, self.every)
        )
        if self.glossary:
            examples = [example for example in examples if example.db_id == self.glossary.stem]
        if self.rule == "spider":  # any wrong query that finds nothing would match these
            examples = [example for example in examples if not example.gold_empty]
        return collect(TextToSQL(glossary=self.glossary), examples, self.rule, self.weight)


def sources(
    spider: Path, workplace: Path, glossaries: Path, own: Path
) -> Iterator[tuple[str, Source]]:
    quiz = Source(file=spider / "train.jsonl", databases=spider / "database", rule="spider")
    yield "spider-tr", replace(quiz, field="question_tr", every=2)
    yield "spider-en", replace(quiz, every=6, weight=0.7)
    file, databases = workplace / "train.jsonl", workplace / "database"
    yield "workplace-tr", Source(file=file, databases=databases, weight=3)
    yield "workplace-en", Source(file=file, databases=databases, field="question_en")
    for name in ("chinook", "saas", "okul"):
        glossary = glossaries / f"{name}.toml"
        yield (
            f"{name}-glossary",
            Source(file=file, databases=databases, weight=2, glossary=glossary),
        )
    file, glossary = workplace / "erp.jsonl", glossaries / "erp.toml"
    yield "erp-odd", Source(file=file, databases=databases, every=2, weight=2, glossary=glossary)
    file = own / "questions.jsonl"
    yield "invented", Source(file=file, databases=own, weight=3)
    for glossary in sorted(own.glob("*.toml")):
        yield (
            f"{glossary.stem}-glossary",
            Source(file=file, databases=own, weight=2, glossary=glossary),
        )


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
