"""One question's way through a catalog. Each stage is features, then linear weights."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit, softmax

from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.keys import is_identifier
from sorgu.retrievers.linker.align import Alignment
from sorgu.retrievers.linker.anchors import ANCHORS
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.sets import Sets
from sorgu.retrievers.linker.values import WAYS, Cell, Match
from sorgu.retrievers.linker.weights import Features, Weights, stack, weigh

if TYPE_CHECKING:
    from sorgu.retrievers.linker.linker import Linker

CANDIDATES = 120
SHORTLIST = 12  # tables whose sets are scored; twice as many among _MANY
_MANY = 50
_TOGETHER = 4.0
_LONE_VIEW = 6.0  # a view with no key is read alone; set by hand, as training data has no views
_BOLDNESS = 1.25  # above 1, a clear favourite is not hedged with its rival
_FORMS = ("in_context", "with_next")
_CUES = {
    "negation": ("not", "no", "never", "without", "except"),
    "counting": ("how many", "number of", "count"),
    "most": ("most", "least", "fewest", "most common"),
    "each": ("each", "for each", "per"),
}


class Search:
    def __init__(self, linker: "Linker", reading: Reading, weights: Weights) -> None:
        self._without = weights.get("without", {})  # parts that an ablation has left out
        forms: dict[str, Any] = {name: reading.plain for name in _FORMS if name in self._without}
        self.reading = replace(reading, **forms) if forms else reading
        self.terms, self.reader = linker.terms, linker.reader
        self._linker, self._weights = linker, weights
        self.among_many = len(linker.catalog.tables) > _MANY

    @cached_property
    def matches(self) -> list[Match]:
        if "values" in self._without:
            return []
        return list(self._linker.values.match(self.reading).values())

    @cached_property
    def positions(self) -> list[int]:
        """The candidates' places in the catalog: FAISS's best, and the tables that they join."""
        linker = self._linker
        if len(linker.catalog.tables) <= CANDIDATES + SHORTLIST:
            return list(range(len(linker.catalog.tables)))
        scores = linker.terms.rough_scores(self.reading)
        named = np.zeros_like(scores)
        for match in self.matches:
            rows = [linker.position[table] for table, _, _ in match.cells]
            worth = match.strength**3 * (1 - self.reading.common[match.first]) / len(rows) ** 0.3
            named[rows] = np.maximum(named[rows], worth)
        scores += 1.5 * named
        best = np.argsort(-scores)[:CANDIDATES].tolist()
        near = [
            linker.position[name]
            for position in best[:10]
            for name in linker.graph.neighbours(linker.catalog.tables[position].name)
        ]
        near.sort(key=lambda position: -scores[position])
        return list(dict.fromkeys(best + near))[: CANDIDATES + SHORTLIST]

    @cached_property
    def tables(self) -> list[Table]:
        return [self._linker.catalog.tables[position] for position in self.positions]

    @cached_property
    def columns(self) -> list[tuple[int, Column]]:
        return [(at, column) for at, table in enumerate(self.tables) for column in table.columns]

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.reading, self._linker.terms, self.positions, self._weights["words"])

    def by_column(self, by_label: np.ndarray) -> np.ndarray:
        """The best of each column's labels, along the last axis."""
        labels = self.alignment.labels
        starts = np.flatnonzero(np.diff(labels.table * 10**6 + labels.column, prepend=-2))
        return np.maximum.reduceat(by_label, starts, axis=-1)[..., labels.column[starts] >= 0]

    @cached_property
    def cells(self) -> list[tuple[Cell, Match, int]]:
        """The matched cells in the candidates, each with its place in `columns`."""
        places = {(self.tables[at].name, c.name): n for n, (at, c) in enumerate(self.columns)}
        return [
            (cell, match, places[cell[:2]])
            for match in self.matches
            for cell in match.cells
            if cell[:2] in places
        ]

    @cached_property
    def value_features(self) -> Features:
        reading, strict = self.reading, self.by_column(self.alignment.strict)
        naming = self.alignment.chances.max(axis=1)
        best, longest = np.zeros((2, len(reading.words)))
        for _, match, _ in self.cells:
            span = slice(match.first, match.last + 1)
            best[span] = np.maximum(best[span], match.strength)
            longest[span] = np.maximum(longest[span], match.strength**4 * len(match.cells[0][2]))
        rows = []
        for (_, _, value), match, place in self.cells:
            span = slice(match.first, match.last + 1)
            words, column = reading.words[span], self.columns[place][1]
            rows.append(
                {way: match.ways.get(way, 0.0) for way in WAYS}
                | {
                    "strength": match.strength,
                    "behind_other_value": match.strength - best[span].max(),
                    "part_of_longer": match.strength**4 * len(value) / longest[span].max(),
                    "length": np.log(min(len(value), 12)),
                    "quoted": all(word.quoted for word in words),
                    "capital": words[0].capital,
                    "number": value[0].isdigit(),
                    "common_word": reading.common[span].min(),
                    "schema_word": naming[span].mean(),
                    "column_named": strict[:, place].max(),
                    "column_size": np.log1p(len(column.values)) / 3,
                    "key": is_identifier(column),
                }
            )
        return stack(rows)

    @cached_property
    def value_chances(self) -> np.ndarray:
        """For each of `cells`, the chance that the query uses it if it uses its table."""
        return expit(weigh(self.value_features, self._weights["values"])) * np.ones(len(self.cells))

    @cached_property
    def is_key(self) -> np.ndarray:
        """For each of `columns`, whether it refers to another table."""
        keyed = [{name for key in table.keys for name in key.columns} for table in self.tables]
        return np.array([column.name in keyed[at] for at, column in self.columns])

    @cached_property
    def covers(self) -> dict[str, np.ndarray]:
        """How well each candidate covers each word, in several senses."""
        alignment, labels = self.alignment, self.alignment.labels
        owners = np.array([at for at, _ in self.columns])
        is_name, ids = labels.column < 0, np.array([is_identifier(c) for _, c in self.columns])

        def best(matrix: np.ndarray, tables: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(matrix, np.flatnonzero(np.diff(tables, prepend=-1)), 1).T

        strict, loose = self.by_column(alignment.strict), self.by_column(alignment.loose)
        covers = {
            "name": best(alignment.strict[:, is_name], labels.table[is_name]),
            "name_part": best(alignment.loose[:, is_name], labels.table[is_name]),
            "column": best(strict * ~(self.is_key | ids), owners),
            "column_part": best(loose * ~(self.is_key | ids), owners),
            "key": best(strict * self.is_key, owners),
            "id": best(strict * (ids & ~self.is_key), owners),
        }
        covers = {name: cover * alignment.votes for name, cover in covers.items()}
        covers["value"] = np.zeros_like(covers["name"])
        for (_, match, place), chance in zip(self.cells, self.value_chances, strict=True):
            cover = covers["value"][owners[place]]
            cover[match.first] = max(cover[match.first], chance)
        # A word that names a table is explained, even if a column repeats it.
        unnamed = 1 - covers["name"].max(axis=0)
        covers["content"] = np.maximum(covers["column"] * unnamed, covers["value"])
        covers["any"] = np.maximum.reduce([c for n, c in covers.items() if "_part" not in n])
        covers["any_part"] = np.maximum.reduce(list(covers.values()))
        return {name: cover * self.reading.weights for name, cover in covers.items()}

    @cached_property
    def refers(self) -> np.ndarray:
        targets = [{key.target for key in table.keys} - {table.name} for table in self.tables]
        return np.array([[table.name in own for table in self.tables] for own in targets])

    @cached_property
    def own_features(self) -> dict[str, np.ndarray]:
        """What can be said of each candidate by itself."""
        alignment, labels, count = self.alignment, self.alignment.labels, len(self.tables)
        outline = self._linker.terms.outlines[self.positions] @ self.reading.sentence
        whole, phrase, column = np.zeros((3, count))
        is_name = labels.column < 0
        np.maximum.at(whole, labels.table[is_name], alignment.whole[is_name])
        np.maximum.at(phrase, labels.table[is_name], alignment.phrase[is_name])
        owners = np.array([at for at, _ in self.columns])
        np.maximum.at(column, owners, self.by_column(alignment.whole) * ~self.is_key)
        widths = np.bincount(owners)
        return {
            "outline": outline - outline.max(),
            "whole_name": whole,
            "log_whole_name": np.log(whole + 0.01),
            "name_phrase": phrase,
            "best_column": column,
            "width": np.log(widths),
            "share_of_keys": np.bincount(owners, self.is_key) / widths,
            "referred_to": np.log1p(self.refers.sum(axis=0)),
        }

    @cached_property
    def table_features(self) -> Features:
        features = dict(self.own_features)
        for name in ("name", "column", "value", "any", "any_part"):
            cover = self.covers[name]
            total = cover.sum(axis=1)
            features[name] = total - total.max()
            features[f"only_{name}"] = (cover**2 / (cover.sum(axis=0) + 0.1)).sum(axis=1)
        near = np.pad((self.refers | self.refers.T) * features["only_any"], ((0, 0), (1, 0)))
        features["second_neighbour"], features["best_neighbour"] = np.sort(near)[:, -2:].T
        return features

    @cached_property
    def shortlist(self) -> np.ndarray:
        scores = weigh(self.table_features, self._weights["tables"])
        if not self.among_many:
            return np.argsort(-scores, kind="stable")[:SHORTLIST]
        # Chance likenesses are then common, but a needed table's neighbours fit the question too.
        near = self.refers | self.refers.T | np.eye(len(scores), dtype=bool)
        together = (near[:, :, None] * self.covers["any"]).max(axis=1).sum(axis=1)
        scores = scores + np.where(near, scores, -np.inf).max(axis=1) + _TOGETHER * together
        return np.argsort(-scores, kind="stable")[: 2 * SHORTLIST]

    @cached_property
    def sets(self) -> Sets:
        return Sets(self.refers[np.ix_(self.shortlist, self.shortlist)])

    @cached_property
    def set_features(self) -> Features:
        nearest = self.reading.anchors.max(axis=0)
        cues = {n: nearest[list(map(ANCHORS.index, words))].max() for n, words in _CUES.items()}
        cues["long"] = np.log(self.reading.weights.sum() / 10)
        return self.sets.features(
            {name: cover[self.shortlist] for name, cover in self.covers.items()},
            {name: own[self.shortlist] for name, own in self.own_features.items()},
            cues,
        )

    @cached_property
    def set_chances(self) -> np.ndarray:
        views = self.sets.holds @ [self.tables[at].view for at in self.shortlist]
        # The more tables there are, the less likely it is that two with no key belong together.
        strangers = self.among_many * np.log(len(self._linker.catalog.tables) / SHORTLIST)
        apart = self.set_features["unjoined"] * (_LONE_VIEW * views + strangers)
        return softmax(weigh(self.set_features, self._weights["sets"]) - apart)

    @cached_property
    def table_chances(self) -> np.ndarray:
        """For each candidate, the chance that the query needs it."""
        chances = np.zeros(len(self.tables))
        chances[self.shortlist] = self.set_chances @ self.sets.holds
        return chances

    @cached_property
    def best_set(self) -> list[int]:
        """The set with the highest expected F1, likeliest table first."""
        holds = self.sets.holds[likely := np.argsort(-self.set_chances)[:30]]
        sizes = holds.sum(axis=1)
        expected = (
            2 * holds @ holds.T / (sizes[:, None] + sizes) @ self.set_chances[likely] ** _BOLDNESS
        )
        members = self.shortlist[holds[expected.argmax()] > 0]
        return sorted(members.tolist(), key=lambda at: -self.table_chances[at])
