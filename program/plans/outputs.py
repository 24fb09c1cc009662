"""Pieces that say what the result shows, and how its figures are combined."""

from collections.abc import Iterator

from sorgu.plans.fields import Role
from sorgu.plans.mentions import WELL_NAMED, Mention
from sorgu.plans.plan import Arithmetic, Entity, Option, Show
from sorgu.plans.reading import Piece, Reading
from sorgu.plans.sentence import Span

_SHOWN = set(Role) - {Role.METRIC, Role.CONDITION}
_PLACES = {"#city", "#location", "#country", "#address"}
_OF_CUES: dict[str, list[Arithmetic | Option]] = {
    "percent": [Arithmetic.PERCENT, Arithmetic.GROWTH],
    "share": [Arithmetic.SHARE, Arithmetic.GROWTH],
    "change": [Arithmetic.DIFFERENCE],
    "rose": [Arithmetic.ROSE],
    "fell": [Arithmetic.FELL],
    "times": [Arithmetic.RATIO],
    "running": [Arithmetic.RUNNING],
    "distinct": [Option.DISTINCT],
    "or": [Option.EITHER],
    "both": [Option.BOTH],
    "everything": [Option.EVERY_COLUMN],
}


def output_pieces(reading: Reading) -> Iterator[Piece]:
    yield from _columns(reading)
    yield from _names(reading)
    yield from _asked_for(reading)
    yield from _options(reading)


def _grouping_words(reading: Reading, mention: Mention) -> Span:
    sentence = reading.sentence
    if sentence.english:
        return sentence.before(mention.words, "each", "by", "which", "distinct", within=2)
    leading = sentence.before(mention.words, "each", "which", "distinct")
    return leading | sentence.after(mention.words, "by", "per", within=2)


def _of_grouping(reading: Reading, words: Span) -> dict[str, float]:
    cues = {cue for position in words for cue in reading.sentence.cues_at(position)}
    return {"grouping word": float(bool(words))} | {f"grouped by {cue}": 1.0 for cue in cues}


def _is_half_a_name(reading: Reading, mention: Mention) -> bool:
    """Whoever asks for "isimler" wants the surnames too, which the whole label has."""
    label = reading.schema.label(mention.table)
    if len(label) < 2 or mention.field is not label[0] or len(mention.head) > 1:
        return False
    return reading.fit(label[1]) < WELL_NAMED


def _columns(reading: Reading) -> Iterator[Piece]:
    for mention in reading.fields(_SHOWN):
        assert mention.field
        words = _grouping_words(reading, mention)
        traits = _of_grouping(reading, words)
        if _is_half_a_name(reading, mention):
            continue
        if mention.field.role in (Role.KEY, Role.REFERENCE) and not mention.field.texts:
            said = {s.key for s in reading.sentence.senses if s.positions <= mention.words}
            traits["id unsaid"] = not said & {"#id", "#code"}
            traits["has a better number"] = bool(reading.schema.document_number(mention.table))
        yield reading.piece(Show(mention.field), "show", mention, explains=words, traits=traits)
    for mention in reading.of_tables:
        words = _grouping_words(reading, mention)
        traits = _of_grouping(reading, words)
        traits["has a name"] = float(bool(reading.schema.with_role(mention.table, Role.LABEL)))
        yield reading.piece(Entity(mention.table), "entity", mention, explains=words, traits=traits)
        hidden = Entity(mention.table, shown=False)
        yield reading.piece(hidden, "subject", mention, explains=words, traits=traits)


def _names(reading: Reading) -> Iterator[Piece]:
    """A name is both of a person's, and whatever a table with no such column is known by."""
    for sense in reading.sentence.senses:
        if sense.key in ("#name", "#full_name"):
            for table in reading.tables:
                label = reading.schema.label(table)
                if len(label) > 1 or not any(map(reading.said, label)):
                    traits = {sense.key: 1.0, "two names": float(len(label) > 1)}
                    traits |= reading.of_neighbours(table, sense.positions)
                    yield reading.piece(
                        Entity(table),
                        "named",
                        reading.said(table),
                        cue=sense.positions,
                        traits=traits,
                    )


def _ends_a_subject(reading: Reading, position: int) -> bool:
    """In "en iyi müşterimiz kim?" the noun has already said who is asked for."""
    if position < 0 or reading.sentence.tokens[position].case not in ("bare", "its"):
        return False
    return any(position in m.words and m.fit >= WELL_NAMED for m in reading.of_tables)


def _asked_for(reading: Reading) -> Iterator[Piece]:
    """Who and where."""
    schema, sentence = reading.schema, reading.sentence
    for table in reading.tables:
        traits = {"table said": reading.fit(table)}
        for cue in sentence.cues("who"):
            if _ends_a_subject(reading, min(cue) - 1):
                continue
            is_named = bool(schema.with_role(table, Role.LABEL))
            more = traits | {"has a name": is_named, "person": len(schema.label(table)) > 1}
            yield reading.piece(Entity(table), "who", cue=cue, traits=more)
        for cue in sentence.cues("where"):
            for field in schema.columns[table]:
                if field.concepts & _PLACES:
                    yield reading.piece(Show(field), "where", cue=cue, traits=traits)


def _options(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    change = sentence.all_of("change", "versus", "more", "less")
    for name, parts in _OF_CUES.items():
        for cue in sentence.cues(name):
            same = sentence.all_of(name)
            if name in ("percent", "share"):
                same = sentence.all_of("percent", "share")
            for part in parts:
                if part == Arithmetic.SHARE and sentence.cues("percent"):
                    continue
                explains = same | change if part == Arithmetic.GROWTH else same
                traits = reading.surroundings(cue) | {"names a column": reading.best_fit[min(cue)]}
                yield reading.piece(part, str(part), cue=cue, explains=explains, traits=traits)
    for cue in sentence.cues("under"):
        yield reading.piece(Option.UNDER, "under", cue=cue)
    for cue in sentence.cues("more", "less"):  # "kaç adet fazla"
        if sentence.before(cue, "count", "much", within=2):
            yield reading.piece(Arithmetic.DIFFERENCE, "difference", cue=cue)
    yield reading.piece(Option.DISTINCT, "distinct implied", choice="distinct")
