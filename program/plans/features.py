"""What speaks for or against a whole plan: its shape, its tables and how its pieces meet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from sorgu.plans.fields import NUMERIC, Field, Role
from sorgu.plans.mentions import WELL_NAMED, WHOLE
from sorgu.plans.plan import (
    Entity,
    Function,
    Measure,
    Option,
    Plan,
    Show,
    Test,
    field_of,
    measure_of,
    tables_of,
)
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.routes import Routes
from sorgu.plans.schema import Schema
from sorgu.plans.sentence import NOWHERE, distance

Found = Iterator[tuple[str, float]]

_MANY = 3
_ALIKE = 0.15
_TELL_ROWS_APART = (Role.KEY, Role.LABEL, Role.TEXT)


def of_route(piece: Piece, routes: Routes, schema: Schema) -> Features:
    """How far a piece's table is from the root."""
    tables = tables_of(piece.part)
    if not tables:
        return {}
    path = routes.paths[tables[0]]
    if piece.kind in ("period", "grain") and tables[0] == schema.dated_table(routes.root):
        path = ()
    to_many = sum(step.to_many for step in path)
    if to_many:
        sideways = float(not path[0].to_many)
        return {
            f"{piece.kind}/to many": 1.0,
            "period of what is absent": float(piece.has("beside a negative")),
            "steps to many": to_many,
            "steps": len(path),
            "sideways": sideways,
        }
    return {f"{piece.kind}/{'joined' if path else 'at the root'}": 1.0, "steps": len(path)}


def shape_of(plan: Plan) -> str:
    if not plan.aggregates:
        return "top rows" if plan.limit else "list"
    if not plan.shown:
        return "figure"
    return "top groups" if plan.limit else "groups"


def shows_a_name(plan: Plan) -> bool:
    return any(show.field.role in (Role.LABEL, Role.TEXT, Role.CATEGORY) for show in plan.shown)


def of_plan(
    plan: Plan, pieces: Sequence[Piece], reading: Reading, tables: Sequence[str]
) -> Features:
    """`tables` are all that the plan reads. A feature "shape/…" has a weight for each shape."""
    shape, features = shape_of(plan), defaultdict[str, float](float)
    for name, value in chain(
        _of_pieces(plan, pieces, reading),
        _of_tables(plan, pieces, reading, tables),
        _of_outputs(plan, pieces),
        _of_groups(plan, pieces, reading),
        _of_filters(plan),
        _of_neighbours(pieces),
        _of_portion(plan, pieces),
    ):
        if value:
            features[name.replace("shape/", f"{shape}/")] += value
    return features


def _of_pieces(plan: Plan, pieces: Sequence[Piece], reading: Reading) -> Found:
    yield "shape/", 1
    for cue in reading.sentence.cue_names:
        yield f"shape/cue {cue}", 1
    yield "asks who, shows no name", bool(reading.sentence.cues("who")) and not shows_a_name(plan)
    adds = any(measure.field for measure in plan.aggregates)
    for piece in pieces:
        yield f"shape/has {piece.kind}", 1
        for cue in ("each", "by", "which", "distinct"):
            yield f"shape/grouped by {cue}", piece.has(f"grouped by {cue}")
        for concept in ("#failed", "#cancelled", "#cancelled flag") if piece.kind == "void" else ():
            yield f"adds without {concept}", adds and piece.has(concept)
    for one, other in combinations(pieces, 2):
        if not one.words.isdisjoint(other.words) and "term" not in (one.kind, other.kind):
            is_same = _subject(one) == _subject(other)
            kinds = " ".join(sorted(piece.kind.split()[0] for piece in (one, other)))
            yield "shared word" if is_same else "word in two senses", 1
            yield f"shared/{kinds}" if is_same else f"two senses/{kinds}", 1
    explained = NOWHERE.union(*(piece.words for piece in pieces))
    for cue in ("count", "much", "which", "each", "by"):
        yield (
            f"shape/left cue {cue}",
            any(explained.isdisjoint(span) for span in reading.sentence.cues(cue)),
        )
    yield "one field measured twice", len({m.field for m in plan.measures}) < len(plan.measures)
    for piece in pieces:  # a later sentence mostly says how, and asks for nothing new
        if piece.has("later sentence") and isinstance(piece.part, Show | Entity | Measure):
            yield (
                f"adds in a later sentence/{type(piece.part).__name__}",
                len(plan.measures) > 1 or bool(plan.shown),
            )
    yield "repeated part", len(pieces) - len({piece.part for piece in pieces})
    is_a_list = reading.sentence.cues("and", "with") or reading.sentence.tokens[-1].clause
    yield "several measures in no list", len(plan.measures) > 1 and not is_a_list
    asked = [p for p in pieces if isinstance(p.part, Measure) and p.words]
    yield "measures share a word", any(a.words & b.words for a, b in combinations(asked, 2))
    yield "second measure unasked", len(plan.measures) > 1 and any(map(_is_unasked, pieces))


def _subject(piece: Piece) -> tuple[Field | None, tuple[str, ...]]:
    return field_of(piece.part), tables_of(piece.part)


def _is_unasked(piece: Piece) -> bool:
    is_weak_metric = piece.kind == "metric" and piece.fit < WELL_NAMED
    return is_weak_metric or piece.kind in ("bare sum", "table sum", "count unasked")


def _of_tables(
    plan: Plan, pieces: Sequence[Piece], reading: Reading, tables: Sequence[str]
) -> Found:
    schema, root = reading.schema, reading.schema.catalog[plan.root]
    named = {table for piece in pieces for table in tables_of(piece.part)}
    first_steps = {step for table in named for step in plan.routes.paths[table][:1]}
    yield "tables", len(tables) - 1
    yield "tables unsaid", sum(t not in named and not reading.said(t) for t in tables)
    yield "root said", reading.fit(root.name)
    yield "shape/root said", reading.fit(root.name)
    yield "shape/root only joins", root.name not in named
    yield "shape/root only repeats", root.name not in named and len(first_steps) == 1
    yield "root is empty", root.row_count == 0
    yield "root is a view", root.view
    yield "through a link", bool(plan.routes.joined_link)
    yield (
        "unknown to the glossary",
        bool(schema.known_tables) and root.name not in schema.known_tables,
    )
    if not plan.aggregates and not reading.said(root.name):
        yield "lists an unsaid table", not any(isinstance(p.part, Show | Entity) for p in pieces)
    if any(measure.function == Function.SUM for measure in plan.aggregates):
        yield "adds beside a metric", bool(schema.with_role(root.name, Role.METRIC))
    at_root = [m for m in reading.of_values if m.table == root.name and not m.proper]
    for piece in pieces:
        if piece.kind in ("value", "filled", "flag") and tables_of(piece.part)[0] != root.name:
            yield (
                "the root has it too",
                any(
                    m.head <= piece.claims
                    and m.fit >= piece.fit - _ALIKE
                    and m.field
                    and m.field.role == Role.CATEGORY
                    for m in at_root
                ),
            )
    applied = {field_of(piece.part) for piece in pieces}
    for term in reading.fields([Role.CONDITION]):
        if term.fit >= WELL_NAMED and term.table in tables:
            yield "term ignored", term.field not in applied
    added = (p for p in pieces if (m := measure_of(p.part)) and m.function == Function.SUM)
    summed = NOWHERE.union(*(piece.words for piece in added))
    defined = (m for m in reading.fields([Role.METRIC]) if m.field and m.field.is_term)
    yield "adds what a metric defines", any(m.fit >= WHOLE and m.head <= summed for m in defined)
    # Orders are placed more often than customers join, so a period is about the orders.
    sizes = [schema.catalog[table].row_count or 0 for table in tables if schema.main_date(table)]
    for piece in pieces:
        if piece.kind in ("period", "grain") and not piece.borrows:
            size = schema.catalog[tables_of(piece.part)[0]].row_count or 0
            yield "date of a slower table", size < max(sizes, default=0)


def _of_outputs(plan: Plan, pieces: Sequence[Piece]) -> Found:
    shown = [show.field for show in plan.shown]
    asked = [
        piece
        for piece in pieces
        if isinstance(piece.part, Show | Entity) and piece.kind != "subject"
    ]
    for role in {field.role for field in shown}:
        yield f"shape/shows {role}", 1
    yield f"shape/outputs {min(len(asked), _MANY)}", 1
    yield f"shape/measures {min(len(plan.measures), _MANY)}", 1
    if plan.is_introduced:
        yield "introduced", 1
        yield "introduced/with", any(piece.has("tr case with") for piece in asked)
        yield "introduced/plural", any(piece.has("plural") for piece in asked)
        yield "introduced/a number", any(field.role in NUMERIC for field in shown[1:])
        yield "introduced/adds to earlier rows", any(not p.features for p in pieces)
        yield "introduced/root said", any(p.kind == "present" for p in pieces)
    if plan.order and plan.order.top and any(p.has("grouped by each") for p in pieces):
        yield "top of each group" if plan.within else "one top of all groups", 1
    yield "top within", bool(plan.within)
    yield "shape/shows its key unasked", plan.is_explained
    yield "counts groups", plan.counts_groups
    yield "shows a computed field", any(not field.column for field in shown)
    yield (
        "shape/shows a joined key",
        any(f.role == Role.KEY and f.table != plan.root for f in shown),
    )
    yield "shown tables", max(len({field.table for field in shown}) - 1, 0)
    entities = {tables_of(piece.part) for piece in asked if piece.kind == "entity"}
    columns = {tables_of(piece.part) for piece in asked if piece.kind != "entity"}
    yield "entity and its column", bool(entities & columns)
    yield "limit without order", bool(plan.limit) and not plan.order
    if plan.measures and plan.shown and not asked:
        is_either = any(piece.explains - piece.claims for piece in pieces if piece.kind == "value")
        yield "alternatives shown" if is_either else "compared values shown", 1
    if Option.DISTINCT in plan.options:
        yield "distinct/of a joined table", all(field.table != plan.root for field in shown)
        yield "distinct/of a category", all(field.role == Role.CATEGORY for field in shown)
        yield "distinct/of several", len(shown) > 1
    key = plan.order.key if plan.order else None
    yield "sorted by what is shown", key in shown
    if isinstance(key, Measure):
        yield "sorted by another measure", bool(plan.measures) and key not in plan.measures
        yield "counts its own groups", any(key.table == field.table for field in shown)


def _of_groups(plan: Plan, pieces: Sequence[Piece], reading: Reading) -> Found:
    if not plan.aggregates:
        return
    fields = [show.field for show in plan.shown if not show.grain]
    yield (
        "groups of one row",
        any(f.table == plan.root and f.role in _TELL_ROWS_APART for f in fields),
    )
    yield "grouped by a measurement", sum(map(_is_measurement, fields))
    if any(piece.has("grouped by per") for piece in pieces) and reading.sentence.cues("average"):
        # "Müşteri başına ortalama ciro" is one figure.
        is_money = any(m.field and m.field.role == Role.AMOUNT for m in plan.measures)
        yield "an average amount for each", is_money
    yield "added and counted", len({measure.field is None for measure in plan.aggregates}) > 1
    uncued = sum(p.kind in ("show", "entity") and not p.has("grouping word") for p in pieces)
    yield "shape/no grouping word", uncued
    if reading.sentence.cues("much"):
        yield "shape/no grouping word, one sum asked", uncued


def _is_measurement(field: Field) -> bool:
    if field.role == Role.NUMBER and field.column and field.column.profile.categories:
        return False  # a few numbers, such as a hotel's stars
    return field.role in NUMERIC or field.role == Role.DATE


def _of_filters(plan: Plan) -> Found:
    shown = {show.field for show in plan.shown if not show.grain}
    tested = [one.field for one in plan.filters]
    equal = [one for one in plan.filters if one.test in (Test.IN, Test.EQUAL) and not one.negated]
    dates = {one.field for one in (*plan.filters, *plan.contrast) if one.test == Test.DURING}
    dates |= {show.field for show in plan.shown if show.grain}
    yield "shows what it fixes", any(one.field in shown and len(one.values) == 1 for one in equal)
    yield "shows what it tests", not shown.isdisjoint(tested)
    yield "field tested twice", len(tested) - len(set(tested))
    yield "different dates", max(len(dates) - 1, 0)
    metrics = [m.field for m in plan.aggregates if m.field and m.field.is_term]
    equal_places = {place for one in equal for place in one.field.reads}
    yield "tests what a metric tests", any(not equal_places.isdisjoint(m.reads) for m in metrics)
    yield "contrast", bool(plan.contrast)
    if plan.both:
        yield "both said" if Option.BOTH in plan.options else f"both/{plan.both[0].test}", 1
    if plan.arithmetic and plan.shown:
        yield "share of groups", not plan.portion and not plan.contrast
    lacking = {plan.routes.branch(related.table) for related in plan.related if related.absent}
    for date in dates if lacking else ():
        yield "period outside the absence", plan.routes.branch(date.table) not in lacking


def _of_neighbours(pieces: Sequence[Piece]) -> Found:
    for one, other in combinations([piece for piece in pieces if piece.kind == "value"], 2):
        if field_of(one.part) is field_of(other.part):
            yield "values of one field", 1
        elif distance(one.claims, other.claims) == 1:  # as a first name and a surname are
            if tables_of(one.part) == tables_of(other.part):
                yield "neighbours of one table", 1
            else:
                yield "names of two tables", one.has("proper") and other.has("proper")


def _of_portion(plan: Plan, pieces: Sequence[Piece]) -> Found:
    asking = next((piece for piece in pieces if piece.part == plan.arithmetic), None)
    portion = next((piece for piece in pieces if piece.part == plan.portion), None)
    if asking and portion:
        yield f"portion/{portion.kind}", 1
        for trait in ("tr case of", "tr case at", "tr case from", "later sentence", "negated"):
            yield f"portion/{trait}", portion.has(trait)
        if asking.claims and portion.words:
            side = "after" if min(portion.words) > min(asking.claims) else "before"
            yield f"portion/{side} {min(distance(portion.words, asking.claims), _MANY)}", 1
