"""What a firm knows about its database: its words, joins, standing rules and metrics."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Self

from sorgu.errors import InputError, QueryError
from sorgu.knowledge.checking import Checker, CompileError
from sorgu.knowledge.describing import columns_named, described, entries_by_table, is_ignored
from sorgu.knowledge.entries import GlossaryFile, GlossarySource, TableEntry, read_entries
from sorgu.knowledge.examples import nearest
from sorgu.knowledge.fragments import Join, MisfitError, Place, as_of, resolve, resolve_join
from sorgu.knowledge.rules import Rule, finding, missed_rules, rules_of
from sorgu.knowledge.scopes import stored_columns
from sorgu.knowledge.terms import Term, prose_term, sql_term, used_terms
from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.retrievers.shared import Shared
from sorgu.sql.parse import parse_query

FAULTS_NAMED = 3


class Glossary(Shared):
    """A glossary's entries, as far as they fit one catalog.

    A loaded glossary fits none yet, so it has only its prose. `within` ties it to a catalog, and
    passes over the entries that speak of what `exclude=` hides or another database lacks.
    """

    def __init__(
        self, entries: GlossaryFile, catalog: Catalog | None = None, dialect: str = "sqlite"
    ) -> None:
        self.entries = entries
        self._catalog, self._dialect = catalog or Catalog(()), dialect
        self._compiled: dict[str, bool] = {}

    def within(self, catalog: Catalog, dialect: str) -> Self:
        return type(self)(self.entries, catalog, dialect)

    def check(
        self, catalog: Catalog, dialect: str = "sqlite", compile_error: CompileError | None = None
    ) -> None:
        """Raise an error that names the entries which do not fit the database."""
        checker = Checker(catalog, dialect, compile_error)
        faults = [f"{place}: {cause}" for place, cause in checker.faults(self.entries)]
        if faults:
            named = "; at ".join(faults[:FAULTS_NAMED])
            more = f"; and at {len(faults) - FAULTS_NAMED} more" if faults[FAULTS_NAMED:] else ""
            raise InputError(f"The glossary is wrong at {named}{more}.")

    def describe(self, catalog: Catalog) -> Catalog:
        """The catalog with the glossary's words, labels and joins, and without what it ignores."""
        if not self.entries.tables:
            return catalog
        bound = self.within(catalog, self._dialect)
        ignored = {name for name, entries in bound._by_table.items() if is_ignored(entries)}
        tables = []
        for table in catalog.tables:
            if table.name in ignored:
                continue
            if table.name in bound._by_table:
                joins = [join for join in bound.joins if join.key.table == table.name]
                table = described(table, bound._by_table[table.name], joins)
            keys = tuple(key for key in table.keys if key.target not in ignored)
            # The firm's own queries outrank a guess about which of two tables is the live one.
            is_live = table.copy_of in ignored or bound._prefers(table.name, table.copy_of)
            copy_of = "" if is_live else table.copy_of
            tables.append(replace(table, keys=keys, copy_of=copy_of))
        return Catalog(tuple(tables))

    @property
    def instructions(self) -> list[str]:
        return [instruction.text for instruction in self.entries.instructions]

    @property
    def units(self) -> dict[str, str]:
        """Those of the metrics, by each of their names."""
        measured = [term for term in self._terms if term.unit]
        return {name: term.unit for term in measured for name in (term.name, *term.synonyms)}

    def terms(self, today: date | None = None) -> list[Term]:
        """Every metric, named filter and prose term, with `today` in place of CURRENT_DATE."""
        return [self._dated(term, today) for term in self._terms]

    def terms_in(self, question: str, today: date | None = None) -> list[Term]:
        """The terms that `question` uses. Those that explain more of its words come first."""
        return [self._dated(term, today) for term in used_terms(self._terms, question)]

    def terms_near(self, question: str, today: date | None = None) -> list[Term]:
        """Those that `question` uses, then those that share a word with it, the likeliest first.

        "Vadesi geçmiş borç" does not say "vadesi geçmiş alacak", though a reader may need it.
        """
        used = used_terms(self._terms, question)
        names = {(term.kind, term.name) for term in used}
        others = [term for term in self._terms if (term.kind, term.name) not in names]
        texts = [(" ".join([term.name, *term.synonyms]), term.line) for term in others]
        near = [others[position] for position in nearest(question, texts, len(others), min_share=0)]
        return [self._dated(term, today) for term in used + near]

    def rules_for(self, tables: Collection[str]) -> list[Rule]:
        return [rule for rule in self._rules if rule.table in tables]

    @cached_property
    def joins(self) -> list[Join]:
        joins = []
        for table, entry in self._table_entries():
            for join in entry.joins:
                with suppress(MisfitError):
                    joins.append(resolve_join(join.on, table, self._catalog, self._dialect))
        return list(dict.fromkeys(joins))

    @cached_property
    def known_columns(self) -> dict[str, set[str]]:
        """The tables that the firm is known to use, each with the columns that it speaks of."""
        places = [place for term in self._terms for place in term.columns]
        places += [place for rule in self._rules for place in rule.columns]
        for join in self.joins:
            places += [(join.key.table, column) for column in join.key.columns]
            places += [(join.key.target, column) for column in join.key.target_columns]
            if join.condition:
                places += resolve(join.condition, [], self._catalog, self._dialect).columns
        for example in self.entries.examples:
            places += self._columns_in(example.sql)
        known: dict[str, set[str]] = {table: set() for t in self._terms for table in t.tables}
        for table, entry in self._table_entries():
            names = [name for pattern in entry.columns for name in columns_named(pattern, table)]
            if names or entry.description or entry.synonyms:
                known.setdefault(table.name, set()).update(names)
        for name, column in places:
            known.setdefault(name, set()).add(column)
        for name, columns in known.items():
            columns.update(filter(None, [self._catalog[name].main_date]))
        return known

    def examples_for(
        self, question: str, compile_error: CompileError, today: date | None = None, count: int = 2
    ) -> list[tuple[str, str]]:
        """The titles and SQL of the nearest saved queries, without any that reads hidden data."""
        examples = self.entries.examples
        pairs = [(example.question, example.sql) for example in examples]
        chosen = [examples[position] for position in nearest(question, pairs, count)]
        return [
            (example.question, as_of(example.sql, today, self._dialect))
            for example in chosen
            if self._compiles(example.sql, compile_error)
        ]

    def findings(self, sql: str, catalog: Catalog, dialect: str, question: str) -> list[Message]:
        """A finding for each standing rule that `sql` misses and the question does not lift."""
        bound = self if catalog is self._catalog else self.within(catalog, dialect)
        rules = [rule for rule in bound._rules if not rule.lifted_by(question)]
        if not rules:
            return []
        try:
            query = parse_query(sql, dialect)
        except QueryError:
            return []
        return [finding(rule) for rule in missed_rules(query, rules, catalog)]

    @cached_property
    def _by_table(self) -> dict[str, list[TableEntry]]:
        return entries_by_table(self.entries.tables, self._catalog)

    def _table_entries(self) -> Iterator[tuple[Table, TableEntry]]:
        for name, entries in self._by_table.items():
            if not is_ignored(entries):
                yield from ((self._catalog[name], entry) for entry in entries)

    @cached_property
    def _rules(self) -> list[Rule]:
        rules = []
        for table, entry in self._table_entries():
            for rule in entry.rules:
                with suppress(MisfitError):
                    rules += rules_of(rule, table, self._catalog, self._dialect)
        return list({(rule.table, rule.sql): rule for rule in rules}.values())

    @cached_property
    def _terms(self) -> list[Term]:
        terms = []
        for name, entry in [*self.entries.metrics.items(), *self.entries.filters.items()]:
            with suppress(MisfitError):
                terms.append(sql_term(name, entry, self._catalog, self._dialect))
        for name, prose in self.entries.terms.items():
            with suppress(MisfitError):
                terms.append(prose_term(name, prose, self._catalog))
        return terms

    def _prefers(self, table: str, rival: str) -> bool:
        """Whether the glossary speaks of `table`'s columns, and not of `rival` at all."""
        if not rival or rival in self.known_columns:
            return False
        return bool(self.known_columns.get(table))

    def _columns_in(self, sql: str) -> list[Place]:
        try:
            query = parse_query(sql, self._dialect)
        except QueryError:
            return []
        return [(read.table.name, name) for read, name in stored_columns(query, self._catalog)]

    def _compiles(self, sql: str, compile_error: CompileError) -> bool:
        """Asked once, since a glossary is tied to one database at one moment."""
        if sql not in self._compiled:
            self._compiled[sql] = not compile_error(sql)
        return self._compiled[sql]

    def _dated(self, term: Term, today: date | None) -> Term:
        line, sql, where = (
            as_of(text, today, self._dialect) for text in (term.line, term.sql, term.where)
        )
        return replace(term, line=line, sql=sql, where=where)


def load_glossary(source: GlossarySource) -> Glossary:
    """Read a TOML or JSON file, or take a mapping of the same shape."""
    return Glossary(read_entries(source))
