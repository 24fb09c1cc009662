"""Saved queries that still run, parsed, and the kinds of condition in them."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from sorgu.database import Database
from sorgu.database.secrets import screened_text
from sorgu.errors import QueryError
from sorgu.knowledge.learn.draft import Draft
from sorgu.knowledge.learn.passwords import speaks_of_password
from sorgu.knowledge.learn.scripts import SavedQuery, comments_in
from sorgu.knowledge.scopes import (
    Origin,
    Read,
    column_of,
    conditions,
    origin,
    scopes,
    stored_columns,
)
from sorgu.retrievers.catalog import Catalog, Column
from sorgu.retrievers.language.text import lower, name_words
from sorgu.sql.names import identifier_node
from sorgu.sql.parse import parse_query, write_query
from sorgu.sql.stored_forms import DATE_KINDS

MAX_CODES = 30  # a column with more values holds names or amounts, not codes
MAX_TOPIC = 45

_PARAMETER = re.compile(
    r"""('[^']*'|--[^\n]*|/\*.*?\*/)|(?<![:\w])[:@$]\w+|\?|%\(\w+\)s|\{\{.*?}}"""
)
_YEAR = re.compile(r"(19|20)\d\d(?!\d)")


@dataclass(frozen=True)
class CodeTest:
    """A condition that compares one column of codes with constants."""

    read: Read
    column: str
    sql: str  # with the column bare
    is_equality: bool


@dataclass(frozen=True, kw_only=True)
class Report:
    source: str
    title: str
    sql: str
    tree: exp.Query
    catalog: Catalog
    dialect: str
    is_shareable: bool  # it may be shown to a model and copied into the glossary
    has_parameters: bool

    @cached_property
    def scopes(self) -> list[Scope]:
        return scopes(self.tree)

    @property
    def topic(self) -> str:
        """The title without its asides."""
        return textwrap.shorten(re.split(r"[,:;(]", self.title)[0], MAX_TOPIC, placeholder="")

    def origins(self, node: exp.Expr, scope: Scope) -> list[Origin | None]:
        return [origin(column, scope, self.catalog) for column in node.find_all(exp.Column)]

    @cached_property
    def code_tests(self) -> list[CodeTest]:
        parts = [(part, scope) for scope in self.scopes for part in conditions(scope)]
        return [test for part, scope in parts if (test := self.code_test(part, scope))]

    def code_test(self, condition: exp.Expr, scope: Scope) -> CodeTest | None:
        found = self.origins(condition, scope)
        if len(found) != 1 or not found[0] or condition.find(exp.Select, exp.Like, exp.ILike):
            return None
        read, name = found[0]
        column = column_of(found[0])
        is_null_test = bool(condition.find(exp.Is))
        if column.secret or not (is_null_test or holds_codes(column)):
            return None
        if names_year(condition) or lacks_argument(condition):
            return None
        bare = exp.Column(this=identifier_node(name, self.dialect))
        tree = condition.transform(lambda node: bare if isinstance(node, exp.Column) else node)
        sql = write_query(tree, self.dialect, comments=False)
        return CodeTest(read, name, sql, isinstance(condition, exp.EQ))


def live_reports(
    queries: Iterable[SavedQuery], database: Database, catalog: Catalog, draft: Draft
) -> list[Report]:
    """The queries that the database still accepts. The others are named in the draft."""
    reports = []
    for query in queries:
        title = "" if speaks_of_password(query.title) else screened_text(query.title)
        # A parameter becomes NULL, which compiles anywhere and is never taken for a code.
        sql = _PARAMETER.sub(lambda found: found[1] or "NULL", query.sql).rstrip("; \n")
        try:
            if error := database.compile_error(sql):
                raise error
            tree = parse_query(sql, database.dialect)
        except QueryError as error:
            draft.skip(
                f"{query.source} ({title})" if title else query.source, screened_text(str(error))
            )
            continue
        reports.append(
            Report(
                source=query.source,
                title=title,
                sql=sql,
                tree=tree,
                catalog=catalog,
                dialect=database.dialect,
                is_shareable=not _holds_secret(sql, tree, catalog),
                has_parameters=sql != query.sql.rstrip("; \n"),
            )
        )
    return reports


def is_date(column: Column) -> bool:
    return column.profile.kind in DATE_KINDS or bool(re.match("(?i)date|timestamp", column.type))


def holds_codes(column: Column) -> bool:
    """Whether a test of this column is part of a definition, and not one run's parameter."""
    cells = [cell for cell in column.pool if cell is not None]
    distinct = set(map(str, cells))
    names_rows = column.primary or (len(cells) > 2 and len(distinct) == len(cells))
    return not (is_date(column) or column.secret or names_rows or len(distinct) > MAX_CODES)


def lacks_argument(condition: exp.Expr) -> bool:
    """Whether a NULL stands where the saved query had a parameter."""
    return any(not isinstance(null.parent, exp.Is) for null in condition.find_all(exp.Null))


def names_year(node: exp.Expr) -> bool:
    return any(_YEAR.match(literal.name) for literal in node.find_all(exp.Literal))


def readable(alias: str) -> str:
    """An alias as words; empty if it is only a letter or two, or names one run's figure."""
    words = lower(" ".join(name_words(alias)))
    if len(words) < 2 or (len(words) == 2 and alias.isascii()) or re.search(r"\d", words):
        return ""
    return words


def _holds_secret(sql: str, tree: exp.Query, catalog: Catalog) -> bool:
    reads_secret = any(column_of(found).secret for found in stored_columns(tree, catalog))
    return reads_secret or screened_text(sql) != sql or speaks_of_password(comments_in(sql))
