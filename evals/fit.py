"""Fit the retriever's linear weights, stage by stage. No neural weight changes."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import dspy
import numpy as np

from sorgu.errors import InputError
from sorgu.evals.regression import choice, logistic, matrix
from sorgu.evals.runs import progress
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.files import write_atomically
from sorgu.retrievers.language.text import fold, local_name, squeeze
from sorgu.retrievers.linker.columns import column_features
from sorgu.retrievers.linker.linker import Linker
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.search import Search
from sorgu.retrievers.linker.weights import Features, Weights, weigh
from sorgu.sql.parse import parse_query
from sorgu.sql.usage import Usage, usage

# Gold SQL says which terms are used, not by which word. The word that is best by these features
# stands for the term; words FAR behind it do not, and those in between are left unlabelled.
PICK = {"piece": 1.0, "plain": 0.3, "in_context": 0.3, "spelling": 0.2, "behind_anchor": 0.3}
NEAR, FAR = 0.03, 0.12
_ANOTHER_ENTRY = -0.1  # a word this far behind its best entry is about something else


# For ablations: the features that each part of the retriever brings.
PARTS = {
    "in_context": (),
    "with_next": (),
    "values": (),
    "inferred_keys": (),
    "pieces": ("words.piece",),
    "spelling": ("words.spelling",),
    "anchors": ("words.behind_anchor", "words.common_word", "sets.joins_if"),
    "outline": ("tables.outline", "sets.sum_outline"),
    "joins": ("sets.unjoined", "sets.cycle", "sets.shared", "sets.outer", "sets.weakest"),
}
_FEWEST = 50


@dataclass(frozen=True)
class Case:
    linker: Linker
    reading: Reading
    gold: Usage


def fit_links(
    program: TextToSQL, examples: Sequence[dspy.Example], without: Collection[str] = ()
) -> Weights:
    if unknown := [part for part in without if part not in PARTS]:
        raise InputError(f"There is no part {unknown[0]!r}: choose from {', '.join(PARTS)}.")
    if len(examples) < _FEWEST:
        raise InputError(f"Fitting needs at least {_FEWEST} questions, not {len(examples)}.")
    cases = []
    for example in progress(examples, len(examples)):
        question = program.read(**example.inputs())
        linker = question.index.retriever
        assert isinstance(linker, Linker)
        gold = usage(parse_query(example.query, question.database.dialect), linker.catalog)
        cases.append(Case(linker, linker.reader.read(question.searched), gold))
    return Fitter(cases, without).fit()


def write_weights(path: Path, weights: Weights) -> None:
    stages = ",\n".join(
        f"{json.dumps(name)}: {json.dumps(stage)}" for name, stage in weights.items()
    )
    write_atomically(path, f'{{"version": 2, "weights": {{\n{stages}\n}}}}\n'.encode())


class Fitter:
    def __init__(self, cases: Sequence[Case], without: Collection[str] = ()) -> None:
        self.weights = {"without": dict.fromkeys(without, 1.0), "words": {}, "values": {}}
        self._without = [prefix for part in without for prefix in PARTS[part]]
        self._shipped = cases[0].linker.weights
        self._cases = [(Search(c.linker.source, c.reading, self.weights), c.gold) for c in cases]

    def fit(self) -> dict[str, dict[str, float]]:
        self._fit_each("words", self._words())
        self._fit_each("values", self._values())
        self._fit_each("tables", self._tables())
        self._fit_sets()
        for stage in ("columns", "selected"):
            self._fit_each(stage, self._columns(stage))
        return self.weights

    def _names(self, stage: str, features: Features) -> list[str]:
        return [n for n in features if not any(part in f"{stage}.{n}" for part in self._without)]

    def _fit_each(self, stage: str, parts: Iterator[tuple[Features, np.ndarray]]) -> None:
        """Each part has features and labels of 1 or 0, or NaN for items to pass over."""
        rows, labels, names = [], [], []
        for features, marks in parts:
            if (known := ~np.isnan(marks)).any():
                names = self._names(stage, features)
                rows.append(matrix(features, names, marks.shape)[known])
                labels.append(marks[known])
        if not rows:  # nothing to learn from, as when no question names a value
            self.weights[stage] = dict(self._shipped[stage])
        else:
            self.weights[stage] = logistic(np.concatenate(rows), np.concatenate(labels), names)

    def _words(self) -> Iterator[tuple[Features, np.ndarray]]:
        for search, gold in self._cases:
            alignment = search.alignment
            del search.alignment  # it was weighed before there were weights
            used = [name for _, name in gold.columns] + list(map(local_name, gold.tables))
            phrases = [phrase for name in used for phrase in search.source.vocabulary.phrases(name)]
            terms = {fold(term) for words in phrases for term in (*words, " ".join(words))}
            features = alignment.features
            likeness = weigh(features, PICK)
            behind = likeness.max(axis=0) - likeness
            labels = (behind < NEAR) * np.array([t in terms for t in alignment.spellings], float)
            labels[(behind >= NEAR) & (behind < FAR)] = np.nan
            is_about_another = np.asarray(features["behind_other_term"]) < _ANOTHER_ENTRY
            labels[(behind >= NEAR) & is_about_another] = np.nan
            yield features, labels

    def _values(self) -> Iterator[tuple[Features, np.ndarray]]:
        for search, gold in self._cases:
            wanted = {squeeze(text) for text in gold.texts} | {f"{n:g}" for n in gold.numbers}
            labels = [
                (table, column) in gold.columns and squeeze(value) in wanted
                if table in gold.tables
                else np.nan
                for (table, column, value), *_ in search.cells
            ]
            yield search.cell_features, np.array(labels, float)

    def _tables(self) -> Iterator[tuple[Features, np.ndarray]]:
        for search, gold in self._cases:
            labels = [table.name in gold.tables for table in search.candidates.tables]
            yield search.table_features, np.array(labels, float)

    def _fit_sets(self) -> None:
        groups, right = [], []
        for search, gold in self._cases:
            tables = search.candidates.tables
            needed = np.array([tables[place].name in gold.tables for place in search.shortlist])
            marks = (search.sets.holds == needed).all(axis=1)
            names = self._names("sets", search.set_features)
            if marks.any() and needed.sum() == len(gold.tables):
                groups.append(matrix(search.set_features, names, marks.shape))
                right.append(marks)
        self.weights["sets"] = choice(groups, right, names)

    def _columns(self, stage: str) -> Iterator[tuple[Features, np.ndarray]]:
        for (search, gold), features in zip(self._cases, self._column_features, strict=True):
            used = gold.columns if stage == "columns" else gold.selected
            pairs = search.candidates.pairs
            labels = [pair in used if pair[0] in gold.tables else np.nan for pair in pairs]
            yield features, np.array(labels, float)

    @cached_property
    def _column_features(self) -> list[Features]:
        return [column_features(search) for search, _ in self._cases]
