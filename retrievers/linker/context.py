"""Choose the tables that the model is shown, and the values that are listed."""

from collections.abc import Sequence

import numpy as np

from sorgu.retrievers.found import Links, TableScore, Value
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.search import Search
from sorgu.retrievers.ward import ward_clusters


def clustered_scores(search: Search, ward_threshold: float) -> list[TableScore]:
    """The shortlist, likeliest first, in Ward's clusters."""
    order = search.shortlist[np.argsort(-search.table_chances[search.shortlist], kind="stable")]
    chances = search.table_chances[order]
    clusters = ward_clusters(chances**thresholds.CHANCE_ROOT, ward_threshold)
    names = [search.candidates.tables[place].name for place in order]
    return list(map(TableScore, names, chances.tolist(), clusters))


def choose_context(search: Search, scores: list[TableScore], required: Sequence[str]) -> list[str]:
    """The required tables, the likely clusters, and the tables that join the likeliest of them."""
    floor = thresholds.CONTEXT_CHANCE_AMONG_MANY if search.among_many else thresholds.CONTEXT_CHANCE
    last = max((score.cluster for score in scores if score.score >= floor), default=0)
    clustered = [score.table for score in scores if score.cluster <= last]
    context = dict.fromkeys([*required, *search.best_set, *clustered])

    # A set has at most four tables, but a chain of joins may have more.
    likely = [score.table for score in scores if score.score > thresholds.LIKELY_TABLE]
    joined = {next(iter(context))}
    for name in [*required, *likely]:
        chain = search.source.schema.graph.path(name, joined, among=context) or []
        joined.update(chain)
        context.update(dict.fromkeys(chain))
    return list(context)


def listed_values(search: Search, links: Links) -> list[Value]:
    """The likeliest values, best first."""
    values = sorted([*_matched(search), *_guessed(search, links)], key=lambda value: value.score)
    best = {(value.table, value.column, value.value): value for value in values}
    return sorted(best.values(), key=lambda value: -value.score)[: thresholds.LISTED_VALUES]


def _matched(search: Search) -> list[Value]:
    least = thresholds.UNLIKELY_TABLE_WORTH
    values = []
    for matched, chance in zip(search.cells, search.cell_chances, strict=True):
        words = " ".join(word.text for word in search.reading.words[matched.match.words])
        score = chance * (least + (1 - least) * search.table_chances[matched.table])
        values.append(Value(*matched.cell, words=words, score=float(score)))
    return values


def _guessed(search: Search, links: Links) -> list[Value]:
    """A category that no word matched is still a fair guess when its column is wanted."""
    values = []
    for pair, column in zip(search.candidates.pairs, search.candidates.columns, strict=True):
        if 0 < len(column.values) <= thresholds.GUESSED_CATEGORIES:
            filtered = links.columns[pair] * (1 - links.selected[pair])
            score = thresholds.GUESS_WORTH * filtered / len(column.values)
            if score > thresholds.LEAST_GUESS:
                values += [Value(*pair, value, score=score) for value in column.values]
    return values
