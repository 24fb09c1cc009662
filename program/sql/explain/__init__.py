"""Say what a query computes, to a reader who knows no SQL. No model is involved."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date

from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog
from sorgu.sql.explain.conditions import word_conditions
from sorgu.sql.explain.days import constant_day, day_text
from sorgu.sql.explain.measures import word_measure
from sorgu.sql.explain.queries import word_query
from sorgu.sql.explain.subqueries import is_simple, word_existence, word_subquery
from sorgu.sql.explain.values import word_value
from sorgu.sql.explain.windows import word_window
from sorgu.sql.explain.wording import Wording
from sorgu.sql.parse import parse_query

_log = logging.getLogger(__name__)
_NO_WORDS = Message("This query cannot be put in words.", "Bu sorgu söze dökülemedi.")


def explain(
    sql: str,
    catalog: Catalog,
    dialect: str,
    language: str,
    terms: Mapping[str, str] | None = None,
    today: date | None = None,
) -> str:
    """What `sql` computes: in Turkish if `language` is "tr", else in English.

    No filter is left out; a part that has no wording is quoted and marked as such. `terms` gives
    the SQL of the glossary's metrics and filters by name, with columns written as table.column.
    `today` is the engine's CURRENT_DATE, by default the real day.
    """
    try:
        narrator = _Narrator(catalog, dialect, language, terms or {}, today or date.today())
        return narrator.narrate(parse_query(sql, dialect))
    except (QueryError, RecursionError):
        return _NO_WORDS.text(language)
    except Exception:  # an answer must not be lost for want of its explanation
        _log.exception("A query could not be explained.")
        return _NO_WORDS.text(language)


class _Narrator(Wording):
    def narrate(self, tree: exp.Query) -> str:
        self._numbers: dict[int, int] = {}  # of each step, by the id of its query
        self._steps: dict[int, str] = {}  # by number
        self._values: dict[int, tuple[exp.Expr, str]] = {}  # with the node, so that its id lasts
        for holder in tree.find_all(exp.CTE, bfs=False):  # in the order in which they are written
            self.step(holder.this)
        result = word_query(tree, self)
        steps = [
            self.say(f"Step {number}: {text}", f"{number}. adım: {text}")
            for number, text in sorted(self._steps.items())
        ]
        return " ".join([*steps, self.say("Result: ", "Sonuç: ") + result]) if steps else result

    def value(self, node: exp.Expr) -> str:
        if id(node) not in self._values:  # a chain of CTEs would word some values very often
            self._values[id(node)] = node, self._word_value(node)
        return self._values[id(node)][1]

    def _word_value(self, node: exp.Expr) -> str:
        if day := constant_day(node, self.today):
            return day_text(day, self.turkish)
        simplest = self.plain(node)
        name = self.term_for(node.unalias()) or self.term_for(simplest)
        if name and not isinstance(simplest, exp.Column):
            return name
        if isinstance(simplest, exp.Query):
            return self.subquery(simplest)
        if isinstance(simplest, exp.All | exp.Any):
            every = isinstance(simplest, exp.All)
            forms = ("every {}", "her bir {}") if every else ("any {}", "herhangi bir {}")
            return self.say(*forms).format(self.value(simplest.this))
        if isinstance(simplest, exp.Window):
            return word_window(simplest, self)
        if isinstance(simplest, exp.AggFunc | exp.Filter | exp.WithinGroup):
            return word_measure(simplest, self)
        if isinstance(simplest, exp.Predicate | exp.Connector | exp.Not):
            return self.say("whether {}", "({}: evet ya da hayır)").format(self.condition(simplest))
        return word_value(simplest, self)

    def conditions(self, tests: Sequence[exp.Expr]) -> list[str]:
        return word_conditions(tests, self)

    def subquery(self, query: exp.Expr) -> str:
        query = query.unnest()
        if isinstance(query, exp.Select) and is_simple(query):
            return word_subquery(query, self)
        return self.step(query)

    def existence(self, query: exp.Expr, exists: bool) -> str:
        query = query.unnest()
        if isinstance(query, exp.Select) and is_simple(query):
            return word_existence(query, exists, self)
        step = self.step(query)
        if exists:
            return self.say(f"it has a match in {step}", f"{step} içinde karşılığı var")
        return self.say(f"it has no match in {step}", f"{step} içinde karşılığı yok")

    def step(self, query: exp.Expr) -> str:
        query = query.unnest()
        if id(query) not in self._numbers:  # numbered first, as a recursive query refers to itself
            number = self._numbers[id(query)] = len(self._numbers) + 1
            self._steps[number] = word_query(query, self)
        number = self._numbers[id(query)]
        return self.say(f"the result of step {number}", f"{number}. adımın sonucu")
