"""Search for the choices of pieces that explain a question best."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from sorgu.plans import follow_up
from sorgu.plans.assemble import assemble
from sorgu.plans.comparisons import comparison_pieces
from sorgu.plans.dates import date_pieces
from sorgu.plans.defaults import default_pieces
from sorgu.plans.features import of_plan, of_route
from sorgu.plans.fields import Field
from sorgu.plans.filters import filter_pieces
from sorgu.plans.leftovers import Leftovers, used_by
from sorgu.plans.measures import measure_pieces
from sorgu.plans.orders import order_pieces
from sorgu.plans.outputs import output_pieces
from sorgu.plans.plan import Arithmetic, Factor, Limit, Order, Per, Plan
from sorgu.plans.reading import Features, Piece, Reading
from sorgu.plans.routes import Routes
from sorgu.plans.schema import Schema
from sorgu.plans.sentence import NOWHERE, Span
from sorgu.plans.soundness import fits_kind, fits_root

_PRODUCERS = (
    filter_pieces,
    default_pieces,
    date_pieces,
    comparison_pieces,
    measure_pieces,
    order_pieces,
    output_pieces,
)
_ONLY_ONE = (Order, Limit, Per, Factor, Arithmetic)
_BEAM = 32  # choices kept for each root and kind of plan
_OPTIONS = 12  # pieces tried for each word
_ASSEMBLED = 150
_TRIED = 500
_HOPELESS = 10.0  # a choice that scores this far below the best is not followed


@dataclass(frozen=True, kw_only=True)
class Candidate:
    plan: Plan
    schema: Schema
    score: float
    pieces: tuple[Piece, ...]
    left: Mapping[int, Features]  # each token that no piece explains
    whole: Features  # those of the plan as a whole
    follows_up: bool

    @property
    def features(self) -> Features:
        total: Features = defaultdict(float)
        routes = (
            of_route(piece, self.plan.routes, self.schema)
            for piece in self.pieces
            if piece.features
        )
        for features in (
            self.whole,
            *self.left.values(),
            *routes,
            *(p.features for p in self.pieces),
        ):
            for name, value in features.items():
                total[name] += value
        return {name: value for name, value in total.items() if value}


class _Option(NamedTuple):
    promise: float
    score: float
    piece: Piece


class _State(NamedTuple):
    promise: float  # an estimate of the final score
    scores: tuple[float, ...]  # of each piece
    pieces: tuple[Piece, ...]
    explained: Span


def _without_one(state: _State, costs: Sequence[float]) -> Iterator[_State]:
    for position, score in enumerate(state.scores):
        pieces = state.pieces[:position] + state.pieces[position + 1 :]
        scores = state.scores[:position] + state.scores[position + 1 :]
        explained = NOWHERE.union(*(piece.words for piece in pieces))
        lost = sum(costs[word] for word in state.explained - explained)
        yield _State(state.promise - score - lost, scores, pieces, explained)


def weigh(features: Features, weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0.0) * value for name, value in features.items()])


class Search:
    """`earlier` is the reading of the question that this one may follow up."""

    def __init__(
        self, reading: Reading, weights: Mapping[str, float], earlier: Candidate | None = None
    ) -> None:
        self.reading, self.weights = reading, weights
        self.leftovers = Leftovers(reading)
        self._earlier = follow_up.inherited(earlier.pieces) if earlier else []
        self._earlier_root = earlier.plan.root if earlier else ""
        pieces = (piece for produce in _PRODUCERS for piece in produce(reading))
        self._scores = {piece: weigh(piece.features, weights) for piece in pieces}

    def ranked(self) -> list[Candidate]:
        """A choice that makes no plan is tried again without each of its pieces in turn."""
        ties = count()
        tried: set[tuple[Routes, frozenset[Piece]]] = set()
        queue = []
        for routes in self.reading.roots:
            costs = self._costs(routes)
            options = list(self._options(routes, costs))
            for adds_up in (False, True):
                decisions = self._decisions(options, routes.root, adds_up=adds_up)
                states = self._beam(routes, costs, decisions)
                queue += [(-state.promise, next(ties), state, routes, costs) for state in states]
        heapify(queue)
        candidates: list[Candidate] = []
        while queue and len(candidates) < _ASSEMBLED and len(tried) < _TRIED:
            _, _, state, routes, costs = heappop(queue)
            key = routes, frozenset(state.pieces)
            if key in tried:
                continue
            tried.add(key)
            found = list(self._candidates(state, routes))
            candidates += found
            for smaller in () if found else _without_one(state, costs):
                heappush(queue, (-smaller.promise, next(ties), smaller, routes, costs))
        candidates.sort(key=lambda candidate: -candidate.score)
        new = [candidate for candidate in candidates if not candidate.follows_up]
        if self._earlier and new and follow_up.stands_alone(new[0].pieces, self.reading):
            return new
        return candidates

    def _costs(self, routes: Routes) -> list[float]:
        """What it costs to leave each word unexplained."""
        near: set[str | Field] = {table for table in routes.single if len(routes.paths[table]) <= 1}
        positions = range(len(self.reading.sentence.tokens))
        return [-weigh(self.leftovers.features(p, near), self.weights) for p in positions]

    def _beam(
        self, routes: Routes, costs: Sequence[float], decisions: Sequence[list[_Option]]
    ) -> list[_State]:
        said = self.weights.get("root said", 0.0) * self.reading.fit(routes.root)
        beam = [_State(said - sum(costs), (), (), NOWHERE)]
        for options in decisions:
            grown = list(beam)
            floor = beam[-1].promise if len(beam) == _BEAM else beam[0].promise - _HOPELESS
            for state in beam:
                kinds = {type(piece.part) for piece in state.pieces}
                for promise, score, piece in options:
                    if state.promise + promise < floor:
                        break
                    is_second = isinstance(piece.part, _ONLY_ONE) and type(piece.part) in kinds
                    if is_second or (
                        not state.explained.isdisjoint(piece.words)
                        and any(map(piece.clashes, state.pieces))
                    ):
                        continue
                    gain = sum([costs[position] for position in piece.words - state.explained])
                    grown.append(
                        _State(
                            state.promise + score + gain,
                            (*state.scores, score),
                            (*state.pieces, piece),
                            state.explained | piece.words,
                        )
                    )
            grown.sort(key=lambda state: -state.promise)
            beam = grown[:_BEAM]
        return beam

    def _options(self, routes: Routes, costs: Sequence[float]) -> Iterator[_Option]:
        for piece, score in self._scores.items():
            if fits_root(piece.part, routes):
                score += weigh(of_route(piece, routes, self.reading.schema), self.weights)
                yield _Option(score + sum(costs[word] for word in piece.words), score, piece)

    def _decisions(
        self, options: Sequence[_Option], root: str, *, adds_up: bool
    ) -> list[list[_Option]]:
        """The best pieces that start at each word, and then those that go without saying."""
        decisions: dict[tuple[str, int], list[_Option]] = defaultdict(list)
        for option in sorted(options, key=lambda option: -option.promise):
            piece = option.piece
            if fits_kind(piece.part, root, self.reading.schema, adds_up=adds_up):
                decisions[piece.choice, min(piece.claims, default=0)].append(option)
        return [decisions[key][:_OPTIONS] for key in sorted(decisions)]

    def _candidates(self, state: _State, routes: Routes) -> Iterator[Candidate]:
        reading = self.reading
        unexplained = [p for p in range(len(reading.sentence.tokens)) if p not in state.explained]
        for pieces, following in follow_up.readings(state.pieces, self._earlier, reading):
            if following and not all(fits_root(piece.part, routes) for piece in pieces):
                continue
            for plan in assemble(pieces, routes, reading.schema):
                used = used_by(plan, pieces, reading)
                left = {
                    position: self.leftovers.features(position, used) for position in unexplained
                }
                tables = [table for table in used if isinstance(table, str)]
                whole = of_plan(plan, pieces, reading, tables) | following
                if following:
                    whole["follows/other root"] = float(routes.root != self._earlier_root)
                score = sum(weigh(features, self.weights) for features in (whole, *left.values()))
                yield Candidate(
                    plan=plan,
                    schema=reading.schema,
                    score=sum(state.scores) + score,
                    pieces=tuple(pieces),
                    left=left,
                    whole=whole,
                    follows_up=bool(following),
                )
