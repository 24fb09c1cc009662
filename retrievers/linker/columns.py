"""Features for whether a question's query uses, or shows, each column."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import softmax

from sorgu.retrievers.keys import is_identifier, is_numeric
from sorgu.retrievers.language.text import local_name, name_words, squeeze
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.anchors import ANCHORS
from sorgu.retrievers.linker.search import Search
from sorgu.retrievers.linker.weights import Features

_TITLES = {"name", "title", "ad", "adi", "isim", "baslik"}
_DATES = {"date", "year"}
_DEGREE = ("average", "total", "highest", "lowest", "more than", "less than", "largest", "smallest")
_TIME = ("when", "earliest", "latest", "before", "after", "oldest", "youngest")
_ROLES = {
    "asking": "what, what are, which, who, list, show, find, give, return",
    "and": "and",
    "comparing": "more than, less than, at least, greater, above, below, before, after, between",
    "extreme": "highest, lowest, most, least, largest, smallest",
    "aggregate": "average, total, sum, maximum, minimum",
    "sorting": "sorted, order by, according to, ascending, descending",
    "each": "each, for each, per, different",
    "having": "having, with, called, being, whose",
}
_ROLE_ANCHORS = [list(map(ANCHORS.index, words.split(", "))) for words in _ROLES.values()]
_ROLE_NAMES = [
    f"{name} {reach}" for reach in thresholds.REACHES for name in (*_ROLES, "number", "value")
]
_BEFORE_A_LOG = 0.01
_BEFORE_A_LOG_OF_CHANCE = 0.001
_UNCLAIMED_COLUMN = 0.05  # keeps a column that no word claims from taking a role


def column_features(search: Search) -> Features:
    columns = _Columns(search)
    return {**columns.matches(), **columns.roles(), **columns.titles(), **columns.kinds()}


class _Columns:
    """Matrices have a row for each word and a column for each of the candidates' columns."""

    def __init__(self, search: Search) -> None:
        self._search, self._reading = search, search.reading
        self._owners, self._columns = search.candidates.owners, search.candidates.columns
        self._strict = search.alignment.by_column(search.alignment.strict)
        self._loose = search.alignment.by_column(search.alignment.loose)
        self._likely = search.table_chances[self._owners]
        self._naming = search.covers["name"].max(axis=0)[:, None]
        # A word goes to the column that fits it best among the likely tables.
        claims = self._strict**2
        rivals = (claims * self._likely).sum(axis=1, keepdims=True)
        self._share = np.minimum(claims / (rivals + thresholds.UNCLAIMED), 1)
        self._claimed = self._share * (1 - self._naming / 2)
        self._around = _surroundings(search)

    def matches(self) -> Features:
        """How well the question's words name the column, or one of its cells."""
        search, alignment, unnamed = self._search, self._search.alignment, 1 - self._naming
        meaning, common = alignment.by_column(alignment.meaning), self._reading.common[:, None]
        rival = (meaning - (self._likely < thresholds.LIKELY_TABLE)).max(axis=1, keepdims=True)
        prior = np.log(self._likely + _BEFORE_A_LOG_OF_CHANCE)
        soft = softmax(meaning * thresholds.SHARPNESS + prior, axis=1)
        content = np.clip(thresholds.CONTENT_WORD - common, 0, None)
        valued = np.zeros(len(self._columns))
        np.maximum.at(valued, [cell.column for cell in search.cells], search.cell_chances)
        return {
            "votes": (self._claimed * self._reading.weights[:, None]).sum(axis=0),
            "soft_share": (soft * content * unnamed).max(axis=0),
            "strict": self._strict.max(axis=0),
            "log_strict": np.log(self._strict.max(axis=0) + _BEFORE_A_LOG),
            "loose": self._loose.max(axis=0),
            "phrase": alignment.by_column(alignment.phrase),
            "whole": alignment.by_column(alignment.whole),
            "share": self._share.max(axis=0),
            "share_unnamed": (self._share * unnamed).max(axis=0),
            "meaning": meaning.max(axis=0),
            "behind_other_column": np.minimum(meaning - rival - common / 4, 0).max(axis=0),
            "value": valued,
        }

    def roles(self) -> Features:
        """What stands beside the words that name the column."""
        claimed = self._claimed
        around = self._around.T @ claimed / (claimed.sum(axis=0) + _UNCLAIMED_COLUMN)
        roles = around * claimed.max(axis=0)
        width = 2 * thresholds.TABLE_REACH + 1
        table = maximum_filter1d(self._search.covers["name_part"], width, axis=1)[self._owners].T
        return {
            **{f"beside {name}": row for name, row in zip(_ROLE_NAMES, roles, strict=True)},
            "beside_own_table": (self._loose * (1 - self._naming) * table).max(axis=0),
        }

    def titles(self) -> Features:
        """A question that asks for things wants the column that names them, often unsaid."""
        search, reading, cue = self._search, self._reading, self._reading.cue
        tables = [table for table, _ in search.candidates.pairs]
        pairs = list(zip(tables, self._columns, strict=True))
        titles = np.array([not _TITLES.isdisjoint(name_words(c.name)) for c in self._columns])
        echoes = np.array([_echoes(table, column.name) for table, column in pairs])
        firsts = {table: c.name for table, c in pairs[::-1] if c.values and not is_identifier(c)}
        leading = np.array([firsts.get(table) == column.name for table, column in pairs])
        named = search.lone_features["whole_name"][self._owners]
        met = (self._loose[:, titles] * self._likely[titles]).max(initial=0)
        wanted = (reading.plain @ search.source.reader.embed(["name"]).T).max()
        asked = self._around[:, _ROLE_NAMES.index("asking 3")]
        subject = (search.covers["name_part"] * asked).max(axis=1)[self._owners]
        others = ((self._claimed * self._likely * ~titles).max(axis=1) * asked).max()
        return {
            "is_table_word": echoes,
            "is_table_word_named": echoes * named,
            "leading": leading,
            "leading_if_name": leading * wanted * (1 - met),
            "leading_of_subject": leading * subject,
            "title": titles,
            "title_of_subject": titles * subject,
            "title_of_named": titles * named,
            "title_if_others": (titles | leading) * others,
            "title_if_name": titles * wanted,
            "title_if_which": titles * cue("which", "who"),
            "title_if_counting": titles * cue("how many"),
        }

    def kinds(self) -> Features:
        """Whether the column is of a kind that the question's operations need."""
        columns, cue = self._columns, self._reading.cue
        numeric = np.array([is_numeric(c) and not is_identifier(c) for c in columns])
        ids = np.array([is_identifier(column) or column.primary for column in columns])
        dated = np.array([not _DATES.isdisjoint(name_words(f"{c.name} {c.type}")) for c in columns])
        return {
            "key": self._search.candidates.is_key,
            "id": ids,
            "id_if_most": ids * cue("most", "fewest", "each"),
            "id_if_negation": ids * cue("not", "without", "never"),
            "numeric": numeric,
            "numeric_if_number": numeric * self._reading.digits.any(),
            "numeric_if_degree": numeric * cue(*_DEGREE),
            "date_if_time": dated * cue(*_TIME),
            "date": dated,
            "width": np.log(np.bincount(self._owners)[self._owners]),
            "long": self._reading.length,
        }


def _echoes(table: str, column: str) -> bool:
    """Whether a column is named after its table, as in `airlines.airline`."""
    start, table_start = (
        squeeze(n)[: thresholds.ECHOED_LETTERS] for n in (column, local_name(table))
    )
    return start == table_start and len(name_words(column)) == 1


def _surroundings(search: Search) -> np.ndarray:
    """For each word, what stands near it on either side, since word order varies by language."""
    reading = search.reading
    in_context = (reading.anchors_in_context / thresholds.ANCHOR_IN_SENTENCE).clip(0, 1)
    near = np.maximum(reading.plain_anchors.clip(0) ** 4, in_context**2)
    kinds = [near[:, anchors].max(axis=1) for anchors in _ROLE_ANCHORS]
    by_word = np.column_stack([*kinds, reading.digits, search.covers["value"].max(axis=0)])
    widths = [2 * reach + 1 for reach in thresholds.REACHES]
    return np.hstack([maximum_filter1d(by_word, width, axis=0) for width in widths])
