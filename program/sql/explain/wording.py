"""What every part of an explanation needs: the language, the names, and the steps so far."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.language.text import fold
from sorgu.sql.explain.idioms import plain
from sorgu.sql.explain.joins import stored_place
from sorgu.sql.lineage import conjuncts
from sorgu.sql.parse import node_text

Forms = dict[type[exp.Expr], tuple[str, str]]  # for each kind of node, its English and Turkish

_COMPUTED = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Case, exp.If)


class Wording(ABC):
    """Values, conditions and queries contain each other, and reach each other through this."""

    def __init__(
        self, catalog: Catalog, dialect: str, language: str, terms: Mapping[str, str], today: date
    ) -> None:
        self.catalog, self.dialect, self.today = catalog, dialect, today
        self.turkish = language == "tr"
        parts = {name: _term_parts(sql, dialect) for name, sql in terms.items()}
        self.terms = {name: fingerprints for name, fingerprints in parts.items() if fingerprints}

    @abstractmethod
    def value(self, node: exp.Expr) -> str: ...

    @abstractmethod
    def conditions(self, tests: Sequence[exp.Expr]) -> list[str]:
        """A phrase for each of tests that all hold; two bounds of a date become one period."""

    @abstractmethod
    def subquery(self, query: exp.Expr) -> str:
        """What a query within another gives."""

    @abstractmethod
    def existence(self, query: exp.Expr, exists: bool) -> str: ...

    @abstractmethod
    def step(self, query: exp.Expr) -> str:
        """Explain a query as a step of its own, and give the words that refer to its result."""

    def say(self, english: str, turkish: str) -> str:
        return turkish if self.turkish else english

    def operand(self, node: exp.Expr) -> str:
        """A value within a longer phrase: in brackets, if it is itself computed."""
        text = self.value(node)
        return f"({text})" if isinstance(self.plain(node), _COMPUTED) else text

    def listed(self, phrases: Sequence[str]) -> str:
        if len(phrases) < 2:
            return "".join(phrases)
        return ", ".join(phrases[:-1]) + self.say(" and ", " ve ") + phrases[-1]

    def condition(self, test: exp.Expr) -> str:
        return self.say(" and ", " ve ").join(self.conditions(conjuncts(test)))

    def plain(self, node: exp.Expr) -> exp.Expr:
        return plain(node, self.catalog, self.dialect)

    def unworded(self, node: exp.Expr) -> str:
        label = self.say("not put in words", "söze dökülemeyen kısım")
        return f"[{label}: {node_text(node, self.dialect)}]"

    def term_for(self, node: exp.Expr) -> str:
        """The glossary's name for an expression, if it has one."""
        if not self.terms:
            return ""
        wanted = frozenset([self.fingerprint(node)])
        return next((name for name, parts in self.terms.items() if parts == wanted), "")

    def fingerprint(self, node: exp.Expr) -> str:
        return _fingerprint(node, self.catalog)


@lru_cache(maxsize=4096)
def _term_parts(sql: str, dialect: str) -> frozenset[str]:
    """A term names its columns' tables, so it needs no catalog."""
    with suppress(SqlglotError):
        parts = conjuncts(sqlglot.parse_one(sql, dialect))
        return frozenset(_fingerprint(part, Catalog(())) for part in parts)
    return frozenset()


def _fingerprint(node: exp.Expr, catalog: Catalog) -> str:
    """The same text for two expressions that differ only in aliases, brackets and quoting."""
    node = node.unnest() if isinstance(node, exp.Paren) else node
    if isinstance(node, exp.Column):
        place = stored_place(node, catalog)
        table = place[0].local if place else node.table
        return fold(f"{table}.{node.name}")
    parts = [_fingerprint(part, catalog) for part in node.iter_expressions()]
    if isinstance(node, exp.Mul | exp.Add | exp.EQ):
        parts.sort()
    flags = [value for value in node.args.values() if value and isinstance(value, str | bool)]
    return f"{node.key}{flags}{parts}"
