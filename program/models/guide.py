"""Score SQL as it is being written, by what the question is expected to need.

Nothing is forbidden: an unknown word only costs, so any query can still be written.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from sorgu.retrievers.language.text import fold

UNKNOWN_WORD = -9.0
UNKNOWN_TEXT = -6.0
UNKNOWN_NUMBER = -4.0
_REPEAT = -2.0

_LEXEME = re.compile(r"""'(?:[^']|'')*'?|"[^"]*"?|\d[\d.]*|[^\W\d]\w*|[<>!=]+|--?|/\*?|\S""")
_ALIAS = re.compile(r"[a-z]\d?")
_CLAUSES = {"select", "from", "join", "on", "where", "group", "having", "order", "limit", "with"}
_AFTER_FROM = _CLAUSES - {"select", "from", "with"}
_RESERVED = _CLAUSES | {"and", "or", "not", "between", "like", "distinct", "desc", "union"}
_FREE = (
    "as by on in is null left inner outer cross join using select from exists all case when then "
    "else end with recursive over partition offset cast integer real text round abs length lower "
    "upper substr trim replace coalesce ifnull nullif strftime date datetime julianday instr rank "
    "row_number dense_rank lag lead group_concat true false"
)


class State(NamedTuple):
    score: float = 0.0  # of the finished lexemes
    tail: str = ""  # the lexeme that may still grow
    seen: frozenset[str] = frozenset()
    last: str = ""
    clause: str = "output"  # the first SELECT's list, then each clause's keyword
    depth: int = 0
    outputs: int = 1


class Guide:
    """A plan maps what may appear to the bonus for its first use.

    Its `outputs` hold for the first SELECT's list and its `words` elsewhere; `widths` are for
    one, two and more output columns.
    """

    def __init__(self, plan: Mapping[str, Any]) -> None:
        self._bonus: dict[str, float] = dict.fromkeys(_FREE.split(), 0.0) | plan["words"]
        self._bonus |= {f"'{text}": bonus for text, bonus in plan["texts"].items()}
        self._bonus |= plan["numbers"]
        self._outputs: dict[str, float] = plan["outputs"]
        self._widths: list[float] = plan["widths"]
        self._question: str = plan["question"]
        self._rewards = [pair for pair in self._bonus.items() if pair[1] > 0]
        self._completions: dict[str, list[str]] = {}
        for word in self._bonus:
            for length in range(1, len(word) + 1):
                self._completions.setdefault(word[:length], []).append(word)

    def advance(self, state: State, text: str) -> State:
        """The state after `text`. A space at its end finishes the last lexeme."""
        whole = state.tail + text
        lexemes = list(_LEXEME.finditer(whole))
        tail = lexemes.pop()[0] if lexemes and lexemes[-1].end() == len(whole) else ""
        for lexeme in lexemes:
            state = self._finish(state, _key(lexeme[0]))
        return state._replace(tail=tail)

    def outlook(self, state: State) -> float:
        """The score, with the best that the unfinished lexeme could still bring."""
        key = _key(state.tail)
        options = [
            key,
            *self._completions.get(key, ()),
            *self._completions.get(fold(state.tail), ()),
        ]
        return state.score + max(self._worth(option, state) for option in options)

    def unclaimed(self, state: State) -> float:
        """The bonuses that the rest of the query could still earn."""
        return sum(bonus for key, bonus in self._rewards if key not in state.seen)

    def _finish(self, state: State, key: str) -> State:
        listing = state.clause == "output"
        free = state.clause == "on" and key not in _CLAUSES
        return State(
            state.score + self._worth(key, state),
            seen=state.seen if free else state.seen | {self._mark(key, state)},
            last=key,
            clause=key if key in _CLAUSES and state.last else state.clause,
            depth=state.depth + (key == "(") - (key == ")"),
            outputs=state.outputs + (listing and key == "," and not state.depth),
        )

    def _mark(self, key: str, state: State) -> str:
        return f"{key} shown" if state.clause == "output" and key in self._outputs else key

    def _worth(self, key: str, state: State) -> float:
        if key == "," and state.clause != "output":
            return -1.0  # or a list may run on for ever
        if not key or (key == "*" and state.last not in ("select", ",", ".")):
            return 0.0
        if key != "," and self._mark(key, state) in state.seen:
            return _REPEAT * (key[0].isdigit() or key[0] == "'" or key in ("and", "or", "select"))
        if state.clause == "output" and key in self._outputs:
            return self._outputs[key]
        if state.clause == "output" and not state.depth and key in _AFTER_FROM:
            return UNKNOWN_WORD
        if state.clause == "output" and key[0] == "'":
            return UNKNOWN_TEXT
        if state.clause == "output" and key == "," and not state.depth:
            return self._widths[min(state.outputs, 2)] - self._widths[min(state.outputs - 1, 2)]
        if key in self._bonus:
            if state.clause == "on" and key not in _CLAUSES:
                return 0.0  # the keys of a join say nothing about the question
            # To group or sort by what is shown is always natural.
            return max(self._bonus[key], -0.5) if f"{key} shown" in state.seen else self._bonus[key]
        if key[0] == "'":
            return -0.5 if key[1:].strip("%") in self._question else UNKNOWN_TEXT
        if key[0].isdigit():
            return UNKNOWN_NUMBER
        if key in ("--", "/*", "`", "[", "?", ":", "@", "$", "{", "#"):
            return UNKNOWN_WORD
        if not (key[0].isalpha() or key[0] == "_"):
            return 0.0
        named = state.last in ("as", "with") or ("with" in state.seen and state.last == ",")
        return -2.0 if named or _ALIAS.fullmatch(key) else UNKNOWN_WORD


def _key(lexeme: str) -> str:
    if lexeme.startswith("'"):
        return fold("'" + lexeme[1:].removesuffix("'").replace("''", "'"))
    return name_key(lexeme.strip('"')) if lexeme.startswith('"') else fold(lexeme)


def name_key(name: str) -> str:
    """A name's key in a plan. A column named "From" must not be taken for the keyword."""
    return '"' * (fold(name) in _RESERVED) + fold(name)
