"""Everything that is known about a question before any SQL is written."""

import re
from dataclasses import dataclass
from functools import cached_property

from sorgu.database import Database
from sorgu.retrievers.catalog import Catalog, Column
from sorgu.retrievers.found import Found, Links, Pair, Value
from sorgu.retrievers.language.numbers import Quantity, quantities
from sorgu.retrievers.language.text import fold, name_words
from sorgu.retrievers.linker.linker import Linker
from sorgu.retrievers.linker.reading import quotations
from sorgu.retrievers.linker.values import squeeze


@dataclass(frozen=True)
class Task:
    question: str
    context: str  # hints, business terms and earlier turns: also a source of numbers and names
    database: Database
    linker: Linker
    found: Found

    @property
    def catalog(self) -> Catalog:
        return self.linker.catalog

    @property
    def links(self) -> Links:
        assert self.found.links
        return self.found.links

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(self.question)

    @cached_property
    def numbers(self) -> set[float]:
        """The numbers written in digits, other than inside a stored value."""
        inside = [v.words for v in self.values(0.3) if not v.value.replace(".", "").isdigit()]
        return {
            quantity.value
            for quantity in self.quantities
            if isinstance(quantity.value, float)
            and not any(quantity.written in words for words in inside)
        }

    @cached_property
    def allowed_numbers(self) -> set[float]:
        every = [quantity.value for quantity in self.quantities + quantities(self.context)]
        return {value for value in every if isinstance(value, float)} | {*self.links.numerals}

    @cached_property
    def marked_names(self) -> list[str]:
        """Names marked by an apostrophe, as in Rize'de, other than the schema's own."""
        parts = [part for table in self.found.context for part in self.catalog[table].parts]
        schema = {fold(word) for part in parts for word in name_words(part.name)}
        marked = re.findall(r"(\w+)['’]\w\w", self.question)
        return [name for name in marked if name.istitle() and fold(name) not in schema]

    @cached_property
    def names(self) -> list[str]:
        """What the question quotes or marks as a name, whether or not it is stored."""
        return list(dict.fromkeys([*quotations(self.question), *self.marked_names]))

    @cached_property
    def table_chances(self) -> dict[str, float]:
        return {score.table: score.score for score in self.found.scores}

    @property
    def table_count(self) -> int:
        return sum(not table.view for table in self.catalog.tables)

    def column(self, pair: Pair) -> Column:
        column = self.catalog[pair[0]].column(pair[1])
        assert column
        return column

    def values(self, chance: float) -> list[Value]:
        return [value for value in self.found.values if value.score >= chance]

    def says(self, text: str) -> bool:
        """Whether a text comes from the question or its context, in any spelling."""
        said = self._said
        return squeeze(text) in squeeze(said) if squeeze(text) else fold(text.strip("%")) in said

    def asks_for(self, text: str) -> bool:
        """Whether the question says a text, or names it as a stored value."""
        return self.says(text) or any(squeeze(v.value) == squeeze(text) for v in self.values(0.02))

    @cached_property
    def _said(self) -> str:
        dates = " ".join(quantity.standard for quantity in self.quantities)
        return f"{self.question} {self.context} {dates}"
