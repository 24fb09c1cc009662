"""Features for whether a question's query uses each matched cell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sorgu.retrievers.found import Cell
from sorgu.retrievers.keys import is_identifier
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.align import Alignment
from sorgu.retrievers.linker.candidates import Candidates
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.values import WAYS, Match
from sorgu.retrievers.linker.weights import Features, stack


class MatchedCell(NamedTuple):
    cell: Cell
    match: Match
    column: int  # among the candidates' columns
    table: int  # among the candidates


def matched_cells(matches: Sequence[Match], candidates: Candidates) -> list[MatchedCell]:
    places = {pair: place for place, pair in enumerate(candidates.pairs)}
    found = [(cell, match, places.get(cell[:2])) for match in matches for cell in match.cells]
    return [
        MatchedCell(cell, match, column=place, table=candidates.owners[place])
        for cell, match, place in found
        if place is not None
    ]


def cell_features(
    cells: Sequence[MatchedCell], reading: Reading, candidates: Candidates, alignment: Alignment
) -> Features:
    column_named = alignment.by_column(alignment.strict).max(axis=0)
    names_schema = alignment.chances.max(axis=1)
    strongest, longest = np.zeros((2, len(reading.words)))
    for _, match, _, _ in cells:
        strongest[match.words] = np.maximum(strongest[match.words], match.strength)
        longest[match.words] = np.maximum(longest[match.words], _reach(match, match.cells[0][2]))
    rows = []
    for (_, _, value), match, place, _ in cells:
        words, column = reading.words[match.words], candidates.columns[place]
        rows.append(
            {way: match.ways.get(way, 0.0) for way in WAYS}
            | {
                "strength": match.strength,
                "behind_other_value": match.strength - strongest[match.words].max(),
                "part_of_longer": _reach(match, value) / longest[match.words].max(),
                "length": np.log(min(len(value), thresholds.LONG_VALUE)),
                "quoted": all(word.quoted for word in words),
                "capital": words[0].capital,
                "number": value[0].isdigit(),
                "common_word": reading.common[match.words].min(),
                "schema_word": names_schema[match.words].mean(),
                "column_named": column_named[place],
                "column_size": np.log1p(len(column.values)) / 3,
                "key": is_identifier(column),
            }
        )
    return stack(rows)


def _reach(match: Match, value: str) -> float:
    return match.strength**thresholds.STRENGTH_POWER * len(value)
