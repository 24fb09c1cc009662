"""What a question asks for, apart from its subject."""

import re

import numpy as np

from sorgu.retrievers.language.detect import language
from sorgu.retrievers.linker.anchors import ANCHORS, BACK_REFERENCES, NUMERALS, OPERATIONS, WRITES
from sorgu.retrievers.linker.reading import Reader
from sorgu.retrievers.linker.search import Search

_VERB_LAST = {"tr", "az", "ja", "ko", "hi", "fa"}
# "Deleted orders", "add up" and "change in price" only read.
_ENGLISH_COMMAND = re.compile(rf"(?i)({'|'.join(WRITES)})\b(?! up\b| in\b)")


def _nearness(search: Search, reader: Reader, words: list[str]) -> np.ndarray:
    return search.reading.plain @ reader.embed(words).T


def _rival(search: Search) -> np.ndarray:
    """How well the schema or a stored value already explains each word."""
    return np.maximum(
        np.max(search.alignment.features["plain"], axis=1), search.covers["value"].max(0)
    )


def numerals(search: Search, reader: Reader) -> dict[int, int]:
    """The small numbers spelt out in words, by the word's position."""
    near = _nearness(search, reader, NUMERALS)
    return {
        at: int(row.argmax()) + 1
        for at, (row, word) in enumerate(zip(near, search.reading.words, strict=True))
        if row.max() > 0.7 and word.text.isalpha()
    }


def asks_for_write(search: Search, reader: Reader, question: str) -> bool:
    """Whether the verb of a command, which comes first or last in most languages, is a write."""
    reading, code = search.reading, language(question)
    if "?" in question or (code == "en" and not _ENGLISH_COMMAND.match(question)):
        return False
    vectors = reader.embed(WRITES).T
    near = np.maximum(reading.plain @ vectors, reading.in_context @ vectors).max(axis=1)
    near[0] = max(near[0], (reading.with_next[0] @ vectors).max())
    last = int(np.sum(reading.weights == reading.weights[0])) - 1
    # "Show the deleted ones" has a reading verb, and so is no write.
    reads = reading.anchors[:, [ANCHORS.index(verb) for verb in ("list", "show", "find")]].max()
    # Taken in context, since by itself a short word is near every name in its own language.
    named = np.max(search.alignment.features["in_context"], axis=1)
    rival = np.max([named, search.covers["value"].max(axis=0), reading.common], axis=0)
    writes = (near > 0.5) & (near > rival + 0.15) & (near > reads)
    return bool(writes[last] or (writes[0] and code not in _VERB_LAST))


def asks_about_schema(search: Search, reader: Reader) -> bool:
    near = _nearness(search, reader, ["tables"])[:, 0]
    others = search.covers["any"].max(axis=0)[near < 0.7]
    return bool(((near >= 0.7) & (near > _rival(search))).any() and others.max(initial=0) < 0.4)


def stands_alone(search: Search, reader: Reader) -> bool:
    refers_back = _nearness(search, reader, BACK_REFERENCES).max(axis=1) > 0.85
    return bool(search.covers["name_part"].max() > 0.35 and not refers_back[:3].any())


def gloss(search: Search, spelt: dict[int, int]) -> str:
    """The question word by word: stored values, schema terms, then common English words."""
    reading, alignment = search.reading, search.alignment
    meanings: dict[int, str] = {}
    owners = [search.columns[place][0] for *_, place in search.cells]
    chances = search.value_chances * search.table_chances[owners]
    for at in np.argsort(-chances)[: np.sum(chances > 0.25)]:
        (*_, value), match, _ = search.cells[at]
        if meanings.keys().isdisjoint(span := range(match.first, match.last + 1)):
            meanings |= dict.fromkeys(span, value if value.isdigit() else f"'{value}'")
    terms = alignment.chances * alignment.by_term(search.table_chances) ** 0.1
    operations = reading.own_anchors[:, : len(OPERATIONS)]
    for at, word in enumerate(reading.words):
        if at in meanings or reading.weights[at] != reading.weights[0]:
            continue
        term = terms[at].argmax()
        chance, near = terms[at, term], alignment.closeness[at, term]
        # A sentence's subject seeps into its other words, so a weak match must be the term's best.
        named = near > 0.45 or (near > 0.22 and terms[:, term].argmax() == at)
        named &= alignment.spellings[term] != "id" or near > 0.55
        if word.text[0].isdigit() or word.quoted or (word.capital and chance < 0.6):
            meanings[at] = word.text
        elif spelt.get(at, 1) > 1:
            meanings[at] = str(spelt[at])
        elif named and chance > 0.4:
            meanings[at] = alignment.spellings[term]
        elif operations[at].max() > 0.27 or reading.common[at] > 0.55:
            meanings[at] = ANCHORS[(reading.anchors[at] + reading.own_anchors[at]).argmax()]
        elif named and chance > 0.18:
            meanings[at] = alignment.spellings[term]
    said = [meanings[at] for at in sorted(meanings) if meanings[at]]
    return " ".join(word for word, last in zip(said, ["", *said], strict=False) if word != last)
