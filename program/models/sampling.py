"""Write one reply, token by token, guessing ahead from the text so far."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

if TYPE_CHECKING:
    from sorgu.models.context import Context

_TOP_K = 40
# How far to guess after a match of so many tokens. llama.cpp multiplies four rows at a time,
# so a pass holds the chosen token and 3 or 7 more.
_SHORT_MATCH, _SHORT_GUESS = 3, 3
_LONG_MATCH, _LONG_GUESS = 12, 7


@dataclass
class Reply:
    text: str
    tokens: int
    complete: bool


def sample(
    context: "Context",
    logits: np.ndarray,
    *,
    limit: int,
    temperature: float,
    chance: np.random.Generator,
    stop: Sequence[str],
    openings: Sequence[str],
) -> Reply:
    """Continue the prompt that `context` has just read, starting with one of `openings`."""

    def choose(row: np.ndarray) -> int:
        if not temperature:
            return int(row.argmax())
        best = np.argpartition(row, -_TOP_K)[-_TOP_K:]
        return int(chance.choice(best, p=softmax(row[best].astype(float) / temperature)))

    if openings:
        new = max(map(context.model.tokenize, openings), key=lambda tokens: logits[tokens[0]])
    else:
        new = [choose(logits)]
    written, count, unread = b"", 0, new
    while True:
        for token in new:
            written += context.model.piece(token)
            count += 1
            text = written.decode(errors="replace")
            stops = [text.index(mark) for mark in stop if mark in text]
            if stops or context.model.is_end(token):
                return Reply(text[: min(stops, default=len(text))], count, complete=True)
            if count >= limit:
                return Reply(text, count, complete=False)
        # A guess is kept only where the model chooses it too, so the reply is the same without.
        guess = []
        if context.model.can_rewind:
            guess = _look_up(context.tokens + unread)[: limit - count - 1]
        length = len(context.tokens) + len(unread)
        new = []
        for row in context.extend(unread + guess, outputs=len(guess) + 1):
            new.append(choose(row))
            if new != guess[: len(new)]:
                break
        context.rewind(length + len(new) - 1)
        unread = new[-1:]


def _look_up(tokens: list[int]) -> list[int]:
    """What followed the latest tokens when they last appeared. SQL repeats its prompt a lot."""
    history = np.array(tokens)
    ends = np.flatnonzero(history[:-1] == history[-1])
    matched = 0
    while len(ends) and matched < _LONG_MATCH:
        latest, matched = int(ends[-1]), matched + 1
        ends = ends[(ends >= matched) & (history[ends - matched] == history[-1 - matched])]
    if matched < _SHORT_MATCH:
        return []
    count = _LONG_GUESS if matched >= _LONG_MATCH else _SHORT_GUESS
    return np.resize(history[latest + 1 :], count).tolist()
