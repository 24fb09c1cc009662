"""The program: translate, retrieve, link, generate, mend, run, repair."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import dspy

from sorgu import prompt, stages
from sorgu.answer import Answer
from sorgu.compiled import read_program, write_program
from sorgu.index import AnyDatabase, Indexes
from sorgu.knowledge.glossary import load_glossary
from sorgu.knowledge.memory import Memory
from sorgu.methods.assisted import decline
from sorgu.methods.assisted.run_candidates import Trial
from sorgu.models.choose import ModelChoice, is_local, load_lm
from sorgu.paths import DATA
from sorgu.progress import reached
from sorgu.prompts.adapter import CompactAdapter
from sorgu.retrievers.found import Found
from sorgu.retrievers.vectors.embedders import Embedder
from sorgu.retrievers.vectors.stores import StoreFactory
from sorgu.settings import Settings, preset_settings
from sorgu.signatures import GenerateSQL, LinkSchema, RepairSQL, Translate
from sorgu.solve import Solver
from sorgu.task import History, checked
from sorgu.weights import load_weights

File = str | os.PathLike[str]


class TextToSQL(dspy.Module):
    """Answers questions in any language from a SQL database, which it never writes.

    `database` may be left out and passed with each question. docs/python.md has the options.
    """

    def __init__(
        self,
        database: "AnyDatabase | None" = None,
        *,
        lm: dspy.BaseLM | str | None = None,
        api_base: str | None = None,
        embedder: Embedder | str | None = None,
        store: StoreFactory | str | None = None,
        preset: str | None = None,
        exclude: str | Iterable[str] | None = None,
        sample_rows: int | None = None,
        glossary: File | Mapping[str, Any] | None = None,
        weights: File | None = None,
        settings: Settings | None = None,
    ) -> None:
        super().__init__()
        self.translate = dspy.Predict(Translate)
        self.link = dspy.Predict(LinkSchema)
        self.generate = dspy.Predict(GenerateSQL)
        self.repair = dspy.Predict(RepairSQL)
        self._fixed: dict[str, Any] = {} if sample_rows is None else {"sample_rows": sample_rows}
        self.settings = replace(settings or preset_settings(preset), **self._fixed)
        if self.settings.link_words:
            read_program(DATA / "default.json", self)
        self.model = ModelChoice(lm, api_base)
        self.indexes = Indexes(
            database, embedder, store, exclude, load_glossary(glossary), load_weights(weights)
        )

    def forward(
        self,
        question: str,
        database: "AnyDatabase | None" = None,
        hint: str | None = "",
        history: History = None,
    ) -> Answer:
        reached("retrieve")
        case = self.case(question, database, hint, history)
        lm = self.generate.lm or self.model.lm()
        local, attempts = is_local(lm), []
        outcome = stages.recall(case) or decline.before_asking(case.task, local)
        if not outcome:
            # A small model's translation helps it write SQL, but misleads retrieval.
            case = self.translated(case, search=not local)
            with dspy.context(lm=lm, adapter=CompactAdapter(prompt.dialect(case, lm))):
                tables = stages.link(case, self.link, lm)
                inputs = prompt.inputs(case, tables, lm)
                trial = Trial(case.database, self.settings, case.task)
                short = prompt.in_shorthand(case, lm)
                solver = Solver(self.generate, self.repair, inputs, trial, local, short)
                outcome, attempts = solver.solve(), solver.attempts
            outcome = decline.after_asking(case.task, outcome, local)
        return Answer.of(case, outcome, attempts, lm.model)

    async def aforward(self, *arguments: Any, **options: Any) -> Answer:
        return await asyncio.to_thread(self, *arguments, **options)

    def case(
        self,
        question: str,
        database: "AnyDatabase | None" = None,
        hint: str | None = "",
        history: History = None,
    ) -> stages.Case:
        """Check a question and retrieve for it: all that happens before a model is called."""
        question, hint = checked(question), checked(hint or "", "hint")
        index = self.indexes.open(database, self.settings)
        return stages.retrieve(question, hint, history, index, self.indexes.glossary, self.settings)

    def retrieve(
        self, question: str, database: "AnyDatabase | None" = None, hint: str | None = ""
    ) -> Found:
        """The tables and values that a question needs. Loads and calls no language model."""
        return self.case(question, database, hint).found

    def translated(self, case: stages.Case, *, search: bool = True) -> stages.Case:
        """The case with the model's translation, where the settings ask for one."""
        with dspy.context(lm=self.model.lm(), adapter=CompactAdapter()):
            return stages.translate(case, self.translate, search=search)

    def prepare(self, database: "AnyDatabase | None" = None) -> None:
        """Load the models and build the index now, so that the first question is quick."""
        if not (index := self.indexes.open(database, self.settings)).warm:
            self.retrieve("ready?", database)
            index.warm = True
        load_lm(self.model.lm())

    def remember(self, question: str, sql: str, database: "AnyDatabase | None" = None) -> None:
        """Keep a right query: it answers this question from now on, and guides similar ones."""
        opened = self.indexes.database(database)
        if fault := opened.fault(sql):
            raise fault
        Memory(opened.name).add(checked(question), sql)

    def remembered(self, database: "AnyDatabase | None" = None) -> list[tuple[str, str]]:
        """The remembered (question, sql) pairs, oldest first."""
        return Memory(self.indexes.database(database).name).pairs()

    def forget(self, question: str, database: "AnyDatabase | None" = None) -> bool:
        """Remove a remembered question. Returns whether there was one."""
        return Memory(self.indexes.database(database).name).remove(question)

    def save(self, path: File) -> None:
        """Write the instructions, demos and settings as JSON. No model or database is saved."""
        write_program(Path(path), self, self.settings)

    def load(self, path: File) -> None:
        """Read what `save` wrote. A `sample_rows` given to this program outranks the file's."""
        saved = read_program(Path(path), self)
        self.settings = replace(saved, **self._fixed)
