"""Read a follow-up as an edit of the earlier plan's pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sorgu.plans.fields import Role
from sorgu.plans.mentions import WELL_NAMED
from sorgu.plans.plan import Entity, Filter, Measure, Order, Part, Related, Show, Test, Waiver
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.sentence import NOWHERE
from sorgu.plans.tokens import Token

_POINTING_BACK = ("continues", "only", "those", "same")
_EDITING = ("sort", "drop", "as", "rather")
_RESHAPING = ("by", "each", "first", "except", *_EDITING)
_SHORT = 3  # tokens


def inherited(pieces: Sequence[Piece]) -> list[Piece]:
    """Earlier pieces, which have no words in the new question and earn nothing in it."""
    return [replace(p, claims=NOWHERE, explains=NOWHERE, features={}, fit=1.0) for p in pieces]


def stands_alone(pieces: Sequence[Piece], reading: Reading) -> bool:
    """Whether the question names its own figure or rows, and no word of it points back."""
    sentence = reading.sentence
    if len(sentence.tokens) < _SHORT or sentence.cues(*_POINTING_BACK, *_EDITING):
        return False
    tokens = sentence.tokens
    naming = {
        p for p, fit in enumerate(reading.best_fit) if fit >= WELL_NAMED and not tokens[p].cues
    }

    def names(kind: type[Part]) -> list[Token]:
        # "Ödeme" in "ödeme türüne göre" only qualifies the next word.
        return [
            tokens[position]
            for piece in pieces
            if isinstance(piece.part, kind) and piece.fit >= WELL_NAMED
            for position in naming & piece.words
            if position + 1 not in naming - piece.words
        ]

    # "Ortalama tutarı ne kadar?" asks for *their* amount.
    if any(name.case not in ("its", "object") for name in names(Measure)):
        return True
    filters = any(isinstance(piece.part, Filter) and piece.words for piece in pieces)
    lists_some = filters and sentence.cues("list") and not sentence.cues(*_RESHAPING)
    return bool(names(Entity) and (names(Order) or lists_some))


def readings(
    new: Sequence[Piece], earlier: Sequence[Piece], reading: Reading
) -> Iterator[tuple[list[Piece], Features]]:
    """The question by itself, as a change to the earlier one, and as a new one about its rows."""
    yield list(new), {}
    if not earlier or not any(piece.words for piece in new):
        return
    adds_a_figure = any(isinstance(piece.part, Measure) and not piece.words for piece in new)
    if adds_a_figure and not reading.sentence.cues("by", "each"):
        return
    kept = [old for old in earlier if not any(_replaces(piece.part, old.part) for piece in new)]
    about_rows = [old for old in kept if isinstance(old.part, Filter | Related | Waiver)]
    measure = next((piece for piece in new if isinstance(piece.part, Measure)), None)
    ranking = next((old for old in kept if isinstance(old.part, Order)), None)
    if measure and ranking and isinstance(ranking.part, Order):
        kept[kept.index(ranking)] = replace(ranking, part=replace(ranking.part, key=None))
    yield (
        [*kept, *(_keeping_the_top(piece, earlier) for piece in new)],
        _features("edit", new, reading),
    )
    if about_rows and len(about_rows) < len(kept):
        yield [*about_rows, *new], _features("same rows", new, reading)


def _keeping_the_top(piece: Piece, earlier: Sequence[Piece]) -> Piece:
    """After a top five, "ciroya göre sırala" asks for the top five by revenue."""
    orders = (old.part for old in earlier if isinstance(old.part, Order) and old.part.top)
    top = next(orders, None)
    if top and isinstance(piece.part, Order) and not piece.part.top and not piece.has("directed"):
        return replace(piece, part=replace(top, key=piece.part.key))
    return piece


def _replaces(new: Part, old: Part) -> bool:
    if isinstance(new, Filter | Waiver) and isinstance(old, Filter):
        both_periods = isinstance(new, Filter) and new.test == old.test == Test.DURING
        return both_periods or new.field is old.field or _names_another(new, old)
    if isinstance(new, Show | Entity):
        return isinstance(new, Show) and isinstance(old, Show) and bool(new.grain and old.grain)
    return type(new) is type(old) and not isinstance(new, Related)


def _names_another(new: Filter | Waiver, old: Filter) -> bool:
    """ "Peki Manisa?" replaces Gebze, whichever of a table's columns each was found in."""
    if not isinstance(new, Filter) or not new.test == old.test == Test.IN:
        return False
    is_label = Role.LABEL in (new.field.role, old.field.role)
    return is_label and new.field.table == old.field.table and new.field.role != old.field.role


def _features(how: str, new: Sequence[Piece], reading: Reading) -> Features:
    sentence = reading.sentence
    said = [piece for piece in new if piece.words]
    asks = any(isinstance(piece.part, Measure | Order) for piece in said)
    shows = any(isinstance(piece.part, Show | Entity) for piece in said)
    return {
        f"{how}/": 1.0,
        f"{how}/asks for a figure": float(asks),
        f"{how}/asks for rows": float(shows and not asks and not sentence.cues(*_RESHAPING)),
        "follows/points back": float(bool(sentence.cues(*_POINTING_BACK))),
        "follows/reshapes": float(bool(sentence.cues(*_RESHAPING)) and not asks),
        "follows/in other terms": float(bool(sentence.cues("as", "rather")) and not shows),
        "follows/only filters": float(not asks and not shows),
        "follows/short": float(len(sentence.tokens) <= _SHORT),
        "follows/names a table": max((mention.fit for mention in reading.of_tables), default=0.0),
    }
