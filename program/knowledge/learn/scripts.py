"""Cut a file of saved SQL into queries, each with the comment above it as its title."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
# A semicolon takes along the comment on its line. SQL Server's tools end a query with GO.
_END = r";[ \t]*(?:--[^\n]*)?|^[ \t]*GO[ \t]*$"
_GAP = r"\n[ \t]*\n(?=\s*(?:(?:--[^\n]*|/\*(?:[^*]|\*(?!/))*\*/)\s*)*+(?:SELECT|WITH)\b)"
_FLAGS = re.DOTALL | re.IGNORECASE | re.MULTILINE
_PIECE = re.compile(rf"{_COMMENT}|{_QUOTED}|(?P<end>{_END})|(?P<gap>{_GAP})|[()]|\w+", _FLAGS)
_HEADING = re.compile(rf"(?:\s*(?:{_COMMENT}))*\s*", re.DOTALL)
_VIEW = re.compile(r"CREATE\s+(?:\w+\s+){0,2}?VIEW\s+(?:IF NOT EXISTS\s+)?(\S+)\s+AS\s+", _FLAGS)
_REPORT_NUMBER = re.compile(r"^(?:[A-Za-z]{1,5}[-_]?\d+[.):]?|\d{1,3}[.):])\s+(?:[-–]\s+)?")
_CONTINUES = {"union", "all", "except", "intersect", "as"}


@dataclass(frozen=True, kw_only=True)
class SavedQuery:
    source: str  # its file and line
    title: str
    sql: str


def split_script(text: str, name: str) -> list[SavedQuery]:
    queries = []
    statements = list(_statements(text))
    for start, end in statements:
        heading = _HEADING.match(text, start, end)
        start = heading.end() if heading else start
        sql, title = text[start:end].strip(), _title(heading[0] if heading else "")
        if view := _VIEW.match(sql):
            sql, title = sql[view.end() :], title or view[1].strip('"`[]').replace("_", " ")
        if sql:
            line = text.count("\n", 0, start) + 1
            queries.append(SavedQuery(source=f"{name}:{line}", title=title, sql=sql))
    if len(queries) == 1 and not queries[0].title:
        title = PurePath(name).stem.replace("_", " ")
        return [SavedQuery(source=queries[0].source, title=title, sql=queries[0].sql)]
    return queries


def comments_in(sql: str) -> str:
    return "\n".join(re.findall(rf"{_QUOTED}|({_COMMENT})", sql, re.DOTALL))


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """People leave out semicolons, so a blank line before a new SELECT ends a query too."""
    start, depth, last_word, has_select = 0, 0, "", False
    for piece in _PIECE.finditer(text):
        is_complete = has_select and depth == 0 and last_word not in _CONTINUES
        if piece["end"] or (piece["gap"] and is_complete):
            yield start, piece.start()
            start, depth, has_select = piece.end(), 0, False
        elif piece[0] in ("(", ")"):
            depth += 1 if piece[0] == "(" else -1
        elif piece[0][0].isalnum():
            last_word = piece[0].lower()
            has_select = has_select or (last_word == "select" and depth == 0)
    yield start, len(text)


def _title(heading: str) -> str:
    """The last paragraph of the comments. An earlier one is about the whole file."""
    paragraph = re.split(r"\n\s*\n", heading.strip())[-1]
    words = re.sub(r"-{2,}|/\*+|\*+/|={3,}|^\s*\*+", " ", paragraph, flags=re.MULTILINE).split()
    return _REPORT_NUMBER.sub("", " ".join(words))
