"""One question's way through a schema: the linker's steps 2 to 8, in order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from sorgu.retrievers.linker import tables, thresholds
from sorgu.retrievers.linker.align import Alignment
from sorgu.retrievers.linker.candidates import Candidates, choose_candidates
from sorgu.retrievers.linker.cells import MatchedCell, cell_features, matched_cells
from sorgu.retrievers.linker.covers import Covers, find_covers
from sorgu.retrievers.linker.reading import Reader, Reading
from sorgu.retrievers.linker.schema import Schema
from sorgu.retrievers.linker.sets import Sets
from sorgu.retrievers.linker.values import Match, ValueIndex
from sorgu.retrievers.linker.vocabulary import Vocabulary
from sorgu.retrievers.linker.weights import Features, Weights, weigh


@dataclass(frozen=True)
class Searchable:
    """One database, embedded."""

    schema: Schema
    vocabulary: Vocabulary
    values: ValueIndex
    reader: Reader


class Search:
    """Each step runs when it is first needed, so that a fit can supply weights stage by stage."""

    def __init__(self, source: Searchable, reading: Reading, weights: Weights) -> None:
        self.source, self._weights = source, weights
        self._without = weights.get("without", {})  # parts that an ablation has left out
        plain: dict[str, Any] = {
            form: reading.plain for form in ("in_context", "with_next") if form in self._without
        }
        self.reading = replace(reading, **plain) if plain else reading
        self.among_many = len(source.schema.position) > thresholds.MANY_TABLES

    @cached_property
    def matches(self) -> list[Match]:
        """A cell of any member of a family counts for its leader, and a copy's for nothing."""
        if "values" in self._without:
            return []
        matches, leader = self.source.values.match(self.reading), self.source.schema.leader
        for match in matches:
            cells = [(leader(table), column, value) for table, column, value in match.cells]
            match.cells = list(dict.fromkeys((t, column, value) for t, column, value in cells if t))
        return [match for match in matches if match.cells]

    @cached_property
    def candidates(self) -> Candidates:
        source = self.source
        return choose_candidates(source.schema, source.vocabulary, self.reading, self.matches)

    @cached_property
    def alignment(self) -> Alignment:
        positions = self.candidates.positions
        return Alignment(self.reading, self.source.vocabulary, positions, self._weights["words"])

    @cached_property
    def cells(self) -> list[MatchedCell]:
        return matched_cells(self.matches, self.candidates)

    @cached_property
    def cell_features(self) -> Features:
        return cell_features(self.cells, self.reading, self.candidates, self.alignment)

    @cached_property
    def cell_chances(self) -> np.ndarray:
        """For each of `cells`, the chance that the query uses it if it uses its table."""
        chances = expit(weigh(self.cell_features, self._weights["values"]))
        return np.broadcast_to(chances, len(self.cells))

    @cached_property
    def covers(self) -> Covers:
        return find_covers(
            self.reading, self.candidates, self.alignment, self.cells, self.cell_chances
        )

    @cached_property
    def outlines(self) -> np.ndarray:
        """How near each candidate, as one sentence, is to the question."""
        return self.source.vocabulary.outlines[self.candidates.positions] @ self.reading.sentence

    @cached_property
    def lone_features(self) -> dict[str, np.ndarray]:
        return tables.lone_features(self.candidates, self.alignment, self.outlines)

    @cached_property
    def table_features(self) -> Features:
        return tables.table_features(self.candidates, self.lone_features, self.covers)

    @cached_property
    def table_scores(self) -> np.ndarray:
        """For each candidate, the log-odds that it is needed, before sets are considered."""
        scores = weigh(self.table_features, self._weights["tables"])
        return scores - thresholds.EMPTY_TABLE_COST * self.candidates.is_empty

    @cached_property
    def shortlist(self) -> np.ndarray:
        return tables.shortlist(self.table_scores, self.candidates, self.covers, self.among_many)

    @cached_property
    def sets(self) -> Sets:
        return Sets(self.candidates.refers[np.ix_(self.shortlist, self.shortlist)])

    @cached_property
    def set_features(self) -> Features:
        return self.sets.features(
            self.reading,
            {sense: cover[self.shortlist] for sense, cover in self.covers.items()},
            {name: by_table[self.shortlist] for name, by_table in self.lone_features.items()},
        )

    @cached_property
    def set_chances(self) -> np.ndarray:
        holds, candidates = self.sets.holds, self.candidates
        views = holds @ [candidates.tables[place].view for place in self.shortlist]
        apart = thresholds.LONE_VIEW_COST * views
        if self.among_many:  # the more tables, the less likely that two with no key go together
            apart += np.log(len(self.source.schema.position) / thresholds.SHORTLIST)
        costs = self.set_features["unjoined"] * apart
        costs += thresholds.EMPTY_TABLE_COST * (holds @ candidates.is_empty[self.shortlist])
        return softmax(weigh(self.set_features, self._weights["sets"]) - costs)

    @cached_property
    def table_chances(self) -> np.ndarray:
        """For each candidate, the chance that the query needs it."""
        chances = np.zeros(len(self.candidates.tables))
        chances[self.shortlist] = self.set_chances @ self.sets.holds
        return chances

    @cached_property
    def best_set(self) -> list[str]:
        """The best guess at exactly the tables needed, likeliest first."""
        members = self.shortlist[self.sets.best(self.set_chances)].tolist()
        members.sort(key=lambda place: -self.table_chances[place])
        return [self.candidates.tables[place].name for place in members]
