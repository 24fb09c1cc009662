"""The program: read the question, recall or write its query, run it, and answer."""

import asyncio
import copy
import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Self

import dspy

from sorgu import methods
from sorgu.answer import Answer
from sorgu.compiled import SIGNATURES, predictor_of, read_program, set_prompts, write_program
from sorgu.database.policy import Names, as_names
from sorgu.errors import InputError
from sorgu.indexes import AnyDatabase, Indexes
from sorgu.knowledge.glossary import load_glossary
from sorgu.knowledge.remembered import RememberedQueries
from sorgu.methods.model import Model
from sorgu.models.choose import ModelChoice, load_lm
from sorgu.progress import reached
from sorgu.question import (
    History,
    Question,
    checked_day,
    checked_text,
    checked_turns,
    explain_query,
)
from sorgu.retrievers.found import Found
from sorgu.retrievers.vectors.embedders import Embedder
from sorgu.retrievers.vectors.stores import StoreFactory
from sorgu.settings import Settings
from sorgu.stage import SharedSettings, Stage
from sorgu.weights import load_weights

File = str | os.PathLike[str]


class TextToSQL(dspy.Module):
    """Answers questions in any language from a SQL database, which it never writes.

    >>> program = TextToSQL("shop.sqlite", lm="ollama/qwen3:8b")
    >>> program("Geçen ay kaç sipariş aldık?").rows

    Args:
        database: A file, a list of files, a URL, an Engine or a `Database`. It may be left out
            and passed with each question.
        lm, api_base: The model. By default DSPy's, else `SORGU_MODEL`, else the embedded one.
        method: "direct", "assisted" or "published". By default the model's size decides.
        window: The tokens that the model can read, where its file or server says otherwise.
        include, exclude: The only tables and columns to offer, and those to hide.
        reveal: Secret-looking columns to show unmasked.
        functions: More SQL functions that a query may call.
        timeout, max_rows: A query's limits, for a database that is not given as a `Database`.
        glossary: The firm's own words and rules, as a file or a mapping.
        preset, settings, sample_rows: The published method's variants, or single switches.
        embedder, store, weights: What retrieval is made of.
    """

    def __init__(
        self,
        database: "AnyDatabase | None" = None,
        *,
        lm: dspy.BaseLM | str | None = None,
        api_base: str | None = None,
        method: str | None = None,
        window: int | None = None,
        embedder: Embedder | str | None = None,
        store: StoreFactory | str | None = None,
        preset: str | None = None,
        include: Names = None,
        exclude: Names = None,
        reveal: Names = None,
        functions: Names = None,
        timeout: float | None = None,
        max_rows: int | None = None,
        sample_rows: int | None = None,
        glossary: File | Mapping[str, Any] | None = None,
        weights: File | None = None,
        settings: Settings | None = None,
    ) -> None:
        super().__init__()
        if preset and settings:
            raise InputError("Give preset= or settings=, not both: a preset is a set of settings.")
        self.method, self.window = method, window
        self.is_on_test = False  # an evaluation sets it, so that no question meets its own answer
        self._sample_rows = sample_rows
        self._shared = SharedSettings(settings or methods.settings_for(method, preset))
        methods.check_method(method, self.settings)
        self.translate, self.link, self.generate, self.repair = (
            Stage(signature, self._shared) for signature in SIGNATURES.values()
        )
        set_prompts(self, methods.starting_prompts(self.settings))
        self.model = ModelChoice(lm, api_base)
        self._copied_under: tuple[object, object] | None = None
        self._sources: dict[str, Any] = {
            "database": database,
            "embedder": embedder,
            "store": store,
            "include": as_names(include),
            "exclude": as_names(exclude),
            "reveal": as_names(reveal),
            "functions": as_names(functions),
            "timeout": timeout,
            "max_rows": max_rows,
            "glossary": load_glossary(glossary),
            "weights": load_weights(weights),
        }
        self.indexes = Indexes(**self._sources)

    @property
    def settings(self) -> Settings:
        """A `sample_rows` given to this program outranks any that is loaded into it."""
        if self._sample_rows is None:
            return self._shared.settings
        return replace(self._shared.settings, sample_rows=self._sample_rows)

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._shared.settings = settings

    def forward(
        self,
        question: str,
        database: "AnyDatabase | None" = None,
        hint: str | None = "",
        history: History = None,
        today: date | str | None = None,
    ) -> Answer:
        """Answer a question. A query that fails gives a status, and bad input a `SorguError`.

        Args:
            question: Up to 1,000 characters, in any language.
            database: In place of the program's own.
            hint: A sentence that the model should know.
            history: Earlier answers, or (question, sql) pairs. The last three count.
            today: The day from which "last month" is counted. By default the real one.
        """
        reached("retrieve")
        asked = self.read(question, database, hint, history, today)
        model = self.current_model()
        return Answer.of(asked, methods.answer(asked, model, self.method), model.lm.model)

    async def aforward(self, *arguments: Any, **options: Any) -> Answer:
        # Taken from the class, since DSPy warns of `self.forward`; `acall` has run its callbacks.
        return await asyncio.to_thread(type(self).forward, self, *arguments, **options)

    def read(
        self,
        question: str,
        database: "AnyDatabase | None" = None,
        hint: str | None = "",
        history: History = None,
        today: date | str | None = None,
    ) -> Question:
        """Check a question and open its database: all that happens before a method takes it."""
        return Question(
            text=checked_text(question),
            today=checked_day(today),
            hint=checked_text(hint or "", "hint"),
            history=checked_turns(history),
            index=self.indexes.open(database, self.settings),
            settings=self.settings,
            is_on_test=self.is_on_test,
        )

    def current_model(self) -> Model:
        """The model that would answer now: one pinned by `set_lm`, a teacher, or the program's."""
        lm = predictor_of(self, "generate").lm or self._teacher() or self.model.lm()
        return Model(self, lm, self.window)

    def retrieve(
        self, question: str, database: "AnyDatabase | None" = None, hint: str | None = ""
    ) -> Found:
        """The tables and values that a question needs. Loads and calls no language model."""
        return self.read(question, database, hint).found

    def explain(self, sql: str, language: str = "tr", database: "AnyDatabase | None" = None) -> str:
        """What a query computes, in plain Turkish ("tr") or English ("en"). Calls no model."""
        return explain_query(sql, self.indexes.open(database, self.settings), language)

    def prepare(self, database: "AnyDatabase | None" = None) -> None:
        """Load the models and build the index now, so that the first question is quick."""
        model = self.current_model()
        methods.prepare(self.read("ready?", database), model, self.method)
        load_lm(model.lm)

    def memory(self, database: "AnyDatabase | None" = None) -> RememberedQueries:
        """The remembered queries with their authors, dates, proposals and history."""
        return RememberedQueries(self.indexes.database(database))

    def remember(
        self,
        question: str,
        sql: str,
        database: "AnyDatabase | None" = None,
        *,
        today: date | str | None = None,
        history: History = None,
        author: str | None = None,
    ) -> None:
        """Keep a right query. It answers this question, also with other values or another period.

        `today` is the day for which the SQL is right, and `history` the turns that it follows.
        """
        turns = [(turn.question, turn.sql) for turn in checked_turns(history) if turn.sql]
        self.memory(database).add(
            checked_text(question), sql, today=checked_day(today), history=turns, author=author
        )

    def remembered(self, database: "AnyDatabase | None" = None) -> list[tuple[str, str]]:
        """The remembered (question, sql) pairs, oldest first."""
        return self.memory(database).pairs()

    def forget(self, question: str, database: "AnyDatabase | None" = None) -> bool:
        """Remove a remembered question. Returns whether there was one."""
        return self.memory(database).forget(question)

    def save(self, path: File, save_program: bool = False, **options: Any) -> None:
        """Write the instructions, demos and settings as JSON; or, as DSPy does, pickle it all.

        Neither holds a model, an address or a key.
        """
        if save_program:
            super().save(path, save_program=True, **options)
        else:
            write_program(Path(path), self, self.settings)

    def load(self, path: File) -> None:
        """Read what `save` wrote as JSON."""
        prompts, self.settings = read_program(Path(path))
        set_prompts(self, prompts)

    def _teacher(self) -> dspy.BaseLM | None:
        """The model of an optimiser's `teacher_settings`, which outranks `lm=`.

        An optimiser runs a copy of the program with a new trace, and there changes DSPy's model.
        """
        if not self._copied_under or dspy.settings.trace is None:
            return None
        lm, trace = self._copied_under
        is_teaching = dspy.settings.lm is not lm and dspy.settings.trace is not trace
        return dspy.settings.lm if is_teaching else None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = object.__new__(type(self))
        state = super().__getstate__()
        shared = {
            "_sources": self._sources,
            "_copied_under": (dspy.settings.lm, dspy.settings.trace),
        }
        copied = copy.deepcopy({name: state[name] for name in state if name not in shared}, memo)
        dspy.Module.__setstate__(other, copied | shared)
        return other

    def __getstate__(self) -> dict[str, Any]:
        """For a pickle. Only a database that is a file goes along, as a URL may hold a password."""
        other = self.deepcopy()
        other.set_lm(None)
        state = dspy.Module.__getstate__(other)
        del state["indexes"]
        sources = dict(self._sources)
        for name in ("database", "store"):
            if not isinstance(sources[name], str | os.PathLike) or "://" in str(sources[name]):
                sources[name] = None
        return state | {"_sources": sources, "_copied_under": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.indexes = Indexes(**self._sources)
