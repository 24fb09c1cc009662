"""What a question asks for, apart from its subject."""

import numpy as np

from sorgu.retrievers.language import commands
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.linker import thresholds
from sorgu.retrievers.linker.anchors import ANCHORS, BACK_REFERENCES, NUMERALS, OPERATIONS, WRITES
from sorgu.retrievers.linker.search import Search

_VERB_LAST = {"az", "ja", "ko", "hi", "fa"}


def numerals(search: Search) -> dict[int, int]:
    """The small numbers spelt out in words, by the word's position."""
    near, words = _nearness(search, NUMERALS), search.reading.words
    return {
        position: int(row.argmax()) + 1
        for position, row in enumerate(near)
        if row.max() > thresholds.NUMERAL_NEARNESS and words[position].text.isalpha()
    }


def asks_for_write(search: Search, question: str) -> bool:
    """Turkish and English go by rule. Elsewhere a command's verb comes first or last."""
    reading, code = search.reading, language(question)
    if code in ("tr", "en"):
        return commands.asks_for_write(question)
    if "?" in question:
        return False
    vectors = search.source.reader.embed(WRITES).T
    near = np.maximum(reading.plain @ vectors, reading.in_context @ vectors).max(axis=1)
    near[0] = max(near[0], (reading.with_next[0] @ vectors).max())
    # Taken in its sentence, since by itself a short word is near every name in its own language.
    named = np.max(search.alignment.features["in_context"], axis=1)
    rival = np.max([named, search.covers["value"].max(axis=0), reading.common], axis=0)
    writes = (near > thresholds.WRITE_NEARNESS) & (near > rival + thresholds.WRITE_MARGIN)
    writes &= near > reading.cue("list", "show", "find")  # "show the deleted ones" only reads
    return bool(writes[reading.asked - 1] or (writes[0] and code not in _VERB_LAST))


def asks_about_schema(search: Search) -> bool:
    """Whether a word means "tables", and no other word is about the data."""
    near = _nearness(search, ["tables"])[:, 0]
    is_near = near >= thresholds.TABLES_NEARNESS
    named = np.max(search.alignment.features["plain"], axis=1)
    rival = np.maximum(named, search.covers["value"].max(axis=0))
    other_subject = search.covers["any"].max(axis=0)[~is_near].max(initial=0)
    return bool((is_near & (near > rival)).any() and other_subject < thresholds.OTHER_SUBJECT)


def stands_alone(search: Search) -> bool:
    opening = _nearness(search, BACK_REFERENCES)[: thresholds.BACK_REFERENCE_WORDS]
    refers_back = opening.max() > thresholds.BACK_REFERENCE_NEARNESS
    return bool(search.covers["name_part"].max() > thresholds.OWN_SUBJECT and not refers_back)


def gloss(search: Search, spelt: dict[int, int]) -> str:
    """The question word by word: stored values, the schema's words, then common English ones."""
    meanings = _glossed_values(search)
    of_likely_tables = search.alignment.by_entry(search.table_chances)
    entries = search.alignment.chances * of_likely_tables**thresholds.GLOSS_TABLE_ROOT
    for position in range(search.reading.asked):
        if position not in meanings:
            meanings[position] = _glossed_word(search, position, entries, spelt.get(position, 1))
    said = [meanings[position] for position in sorted(meanings) if meanings[position]]
    return " ".join(word for word, last in zip(said, ["", *said], strict=False) if word != last)


def _glossed_values(search: Search) -> dict[int, str]:
    meanings: dict[int, str] = {}
    chances = search.cell_chances * search.table_chances[[cell.table for cell in search.cells]]
    for place in np.argsort(-chances)[: np.sum(chances > thresholds.GLOSS_VALUE)]:
        (_, _, value), match, _, _ = search.cells[place]
        positions = range(match.first, match.last + 1)
        if meanings.keys().isdisjoint(positions):
            meanings |= dict.fromkeys(positions, value if value.isdigit() else f"'{value}'")
    return meanings


def _glossed_word(search: Search, position: int, entries: np.ndarray, number: int) -> str:
    reading, alignment = search.reading, search.alignment
    word, entry = reading.words[position], entries[position].argmax()
    chance, near = entries[position, entry], alignment.closeness[position, entry]
    spelling = alignment.spellings[entry]
    # A sentence's subject seeps into its other words, so a weak match must be the entry's best.
    is_best = entries[:, entry].argmax() == position
    is_named = near > (thresholds.GLOSS_NEAR_IF_BEST if is_best else thresholds.GLOSS_NEAR)
    if spelling == "id":
        is_named = near > thresholds.GLOSS_NEAR_ID
    if word.text[0].isdigit() or word.quoted or (word.capital and chance < thresholds.GLOSS_NAME):
        return word.text
    if number > 1:
        return str(number)
    if is_named and chance > thresholds.GLOSS_SURE_ENTRY:
        return spelling
    anchors = reading.anchors_in_context[position]
    is_operation = anchors[: len(OPERATIONS)].max() > thresholds.GLOSS_OPERATION
    if is_operation or reading.common[position] > thresholds.GLOSS_ANCHOR:
        return ANCHORS[(reading.anchors[position] + anchors).argmax()]
    return spelling if is_named and chance > thresholds.GLOSS_WEAK_ENTRY else ""


def _nearness(search: Search, words: list[str]) -> np.ndarray:
    return search.reading.plain @ search.source.reader.embed(words).T
