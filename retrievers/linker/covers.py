"""How well each candidate table explains each word of a question."""

from collections.abc import Sequence

import numpy as np

from sorgu.retrievers.keys import is_identifier
from sorgu.retrievers.linker.align import Alignment
from sorgu.retrievers.linker.candidates import Candidates
from sorgu.retrievers.linker.cells import MatchedCell
from sorgu.retrievers.linker.reading import Reading
from sorgu.retrievers.linker.vocabulary import TABLE_ITSELF

Covers = dict[str, np.ndarray]  # tables by words, for each sense in which a table covers a word


def find_covers(
    reading: Reading,
    candidates: Candidates,
    alignment: Alignment,
    cells: Sequence[MatchedCell],
    cell_chances: np.ndarray,
) -> Covers:
    """A sense that ends in `_part` is met by one word of a caption."""
    covers = _by_captions(candidates, alignment)
    covers["value"] = np.zeros_like(covers["name"])
    for matched, chance in zip(cells, cell_chances, strict=True):
        place = matched.table, matched.match.first
        covers["value"][place] = max(covers["value"][place], chance)
    # A word that names a table is explained, even if a column repeats it.
    unnamed = 1 - covers["name"].max(axis=0)
    covers["content"] = np.maximum(covers["column"] * unnamed, covers["value"])
    whole = [cover for sense, cover in covers.items() if not sense.endswith("_part")]
    covers["any"] = np.maximum.reduce(whole)
    covers["any_part"] = np.maximum.reduce(list(covers.values()))
    return {sense: cover * reading.weights for sense, cover in covers.items()}


def _by_captions(candidates: Candidates, alignment: Alignment) -> Covers:
    is_name = alignment.captions.column == TABLE_ITSELF
    named, owners = alignment.captions.table[is_name], candidates.owners
    is_key = candidates.is_key
    is_id = np.array([is_identifier(column) for column in candidates.columns]) & ~is_key
    is_plain = ~(is_key | is_id)
    strict, loose = alignment.by_column(alignment.strict), alignment.by_column(alignment.loose)
    covers = {
        "name": _best_of_each_table(alignment.strict[:, is_name], named),
        "name_part": _best_of_each_table(alignment.loose[:, is_name], named),
        "column": _best_of_each_table(strict * is_plain, owners),
        "column_part": _best_of_each_table(loose * is_plain, owners),
        "key": _best_of_each_table(strict * is_key, owners),
        "id": _best_of_each_table(strict * is_id, owners),
    }
    return {sense: cover * alignment.votes for sense, cover in covers.items()}


def _best_of_each_table(by_word: np.ndarray, tables: np.ndarray) -> np.ndarray:
    """Turn words by parts into tables by words. `tables` holds each part's table, in order."""
    starts = np.flatnonzero(np.diff(tables, prepend=-1))
    return np.maximum.reduceat(by_word, starts, axis=1).T
