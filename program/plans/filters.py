"""Pieces that choose rows: by a stored value, a flag, a named filter or an absence."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sorgu.plans.fields import NUMERIC, Role, yes_and_no
from sorgu.plans.mentions import WELL_NAMED, Mention
from sorgu.plans.plan import Filter, Related, Test, Waiver
from sorgu.plans.reading import ENDS_OF_A_WAY, Piece, Reading
from sorgu.plans.sentence import NOWHERE, Sentence, Span, distance

_BESIDE = 2
_ALIKE = 0.1
_PATTERNS = {"contains": "%{}%", "starts": "{}%", "ends": "%{}"}
_TEXTS = (Role.LABEL, Role.TEXT, Role.CATEGORY, Role.KEY)


def filter_pieces(reading: Reading) -> Iterator[Piece]:
    yield from _values(reading)
    yield from _quotations(reading)
    yield from _states(reading)
    yield from _waivers(reading)
    yield from _related(reading)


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
    for cue in ("except", "include"):
        traits[f"before {cue}"] = float(bool(sentence.after(mention.words, cue, within=3)))
    next_word = sentence.governing(mention.words, "except") | sentence.after(
        mention.words, "include"
    )
    if (
        not next_word
        or sentence.tokens[min(next_word)].clause != sentence.tokens[max(mention.words)].clause
    ):
        yield reading.piece(stated, kind, mention, explains=explains, traits=traits, choice=choice)
    negation = sentence.negation(mention.words)
    clause = sentence.tokens[max(mention.words)].clause
    if mention.negated and not negation <= sentence.all_of("except", "not"):
        return  # the last word of "silinmemiş hesaplara fatura kesilmemiş" undoes no other
    if negation and sentence.tokens[min(negation)].clause == clause:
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
    """Nothing is to be left out in "iptaller dahil" or "iadeleri düşmeden"."""
    sentence = reading.sentence
    for mention in reading.mentions:
        included = sentence.governing(mention.words, "include", within=3)
        if mention.field and not mention.values and mention.field.role in NUMERIC | {Role.METRIC}:
            included = included or sentence.after(mention.words, "rather")
            left_out = sentence.negation(mention.words)  # "bahşişi katma"
            if left_out and not included and distance(left_out, mention.words) <= _BESIDE:
                yield reading.piece(Waiver(None), "left out", mention, explains=left_out)
        if included and mention.fit >= reading.best_fit[min(mention.head)] - _ALIKE:
            yield reading.piece(Waiver(mention.field), "waiver", mention, explains=included)


def _of_negation(reading: Reading, span: Span, negation: Span) -> dict[str, float]:
    tokens, position = reading.sentence.tokens, min(negation)
    return {
        f"negation/{reading.placement(negation, span)}": 1.0,
        "negation/other clause": float(tokens[position].clause != tokens[max(span)].clause),
        "negation/names something": reading.best_fit[position],
        "negation/unknown verb": float(not tokens[position].known),
        "negation/except": float("except" in tokens[position].cues),
        "negation/ends its clause": float(
            all(token.clause != tokens[position].clause for token in tokens[position + 1 :])
        ),
    }


def _values(reading: Reading) -> Iterator[Piece]:
    for mention in reading.of_values:
        assert mention.field
        traits = {"several": float(len(mention.values) > 1), "proper": float(mention.proper)}
        traits["quoted"] = float(any(mention.head <= span for _, span in reading.sentence.quotes))
        traits["words"] = min(len(mention.words), 3) - 1
        traits["common word"] = float(_is_common(reading, mention.words))
        case = reading.sentence.tokens[max(mention.words)].case
        for end in mention.field.concepts & ENDS_OF_A_WAY.keys():
            traits["the right end"] = float(ENDS_OF_A_WAY[end] == case)
            traits["the wrong end"] = float(ENDS_OF_A_WAY[end] != case and case in ("from", "to"))
        traits["a status"] = float("#status" in mention.field.concepts)
        traits["part of a name"] = float(
            mention.field.role == Role.LABEL and mention.fit < WELL_NAMED
        )
        traits["may be missing"] = float(mention.field.has_nulls)
        rivals = [m for m in reading.of_values if m.words == mention.words and m.fit >= mention.fit]
        if len({rival.table for rival in rivals}) > 1 and "#status" not in mention.field.concepts:
            sizes = {m.table: reading.schema.catalog[m.table].row_count or 0 for m in rivals}
            traits["in the smallest table"] = float(sizes[mention.table] == min(sizes.values()))
        explains = _joining_word(reading, mention)
        within = reading.said(mention.field)  # "İzmir deposu" is no receiving warehouse
        traits["column within"] = within.fit if within and within.words < mention.words else 0.0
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
    quoted = NOWHERE.union(*(span for _, span in sentence.quotes))
    for text, span in [*sentence.quotes, *_names_and_codes(sentence, quoted)]:
        traits = {"quoted": span <= quoted}
        for mention in reading.fields(_TEXTS):
            if not span or not mention.field or not mention.head.isdisjoint(span):
                continue
            is_stored = reading.best_fit[min(span)] >= WELL_NAMED
            if distance(mention.words, span) <= _BESIDE and not is_stored:
                part = Filter(mention.field, Test.IN, (text,))
                yield reading.piece(
                    part, "unstored", mention, cue=span, traits=traits | {"whole": True}
                )
            for name, pattern in _PATTERNS.items():
                if sentence.beside(span, name, within=3):
                    part = Filter(mention.field, Test.LIKE, (pattern.format(text),))
                    words, more = sentence.all_of("contains", name), traits | {name: True}
                    yield reading.piece(
                        part, "like", mention, cue=span, explains=words, traits=more
                    )


def _names_and_codes(sentence: Sentence, quoted: Span) -> Iterator[tuple[str, Span]]:
    for position, token in enumerate(sentence.tokens):
        text, span = token.word.text, frozenset([position])
        is_code = not text.isalpha() and not text[0].isdigit()
        is_letter = len(text) == 1 and sentence.after(span, "contains")
        if (token.proper or is_code or is_letter) and position not in quoted and not text.isdigit():
            yield text, span


def _states(reading: Reading) -> Iterator[Piece]:
    """A field named alone: "aktif" for a flag, "silinmiş" for a date, "indirimli" for a number."""
    sentence = reading.sentence
    for mention in reading.of_fields:
        field = mention.field
        assert field
        if field.role == Role.CONDITION:
            choice = f"term {min(mention.head)}" if field.is_term else ""
            kind = "term" if field.is_term else "timing"
            yield from _either_way(reading, Filter(field, Test.HOLDS), kind, mention, choice=choice)
        if not field.column:
            continue
        answers = yes_and_no(field.column)
        if field.role == Role.FLAG and answers:
            off = sentence.after(mention.words, "off")  # "otomatik yenilemesi kapalı"
            part = Filter(field, Test.IN, answers[:1], negated=bool(off))
            yield from _either_way(reading, part, "flag", mention, off)
        elif field.role in NUMERIC and field.column.profile.low == 0:
            yield from _either_way(reading, Filter(field, Test.ABOVE, (0,)), "positive", mention)
        below = sentence.beside(mention.words, "minus", within=_BESIDE)
        if field.role in NUMERIC and below:
            yield reading.piece(Filter(field, Test.BELOW, (0,)), "below zero", mention, cue=below)
        blank = sentence.after(mention.words, "blank", within=_BESIDE)
        if field.column.profile.has_nulls or blank:
            cue = blank or sentence.after(mention.words, "filled", within=_BESIDE)
            part = Filter(field, Test.FILLED, negated=bool(blank))
            yield from _either_way(
                reading, part, "filled", mention, cue, {"cued": float(bool(cue))}
            )


def _related(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    negatives = [frozenset([n]) for n, token in enumerate(sentence.tokens) if token.negative]
    never = sentence.all_of("never")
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
            more = traits | {"names something": 0.0} if negative <= mention.words else traits
            yield reading.piece(part, "absent", mention, cue=negative, explains=never, traits=more)
        for table in dict.fromkeys(children):
            if not reading.said(table):
                part = Related(table, absent=True)
                yield reading.piece(
                    part, "absent unsaid", cue=negative, explains=never, traits=traits
                )
