"""A question read against one database, and the pieces of plans that its words suggest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from sorgu.plans.fields import Field, Role
from sorgu.plans.mentions import WELL_NAMED, Mention
from sorgu.plans.names import read_name
from sorgu.plans.plan import Filter, Part, Related, Waiver
from sorgu.plans.routes import Routes
from sorgu.plans.schema import Schema
from sorgu.plans.sentence import NOWHERE, Sentence, Span, distance
from sorgu.retrievers.catalog import Key

Features = dict[str, float]

# The case that a place has at each end: "İzmir'den", "İzmir'e".
ENDS_OF_A_WAY = {"#source": "from", "#departure": "from", "#destination": "to"}

_ROOTS = 6
_ROOTS_TRIED = 40
_FADING = 0.75  # of a mention's pull on a root, for each step between them
_FADING_TO_MANY = 0.45
_FURTHEST = 5
_NOT_ADDITIVE = {
    "#score",
    "#rating",
    "#age",
    "#rate",
    "#percent",
    "#rank",
    "#grade",
    "#satisfaction",
}
_ALIKE = 0.05


@dataclass(frozen=True, eq=False, kw_only=True)
class Piece:
    """A part of a plan, with the words that speak for it.

    No two pieces of a plan claim one token. Several may explain one, as "price" serves both
    "the highest and the average price". A piece that claims nothing is one answer to `choice`.
    """

    part: Part
    kind: str
    features: Features
    claims: Span = NOWHERE
    explains: Span = NOWHERE
    borrows: Span = NOWHERE  # the head of its mention, which pieces about `target` may share
    target: str | Field = ""
    choice: str = ""
    fit: float = 1.0  # of the weakest mention in it
    is_baseline: bool = False  # what a comparison is held against: "2025'e göre"

    @cached_property
    def words(self) -> Span:
        return self.claims | self.explains

    def has(self, trait: str) -> bool:
        return f"{self.kind}/{trait}" in self.features

    def clashes(self, other: "Piece") -> bool:
        if not self.claims.isdisjoint(other.claims | other.borrows):
            return True
        if not self.borrows.isdisjoint(other.claims):
            return True
        return self.target != other.target and not self.borrows.isdisjoint(other.borrows)


class Reading:
    def __init__(
        self,
        sentence: Sentence,
        schema: Schema,
        mentions: Iterable[Mention],
        earlier_root: str = "",
    ) -> None:
        self.sentence, self.schema = sentence, schema
        self.follows_another = bool(earlier_root)
        mentions = list(mentions)
        self.best_fit = [0.0] * len(sentence.tokens)
        for mention in mentions:
            for position in mention.words:
                self.best_fit[position] = max(self.best_fit[position], mention.fit)
        self.roots = self._likely_roots(mentions)
        if earlier_root and all(routes.root != earlier_root for routes in self.roots):
            self.roots.append(schema.graph.routes(earlier_root))
        self.tables = list(dict.fromkeys(t for r in self.roots for t in r.paths if t in r.single))
        reachable = {table for routes in self.roots for table in routes.paths}
        self.mentions = [mention for mention in mentions if mention.table in reachable]
        self.of_tables = [m for m in self.mentions if not m.field]
        self.of_fields = [m for m in self.mentions if m.field and not m.values]
        self.of_values = [m for m in self.mentions if m.values]
        self._by_target: dict[str | Field, list[Mention]] = defaultdict(list)
        for mention in self.of_tables + self.of_fields:
            self._by_target[mention.target].append(mention)

    def fields(self, roles: Iterable[Role]) -> list[Mention]:
        wanted = set(roles)
        return [m for m in self.of_fields if m.field and m.field.role in wanted and not m.negated]

    def said(self, target: str | Field, apart_from: Span = NOWHERE) -> Mention | None:
        """The best mention of a table or a field."""
        others = [m for m in self._by_target.get(target, ()) if m.head.isdisjoint(apart_from)]
        return max(others, key=lambda mention: mention.fit, default=None)

    def fit(self, target: str | Field, apart_from: Span = NOWHERE) -> float:
        mention = self.said(target, apart_from)
        return mention.fit if mention else 0.0

    def names_a_table(self, position: int) -> bool:
        return any(position in m.words and m.fit >= WELL_NAMED for m in self.of_tables)

    def piece(
        self,
        part: Part,
        kind: str,
        mention: Mention | None = None,
        *,
        cue: Span = NOWHERE,
        explains: Span = NOWHERE,
        traits: Mapping[str, float] | None = None,
        choice: str = "",
        is_baseline: bool = False,
        about: Mention | None = None,
    ) -> Piece:
        """A piece claims its `cue`, or else the head of its mention, unless it is a `choice`."""
        specific: Features = {"": 1.0, **(traits or {})}
        shared: Features = {}
        claims = cue
        if mention:
            shared = self._of_mention(mention)
            specific |= shared | self.surroundings(mention.words)
            if cue:
                specific[self.placement(mention.words, cue)] = 1.0
            explains |= mention.words
            if mention.negated and not isinstance(part, Filter | Related | Waiver):
                explains -= {p for p in mention.words if self.sentence.tokens[p].negative}
            claims = cue or mention.head
        borrowed = mention if mention and cue else about
        if about:
            explains |= about.words
        if choice:
            claims, explains = NOWHERE, explains | claims
        features = {f"{kind}/{name}": value for name, value in specific.items() if value}
        features |= {name: value for name, value in shared.items() if value}
        return Piece(
            part=part,
            kind=kind,
            features=features,
            claims=claims,
            explains=explains,
            borrows=borrowed.head if borrowed else NOWHERE,
            target=borrowed.target if borrowed else "",
            choice=choice,
            fit=mention.fit if mention else 1.0,
            is_baseline=is_baseline,
        )

    def placement(self, span: Span, anchor: Span) -> str:
        """Where `span` stands from `anchor`, as the name of a feature."""
        gap = min(distance(span, anchor), _FURTHEST)
        side = "before" if min(span) < min(anchor) else "after"
        return f"{'en' if self.sentence.english else 'tr'} {side} {gap}"

    def surroundings(self, span: Span) -> Features:
        """The ending of the span's last word, and what stands on each side of it."""
        sentence, last = self.sentence, self.sentence.tokens[max(span)]
        code = "en" if sentence.english else "tr"
        features = {f"{code} case {last.case}": 1.0, "plural": float(last.plural)}
        for side, position in (("follows", min(span) - 1), ("precedes", max(span) + 1)):
            for what in self._kinds_at(position):
                features[f"{code} {side} {what}"] = 1.0
        return features

    def _kinds_at(self, position: int) -> Iterable[str]:
        if not 0 <= position < len(self.sentence.tokens):
            return ["edge"]
        if any(position in span for _, span in self.sentence.numbers):
            return ["number"]
        return self.sentence.cues_at(position) or ["name" if self.best_fit[position] else "word"]

    def _of_mention(self, mention: Mention) -> Features:
        head = self.sentence.tokens[min(mention.head)]
        features = {
            "fit": mention.fit,
            "strength": mention.strength,
            "outdone": max(self.best_fit[position] for position in mention.head) - mention.fit,
            "guessed": float(mention.guessed),
            "also a cue": float(bool(head.cues - {"filler"})),
            "also a filler": float("filler" in head.cues),
            "verb": float(head.is_verb),
            "written as a name": float(head.proper),
            "later clause": float(head.clause > 0),
            "later sentence": float(head.sentence > 0),
            "partly named": float(mention.fit < WELL_NAMED),
            "by its last word": float(mention.fit < WELL_NAMED and mention.names_last_word),
            "best of its word": float(mention.fit >= self.best_fit[min(mention.head)]),
        }
        if mention.field:
            features[f"role {mention.field.role}"] = 1.0
            features["no sum"] = float(bool(mention.field.concepts & _NOT_ADDITIVE))
            features["defined"] = float(mention.field.is_term)
            features |= {f"trait {trait}": 1.0 for trait in mention.field.traits}
            features["computed"] = float(not mention.field.column and not mention.field.is_term)
            features[f"verb for {mention.field.role}"] = float(
                head.is_verb or head.word.folded.endswith(("an", "en"))
            )
            table = self.said(mention.table, mention.head)
            if table:
                features["table said"] = table.fit
                features["table beside"] = table.fit * (distance(table.words, mention.words) <= 2)
            features |= self.of_neighbours(mention.table, mention.words)
        return features

    def of_neighbours(self, table: str, span: Span) -> Features:
        """In "parçaların isimleri" and "Rock türü", the word beside says which table is meant."""
        features = {}
        code = "en" if self.sentence.english else "tr"
        for side, position in (("before", min(span) - 1), ("after", max(span) + 1)):
            fits = {
                m.table: m.fit
                for m in reversed(self.of_tables)
                if position in m.words and not m.guessed
            }
            if fits and max(fits.values()) >= WELL_NAMED:
                whose = "own" if fits.get(table, 0.0) >= max(fits.values()) - _ALIKE else "other"
                features[f"{code} {whose} table {side}"] = 1.0
        return features

    def _likely_roots(self, mentions: list[Mention]) -> list[Routes]:
        """The tables from which the most words can be reached in the fewest steps."""
        graph = self.schema.graph
        pulls: dict[str, dict[int, float]] = defaultdict(dict)
        for mention in mentions:
            for position in mention.words:
                pull = pulls[mention.table]
                pull[position] = max(
                    pull.get(position, 0.0), mention.fit**2 / self.best_fit[position]
                )
        named_keys = self._named_keys(mentions)

        def reach(routes: Routes) -> float:
            best: dict[int, float] = defaultdict(float)
            for table in pulls.keys() & routes.paths.keys():
                fading = 1.0
                for step in routes.paths[table]:
                    fading *= _FADING_TO_MANY if step.to_many else _FADING
                for position, pull in pulls[table].items():
                    best[position] = max(best[position], pull * fading)
            is_empty = self.schema.catalog[routes.root].row_count == 0
            return sum(best.values()) * (_FADING_TO_MANY if is_empty else 1.0)

        named = sorted(pulls, key=lambda table: -sum(pulls[table].values()))[:_ROOTS_TRIED]
        children = [s.table for table in named for s in graph.steps.get(table, ()) if s.to_many]
        tried = list(dict.fromkeys(named + children))[: 2 * _ROOTS_TRIED]
        ranked = sorted(
            (graph.routes(table, named_keys) for table in tried), key=reach, reverse=True
        )
        return ranked[:_ROOTS]

    def _named_keys(self, mentions: list[Mention]) -> dict[Key, float]:
        named: dict[Key, float] = {}
        for mention in mentions:
            if mention.field and mention.field.role == Role.REFERENCE:
                for key in self.schema.catalog[mention.table].keys:
                    if key.columns == (mention.field.name,):
                        named[key] = max(named.get(key, 0.0), mention.fit)
            case = self.sentence.tokens[max(mention.words)].case
            for step in self.schema.graph.steps.get(mention.table, ()) if mention.values else ():
                ends = read_name(step.key.columns[0]).concepts
                if any(ENDS_OF_A_WAY.get(end) == case for end in ends):
                    named[step.key] = 1.0
        return named
