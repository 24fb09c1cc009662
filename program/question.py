"""A question, and everything that is known about it before any SQL is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import dspy

from sorgu.database import Database
from sorgu.errors import InputError
from sorgu.index import Index
from sorgu.knowledge.glossary import Glossary
from sorgu.knowledge.terms import Term
from sorgu.presentation.origins import tables_read
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.found import Found, Value
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.numbers import Quantity, quantities
from sorgu.retrievers.language.periods import Period, periods
from sorgu.services import service_errors
from sorgu.settings import Settings
from sorgu.sql.explain import explain

MAX_QUESTION = 1000  # characters; the same holds for a hint
_KEPT_TURNS = 3
_SEARCHED_TURNS = 2
_MAX_EARLIER_SQL = 4000  # characters
_SEARCHED_TERMS = 5

History: TypeAlias = Iterable[Any] | dspy.History | None


class Turn(NamedTuple):
    """An earlier question, with its query or with what the user was asked in return."""

    question: str
    sql: str
    asked_back: str = ""


@dataclass(frozen=True)
class Question:
    """Each property is worked out when it is first read. Only `found` needs the embedder."""

    text: str
    today: date
    hint: str
    history: tuple[Turn, ...]
    index: Index
    settings: Settings
    is_on_test: bool = False  # a query saved for these very words must not help
    english: str = ""  # a translation, with which retrieval then searches too
    follows_up: bool = False  # retrieval then searches with the earlier questions too

    @property
    def database(self) -> Database:
        return self.index.database

    @property
    def catalog(self) -> Catalog:
        return self.index.catalog

    @property
    def glossary(self) -> Glossary:
        return self.index.glossary

    @cached_property
    def language(self) -> str:
        return language(self.text)

    @cached_property
    def periods(self) -> list[Period]:
        """In a follow-up, "the month before" is counted from the last question's period."""
        earlier: list[Period] = []
        for turn in self.history if self.follows_up else ():
            earlier = periods(turn.question, self.today, earlier) or earlier
        return periods(self.text, self.today, earlier)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(self.text)

    @cached_property
    def named_values(self) -> list[Value]:
        """Every stored spelling of the values that the question spells out."""
        return self.index.values.named_in(self.text, self._term_tables)

    @cached_property
    def terms(self) -> list[Term]:
        """The glossary's terms, metrics and named filters that the question uses."""
        return self.glossary.terms_in(self.text, self.today)

    @cached_property
    def notes(self) -> list[str]:
        """The hint and the terms' definitions, a line each."""
        lines = [self.hint] if self.hint else []
        return lines + [term.line for term in self.terms[:_SEARCHED_TERMS]]

    @cached_property
    def searched(self) -> str:
        """The question, with whatever else says what it is about."""
        earlier = self.history[-_SEARCHED_TURNS:] if self.follows_up else ()
        # A metric's SQL would only mislead the search; its tables are required instead.
        prose = [term.line for term in self.terms[:_SEARCHED_TERMS] if term.kind == "term"]
        parts = [*(turn.question for turn in earlier), self.text, self.hint, *prose]
        return " ".join(filter(None, parts))

    @cached_property
    def found(self) -> Found:
        """The tables and values that retrieval finds."""
        settings = self.settings
        required = self._term_tables if settings.link_words else []
        with service_errors():
            found = self.index.retriever.retrieve(
                self.searched, self.english, settings.threshold, settings.top_k, required=required
            )
        keys = [key for name in found.context for key in self.catalog[name].keys]
        return replace(found, joins=[key for key in keys if key.target in found.context])

    @property
    def _term_tables(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.terms for name in term.tables))

    def tables_read(self, sql: str) -> list[Table]:
        return tables_read(sql, self.catalog, self.database.dialect)

    def explain(self, sql: str) -> str:
        """What `sql` computes, in Turkish for a Turkish question and otherwise in English."""
        return explain_query(sql, self.index, self.language, self.today)


def explain_query(sql: str, index: Index, language: str, today: date | None = None) -> str:
    terms = {term.name: term.sql for term in index.glossary.terms(today) if term.sql}
    language = "tr" if language == "tr" else "en"
    return explain(sql, index.catalog, index.database.dialect, language, terms=terms)


def checked_text(text: object, what: str = "question") -> str:
    """`text` on one line, if it is text within the limit."""
    if not isinstance(text, str):
        raise InputError(f"The {what} must be text, not {type(text).__name__}.")
    if len(text) > MAX_QUESTION:
        raise InputError(f"The {what} is longer than {MAX_QUESTION:,} characters.")
    # Lone surrogates, which undecodable command-line bytes become, would crash a tokenizer.
    clean = " ".join(text.encode(errors="replace").decode().replace("\0", " ").split())
    if not clean and what == "question":
        raise InputError("The question is empty.")
    return clean


def checked_day(today: object) -> date:
    """A date, a datetime or ISO text as a date; by default the real day."""
    if not today:
        return date.today()
    if isinstance(today, datetime):
        return today.date()
    try:
        return datetime.fromisoformat(str(today)).date()
    except ValueError:
        raise InputError(f"today must be a date such as 2026-03-11, not {today!r}.") from None


def checked_turns(history: History) -> tuple[Turn, ...]:
    """The last few turns that led somewhere, from answers, mappings or (question, sql) pairs."""
    if isinstance(history, dspy.Example):  # one answer, not in a list
        history = [history]
    items = history.messages if isinstance(history, dspy.History) else history or ()
    turns = [_turn(item) for item in items]
    return tuple(turn for turn in turns if turn.sql or turn.asked_back)[-_KEPT_TURNS:]


def _turn(item: Any) -> Turn:
    question: object
    sql: object
    asked_back: object = None
    if isinstance(item, Turn):
        question, sql, asked_back = item
    elif isinstance(item, Mapping | dspy.Example):
        question, sql, status = item.get("question"), item.get("sql"), item.get("status")
        if status == "unsure" and not sql:
            asked_back = item.get("reason")
        if status in ("declined", "failed", "unsure"):  # a guess is nothing to build on
            sql = None
    elif isinstance(item, tuple | list) and len(item) == 2:
        question, sql = item
    else:
        question = sql = None
    if not isinstance(question, str):
        raise InputError("history must hold earlier answers or (question, sql) pairs.")
    return Turn(
        question=checked_text(question),
        sql=str(sql or "").strip()[:_MAX_EARLIER_SQL],
        asked_back=" ".join(str(asked_back or "").split())[:MAX_QUESTION],
    )
