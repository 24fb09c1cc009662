"""The words that a plan leaves: some name what it reads anyway, and others count against it."""

from collections import defaultdict
from collections.abc import Sequence

from sorgu.plans.fields import Field, Role
from sorgu.plans.plan import Filter, Plan, Threshold, field_of, tables_of
from sorgu.plans.reading import Features, Piece, Reading


class Leftovers:
    """The features of each token that no piece explains."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._fits: list[dict[str | Field, float]] = [
            defaultdict(float) for _ in reading.sentence.tokens
        ]
        for mention in reading.of_tables + reading.of_fields:
            for position in mention.words:
                fits = self._fits[position]
                fits[mention.target] = max(fits[mention.target], mention.fit)
        self._metric_fits = [0.0] * len(self._fits)
        for mention in reading.fields([Role.METRIC]):
            for position in mention.head:
                self._metric_fits[position] = max(self._metric_fits[position], mention.fit)
        self.kinds = [self._kind(position) for position in range(len(self._fits))]

    def loose_fit(self, position: int, used: set[str | Field]) -> float:
        """How well the token names something that the plan reads anyway."""
        return max(
            (fit for target, fit in self._fits[position].items() if target in used), default=0.0
        )

    def features(self, position: int, used: set[str | Field]) -> Features:
        kind, token = self.kinds[position], self.reading.sentence.tokens[position]
        loose = self.loose_fit(position, used)
        missed = max(self.reading.best_fit[position] - loose, 0.0)
        features = {f"left {kind}/missed": missed, f"left {kind}/loose": loose}
        if loose and kind == "name":
            features[f"left name/loose, case {token.case}"] = 1.0
        else:
            features[f"left {kind}/"] = 1.0
        if kind == "cue":
            features |= {f"left cue/{cue}": 1 / len(token.cues) for cue in token.cues}
        features["left metric"] = self._metric_fits[position] if missed else 0.0
        if token.negative:
            features["left negative"] = 1.0
        if token.sentence:
            features[f"left {kind}/later sentence"] = 1.0
        if token.proper and not loose:
            features[f"left {kind}/written as a name"] = 1.0
        return features

    def _kind(self, position: int) -> str:
        sentence = self.reading.sentence
        token = sentence.tokens[position]
        if any(position in span for _, span in sentence.periods):
            return "period"
        if "filler" in token.cues:
            return "filler"
        if any(position in span for _, span in sentence.numbers):
            return "number"
        if token.cues:
            return "cue"
        best = self.reading.best_fit[position]
        if best > max(self._fits[position].values(), default=0.0):
            return "value"
        if token.is_verb:
            return "verb"
        return "name" if best else "unknown"


def used_by(plan: Plan, pieces: Sequence[Piece], reading: Reading) -> set[str | Field]:
    """The tables and fields that a plan reads, those of its joins included."""
    used: set[str | Field] = {plan.root, *(show.field for show in plan.shown)}
    for piece in pieces:
        field = field_of(piece.part)
        if field:
            used.add(field)
        if isinstance(piece.part, Filter | Threshold) and isinstance(piece.part.against, Field):
            used.add(piece.part.against)
        for table in tables_of(piece.part):
            for step in plan.routes.paths[table]:
                used.add(step.table)
                used.add(reading.schema.field(step.key.table, step.key.columns[0]) or step.table)
    return used
