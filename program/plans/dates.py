"""Pieces about time: a period, a time grain, and "şu an" for rows that have not ended."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import get_args

from sorgu.plans.fields import TIMES, Field, Role, concepts_of
from sorgu.plans.mentions import WELL_NAMED, Mention
from sorgu.plans.orders import superlatives
from sorgu.plans.plan import Filter, Show, Test
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.sentence import Span
from sorgu.retrievers.catalog import Kind
from sorgu.retrievers.language.periods import Period
from sorgu.sql.stored_forms import Grain

_DATE_NAMED = 0.45
_ADVERB = re.compile("(?:l[iu]?k|ly)$")  # aylık, also with its vowel dropped in haste
_ENDINGS = {"#quit", "#end", "#deleted", "#cancelled"}
_TELLING = {"#birth", "#created", "#start", "#end", "#due", "#updated", "#hire", "#paid"}
_TELLING |= {"#closed", "#cancelled", "#deleted", "#shipment", "#delivery", "#approved"}


def date_pieces(reading: Reading) -> Iterator[Piece]:
    sentence = reading.sentence
    for period, span in sentence.periods:
        yield from _period(reading, period, span)
    for grain in get_args(Grain):
        for cue in sentence.cues(grain):
            yield from _grain(reading, grain, cue)
    for cue in () if sentence.cues(*get_args(Grain)) else sentence.cues("trend"):
        yield from _grain(reading, "month", cue)
    for cue in sentence.cues("when"):
        for field, mention, traits in _dated(reading, cue):
            yield reading.piece(Show(field), "when", cue=cue, about=mention, traits=traits)
    for cue in sentence.cues("now"):
        for field in _dates(reading):
            if field.concepts & _ENDINGS and field.has_nulls:
                part, said = Filter(field, Test.FILLED, negated=True), reading.fit(field.table)
                traits = {"table said": said} | dict.fromkeys(field.concepts & _ENDINGS, 1.0)
                yield reading.piece(part, "unended", cue=cue, traits=traits)


def _period(reading: Reading, period: Period, span: Span) -> Iterator[Piece]:
    sentence = reading.sentence
    compared = sentence.after(span, "by") | sentence.beside(span, "versus")
    is_baseline = bool(compared) or sentence.tokens[max(span)].case in ("from", "relative")
    for field, mention, traits in _dated(reading, span):
        if field.role == Role.DATE or _is_whole_years(period, sentence.today):
            traits = traits | _of_reach(field, period, sentence.today)
            yield reading.piece(
                Filter(field, Test.DURING, (period.start, period.end)),
                "period",
                cue=span,
                explains=compared | sentence.after(span, "between"),
                about=mention,
                traits=traits,
                is_baseline=is_baseline,
            )


def _of_reach(field: Field, period: Period, today: date) -> Features:
    """Only a deadline or a booking lies in the future, and an old date in no recent period."""
    assert field.column
    if field.column.profile.kind not in (Kind.DATE, Kind.TIMESTAMP):
        return {}
    last = str(field.column.profile.high)[: len("2026-01-01")]
    is_ahead = period.end is not None and period.end > today + timedelta(days=1)
    return {
        "after its last day": period.start is not None and str(period.start) > last,
        "both ahead" if is_ahead else "only it lies ahead": last > str(today),
    }


def _is_whole_years(period: Period, today: date) -> bool:
    """Whether a column of years can tell the period's rows. This year so far counts as whole."""
    if period.start == today.replace(month=1, day=1) and period.end and period.end > today:
        return True
    return all(day is None or (day.month, day.day) == (1, 1) for day in (period.start, period.end))


def _grain(reading: Reading, grain: Grain, cue: Span) -> Iterator[Piece]:
    sentence, around = reading.sentence, reading.surroundings(cue)
    around["adverb"] = bool(_ADVERB.search(sentence.word(max(cue))))
    by = sentence.before(cue, "each", "by", "which") | sentence.after(cue, "by", within=2)
    around["grouped by each"] = bool(sentence.before(cue, "each"))
    by |= sentence.all_of("trend")
    is_split = any([by, around["adverb"], around["plural"], sentence.cues("running")])
    is_split = is_split or "within" in sentence.cues_at(max(cue) + 1)
    if sentence.word(min(cue) - 1) in ("kac", "many") or not (is_split or superlatives(sentence)):
        return  # "kaç gün" asks for a length of time
    words = by | sentence.all_of(grain)
    for field, mention, traits in _dated(reading, cue):
        if field.role == Role.DATE or grain == "year":
            part, traits = Show(field, grain if field.role == Role.DATE else None), traits | around
            yield reading.piece(
                part, "grain", cue=cue, explains=words, about=mention, traits=traits
            )


def _dates(reading: Reading) -> list[Field]:
    tables = dict.fromkeys([*reading.tables, *(mention.table for mention in reading.mentions)])
    return [field for table in tables for field in reading.schema.with_role(table, *TIMES)]


def _dated(reading: Reading, span: Span) -> Iterator[tuple[Field, Mention | None, Features]]:
    """Each date that `span` may be about, the words that name it, and what speaks for it."""
    naming = {field: _naming(reading, field, span) for field in _dates(reading)}
    named_tables = {m.table for m in naming.values() if m and m.fit >= WELL_NAMED}
    for field, mention in naming.items():
        traits: Features = {
            "main": field is reading.schema.main_date(field.table),
            "stated main": field.name == reading.schema.catalog[field.table].main_date,
            "table said": reading.fit(field.table),
            "has gaps": field.has_nulls,
            "beside a negative": bool(reading.sentence.negation(span)),
            "bookkeeping": "bookkeeping" in field.traits or "#updated" in field.concepts,
            f"role {field.role}": 1,
            "named after its table": _is_named_after_its_table(reading, field),
        }
        if mention:
            said = {"said": mention.fit, reading.placement(mention.words, span): mention.fit}
            said["said by a verb"] = reading.sentence.tokens[max(mention.words)].is_verb
            said["said as a date"] = len(mention.words) > 1
            said["outdone"] = reading.best_fit[min(mention.head)] - mention.fit
            yield field, mention, traits | said
        if not mention or traits["main"]:
            traits["another date said"] = not mention and field.table in named_tables
            yield field, None, traits | {f"unsaid {c}": 1 for c in field.concepts & _TELLING}


def _is_named_after_its_table(reading: Reading, field: Field) -> bool:
    return bool(field.concepts & concepts_of(reading.schema.catalog[field.table]))


def _naming(reading: Reading, field: Field, span: Span) -> Mention | None:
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
