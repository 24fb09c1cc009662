"""Take the SQL out of a model's reply."""

import re

from sorgu.errors import QueryError
from sorgu.sql.parse import MAX_LENGTH, WRITE_WORDS, parse_query

_REASONING = re.compile(r"\A.*</(think|thinking|reasoning)>|<think(ing)?>.*", re.DOTALL)
_FENCE = re.compile(
    r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|```[ \t]*$|\Z)", re.DOTALL | re.MULTILINE
)
_WRITE = (
    r"(?:DELETE\s+FROM|(?:INSERT|REPLACE|MERGE)\s+(?:OR\s+\w+\s+)?INTO|UPDATE\s[^;\n]+?\sSET\s"
    r"|(?:DROP|CREATE|ALTER|TRUNCATE)\s+(?:\w+\s+)?(?:TABLE|VIEW|INDEX|TRIGGER|DATABASE|SCHEMA)"
    rf"|PRAGMA|VACUUM|ATTACH|(?-i:{'|'.join(sorted(WRITE_WORDS))})\b)"
)
_CTE = r"WITH\s+(?:RECURSIVE\s+)?\S+?\s*(?:\([^()]*\))?\s*AS\s*(?:(?:NOT\s+)?MATERIALIZED\s*)?\("
# From the surest sign of a statement to the weakest: "Select the rows…" also opens a sentence.
_STARTS = [
    re.compile(rf"^[ \t]*(?:{_CTE}|{_WRITE}|(?-i:SELECT|select)\b)", re.IGNORECASE | re.MULTILINE),
    re.compile(rf"\b(?:{_CTE}|{_WRITE}|(?-i:SELECT)\b)", re.IGNORECASE),
    re.compile(r"\bSELECT\b", re.IGNORECASE),
]
_FIRST = re.compile(rf"\s*(?:(?:--[^\n]*\n|/\*.*?\*/)\s*)*(?:{_WRITE})", re.IGNORECASE | re.DOTALL)
_PIECE = re.compile(
    r"""(?P<quoted>'[^']*'|"[^"]*"|`[^`\n]+`|--[^\n]*|/\*.*?\*/)"""
    r"|(?P<end>```|`|</\w+>|\[\[ ##)|(?P<semicolon>;)|(?P<pause>\.\s+|\.\Z|\n\s*)",
    re.DOTALL,
)
_CLAUSE = re.compile(
    r"(?:select|from|where|and|or|on|using|(?:(?:inner|left|right|full|cross|natural|outer)\s+)*join"
    r"|(?:group|order)\s+by|having|limit|offset|union|intersect|except)\b",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[*#>\s]*[^\W\d_]+(?:[:,'’]|\*\*|\s+[^\W\d_]+|[.!]*\s*\Z)|\Z")


def extract_sql(reply: str, dialect: str = "sqlite") -> str:
    """The first statement in `reply`, without reasoning, fences or prose.

    A write that follows the statement is kept, so that the guard refuses the whole.
    A reply with no statement is returned as it is.
    """
    text = without_reasoning(reply)[: 2 * MAX_LENGTH]
    for block in [*_FENCE.findall(text), text]:
        for start in _STARTS:
            if found := start.search(block):
                return _cut(block[found.start() :], dialect).strip()
    return text


def without_reasoning(reply: str) -> str:
    return _REASONING.sub("", reply).strip()


def _cut(text: str, dialect: str) -> str:
    pauses = []
    end = len(text)
    for piece in _PIECE.finditer(text):
        if piece["semicolon"] and _FIRST.match(text, piece.end()):
            return text
        if piece["semicolon"] or piece["end"]:
            end = piece.start()
            rest = text[end:].split("```")[0]
            if piece["semicolon"] and re.search(rf";\s*{_WRITE}", rest, re.IGNORECASE):
                return text
            break
        # Only prose may be dropped: cutting off a faulty clause would change the answer.
        after = piece.end()
        if piece["pause"] and _SENTENCE.match(text, after) and not _CLAUSE.match(text, after):
            pauses.append(piece.start())
    if not pauses:
        return text[:end]
    return next(
        (text[:at] for at in [end, *pauses[:20]] if _parses(text[:at], dialect)), text[:end]
    )


def _parses(sql: str, dialect: str) -> bool:
    try:
        parse_query(sql, dialect)
    except QueryError:
        return False
    return not sql.rstrip().endswith(".")
