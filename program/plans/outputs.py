"""Pieces that say what the result shows, and how its figures are combined."""

from collections import Counter
from collections.abc import Iterator

from sorgu.plans.fields import Role, concepts_of
from sorgu.plans.lexicon import lexicon
from sorgu.plans.mentions import WELL_NAMED, Mention
from sorgu.plans.plan import OF_TWO, Arithmetic, Entity, Option, Show
from sorgu.plans.reading import Piece, Reading
from sorgu.plans.sentence import Span

_SHOWN = set(Role) - {Role.METRIC, Role.CONDITION}
_PLACES = {"#city", "#location", "#country", "#address"}
_PARTIES = {"#customer", "#supplier", "#company", "#member", "#student", "#patient"}
_PARTIES |= {"#employee", "#sales_rep", "#user", "#person"}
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
    if "by" in sentence.cues_at(max(mention.words)):  # the second word of "şube şube"
        return frozenset([max(mention.words) - 1, max(mention.words)])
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
    return reading.names_a_table(position)


def _asked_for(reading: Reading) -> Iterator[Piece]:
    """Who and where."""
    schema, sentence = reading.schema, reading.sentence
    for table in reading.tables:
        traits = {"table said": reading.fit(table)}
        for cue in sentence.cues("who"):
            is_the_subject = sentence.tokens[max(cue)].case not in ("to", "from", "of", "with")
            if is_the_subject and _ends_a_subject(reading, min(cue) - 1):
                continue
            is_named = bool(schema.with_role(table, Role.LABEL))
            more = traits | {"has a name": is_named, "person": len(schema.label(table)) > 1}
            more["full name"] = "#full_name" in schema.label(table)[0].concepts
            case = sentence.tokens[max(cue)].case
            concepts = concepts_of(schema.catalog[table])
            akin = {near for concept in concepts for near in lexicon().near.get(concept, ())}
            for party in concepts & _PARTIES or akin & _PARTIES or ["no party"]:
                more |= {party: 1, f"{party} {case}": 1}
            yield reading.piece(Entity(table), "who", cue=cue, traits=more)
        for cue in sentence.cues("where"):
            for field in schema.columns[table]:
                if field.concepts & _PLACES:
                    yield reading.piece(Show(field), "where", cue=cue, traits=traits)


def _names_two(reading: Reading) -> bool:
    """Whether there are two periods, or two values of one field, to compare."""
    fields = Counter(mention.field for mention in reading.of_values)
    has_two_values = max(fields.values(), default=0) > 1
    return reading.follows_another or len(reading.sentence.periods) > 1 or has_two_values


def _options(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    change = sentence.all_of("change", "versus", "more", "less")
    has_two = _names_two(reading)
    for name, parts in _OF_CUES.items():
        for cue in sentence.cues(name):
            same = sentence.all_of(name)
            if name in ("percent", "share"):
                same = sentence.all_of("percent", "share")
            for part in parts:
                if part == Arithmetic.SHARE and sentence.cues("percent"):
                    continue
                if part in OF_TWO and not has_two:
                    continue
                explains = same | change if part == Arithmetic.GROWTH else same
                traits = reading.surroundings(cue) | {"names a column": reading.best_fit[min(cue)]}
                yield reading.piece(part, str(part), cue=cue, explains=explains, traits=traits)
    for cue in sentence.cues("under"):
        who = sentence.before(cue, "who")
        if who and sentence.tokens[max(who)].ending:  # "kime bağlı"
            yield reading.piece(Option.OVER, "over", cue=cue, explains=who)
        else:
            yield reading.piece(Option.UNDER, "under", cue=cue)
    for mention in reading.fields([Role.REFERENCE]):
        key = reading.schema.key_to_itself(mention.table)
        if key and mention.field and key.columns == (mention.field.name,):
            yield reading.piece(Option.OVER, "over", mention, explains=sentence.all_of("who"))
    for cue in sentence.cues("more", "less"):  # "kaç adet fazla", "2024'ün altında kalan"
        if len(sentence.periods) > 1 and not sentence.before(cue, "most"):
            trend = Arithmetic.FELL if "less" in sentence.cues_at(min(cue)) else Arithmetic.ROSE
            yield reading.piece(trend, "rose or fell", cue=cue)
        if has_two and sentence.before(cue, "count", "much", within=3):
            traits = {"short of": float("less" in sentence.cues_at(min(cue)))}
            yield reading.piece(Arithmetic.DIFFERENCE, "difference", cue=cue, traits=traits)
    yield reading.piece(Option.DISTINCT, "distinct implied", choice="distinct")
