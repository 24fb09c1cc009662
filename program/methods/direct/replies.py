"""Tell what a model's reply is: SQL, a refusal, a request for tables or a question."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from sorgu.sql.extract import statements

_MARK = r"[^\w\n]*(NONE|ASK|NEED)\b[*:.\s-]*(.*?)[`*\s]*\Z"
_OPENING_MARK = re.compile(rf"\s*(?:```\w*\s*)?{_MARK}", re.DOTALL)
# Where there is no SQL, a mark may follow some prose, or be in small letters before its colon.
_LOOSE_MARK = re.compile(
    rf"(?=\W*\w+\W*(?::|\Z))^{_MARK}", re.DOTALL | re.MULTILINE | re.IGNORECASE
)
_FOLLOW_UP = re.compile(r"(?im)^[ \t]*--[ \t]*follow[- ]?up\b[ \t.]*\n?")
_QUESTION_MARK = re.compile(r"\w['\"”)*]*[?？؟](\s|\Z)")
_SIGNS_OF_SQL = re.compile(r"\b(SELECT|FROM|WHERE)\b|[=;]\s*\Z")
_MAX_READINGS = 3
_MAX_LENGTH = 500  # characters that are passed on to the user


class Intent(Enum):
    QUERY = auto()
    DECLINE = auto()
    ASK_USER = auto()
    NEED_TABLES = auto()
    PROSE = auto()  # most likely a refusal with no mark


_INTENTS = {"NONE": Intent.DECLINE, "ASK": Intent.ASK_USER, "NEED": Intent.NEED_TABLES}


@dataclass(frozen=True)
class Said:
    intent: Intent
    queries: list[str]  # one for each reading, the likeliest first
    words: str = ""  # the reason, the question or the tables' names
    follows_up: bool = False


def understand(reply: str, dialect: str) -> Said:
    """A reply that is nothing else counts as SQL, so that its error goes back to the model."""
    text, marks = _FOLLOW_UP.subn("", reply)
    follows_up = marks > 0
    queries = statements(text, dialect)
    marked = _OPENING_MARK.match(text) or (None if queries else _LOOSE_MARK.search(text))
    if marked:
        intent, words = _INTENTS[marked[1].upper()], _one_line(marked[2] or text[: marked.start()])
        if intent is Intent.ASK_USER and not words:
            intent = Intent.DECLINE
        return Said(intent, [], words, follows_up)
    if queries or not _is_prose(text):
        return Said(Intent.QUERY, queries[:_MAX_READINGS] or [text], follows_up=follows_up)
    if _QUESTION_MARK.search(text):
        return Said(Intent.ASK_USER, [], _one_line(text), follows_up)
    return Said(Intent.PROSE, [], _one_line(text), follows_up)


def _is_prose(text: str) -> bool:
    """Short sentences, with none of the signs of code or of SQL with a misspelt keyword."""
    is_code = "```" in text or _SIGNS_OF_SQL.search(text)
    is_short = 0 < len(text) <= 2 * _MAX_LENGTH
    return is_short and not is_code and _one_line(text).isprintable()


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_MAX_LENGTH]
