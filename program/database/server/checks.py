"""The parser's half of the guard on a server, which has no authorizer."""

import re
from itertools import pairwise

from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.tokens import Token, TokenType

from sorgu.database.engines import rules_for
from sorgu.database.server.calls import unknown_calls
from sorgu.database.server.lexing import NO_COMMANDS, check_lexing, without_comments
from sorgu.database.statement import UNCHECKED, Statement, named_tables
from sorgu.errors import QueryError, RefusedError, UnknownFunctionError
from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.text import fold
from sorgu.sql.dialects import engine
from sorgu.sql.names import stored
from sorgu.sql.parse import MAX_LENGTH, parse_query

# Variables, hints and catalog commands, which can set things, take locks or show hidden names.
_BARRED = (
    exp.Describe,
    exp.Hint,
    exp.NextValueFor,
    exp.Parameter,
    exp.Placeholder,
    exp.SessionParameter,
    exp.Show,
    exp.Summarize,
)
_BARRED_TOKENS = (TokenType.PARAMETER, TokenType.SESSION_PARAMETER, TokenType.TABLE)
_NAMES = (TokenType.VAR, TokenType.IDENTIFIER)
_NAME_PLACES = (exp.Select, exp.Alias, exp.Ordered, exp.Group, exp.Distinct, exp.AggFunc)


def parsed(sql: str, dialect: str) -> Statement:
    """One query that only reads. Its comments are never sent, since MySQL runs some."""
    rules = rules_for(dialect)
    source = without_comments(sql, rules) if len(sql) <= MAX_LENGTH else sql
    try:
        tree = parse_query(source, dialect)
    except QueryError as error:
        error.sql = sql
        raise
    if rules.bare_names_are_lower_case:
        normalize_identifiers(tree, dialect)
    return Statement(sql, source, tree, dialect)


def check(statement: Statement, catalog: Catalog, functions: frozenset[str]) -> None:
    """Refuse all that is not a query over `catalog` with `functions`."""
    if _has_commands(statement):
        raise RefusedError(NO_COMMANDS, statement.sql)
    if unknown := unknown_calls(statement, functions):
        message = Message(
            f"The function {unknown[0]} is not known to be safe.",
            f"{unknown[0]} fonksiyonu izin verilen fonksiyonlar arasında değil.",
            "unknown_function",
        )
        raise UnknownFunctionError(message, statement.sql)
    has_catalogs = engine(statement.dialect).has_catalogs
    for node in statement.tables:  # system tables, and files named as tables, are in no catalog
        if (node.catalog and not has_catalogs) or not stored(node, catalog):
            name = ".".join(part.name for part in node.parts)
            raise QueryError(f"no such table: {name}", statement.sql)
    check_lexing(statement)
    if _has_unparsed_part(statement):
        raise QueryError(UNCHECKED, statement.sql)
    if statement.rules.double_quotes_hold_text:
        _check_double_quotes(statement)
    _rename_ctes(statement)


def _has_commands(statement: Statement) -> bool:
    tree, rules = statement.tree, statement.rules
    hints = [hint for node in tree.find_all(exp.WithTableHint) for hint in node.expressions]
    if tree.find(*_BARRED) or any(h.name.lower() not in rules.harmless_hints for h in hints):
        return True
    for token in statement.tokens:
        word = statement.source[token.start : token.end + 1].lower()
        if token.token_type in _BARRED_TOKENS or word in rules.barred_words or word == "nextval":
            return True
    # DuckDB's short form of DESCRIBE.
    kinds = [token.token_type for token in statement.tokens]
    return (TokenType.L_PAREN, TokenType.DESC) in pairwise(kinds)


def _has_unparsed_part(statement: Statement) -> bool:
    """Whether a subquery or a dotted name is in the text but not in the tree that was checked."""
    tokens, positions = statement.tokens, statement.parsed_positions
    groups: list[list[Token]] = [[]]  # the tokens inside each open bracket
    for position, token in enumerate(tokens):
        if token.token_type == TokenType.L_PAREN:
            groups.append([])
        elif token.token_type == TokenType.R_PAREN and len(groups) > 1:
            inside = groups.pop()
            if _reads_table(inside) and not any(t.start in positions for t in inside):
                return True
            groups[-1] += inside
        else:
            groups[-1].append(token)
            is_dotted = tokens[position - 1].token_type == TokenType.DOT
            is_call = statement.source[token.end + 1 :].lstrip().startswith("(")
            is_name = token.token_type in _NAMES and not is_call
            if is_dotted and is_name and token.start not in positions:
                return True
    return False


def _reads_table(tokens: list[Token]) -> bool:
    kinds = [token.token_type for token in tokens]
    if TokenType.SELECT in kinds:
        return TokenType.FROM in kinds
    return bool(kinds) and kinds[0] in (TokenType.FROM, TokenType.PIVOT, TokenType.UNPIVOT)


def _check_double_quotes(statement: Statement) -> None:
    """MySQL reads "name" as text, and would return a column full of that word."""
    for node in statement.tree.find_all(exp.Literal):
        is_subject = isinstance(node.parent, exp.Predicate) and node.arg_key == "this"
        is_quoted = statement.source[node.meta.get("start", 0)] == '"'
        if is_quoted and (is_subject or isinstance(node.parent, _NAME_PLACES)):
            message = f'"{node.name}" is text here: write a name in backticks.'
            raise QueryError(message, statement.sql)


def _rename_ctes(statement: Statement) -> None:
    """A name that we take for a CTE, and the server does not, must then find no table at all."""

    def renamed(name: exp.Identifier) -> str:
        plain = "sorgu_" + re.sub(r"\W", "_", fold(name.name))
        return exp.to_identifier(plain, quoted=True).sql(statement.dialect)

    for node in named_tables(statement.tree):
        if statement.cte(node):
            statement.replace_table(node, renamed(node.this))
    for cte in statement.tree.find_all(exp.CTE):
        name = cte.args["alias"].this
        statement.replace(statement.span(name), renamed(name))
