"""Make sure that a server ends each text, name and comment where the guard's parser does.

Otherwise code could hide from the guard inside what it takes for a text or a comment.
"""

import re
from functools import cache

from sqlglot.tokens import TokenType

from sorgu.database.engines import Rules
from sorgu.database.statement import UNCHECKED, Statement
from sorgu.errors import QueryError, RefusedError

NO_COMMANDS = "Variables, sequences, hints and commands are not allowed."

# Outside quotes: no quote, backslash, dollar or semicolon, nor a space that few engines know.
_PLAIN = re.compile(r"[\w \t\r\n!#%&()*+,\-./:<=>?@\[\]^{|}~]*")
_NUMBER = re.compile(r"[\d_]*\.?[\d_]*(?:[eE][+-]?\d+)?")
_LIKE_A_NUMBER = re.compile(r"\d+[eE]\d|0[xXbB]")  # of a name such as 2024_total
# Oracle's q'[…]' and PostgreSQL's U&"…" give their content another meaning.
_ODD_PREFIX = re.compile(r"(?i)\b(?:n?q'|u&\")$")
_ODD_SPACE = re.compile(r"[^\S \t\r\n]")


def without_comments(sql: str, rules: Rules) -> str:
    """`sql` with spaces for its comments, and without a closing semicolon."""

    def blanked(found: re.Match[str]) -> str:
        if found["quoted"]:
            return found[0]
        if found[0].startswith("/*+"):
            raise RefusedError(NO_COMMANDS, sql)
        return " " * len(found[0])

    return _pieces(rules).sub(blanked, sql).rstrip("; \t\r\n")


def without_quoted(sql: str, rules: Rules) -> str:
    """`sql` with an empty pair of its quotes for each text and quoted name, and no comment."""
    return _pieces(rules).sub(
        lambda found: f" {found[0][-1] * 2} " if found["quoted"] else " ", sql
    )


def check_lexing(statement: Statement) -> None:
    if not (_agrees_on_quotes(statement) and _has_plain_numbers(statement)):
        raise QueryError(UNCHECKED, statement.sql)


def _agrees_on_quotes(statement: Statement) -> bool:
    source, tokens = statement.source, statement.tokens
    starts = {token.end + 1: token.start for token in tokens}
    position, follows_escapes = 0, False
    for found in _pieces(statement.rules).finditer(source):
        gap = source[position : found.start()]
        # A token may start sooner, with a prefix such as N.
        start = starts.get(found.end(), found.end())
        if not found["quoted"] or not position <= start <= found.start():
            return False
        if not _PLAIN.fullmatch(gap) or _ODD_PREFIX.search(gap + found[0][0]):
            return False
        if not re.fullmatch(r"\w*&?", source[start : found.start()]):
            return False
        if follows_escapes and not gap.strip():  # PostgreSQL would carry on with the E'…' before
            return False
        position, follows_escapes = found.end(), found[0][0] in "eE"
    return bool(_PLAIN.fullmatch(source[position:])) and not any(t.comments for t in tokens)


def _has_plain_numbers(statement: Statement) -> bool:
    """Engines differ on where a number ends in `1e1from` or `1.e(`."""
    for token in statement.tokens:
        text = statement.source[token.start : token.end + 1]
        after = statement.source[token.end + 1 : token.end + 2]
        if token.token_type == TokenType.NUMBER:
            if not _NUMBER.fullmatch(text) or re.match(r"[\w.]", after):
                return False
        elif token.token_type == TokenType.VAR and text[0].isdigit():
            follows_dot = statement.source[token.start - 1] == "."
            if follows_dot or _LIKE_A_NUMBER.match(text):
                return False
    return True


@cache
def _pieces(rules: Rules) -> re.Pattern[str]:
    others = "|".join([*rules.comments, _ODD_SPACE.pattern])
    return re.compile(f"(?P<quoted>{'|'.join(rules.quoted)})|{others}", re.DOTALL)
