"""Hold a query against its question, and say in the schema's terms what is wrong with it."""

import re
from functools import cached_property

from rapidfuzz import fuzz, process
from sqlglot import exp

from sorgu.database import guard
from sorgu.database.secrets import is_secret
from sorgu.errors import QueryError
from sorgu.retrievers.keys import is_numeric
from sorgu.retrievers.text import fold, name_words
from sorgu.retrievers.values import squeeze
from sorgu.sql import names
from sorgu.sql.mend.joins import is_bare
from sorgu.sql.usage import comparisons, resolve, text_of, usage
from sorgu.task import Task


class Review:
    def __init__(self, sql: str, task: Task) -> None:
        self.tree = guard.parse(sql, task.database.dialect)
        self.usage = usage(self.tree, task.catalog)
        self._task = task
        self._compared = comparisons(self.tree, task.catalog)

    @cached_property
    def missing_numbers(self) -> list[float]:
        """Numbers of the question that the query has nowhere."""
        inside = re.findall(r"\d+(?:\.\d+)?", " ".join(self.usage.texts))
        used = self.usage.numbers | set(map(float, inside))
        return sorted(number for number in self._task.numbers if abs(number) not in used)

    @cached_property
    def invented_numbers(self) -> set[float]:
        limits = [limit.expression for limit in self.tree.find_all(exp.Limit)]
        nodes = [n for n in self.tree.find_all(exp.Literal) if isinstance(n.parent, exp.Predicate)]
        used = {
            float(node.name)
            for node in nodes + limits
            if isinstance(node, exp.Literal) and node.is_number
        }
        return used - {0, 1} - {abs(number) for number in self._task.allowed_numbers}

    @cached_property
    def invented_texts(self) -> list[str]:
        return [text for text in self._texts if not self._is_asked(text)]

    @cached_property
    def absent_texts(self) -> list[str]:
        """Texts tested for equality with a column that does not hold them."""
        return [
            text
            for table, column, node in self._compared
            if isinstance(node.parent, exp.EQ | exp.NEQ | exp.In)
            and (text := text_of(node, self._task.catalog))
            and not column.partial
            and (table.name, column.name, text) not in self._task.linker.values.stored(text)
            and not (is_numeric(column) and text.isdigit())
        ]

    @cached_property
    def mistyped(self) -> bool:
        """Whether words are summed, averaged or compared with a number."""
        columns = [column for _, column, node in self._compared if node.is_number]
        for call in self.tree.find_all(exp.Sum, exp.Avg):
            found = isinstance(call.this, exp.Column) and resolve(call.this, self._task.catalog)
            columns += [found[1]] if found else []
        return any(column.values and column.values[0][0].isalpha() for column in columns)

    @cached_property
    def unjoined(self) -> list[str]:
        """Tables whose every row is paired with every other, though no CROSS JOIN says so."""
        return [
            join.this.name
            for join in self.tree.find_all(exp.Join)
            if names.stored(join.this, self._task.catalog) and is_bare(join, self._task)
        ]

    @cached_property
    def filters(self) -> set[tuple[str, str]]:
        """The comparisons that the question asks for, each as an operator and a constant."""
        found = set()
        for *_, node in self._compared:
            asked = self._is_asked(node.name) if not node.is_number else False
            if asked or (node.is_number and abs(float(node.to_py())) in self._task.numbers):
                test = node.parent
                operator = "eq" if isinstance(test, exp.In) else getattr(test, "key", "")
                negated = "not " * isinstance(getattr(test, "parent", None), exp.Not)
                widened = "or " * bool(node.find_ancestor(exp.Or))
                found.add((widened + negated + operator, squeeze(node.name or node.sql())))
        return found

    @cached_property
    def rightly_empty(self) -> bool:
        """Whether the question names something that the database does not have at all."""
        stored = self._task.linker.values.stored
        return any(self._task.says(text) and not stored(text) for text in self.absent_texts)

    @cached_property
    def ignored(self) -> list[str]:
        """What the question surely asks for and the query leaves out."""
        task, constants = self._task, self.usage.texts
        said = squeeze(" ".join(constants))
        named = [v for v in task.values(0.9) if squeeze(v.value) == squeeze(v.words)]
        values = [value.words for value in named if squeeze(value.value) not in said]
        # With other constants in their place, the model may have reworded or converted them.
        reworded = self.invented_texts or self.invented_numbers
        numbers = [f"{number:.15g}" for number in self.missing_numbers if number > 2]
        return [] if reworded else list(dict.fromkeys(values + numbers))

    @cached_property
    def unused_names(self) -> list[str]:
        """Names marked by an apostrophe, as in Rize'de, if the query has no text at all."""
        task = self._task
        if self.usage.texts or not (marked := re.findall(r"(\w+)['’]\w\w", task.question)):
            return []
        parts = [part for table in task.found.context for part in task.catalog[table].parts]
        schema = {fold(word) for part in parts for word in name_words(part.name)}
        return [name for name in marked if name.istitle() and fold(name) not in schema]

    @cached_property
    def unasked_secrets(self) -> list[str]:
        chances = self._task.links.columns
        used = sorted(pair for pair in self.usage.columns if chances.get(pair, 0) < 0.5)
        return [column for _, column in used if is_secret(column)]

    @cached_property
    def _texts(self) -> list[str]:
        return [node.name for *_, node in self._compared if not node.is_number]

    def _is_asked(self, text: str) -> bool:
        linked = {squeeze(value.value) for value in self._task.values(0.02)}
        return self._task.says(text) or squeeze(text) in linked


def review(sql: str, task: Task) -> Review:
    """Several stages look at each query, which is parsed once."""
    if sql not in task.reviews:
        task.reviews[sql] = Review(sql, task)
    return task.reviews[sql]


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
