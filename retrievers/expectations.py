"""Features for what a question's query will use: which columns, and which operations."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import softmax

from sorgu.retrievers.anchors import ANCHORS, OPERATIONS
from sorgu.retrievers.keys import is_identifier, is_numeric
from sorgu.retrievers.search import Search
from sorgu.retrievers.text import local_name, name_words
from sorgu.retrievers.values import squeeze
from sorgu.retrievers.weights import Features

_TITLES = {"name", "title", "ad", "adi", "isim", "baslik"}
_DEGREE = ("average", "total", "highest", "lowest", "more than", "less than", "largest", "smallest")
_TIME = ("when", "earliest", "latest", "before", "after", "oldest", "youngest")
_ROLES = {
    "asking": ("what", "what are", "which", "who", "list", "show", "find", "give", "return"),
    "and": ("and",),
    "comparing": ("more than", "less than", "at least", "greater", "above", "below", "before", "after", "between"),
    "extreme": ("highest", "lowest", "most", "least", "largest", "smallest"),
    "aggregate": ("average", "total", "sum", "maximum", "minimum"),
    "sorting": ("sorted", "order by", "according to", "ascending", "descending"),
    "each": ("each", "for each", "per", "different"),
    "having": ("having", "with", "called", "being", "whose"),
}
_REACHES = (1, 3)
_ROLE_NAMES = [f"{name} {reach}" for reach in _REACHES for name in (*_ROLES, "number", "value")]


def _surroundings(search: Search) -> np.ndarray:
    """For each word, what stands near it on either side, since word order varies by language."""
    reading = search.reading
    near = np.maximum(reading.plain_anchors.clip(0) ** 4, 4 * reading.own_anchors.clip(0, 0.5) ** 2)
    kinds = [near[:, list(map(ANCHORS.index, words))].max(axis=1) for words in _ROLES.values()]
    kinds.append(np.array([word.text[0].isdigit() for word in reading.words]))
    kinds.append(search.covers["value"].max(axis=0))
    each = np.column_stack(kinds)
    return np.hstack([maximum_filter1d(each, 2 * reach + 1, axis=0) for reach in _REACHES])


def column_features(search: Search) -> Features:
    alignment, reading = search.alignment, search.reading
    owners = np.array([at for at, _ in search.columns])
    columns = [column for _, column in search.columns]
    strict, loose = search.by_column(alignment.strict), search.by_column(alignment.loose)
    likely = search.table_chances[owners]
    naming = search.covers["name"].max(axis=0)[:, None]
    # A word goes to the column that fits it best among the likely tables.
    claim = strict**2 / ((strict**2 * likely).sum(axis=1, keepdims=True) + 0.02)
    share = np.minimum(claim, 1)
    valued = np.zeros(len(columns))
    np.maximum.at(valued, [place for *_, place in search.cells], search.value_chances)
    meaning = search.by_column(alignment.meaning)
    rival = (meaning - (likely < 0.3)).max(axis=1, keepdims=True)
    numeric = np.array([is_numeric(c) and not is_identifier(c) for c in columns])
    ids = np.array([is_identifier(column) or column.primary for column in columns])
    titles = np.array([not _TITLES.isdisjoint(name_words(column.name)) for column in columns])
    dated = np.array([bool({"date", "year"} & {*name_words(f"{c.name} {c.type}")}) for c in columns])
    named = search.own_features["whole_name"][owners]
    cue = dict(zip(ANCHORS, reading.anchors.max(axis=0), strict=True))
    claimed = share * (1 - naming / 2)
    role = _surroundings(search).T @ claimed / (claimed.sum(axis=0) + 0.05)
    roles = {f"beside {n}": row * claimed.max(axis=0) for n, row in zip(_ROLE_NAMES, role, strict=True)}
    beside_name = maximum_filter1d(search.covers["name_part"], 5, axis=1)[owners].T
    is_table_word = np.array([squeeze(c.name)[:5] == squeeze(local_name(search.tables[at].name))[:5] and len(name_words(c.name)) == 1 for at, c in search.columns])
    firsts = {at: c.name for at, c in reversed(search.columns) if c.values and not is_identifier(c)}
    leading = np.array([firsts.get(at) == c.name for at, c in search.columns])
    unmet = (loose[:, titles] * likely[titles]).max(initial=0)
    wants_name = (np.maximum(reading.plain, reading.stem) @ search.reader.embed(["name"]).T).max()
    asked = _surroundings(search)[:, _ROLE_NAMES.index("asking 3")]
    subject = (search.covers["name_part"] * asked).max(axis=1)[owners]
    others = ((claimed * likely * ~titles).max(axis=1) * asked).max()
    return roles | {
        "beside_own_table": (loose * (1 - naming) * beside_name).max(axis=0),
        "is_table_word": is_table_word,
        "is_table_word_named": is_table_word * named,
        "leading": leading,
        "leading_if_name": leading * wants_name * (1 - unmet),
        "leading_of_subject": leading * subject,
        "title_of_subject": titles * subject,
        "title_if_others": (titles | leading) * others,
        "title_if_name": titles * wants_name,
        "votes": (claimed * reading.weights[:, None]).sum(axis=0),
        "soft_share": (softmax(meaning * 12 + np.log(likely + 1e-3), axis=1) * np.clip(0.8 - reading.common, 0, None)[:, None] * (1 - naming)).max(axis=0),
        "strict": strict.max(axis=0),
        "log_strict": np.log(strict.max(axis=0) + 0.01),
        "loose": loose.max(axis=0),
        "phrase": search.by_column(alignment.phrase),
        "whole": search.by_column(alignment.whole),
        "share": share.max(axis=0),
        "share_unnamed": (share * (1 - naming)).max(axis=0),
        "meaning": meaning.max(axis=0),
        "behind_other_column": np.minimum(meaning - rival - reading.common[:, None] / 4, 0).max(0),
        "value": valued,
        "key": search.is_key,
        "id": ids,
        "title": titles,
        "title_of_named": titles * named,
        "title_if_which": titles * max(cue["which"], cue["who"]),
        "title_if_counting": titles * cue["how many"],
        "id_if_most": ids * max(cue["most"], cue["fewest"], cue["each"]),
        "id_if_negation": ids * max(cue["not"], cue["without"], cue["never"]),
        "numeric": numeric,
        "numeric_if_number": numeric * any(word.text[0].isdigit() for word in reading.words),
        "numeric_if_degree": numeric * max(cue[word] for word in _DEGREE),
        "date_if_time": dated * max(cue[word] for word in _TIME),
        "date": dated,
        "width": np.log(np.bincount(owners)[owners]),
        "long": np.log(reading.weights.sum() / 10),
    }


def question_features(search: Search) -> dict[str, float]:
    reading = search.reading
    numbers = sum(w for word, w in zip(reading.words, reading.weights, strict=True) if word.text[0].isdigit())
    named = search.table_chances[:, None] * search.covers["column"]
    valued = search.table_chances[:, None] * search.covers["value"]
    # The words that name the schema are masked, so that "ages" does not suggest "oldest".
    naming = search.alignment.chances.max(axis=1) * (search.alignment.closeness.max(axis=1) > reading.common)
    mask = 1 - 0.6 * np.maximum(naming, search.covers["value"].max(axis=0))[:, None]
    features = {
        anchor + form: near
        for form, anchors, nearness in (
            ("", ANCHORS, (reading.plain_anchors * mask).max(axis=0) ** 2),
            (" (in context)", ANCHORS, (reading.own_anchors * mask).max(axis=0)),
            (" (pair)", OPERATIONS, (reading.pair_anchors * mask).max(axis=0)),
        )
        for anchor, near in zip(anchors, nearness.tolist(), strict=False)
    }
    return features | {
        "#number": min(numbers, 1),
        "#numbers": min(numbers, 3) / 2,
        "#quoted": any(word.quoted for word in reading.words),
        "#capital": any(word.capital for word in reading.words),
        "#value": valued.max(),
        "#values": valued.max(axis=0).sum(),
        "#columns": named.max(axis=0).sum(),
        "#tables": search.table_chances.sum() - 1,
        "#words": np.log(reading.weights.sum() / 10),
    }


def topic_features(search: Search) -> dict[str, float]:
    """Signs that the question is about this database at all."""
    reading, covers = search.reading, search.covers
    cover = covers["any_part"].max(axis=0) / reading.weights
    content = np.clip(0.75 - reading.common, 0, None) * reading.weights + 1e-6
    outlines = search.terms.outlines[search.positions] @ reading.sentence
    return {
        "name": covers["name_part"].max(),
        "column": covers["column"].max(),
        "value": covers["value"].max(),
        "covered": cover @ content / content.sum(),
        "total": np.log(covers["any"].max(axis=0).sum() + 0.1),
        "outline": outlines.max(),
        "meaning": search.alignment.meaning.max(axis=1) @ content / content.sum(),
        "tables": np.log(len(search.tables)),
    }
