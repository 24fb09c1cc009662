"""Search near the embedded model's doubtful queries for ones that fit the question's links."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from sorgu.methods.assisted.candidate import Candidate
from sorgu.methods.assisted.judge import Judge
from sorgu.methods.assisted.revise.conform import conform
from sorgu.methods.assisted.revise.edits import edits
from sorgu.methods.assisted.revise.parts import Parts
from sorgu.methods.assisted.revise.sketch import Sketch, sketch
from sorgu.methods.assisted.revise.writing import Writer
from sorgu.sql.parse import parse_query
from sorgu.sql.usage import Usage

_SEEDS = 3  # of the model's queries
_SHAPES = 6
_ROUNDS = 3
_EDITED = 3  # sketches in each round


class _Draft(NamedTuple):
    score: float
    usage: Usage
    source: Candidate


def revisions(attempts: Sequence[Candidate], judge: Judge, count: int) -> list[Candidate]:
    """The best `count`, in shorthand and not yet run. Scoring a sketch needs no database."""
    task = judge.task
    parts, writer = Parts(judge.signs), Writer(task)
    drafts: dict[Sketch, _Draft] = {}
    seen: set[object] = {_essence(attempt.usage) for attempt in attempts if attempt.usage}

    def consider(sketches: Iterable[Sketch], source: Candidate) -> None:
        for each in sketches:
            if each not in seen and each.is_whole and (tables := writer.tables(each)):
                used = each.usage(tables[0] + tables[1])
                if (essence := _essence(used)) not in seen:
                    seen.add(essence)
                    drafts[each] = _Draft(judge.promise(used), used, source)
            seen.add(each)

    shapes = nlargest(_SHAPES, task.links.shapes, key=task.links.shapes.__getitem__)
    parsed = [attempt for attempt in attempts if attempt.usage]
    for source in parsed[:_SEEDS]:
        assert source.usage
        seed = sketch(parse_query(source.sql, task.database.dialect), source.usage, task.catalog)
        consider([seed, *(conform(seed, shape, parts) for shape in shapes)], source)
        if source is parsed[0] and seed.outputs:
            consider(edits(seed, parts), source)
    edited: set[Sketch] = set()
    for _ in range(_ROUNDS):
        fresh = [each for each in drafts if each not in edited]
        for best in nlargest(_EDITED, fresh, key=lambda each: drafts[each].score):
            edited.add(best)
            consider(edits(best, parts), drafts[best].source)
    return [
        Candidate(
            writer.sql(best),
            drafts[best].source.written,
            "",
            drafts[best].source.logprob,
            revised=True,
            usage=drafts[best].usage,
        )
        for best in nlargest(count, drafts, key=lambda each: drafts[each].score)
    ]


def _essence(used: Usage) -> object:
    """The same for queries that differ only in the order of their parts."""
    return used.tables, used.roles, used.operations, frozenset(used.outputs), frozenset(used.tests)
