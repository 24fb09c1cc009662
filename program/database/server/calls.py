"""Find the calls in a query or in a function's body that are not known to be safe."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokens import TokenType

from sorgu.database.engines import Rules
from sorgu.database.server.lexing import without_quoted
from sorgu.database.statement import Statement
from sorgu.sql.parse import WRITE_WORDS

_WORD = re.compile(r"[\w$]+")
_BUILT_IN_SCHEMAS = ("main", "pg_catalog")
_FUNCTION_COLUMNS = ("key", "value", "ordinality", "*")  # what json_each and unnest give
# In a function's body, these reach data or run something; FROM does too, unless it is as below.
_IMPURE_WORDS = {word.lower() for word in WRITE_WORDS} - {"begin", "replace"} | set(
    "do explain from handler listen nextval notify open perform prepare reset show table".split()
)
_HARMLESS_FROM = re.compile(
    r"\b(distinct\s+)from\b|\b((?:extract|overlay|substring|trim)\s*\([^()]*?)\bfrom\b"
)
_BODY_SYNTAX = {"elsif", "return", "while"}


def unknown_calls(
    statement: Statement, safe: frozenset[str], *, is_view: bool = False
) -> list[str]:
    """Calls are found by their tokens, since sqlglot gives many functions names of its own.

    `safe` may hold `schema.name`, and `*.name` for that name in any schema. In a view, the engine
    itself may have quoted or qualified the names of its functions.
    """
    calls: Counter[str] = Counter()
    tokens = statement.tokens
    for position, (token, after) in enumerate(pairwise(tokens)):
        if after.token_type != TokenType.L_PAREN:
            continue
        name = token.text.lower()
        if tokens[position - 1].token_type == TokenType.DOT:
            # A schema's own function may have a safe one's name.
            schema = tokens[position - 2].text.lower()
            is_built_in = is_view and schema in _BUILT_IN_SCHEMAS and name in safe
            is_safe = is_built_in or f"*.{name}" in safe or f"{schema}.{name}" in safe
        elif token.token_type == TokenType.IDENTIFIER:
            is_safe = f"*.{name}" in safe or (is_view and name in safe)
        elif statement.source[token.end] == "'" or token.token_type == TokenType.NUMBER:
            is_safe = True
        else:
            is_safe = safe.issuperset(_WORD.findall(name))
        if not is_safe:
            calls[name] += 1
    # `name(a, b)` may also list an alias's columns.
    aliases = statement.tree.find_all(exp.TableAlias)
    calls -= Counter(alias.name.lower() for alias in aliases if alias.columns)
    dotted = _dotted_calls(statement.tree, safe) if statement.rules.dots_call_functions else []
    return [*calls, *dotted]


def own_names(names: Iterable[str]) -> frozenset[str]:
    """Every way to call the owner's functions: one named without its schema may be in any."""
    spellings = set()
    for name in map(str.lower, names):
        spellings |= {name, name.split(".")[-1] if "." in name else f"*.{name}"}
    return frozenset(spellings)


def pure_functions(bodies: Iterable[Sequence[str]], rules: Rules) -> set[str]:
    """Of (name, body) pairs, the names whose every body only computes from its arguments.

    The body is read, because a function that is declared immutable may still read a table.
    """
    calls: dict[str, set[str]] = {}
    impure = set()
    for name, body in bodies:
        code = _HARMLESS_FROM.sub(r"\1\2", without_quoted(body or "", rules).lower())
        # A dot or a quoted name may be a call that does not look like one.
        hides_calls = re.search(r"[\"`'][\"`]|\.\s*[^\d\s]|@", code)
        if not body or hides_calls or _IMPURE_WORDS.intersection(_WORD.findall(code)):
            impure.add(name.lower())
        called = set(re.findall(r"([\w$]+)\s*\(", code)) - rules.functions - _BODY_SYNTAX
        calls.setdefault(name.lower(), set()).update(called)
    pure: set[str] = set()
    while more := {name for name in calls.keys() - impure - pure if calls[name] <= pure}:
        pure |= more
    return pure


def _dotted_calls(tree: exp.Query, safe: frozenset[str]) -> list[str]:
    """PostgreSQL reads `(x).f`, and `x.f` where x is a function's result, as f(x)."""
    names = [dot.name for dot in tree.find_all(exp.Dot) if not isinstance(dot.expression, exp.Func)]
    for source in tree.find_all(exp.Table, exp.Unnest, exp.Lateral):
        if isinstance(source.this, exp.Identifier | exp.Subquery):
            continue
        alias = source.args.get("alias")
        listed = [column.name for column in alias.columns] if alias else []
        qualifiers = {source.alias.lower()} if source.alias else safe
        names += [
            column.name
            for column in tree.find_all(exp.Column)
            if column.table.lower() in qualifiers
            and column.name not in (*listed, *_FUNCTION_COLUMNS, column.table)
        ]
    return [name for name in names if name not in safe]
