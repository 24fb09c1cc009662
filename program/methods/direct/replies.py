"""Tell what a model's reply is: SQL, a refusal, a request for tables or a question."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from sorgu.sql.extract import statements

_MARK = re.compile(r"(?:```\w*)?\W*(NONE|ASK|NEED)\b[*:.\s-]*(.*?)[`*\s]*", re.DOTALL)
_FOLLOW_UP = re.compile(r"(?im)^[ \t]*--[ \t]*follow[- ]?up\b[ \t.]*\n?")
_MAX_READINGS = 3
_MAX_LENGTH = 500  # characters that are passed on to the user


class Intent(Enum):
    QUERY = auto()
    DECLINE = auto()
    ASK_USER = auto()
    NEED_TABLES = auto()


_INTENTS = {"NONE": Intent.DECLINE, "ASK": Intent.ASK_USER, "NEED": Intent.NEED_TABLES}


@dataclass(frozen=True)
class Said:
    intent: Intent
    queries: list[str]  # one for each reading, the likeliest first
    words: str = ""  # the reason, the question or the tables' names
    follows_up: bool = False


def understand(reply: str, dialect: str) -> Said:
    """A reply that is none of these counts as SQL, so that its error goes back to the model."""
    text, marks = _FOLLOW_UP.subn("", reply)
    follows_up = marks > 0
    marked = _MARK.fullmatch(text)
    if marked:
        return Said(_INTENTS[marked[1]], [], _one_line(marked[2]), follows_up)
    queries = statements(text, dialect)
    if not queries and _is_question(text):
        return Said(Intent.ASK_USER, [], _one_line(text), follows_up)
    return Said(Intent.QUERY, queries[:_MAX_READINGS] or [text], follows_up=follows_up)


def _is_question(text: str) -> bool:
    is_prose = len(text) <= 2 * _MAX_LENGTH and "```" not in text and _one_line(text).isprintable()
    return is_prose and bool(re.search(r"\w['\"”)*]*[?？؟](\s|\Z)", text))


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_MAX_LENGTH]
