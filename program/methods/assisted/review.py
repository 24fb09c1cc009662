"""Hold a query against its question, and say in the schema's terms what is wrong with it."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from sorgu.database.secrets import is_secret
from sorgu.errors import QueryError
from sorgu.retrievers.keys import is_numeric
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.linker.values import squeeze
from sorgu.sql.usage import Term, Test, Usage
from sorgu.task import Task

_RESPELT = 85  # of 100; a text this like the question's stands for it


@dataclass(frozen=True)
class Review:
    usage: Usage
    task: Task

    @property
    def missing_numbers(self) -> list[float]:
        """Numbers of the question that the query has nowhere, not even in a name."""
        if not (missing := [n for n in self.task.numbers if abs(n) not in self.usage.numbers]):
            return []
        names = [*self.usage.texts, *self.usage.tables, *(name for _, name in self.usage.columns)]
        inside = set(map(float, re.findall(r"\d+(?:\.\d+)?", " ".join(names))))
        return sorted(number for number in missing if abs(number) not in inside)

    @property
    def invented_numbers(self) -> set[float]:
        used = {abs(t.constant) for t in self.usage.tests if isinstance(t.constant, float)}
        return used - {0, 1, *map(abs, self.task.allowed_numbers)}

    @property
    def invented_texts(self) -> list[str]:
        return [text for _, text in self._texts if not self.task.asks_for(text)]

    @property
    def absent_texts(self) -> list[str]:
        """Texts tested for equality with a column that does not hold them."""
        return [
            text
            for test, text in self._texts
            if test.operator.endswith("eq")
            and (pair := test.term.column)
            and not (column := self.task.column(pair)).partial
            and (*pair, text) not in self.task.linker.values.stored(text)
            and not (is_numeric(column) and text.isdigit())
        ]

    @property
    def mistyped(self) -> bool:
        """Whether words are summed, averaged or compared with a number."""
        terms: list[Term] = [t.term for t in self.usage.tests if isinstance(t.constant, float)]
        terms += [term for term in self.usage.outputs if term.function in ("sum", "avg")]
        columns = [self.task.column(t.column) for t in terms if t.column and t.function != "count"]
        return any(column.values and column.values[0][0].isalpha() for column in columns)

    @property
    def filters(self) -> set[tuple[str, str | float]]:
        """The comparisons that the question asks for, each as an operator and a constant."""
        found: set[tuple[str, str | float]] = {
            (test.operator, squeeze(text)) for test, text in self._texts if self.task.asks_for(text)
        }
        return found | {
            (operator, constant)
            for term, operator, constant in self.usage.tests
            if term.column and isinstance(constant, float) and abs(constant) in self.task.numbers
        }

    @property
    def rightly_empty(self) -> bool:
        """Whether the question names something that the database does not have at all."""
        stored = self.task.linker.values.stored
        return any(self.task.says(text) and not stored(text) for text in self.absent_texts)

    @property
    def ignored(self) -> list[str]:
        """What the question surely asks for and the query leaves out."""
        texts = [squeeze(text) for text in self.usage.texts]
        values = [
            value.words
            for value in self.task.values(0.9)
            if (own := squeeze(value.value)) == squeeze(value.words)
            and not any(own in text or fuzz.ratio(own, text) > _RESPELT for text in texts)
        ]
        # With other constants in their place, the model may have reworded or converted them.
        reworded = self.invented_texts or self.invented_numbers
        # "4 or 5" may well be written as >= 4.
        bounds = [t.constant for t in self.usage.tests if t.operator.endswith(("gte", "lte"))]
        missing = [n for n in self.missing_numbers if n - 1 not in bounds and n + 1 not in bounds]
        numbers = [f"{number:.15g}" for number in missing if number > 2]
        return [] if reworded else list(dict.fromkeys(values + numbers))

    @property
    def unused_names(self) -> list[str]:
        """The question's names, if the query has no text at all."""
        return [] if self.usage.texts else self.task.marked_names

    @property
    def unasked_secrets(self) -> list[str]:
        chances = self.task.links.columns
        used = sorted(pair for pair in self.usage.columns if chances.get(pair, 0) < 0.5)
        return [column for _, column in used if is_secret(column)]

    @property
    def _texts(self) -> list[tuple[Test, str]]:
        tests = self.usage.tests
        return [(t, t.constant) for t in tests if t.term.column and isinstance(t.constant, str)]


def explain(error: QueryError, task: Task) -> str:
    """The error, and where the name that it misses can be found."""
    missing = re.fullmatch(r"no such (column|table): (?:.*\.)?(.*)", str(error))
    if not missing:
        return str(error)
    known = {name: fold(name) for name in task.found.context}
    if missing[1] == "column":
        tables = [task.catalog[name] for name in known]
        known = {f"{t.name}.{c.name}": fold(c.name) for t in tables for c in t.columns}
    near = process.extract(fold(missing[2]), known, scorer=fuzz.WRatio, limit=3, score_cutoff=60)
    return f"{error}. The nearest: {', '.join(name for *_, name in near)}" if near else str(error)
