"""Search for several likely queries at once. Four beams cost about as much as two."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import log_softmax

from sorgu.models.guide import Guide, State
from sorgu.models.sampling import Reply

if TYPE_CHECKING:
    from sorgu.models.context import Context

_TOKENS = 48  # tried after each beam
_RAREST = -13.0
_MODEL_SHARE = 0.7  # a small model is surer than it should be
_BEHIND = 4.0  # a beam this far behind the best is dropped, so a sure model keeps one
_CATCH_UP = 1.0  # beyond its unclaimed bonuses; a near second is still worth judging


@dataclass(frozen=True)
class _Beam:
    written: bytes
    state: State
    logprob: float
    score: float
    token: int = -1
    parent: int = 0  # the sequence that holds all but `token`


def search(
    context: "Context",
    logits: np.ndarray,
    guide: Guide,
    *,
    width: int,
    limit: int,
    openings: Sequence[str],
) -> list[Reply]:
    """Finished queries, best first; or one cut-off query if none ended within `limit`."""
    opening = max(map(context.model.tokenize, openings), key=lambda tokens: logits[tokens[0]])
    rows = context.extend(opening, outputs=1)
    written = b"".join(map(context.model.piece, opening))
    beams = [_Beam(written, guide.advance(State(), written.decode()), 0.0, 0.0)]
    sequences, count = [0], len(opening)
    finished: dict[str, _Beam] = {}
    try:
        for step in range(limit - len(opening)):
            growing: dict[str, _Beam] = {}
            for beam, sequence, row in zip(beams, sequences, log_softmax(rows, 1), strict=True):
                for child, ended in _children(context, guide, beam, sequence, row):
                    _keep_best(finished if ended else growing, child)
            ranked = sorted(growing.values(), key=lambda beam: -beam.score)[:width]
            done = max((beam.score for beam in finished.values()), default=-np.inf)
            alive = [
                beam
                for beam in ranked
                if beam.score > ranked[0].score - _BEHIND
                and beam.score + guide.unclaimed(beam.state) + _CATCH_UP > done
            ]
            if not alive:
                break
            beams, before = alive, sequences
            first = 1 + step % 2 * width  # two generations of sequences take turns
            sequences = [first + number for number in range(len(beams))]
            rows = context.branch(
                [(beam.parent, beam.token) for beam in beams], sequences, step, before
            )
            count += len(beams)
    finally:
        for sequence in range(1, 2 * width + 1):
            context.drop(sequence)
    best = sorted(finished.values(), key=lambda beam: -beam.score)[: 2 * width] or beams[:1]
    return [
        Reply(beam.written.decode(errors="replace"), count, bool(finished), beam.logprob)
        for beam in best
    ]


def _children(
    context: "Context", guide: Guide, beam: _Beam, sequence: int, row: np.ndarray
) -> list[tuple[_Beam, bool]]:
    children = []
    tokens = np.argpartition(row, -_TOKENS)[-_TOKENS:]
    in_text = beam.state.tail.count("'") % 2 == 1
    for token in tokens[row[tokens] > _RAREST].tolist():
        piece, logprob = context.model.piece(token), beam.logprob + float(row[token])
        ended = context.model.is_end(token) or (
            piece.rstrip().endswith(b";") and (not in_text or b"'" in piece)
        )
        written = beam.written + (piece.rstrip().removesuffix(b";") if ended else piece)
        # A token can hold half of a letter, which the guide sees once it is whole.
        text = written.decode(errors="ignore")[len(beam.written.decode(errors="ignore")) :]
        state = guide.advance(beam.state, text + " " * ended)
        if ended and (state.depth or state.tail or "from" not in state.seen):
            continue
        if state.depth >= 0 and (ended or piece):
            score = _MODEL_SHARE * logprob + guide.outlook(state)
            children.append((_Beam(written, state, logprob, score, token, sequence), ended))
    return children


def _keep_best(beams: dict[str, _Beam], beam: _Beam) -> None:
    """Spellings of one query would crowd out the different ones."""
    key = re.sub(r"\s+", "", beam.written.decode(errors="backslashreplace").lower())
    if key not in beams or beams[key].score < beam.score:
        beams[key] = beam
