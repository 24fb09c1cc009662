"""A database as the planner sees it: fields, keys, and an index of all their names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from sorgu.knowledge.glossary import Glossary
from sorgu.knowledge.terms import Term
from sorgu.plans.amounts import computed_amounts
from sorgu.plans.computed import converted_fields, term_fields
from sorgu.plans.fields import SIDE_AMOUNTS, Field, Role, column_fields, concepts_of
from sorgu.plans.lexicon import lexicon
from sorgu.plans.names import NameIndex, read_name
from sorgu.plans.routes import Graph
from sorgu.plans.spans import computed_spans
from sorgu.retrievers.catalog import Catalog, Column, Key, Table
from sorgu.retrievers.language.text import local_name, tokens

_FEW_VALUES = 40  # up to so many, a column's values are read as words with a meaning
_MOST_SPELLINGS = 150_000  # further values are found only when a question spells them out whole
_LONGEST_NAME = 8
_BY_SIZE = 0.95
_DESCRIBED = 0.85
_BY_ROLE = 0.9  # sales_rep_id also names the table of employees
# For the first concepts that a table's name has: what its numbers are called, and how surely.
_MEANINGS = (
    (
        {"#expense", "#cost", "#purchase"},
        [(Role.AMOUNT, "expense", 0.9), (Role.AMOUNT, "spend", 0.8)],
    ),
    ({"#refund"}, [(Role.AMOUNT, "refund", 0.9)]),
    (
        {"#sale", "#order", "#invoice", "#booking", "#receipt", "#rental", "#ticket"},
        [
            (Role.AMOUNT, "revenue", 0.9),
            (Role.AMOUNT, "sale", 0.9),
            (Role.AMOUNT, "spend", 0.8),
            (Role.QUANTITY, "sale", 0.8),
        ],
    ),
    (
        {"#payment"},
        [(Role.AMOUNT, "payment", 0.9), (Role.AMOUNT, "revenue", 0.7), (Role.AMOUNT, "spend", 0.7)],
    ),
)
_ANY_MONEY = [(Role.AMOUNT, "revenue", 0.6)]
_SELLING = {"#sale", "#order", "#invoice", "#purchase", "#line", "#basket"}
_PARTIAL_AMOUNT = 0.25
_FEWEST_SHARING = 4
_COMMON_SHARE = 0.3
_NEARLY_ALL = 0.85
_PLAIN_NAMES = {"#name", "#first_name", "#full_name", "#title", "#company"}
_NOT_LABELS = {"#address", "#postcode", "#phone", "#email", "#street", "#website", "#note"}
_SIDE_DATES = {"#birth", "#updated", "#deleted", "#end", "#due", "#cancelled", "#quit"}
_SIDE_DATES |= {"#expected"}


@dataclass(frozen=True)
class Cell:
    field: Field
    value: object
    proper: bool = False  # one of many names, such as a customer's


Target = str | Field | Cell  # a text is a table's name


class Schema:
    """Built once for a catalog. Backups are left out, and tables split by period count as one."""

    def __init__(self, catalog: Catalog, glossary: Glossary, dialect: str) -> None:
        self.catalog, self.glossary, self.dialect = catalog, glossary, dialect
        self.families: dict[str, list[Table]] = defaultdict(list)
        for table in catalog.tables:
            if table.family and not table.copy_of:
                self.families[table.family].append(table)
        tables = [table for table in catalog.tables if self._stands_for_itself(table)]
        self.graph = Graph(catalog, {table.name for table in tables})
        self.names: NameIndex[Target] = NameIndex()
        self.columns = {table.name: column_fields(table, dialect) for table in tables}
        self.fields = {name: list(fields) for name, fields in self.columns.items()}
        self.known_tables = set(glossary.known_columns)
        self.label, self.main_date = cache(self._label), cache(self._main_date)
        self._spellings_left = _MOST_SPELLINGS
        metrics = (term for term in glossary.terms() if term.kind == "metric" and term.joined)
        self._with_metrics = {
            m.joined[0] for m in metrics if "#revenue" in read_name(m.name).concepts
        }
        self._prefixes = _shared_words([local_name(table.name) for table in tables])
        for table in tables:
            self._add_table(table)
        for table in tables:
            self._add_meanings(table)
        for term in glossary.terms():
            if term.kind != "term" and set(term.joined) <= self.fields.keys():
                self._add_term(term)

    def field(self, table: str, name: str) -> Field | None:
        return next((field for field in self.columns.get(table, ()) if field.name == name), None)

    def with_role(self, table: str, *roles: Role) -> list[Field]:
        return [field for field in self.fields[table] if field.role in roles]

    def identity(self, table: str) -> list[Field]:
        """The fields that tell a table's rows apart."""
        primary = [field for field in self.columns[table] if field.column and field.column.primary]
        steps = self.graph.steps.get(table, ())
        referred = [step.key.target_columns for step in steps if step.key.target == table]
        if primary or not referred:
            return primary
        return [field for field in self.columns[table] if field.name in referred[0]]

    def _label(self, table: str) -> list[Field]:
        """The fields by which people know a table's rows."""
        labels = self.with_role(table, Role.LABEL)
        surnames = [field for field in labels if "#last_name" in field.concepts]
        given = [f for f in labels if "#first_name" in f.concepts and f not in surnames]
        if given and surnames:
            return [given[0], surnames[0]]
        texts = [
            f
            for f in self.with_role(table, Role.KEY, Role.TEXT, Role.CATEGORY)
            if _tells_rows_apart(f)
        ]
        if labels:
            best = min(labels, key=lambda field: _rank_as_label(field, self.catalog[table]))
            is_anothers = _rank_as_label(best, self.catalog[table])[0]  # a lease's guarantor
            if not is_anothers or not texts or (_tells_rows_apart(best) and not best.has_nulls):
                return [best]
        is_document = bool(self.with_role(table, Role.DATE) and self.with_role(table, Role.AMOUNT))
        texts.sort(key=lambda field: _has_spaces(field) == is_document)
        return (texts or self.identity(table) or self.columns[table])[:1]

    def document_number(self, table: str) -> Field | None:
        """The number that people know a row by, where that is not its key."""
        keys = [f for f in self.with_role(table, Role.KEY) if f not in self.identity(table)]
        return next(filter(_tells_rows_apart, keys), None)

    def _main_date(self, table: str) -> Field | None:
        """The date that a period means, unless the question names another."""
        stated = self.field(table, self.catalog[table].main_date)
        dates = self.with_role(table, Role.DATE) or self.with_role(table, Role.YEAR)
        dates = [f for f in dates if "#updated" not in f.concepts and "bookkeeping" not in f.traits]
        return stated or min(dates, key=_rank_as_main_date, default=None)

    def key_to_itself(self, table: str) -> Key | None:
        return next((key for key in self.catalog[table].keys if key.target == table), None)

    def dated_table(self, table: str) -> str:
        """An invoice's lines have no date of their own, and take the invoice's."""
        if self.main_date(table):
            return table
        parents = [step.table for step in self.graph.steps.get(table, ()) if not step.to_many]
        dated = [parent for parent in parents if self.main_date(parent)]
        return max(dated, key=lambda parent: self.catalog[parent].row_count or 0, default=table)

    def _stands_for_itself(self, table: Table) -> bool:
        return not table.copy_of and (not table.family or self.families[table.family][0] is table)

    def _add_table(self, table: Table) -> None:
        title = local_name(table.family or table.name)
        self._add_names(table.name, title, table, owner=self._prefixes)
        for field in self.columns[table.name]:
            assert field.column
            self._add_names(field, field.name, field.column, owner=title)
            self._add_values(field)
        parents = [key.target for key in table.keys if key.target in self.columns]
        for key in table.keys:
            if key.target in parents and len(key.columns) == 1:
                role = [w for w in read_name(key.columns[0]).words if w not in ("id", "no", "code")]
                column = table.column(key.columns[0])
                for name in filter(None, [" ".join(role), *(column.synonyms if column else ())]):
                    self.names.add(key.target, name, trust=_BY_ROLE)
        own = [field for field in self.columns[table.name] if "bookkeeping" not in field.traits]
        of_parents = [field for parent in parents for field in self.columns[parent]]
        documents = [p for p in parents if p != table.name and self.with_role(p, Role.AMOUNT)]
        parent_dates = [field for p in documents for field in self.with_role(p, Role.DATE)]
        for computed in chain(
            computed_amounts(own, of_parents, sells=bool(concepts_of(table) & _SELLING)),
            computed_spans(own, parent_dates, self.dialect),
            *(converted_fields(field, self.dialect) for field in own),
        ):
            if computed.field.name == "amount" and table.name in self._with_metrics:
                continue  # the firm has said how this is added up
            self.fields[table.name].append(computed.field)
            self._add_values(computed.field)
            for name in computed.names:
                self.names.add(computed.field, name, owner=computed.aside)

    def _add_meanings(self, table: Table) -> None:
        """An amount is what its table makes it: revenue in orders, a payment in payments."""
        concepts = concepts_of(table)
        if "#line" in concepts:
            concepts |= concepts_of(self.catalog[self.dated_table(table.name)])
        fields = [
            f
            for f in self.with_role(table.name, Role.AMOUNT, Role.QUANTITY)
            if not f.concepts & SIDE_AMOUNTS
        ]
        meanings = next((meanings for kinds, meanings in _MEANINGS if concepts & kinds), _ANY_MONEY)
        for field in fields:
            is_partial = field.name == "gross" or "qualified" in field.traits
            for role, word, trust in [*meanings, (Role.AMOUNT, "amount", 0.9)]:
                if field.role == role:
                    self.names.add(field, word, trust=trust - _PARTIAL_AMOUNT * is_partial)
            if "largest" in field.traits:  # tax and carriage make it so, whatever it is called
                self.names.add(field, "all included", trust=_BY_SIZE)
            if "second largest" in field.traits:
                self.names.add(field, "tax excluded", trust=_BY_SIZE)

    def _add_names(self, target: Target, name: str, named: Table | Column, owner: str = "") -> None:
        for text in (name, *named.synonyms):
            self.names.add(target, text, owner, is_table=isinstance(target, str))
        gist = re.split(r"[.;:(,]", named.description)[0]
        if 0 < len(tokens(gist)) <= _LONGEST_NAME:
            self.names.add(target, gist, owner, _DESCRIBED)

    def _add_values(self, field: Field) -> None:
        column = field.column
        if not column or field.role in (Role.DATE, Role.YEAR):
            return
        for code, meanings in column.labels:
            for meaning in re.split(r"[,;/()]", meanings):
                if tokens(meaning):
                    self.names.add(Cell(field, code), meaning)
        if field.role == Role.FLAG:
            return
        shared = _shared_words(column.values[:_FEW_VALUES])
        are_words = _are_common_words(column.values[:_FEW_VALUES])
        for value in column.values:
            words = tokens(value)
            if not 0 < len(words) <= _LONGEST_NAME or "".join(words).isdigit():
                continue
            is_few = len(column.values) <= _FEW_VALUES and not column.partial
            if is_few and not _names_people(field):
                cell = Cell(field, value)
                self.names.add(cell, value, shared, is_value=True, may_be_guessed=are_words)
            elif self._spellings_left:
                self._spellings_left -= 1
                self.names.add_spelling(Cell(field, value, proper=True), words)

    def _add_term(self, term: Term) -> None:
        """A term belongs to the table from which all its others have one row."""
        roots = [t for t in term.joined if set(term.joined) <= self.graph.routes(t).single]
        if not roots or (term.sql == "COUNT(*)" and not term.where):  # any plan can count
            return
        for field in term_fields(
            term, roots[0], self.dialect, is_line=self.dated_table(roots[0]) != roots[0]
        ):
            self.fields[field.table].append(field)
            for name in (term.name, *term.synonyms):
                self.names.add(field, name, owner="amount")  # "iade" is enough for "iade tutarı"


def _shared_words(names: Sequence[str]) -> str:
    """The words in most of the names, such as a product's prefix, which tell none apart."""
    counts = Counter(word for name in names for word in set(tokens(name)))
    least = max(len(names) / 2, _FEWEST_SHARING)
    return " ".join(word for word, count in counts.items() if count > least)


def _are_common_words(values: Sequence[str]) -> bool:
    """To an embedder, a brand or a district is near any word that it does not know."""
    common = [value for value in values if read_name(value).concepts - lexicon().place_concepts]
    return len(common) >= _COMMON_SHARE * len(values)


def _tells_rows_apart(field: Field) -> bool:
    if not field.column or not field.column.values or field.concepts & _NOT_LABELS:
        return False
    cells = field.column.pool
    return len(set(cells) - {None, ""}) >= _NEARLY_ALL * len(cells)


def _has_spaces(field: Field) -> bool:
    """A name has them, and a code has none."""
    values = field.column.values if field.column else ()
    return 2 * sum(" " in value for value in values) >= len(values)


def _names_people(field: Field) -> bool:
    words = read_name(field.name).words
    is_first_name = "#first_name" in field.concepts and words[0] in ("ad", "first", "f", "fname")
    return is_first_name or bool(field.concepts & {"#last_name", "#full_name"})


def _rank_as_label(field: Field, table: Table) -> tuple[bool, bool]:
    """`customer_name` before `contact_name`, and a name before a title."""
    others = field.concepts - concepts_of(table) - _PLAIN_NAMES
    words = read_name(field.name).words
    is_named_after_it = len(words) == 2 and read_name(table.name).words[-1].startswith(words[0])
    return bool(others) and not is_named_after_it, "#name" not in field.concepts


def _rank_as_main_date(field: Field) -> tuple[bool, bool]:
    return bool(field.concepts & _SIDE_DATES), field.has_nulls
