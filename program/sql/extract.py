"""Take the SQL out of a model's reply."""

import json
import re
from collections.abc import Iterator

from sqlglot import exp

from sorgu.errors import QueryError, RefusedError
from sorgu.sql.parse import MAX_LENGTH, WRITE_WORDS, parse_query

_MAX_PAUSES = 20  # places where prose may start; each costs a parse
_MAX_STATEMENTS = 8

_THOUGHT = r"(?:think|thinking|thoughts?|reason|reasoning|analysis|scratchpad)"
_REASONING = re.compile(rf"\A.*</{_THOUGHT}>|<{_THOUGHT}>.*", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(
    r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|```[ \t]*$|\Z)", re.DOTALL | re.MULTILINE
)
_JSON_FIELD = re.compile(r'[{,]\s*"(\w*(?:sql|query|sorgu)\w*)"\s*:\s*("(?:[^"\\]|\\.)*")', re.I)
_WRITE = (
    r"(?:DELETE\s+FROM|(?:INSERT|REPLACE|MERGE)\s+(?:OR\s+\w+\s+)?INTO|UPDATE\s[^;\n]+?\sSET\s"
    r"|(?:DROP|CREATE|ALTER|TRUNCATE)\s+(?:\w+\s+)?(?:TABLE|VIEW|INDEX|TRIGGER|DATABASE|SCHEMA)"
    rf"|PRAGMA|VACUUM|ATTACH|(?-i:{'|'.join(sorted(WRITE_WORDS))})\b)"
)
_CTE = r"WITH\s+(?:RECURSIVE\s+)?\S+?\s*(?:\([^()]*\))?\s*AS\s*(?:(?:NOT\s+)?MATERIALIZED\s*)?\("
_SURE_START = re.compile(
    rf"\b{_CTE}|(?:^|(?<=SQL:))[ \t]*(?:{_WRITE}|(?:\(\s*)*(?-i:SELECT|select)\b)",
    re.IGNORECASE | re.MULTILINE,
)
_IN_CAPITALS = re.compile(rf"\b(?:{_WRITE}|(?-i:SELECT)\b)", re.IGNORECASE)
# From the surest sign of a statement to the weakest: "Select the rows…" also opens a sentence.
_STARTS = (_SURE_START, _IN_CAPITALS, re.compile(r"\bSELECT\b", re.IGNORECASE))
_WRITE_FOLLOWS = re.compile(
    rf"\s*(?:(?:--[^\n]*\n|/\*.*?\*/)\s*)*(?:{_WRITE})", re.IGNORECASE | re.DOTALL
)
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
_SENTENCE = re.compile(
    r"[*#>\s]*(?:\d[.)]\s+)?[^\W\d_]+(?:[:,'’]|\*\*|\s+[^\W\d_]+|[.!?]*\s*\Z)|\Z"
)
_LOOKS_LIKE_SQL = re.compile(r"[(\s]*(?:SELECT|WITH|select)\b.*\b(?i:FROM)\b", re.DOTALL)


def extract_sql(reply: str, dialect: str = "sqlite") -> str:
    """The first statement in `reply`, without reasoning, fences, JSON or prose.

    A write that follows the statement is kept, so that the guard refuses the whole.
    A reply with no statement is returned as it is.
    """
    return next(_candidates(reply, dialect), None) or without_reasoning(reply)[: 2 * MAX_LENGTH]


def statements(reply: str, dialect: str = "sqlite") -> list[str]:
    """Every statement in `reply`, each once. There are none in a reply that is only prose.

    A faulty query counts, so that its error can be reported; "Please select a period" does not.
    """
    found = [text for text in _candidates(reply, dialect) if _is_statement(text, dialect)]
    return list(dict.fromkeys(found))


def without_reasoning(reply: str) -> str:
    return _REASONING.sub("", reply).strip()


def _candidates(reply: str, dialect: str) -> Iterator[str]:
    """What may be statements: in JSON fields, else in fences, else anywhere."""
    text = without_reasoning(reply)[: 2 * MAX_LENGTH]
    for blocks in (_json_fields(text), _FENCE.findall(text), [text]):
        blocks = [block for block in blocks if _start(block, _STARTS) is not None]
        for block in blocks[:_MAX_STATEMENTS]:
            yield from _split(block, dialect)
        if blocks:
            return


def _json_fields(text: str) -> list[str]:
    """The fields named for a query, if the reply has JSON before any SQL."""
    fields = list(_JSON_FIELD.finditer(text))
    if not fields or _IN_CAPITALS.search(text, 0, text.find("{")):
        return []
    try:
        return [json.loads(field[2], strict=False) for field in fields]
    except json.JSONDecodeError:
        return []


def _start(text: str, patterns: tuple[re.Pattern[str], ...]) -> int | None:
    for pattern in patterns:
        if found := pattern.search(text):
            return found.start()
    return None


def _split(block: str, dialect: str) -> Iterator[str]:
    start = _start(block, _STARTS)
    for _ in range(_MAX_STATEMENTS):
        if start is None:
            return
        statement = _cut(block[start:], dialect)
        yield statement.strip()
        block = block[start + len(statement) :]
        start = _start(block, (_SURE_START, _IN_CAPITALS))


def _cut(text: str, dialect: str) -> str:
    """The statement that `text` starts with."""
    pauses = []
    end = len(text)
    for piece in _PIECE.finditer(text):
        if piece["semicolon"] and _write_follows(text, piece.start()):
            return text
        if piece["semicolon"] or piece["end"]:
            end = piece.start()
            break
        # Only prose may be dropped: cutting off a faulty clause would change the answer.
        after = piece.end()
        if piece["pause"] and _SENTENCE.match(text, after) and not _CLAUSE.match(text, after):
            pauses.append(piece.start())
    if pauses:
        for stop in (end, *pauses[:_MAX_PAUSES]):
            if _parses(text[:stop], dialect):
                return text[:stop]
    return text[:end]


def _write_follows(text: str, semicolon: int) -> bool:
    rest = text[semicolon:].split("```")[0]
    later = re.search(rf";\s*{_WRITE}", rest, re.IGNORECASE)
    return bool(later or _WRITE_FOLLOWS.match(text, semicolon + 1))


def _parses(sql: str, dialect: str) -> bool:
    try:
        parse_query(sql, dialect)
    except QueryError:
        return False
    return not sql.rstrip().endswith(".")


def _is_statement(text: str, dialect: str) -> bool:
    try:
        tree = parse_query(text, dialect)
    except RefusedError:
        return True
    except QueryError:
        is_sentence = text.startswith("select") and text.endswith((".", "?"))
        return bool(_LOOKS_LIKE_SQL.match(text)) and not is_sentence
    # "select one" parses too, but names a column without a table to take it from.
    return bool(tree.find(exp.From) or not tree.find(exp.Column))
