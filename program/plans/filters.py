"""Pieces that choose rows: by a stored value, a flag, a named filter, a period or an absence."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sorgu.plans.fields import NUMERIC, TIMES, Field, Role, yes_and_no
from sorgu.plans.mentions import WELL_NAMED, Mention
from sorgu.plans.names import read_name
from sorgu.plans.plan import Filter, Related, Test, Waiver
from sorgu.plans.reading import Piece, Reading
from sorgu.plans.schema import Schema
from sorgu.plans.sentence import NOWHERE, Span, distance

_BESIDE = 2
_DATE_NAMED = 0.45
_TEXTS = (Role.LABEL, Role.TEXT, Role.CATEGORY, Role.KEY)
_ENDINGS = {"#quit", "#end", "#deleted", "#cancelled"}
_VOID = ("#cancelled", "#failed", "#draft")
_TELLING_DATES = {"#birth", "#created", "#start", "#end", "#due", "#updated", "#hire", "#paid"}


def filter_pieces(reading: Reading) -> Iterator[Piece]:
    yield from _values(reading)
    yield from _quotations(reading)
    yield from _states(reading)
    yield from _waivers(reading)
    yield from _periods(reading)
    yield from _related(reading)
    yield from _void_rows(reading)


def _either_way(
    reading: Reading,
    part: Filter,
    kind: str,
    mention: Mention,
    explains: Span = NOWHERE,
    traits: Mapping[str, float] | None = None,
    choice: str = "",
) -> Iterator[Piece]:
    """The filter as it stands, and negated by a word nearby."""
    sentence, traits = reading.sentence, dict(traits or {})
    stated = replace(part, negated=part.negated != mention.negated)
    if mention.negated:
        traits["negative itself"] = 1.0
    yield reading.piece(stated, kind, mention, explains=explains, traits=traits, choice=choice)
    negation = sentence.negation(mention.words)
    if (
        negation
        and not sentence.tokens[min(negation)].clause > sentence.tokens[max(mention.words)].clause
    ):
        piece = reading.piece(
            replace(stated, negated=not stated.negated),
            kind,
            mention,
            explains=explains | negation,
            traits=traits | {"negated": 1.0},
            choice=choice,
        )
        yield replace(
            piece, features=piece.features | _of_negation(reading, mention.words, negation)
        )


def _waivers(reading: Reading) -> Iterator[Piece]:
    """ "İptaller dahil" and "iadeleri düşmeden" ask for nothing to be left out."""
    sentence = reading.sentence
    for mention in reading.mentions:
        included = sentence.after(mention.words, "include", within=3)
        if sentence.english:
            included = sentence.before(mention.words, "include", within=2)
        if mention.field and not mention.values and mention.field.role in NUMERIC | {Role.METRIC}:
            included = included or sentence.after(mention.words, "rather")
        if included and mention.fit >= reading.best_fit[min(mention.head)] - 0.1:
            yield reading.piece(Waiver(mention.field), "waiver", mention, explains=included)


def _of_negation(reading: Reading, span: Span, negation: Span) -> dict[str, float]:
    tokens, position = reading.sentence.tokens, min(negation)
    return {
        f"negation/{reading.placement(negation, span)}": 1.0,
        "negation/other clause": float(tokens[position].clause != tokens[max(span)].clause),
        "negation/names something": reading.best_fit[position],
        "negation/unknown verb": float(not tokens[position].known),
    }


def _values(reading: Reading) -> Iterator[Piece]:
    for mention in reading.of_values:
        assert mention.field
        traits = {"several": float(len(mention.values) > 1), "proper": float(mention.proper)}
        traits["quoted"] = float(any(mention.head <= span for _, span in reading.sentence.quotes))
        traits["words"] = min(len(mention.words), 3) - 1
        traits["common word"] = float(_is_common(reading, mention.words))
        rivals = [m for m in reading.of_values if m.words == mention.words and m.fit >= mention.fit]
        if len({rival.table for rival in rivals}) > 1 and "#status" not in mention.field.concepts:
            sizes = {m.table: reading.schema.catalog[m.table].row_count or 0 for m in rivals}
            traits["in the smallest table"] = float(sizes[mention.table] == min(sizes.values()))
        explains = _joining_word(reading, mention)
        column = reading.said(mention.field, mention.words)
        if column:
            traits["column said"] = column.fit
            if distance(column.words, mention.words) <= _BESIDE:
                traits["column beside"], explains = column.fit, explains | column.words
        part = Filter(mention.field, Test.IN, mention.values)
        whole = replace(mention, head=mention.words) if mention.proper else mention
        yield from _either_way(reading, part, "value", whole, explains, traits)


def _joining_word(reading: Reading, mention: Mention) -> Span:
    """The "veya" between two values of one column."""
    joining = reading.sentence.after(mention.words, "or")
    others = (m for m in reading.of_values if m.field is mention.field)
    return joining if joining and any(min(m.words) == max(joining) + 1 for m in others) else NOWHERE


def _is_common(reading: Reading, span: Span) -> bool:
    others = (m for m in reading.of_tables + reading.of_fields if not m.guessed)
    cued = all(reading.sentence.tokens[position].cues for position in span)
    return cued or any(span <= mention.words for mention in others)


def _quotations(reading: Reading) -> Iterator[Piece]:
    """Text that is sought within a column, or that the column may not hold at all."""
    sentence = reading.sentence
    texts = list(sentence.quotes)
    quoted = NOWHERE.union(*(span for _, span in texts))
    for position, token in enumerate(sentence.tokens):
        is_code = not token.word.folded.isalpha() and not token.word.folded[0].isdigit()
        is_letter = len(token.word.text) == 1 and sentence.after(frozenset([position]), "contains")
        if (
            (token.proper or is_code or is_letter)
            and position not in quoted
            and not token.word.text.isdigit()
        ):
            texts.append((token.word.text, frozenset([position])))
    for text, span in texts:
        patterns = {"": text}
        cues = {"": NOWHERE}
        for name, pattern in (("contains", "%{}%"), ("starts", "{}%"), ("ends", "%{}")):
            cue = sentence.after(span, name, within=3) | sentence.before(span, name, within=3)
            if cue:
                said = NOWHERE.union(*sentence.cues("contains", name))
                patterns[name], cues[name] = pattern.format(text), said
        for mention in reading.fields(_TEXTS):
            assert mention.field
            for name, pattern in patterns.items() if mention.head.isdisjoint(span) else ():
                if name or (
                    distance(mention.words, span) <= _BESIDE
                    and reading.best_fit[min(span)] < WELL_NAMED
                ):
                    part = Filter(mention.field, Test.LIKE if name else Test.IN, (pattern,))
                    traits = {"quoted": float(span <= quoted), name or "whole": 1.0}
                    kind = "like" if name else "unstored"
                    yield reading.piece(
                        part, kind, mention, cue=span, explains=cues[name], traits=traits
                    )


def _states(reading: Reading) -> Iterator[Piece]:
    """A field named alone: "aktif" for a flag, "silinmiş" for a date, "indirimli" for a number."""
    sentence = reading.sentence
    for mention in reading.of_fields:
        field = mention.field
        assert field
        if field.role == Role.CONDITION:
            choice = f"term {min(mention.head)}"
            yield from _either_way(
                reading, Filter(field, Test.HOLDS), "term", mention, choice=choice
            )
        if not field.column:
            continue
        answers = yes_and_no(field.column)
        if field.role == Role.FLAG and answers:
            yield from _either_way(reading, Filter(field, Test.IN, answers[:1]), "flag", mention)
        elif field.role in NUMERIC and field.column.profile.low == 0:
            yield from _either_way(reading, Filter(field, Test.ABOVE, (0,)), "positive", mention)
        blank = sentence.after(mention.words, "blank", within=_BESIDE)
        if field.column.profile.has_nulls or blank:
            cue = blank or sentence.after(mention.words, "filled", within=_BESIDE)
            part = Filter(field, Test.FILLED, negated=bool(blank))
            yield from _either_way(
                reading, part, "filled", mention, cue, {"cued": float(bool(cue))}
            )
    for span in sentence.cues("now"):
        for field in _dates(reading):
            if field.concepts & _ENDINGS and field.column and field.column.profile.has_nulls:
                part = Filter(field, Test.FILLED, negated=True)
                traits = {"table said": reading.fit(field.table)}
                yield reading.piece(part, "unended", cue=span, traits=traits)


def _dates(reading: Reading) -> list[Field]:
    tables = dict.fromkeys([*reading.tables, *(mention.table for mention in reading.mentions)])
    return [field for table in tables for field in reading.schema.with_role(table, *TIMES)]


def dated(reading: Reading, span: Span) -> Iterator[tuple[Field, Mention | None, dict[str, float]]]:
    """Each date that a period or a time grain may be about, the words that name it, and why."""
    naming = {field: _naming_date(reading, field, span) for field in _dates(reading)}
    named_tables = {m.table for m in naming.values() if m and m.fit >= WELL_NAMED}
    for field, mention in naming.items():
        traits = {
            "main": float(field is reading.schema.main_date(field.table)),
            "stated main": float(field.name == reading.schema.catalog[field.table].main_date),
            "table said": reading.fit(field.table),
            "has gaps": float(bool(field.column and field.column.profile.has_nulls)),
            f"role {field.role}": 1.0,
        }
        if mention:
            said = {"said": mention.fit, reading.placement(mention.words, span): mention.fit}
            yield field, mention, traits | said
        if not mention or traits["main"]:
            traits["another date said"] = float(not mention and field.table in named_tables)
            yield (
                field,
                None,
                traits | {f"unsaid {c}": 1.0 for c in field.concepts & _TELLING_DATES},
            )


def _naming_date(reading: Reading, field: Field, span: Span) -> Mention | None:
    """The mention that ties a date to `span`: "geçen ay iptal edilen", not "iptaller hariç"."""
    mention, sentence = reading.said(field, span), reading.sentence
    if not mention or mention.fit < _DATE_NAMED or mention.negated:
        return None
    if any(mention.words == table.words and table.fit > mention.fit for table in reading.of_tables):
        return None
    if sentence.after(mention.words, "except", "include", "drop", within=3):
        return None
    is_same_clause = sentence.tokens[min(mention.head)].clause == sentence.tokens[min(span)].clause
    return mention if is_same_clause or len(mention.words) > 1 else None


def _periods(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for period, span in sentence.periods:
        days = (period.start, period.end)
        whole_years = all(day is None or (day.month, day.day) == (1, 1) for day in days)
        to_date = period.end and period.end > sentence.today and period.start
        whole_years = whole_years or bool(
            to_date and period.start == sentence.today.replace(month=1, day=1)
        )
        compared = sentence.after(span, "by", "versus") | sentence.before(span, "versus")
        between = sentence.after(span, "between")
        is_baseline = bool(compared) or sentence.tokens[max(span)].case in ("from", "relative")
        for field, mention, traits in dated(reading, span):
            if field.role == Role.DATE or whole_years:
                part = Filter(field, Test.DURING, days)
                yield reading.piece(
                    part,
                    "period",
                    cue=span,
                    explains=compared | between,
                    about=mention,
                    traits=traits,
                    is_baseline=is_baseline,
                )


def _related(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    negatives = [frozenset([n]) for n, token in enumerate(sentence.tokens) if token.negative]
    never = NOWHERE.union(*sentence.cues("never"))
    for mention in reading.of_tables:
        yield reading.piece(Related(mention.table), "present", mention)
    children = [
        s.table for r in reading.roots for s in reading.schema.graph.steps[r.root] if s.to_many
    ]
    for negative in negatives:
        traits = {
            "never": float(bool(never)),
            "except": float("except" in sentence.cues_at(min(negative))),
        }
        traits["names something"] = reading.best_fit[min(negative)]
        traits["later clause"] = float(sentence.tokens[min(negative)].clause > 0)
        for mention in reading.of_tables + reading.fields([Role.AMOUNT, Role.METRIC]):
            part = Related(mention.table, absent=True)
            own = traits | {"names something": 0.0} if negative <= mention.words else traits
            yield reading.piece(part, "absent", mention, cue=negative, explains=never, traits=own)
        for table in dict.fromkeys(children):
            if not reading.said(table):
                part = Related(table, absent=True)
                yield reading.piece(
                    part, "absent unsaid", cue=negative, explains=never, traits=traits
                )


def void_values(schema: Schema, table: str) -> Iterator[tuple[Field, str, tuple[str, ...]]]:
    """Each status column with values that mean cancelled, failed or draft."""
    for field in schema.with_role(table, Role.CATEGORY):
        if field.column and "#status" in field.concepts:
            for concept in _VOID:
                void = tuple(v for v in field.column.values if concept in read_name(v).concepts)
                if void:
                    yield field, concept, void


def _void_rows(reading: Reading) -> Iterator[Piece]:
    """People who ask about payments seldom mean the failed ones, though they do not say so."""
    named = {value for mention in reading.of_values for value in mention.values}
    for table in reading.tables:
        for field, concept, void in void_values(reading.schema, table):
            if named.isdisjoint(void):
                part = Filter(field, Test.IN, void, negated=True)
                yield reading.piece(part, "void", traits={concept: 1.0}, choice="void")
