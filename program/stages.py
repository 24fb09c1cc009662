"""The stages before SQL is written: retrieve, recall, translate and link."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import dspy

from sorgu.answer import Attempt, Outcome, Status
from sorgu.database import Database
from sorgu.errors import QueryError
from sorgu.index import Index
from sorgu.knowledge.glossary import Glossary
from sorgu.knowledge.memory import Memory, wording
from sorgu.methods.assisted.evidence import likely_tables
from sorgu.models.choose import is_local, window
from sorgu.progress import reached
from sorgu.prompts.describe import fit, narrow
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.examples import Solved, by_subject
from sorgu.retrievers.found import Found
from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.linker.linker import Linker
from sorgu.services import service_errors
from sorgu.settings import Settings
from sorgu.task import History, Task, turns

_WIDE = 150  # columns; past this, a call to narrow them saves more than it costs
_NARROWED = 20


@dataclass(frozen=True)
class Case:
    """A question on its way through the pipeline."""

    question: str
    searched: str  # the question, with whatever else says what it is about
    context: list[str]  # notes that bear on it
    unrelated: list[str]  # earlier turns that it does not seem to refer to
    index: Index
    settings: Settings
    follows_up: bool = False
    english: str = ""
    untranslated: "Case | None" = None  # the case before `english` came
    searches_english: bool = True

    @property
    def database(self) -> Database:
        return self.index.database

    @cached_property
    def found(self) -> Found:
        settings, before = self.settings, self.untranslated
        if before and not self.searches_english:
            return before.found
        with service_errors():
            found = self.index.retriever.retrieve(
                self.searched, self.english, settings.threshold, settings.top_k
            )
        if found.links and before and (own := before.found.links):
            # A translation helps with names, but often loses or invents an operation.
            links = replace(found.links, operations=own.operations, shapes=own.shapes)
            found = replace(found, links=links)
        keys = [key for name in found.context for key in self.index.catalog[name].keys]
        return replace(found, joins=[key for key in keys if key.target in found.context])

    @cached_property
    def task(self) -> Task | None:
        linker = self.index.retriever
        if not isinstance(linker, Linker):
            return None
        return Task(self.question, " ".join(self.context), self.database, linker, self.found)

    @cached_property
    def remembered(self) -> list[Solved]:
        pairs = Memory(self.database.name).pairs() if self.settings.remembered else []
        return [Solved(*pair) for pair in pairs]

    def translated(self, english: str, *, search: bool) -> "Case":
        return replace(self, english=english, untranslated=self, searches_english=search)

    def similar_examples(self) -> list[Solved]:
        """The user's nearest examples, without any that the schema or `exclude=` has outdated."""
        if not self.task:
            return []
        linker = self.task.linker
        with service_errors():
            near = by_subject(self.remembered, self.question, linker.cache, 2)
        return [solved for solved in near if not self.database.fault(solved.sql)]


def retrieve(
    question: str, hint: str, history: History, index: Index, glossary: Glossary, settings: Settings
) -> Case:
    context = [hint] * bool(hint) + glossary.terms_in(question)[:5]
    searched = " ".join([question, *context])
    earlier = turns(history)
    notes = [f"Earlier question: {asked} {sql}" for asked, sql in earlier]
    case = Case(question, searched, context, notes, index, settings)
    if not earlier or (case.task and case.task.links.stands_alone):
        return case
    searched = " ".join([*(asked for asked, _ in earlier[-2:]), searched])
    context += [*notes, "The question continues the last earlier one"]
    return Case(question, searched, context, [], index, settings, follows_up=True)


def recall(case: Case) -> Outcome | None:
    """Answer a remembered question by its own query, unless that no longer runs."""
    for solved in case.remembered if not case.follows_up else ():
        if wording(solved.question) == wording(case.question):
            with suppress(QueryError):
                result = case.database.run(solved.sql)
                attempt = Attempt(solved.sql, solved.sql, result=result, confidence=1.0)
                status: Status = "answered" if result.records else "empty"
                return Outcome(status, "This question's query was remembered.", attempt)
    return None


def translate(case: Case, predictor: dspy.Predict, *, search: bool) -> Case:
    if not case.settings.translate or language(case.question) == "en":
        return case
    task = case.task
    reached("translate")
    reply = predictor(question=case.question, words=task.links.gloss if task else "")
    english = reply.english[: 2 * len(case.question) + 40]
    if task:
        english = re.sub(r"(?<=\d),(?=\d{3}\b)", "", english)
        parts = [quantity.standard for quantity in task.quantities]
        parts += [value.value for value in task.values(0.7)]
        if lost := [part for part in dict.fromkeys(parts) if fold(part) not in fold(english)]:
            english += f" ({', '.join(lost)})"
    return case.translated(english, search=search or not task)


def link(case: Case, predictor: dspy.Predict, lm: dspy.BaseLM) -> list[Table]:
    """The tables to show. Where they are very wide, the model first picks their columns."""
    tables = [case.index.catalog[name] for name in case.found.context]
    if case.task and is_local(lm):
        tables = likely_tables(tables, case.task)
    if not case.task or sum(len(table.columns) for table in tables) <= _WIDE:
        return tables
    need = dict(case.task.links.columns)
    listing = fit(tables, _as_lists, window(lm) // 4, need)
    reply = predictor(tables=listing, question=case.english or case.question)
    named = set(re.findall(r"\w+", fold(reply.columns)))
    for table in tables:
        keyed = {name for key in table.keys for name in key.columns}
        for column in table.columns:
            if fold(column.name) in named or column.primary or column.name in keyed:
                need[table.name, column.name] = 1.0
    return [narrow(table, _NARROWED, need) for table in tables]


def _as_lists(tables: Sequence[Table]) -> str:
    return "\n".join(f"{t.name}({', '.join(c.name for c in t.columns)})" for t in tables)
