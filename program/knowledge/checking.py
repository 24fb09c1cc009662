"""Check a glossary's entries against a database."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sorgu.errors import QueryError
from sorgu.knowledge.describing import columns_named, entries_by_table, is_ignored, tables_named
from sorgu.knowledge.entries import FilterEntry, GlossaryFile, MetricEntry, RuleEntry, TableEntry
from sorgu.knowledge.fragments import MisfitError, find_column, resolve_join
from sorgu.knowledge.rules import rules_of
from sorgu.knowledge.terms import prose_term, sql_term
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.sql.names import table_identifier

CompileError = Callable[[str], QueryError | None]


class Checker:
    def __init__(self, catalog: Catalog, dialect: str, compile_error: CompileError | None) -> None:
        self._catalog, self._dialect, self._compile_error = catalog, dialect, compile_error
        self._ignored: set[str] = set()

    def faults(self, entries: GlossaryFile) -> Iterator[tuple[str, str]]:
        """For each entry that does not fit, its name and the cause."""
        by_table = entries_by_table(entries.tables, self._catalog)
        self._ignored = {name for name in by_table if is_ignored(by_table[name])}
        if len(self._ignored) == len(self._catalog.tables):
            yield "tables", "it ignores every table"
        for place, check in self._checks(entries):
            try:
                check()
            except MisfitError as error:
                yield place, str(error)

    def _checks(self, entries: GlossaryFile) -> Iterator[tuple[str, Callable[[], object]]]:
        for pattern, table_entry in entries.tables.items():
            yield from self._table_checks(pattern, table_entry)
        for name, term in entries.terms.items():
            yield f"terms.{name}", partial(prose_term, name, term, self._catalog)
        for name, metric in entries.metrics.items():
            yield f"metrics.{name}", partial(self._check_term, name, metric)
        for name, named_filter in entries.filters.items():
            yield f"filters.{name}", partial(self._check_term, name, named_filter)
        for number, example in enumerate(entries.examples, start=1):
            yield f"example {number} ({example.question})", partial(self._compile, example.sql)

    def _table_checks(
        self, pattern: str, entry: TableEntry
    ) -> Iterator[tuple[str, Callable[[], object]]]:
        tables = [self._catalog[name] for name in tables_named(pattern, self._catalog)]
        checks: list[tuple[str, Callable[[Table], object]]] = [("", lambda table: None)]
        if tables:
            checks += [(f".columns.{name}", partial(_check_column, name)) for name in entry.columns]
            checks += [(f".joins ({j.on})", partial(self._check_join, j.on)) for j in entry.joins]
            for rule in entry.rules:
                checks.append((f".rules ({rule.keep})", partial(self._check_rule, rule)))
            if entry.main_date:
                checks.append((".main_date", partial(find_column, name=entry.main_date)))
        for place, check in checks:
            yield f"tables.{pattern}{place}", partial(_fits_one, pattern, tables, check)

    def _check_join(self, text: str, table: Table) -> None:
        resolve_join(text, table, self._catalog, self._dialect)

    def _check_rule(self, entry: RuleEntry, table: Table) -> None:
        for rule in rules_of(entry, table, self._catalog, self._dialect):
            self._compile(f"SELECT 1 FROM {self._unjoined(rule.tables)} WHERE {rule.sql}")

    def _check_term(self, name: str, entry: FilterEntry) -> None:
        term = sql_term(name, entry, self._catalog, self._dialect)
        if ignored := self._ignored.intersection(term.tables):
            raise MisfitError(f"it reads {min(ignored)}, which the glossary ignores")
        tables = self._unjoined(term.joined)
        if isinstance(entry, MetricEntry):
            self._compile(f"SELECT {term.sql} FROM {tables} WHERE {term.where or '1 = 1'}")
        else:
            self._compile(f"SELECT 1 FROM {tables} WHERE {term.sql}")

    def _unjoined(self, names: Sequence[str]) -> str:
        """A FROM clause that is good enough to compile."""
        return ", ".join(table_identifier(self._catalog[name], self._dialect) for name in names)

    def _compile(self, sql: str) -> None:
        error = self._compile_error(sql) if self._compile_error else None
        if error:
            raise MisfitError(str(error).rstrip("."))


def _check_column(pattern: str, table: Table) -> None:
    if not columns_named(pattern, table):
        raise MisfitError(f"{table.name}.{pattern} is no column")


def _fits_one(pattern: str, tables: list[Table], check: Callable[[Table], object]) -> None:
    """Under a wildcard, an entry applies to the tables that it fits, and one is enough."""
    error = MisfitError(f"{pattern!r} is not a table here")
    for table in tables:
        try:
            check(table)
        except MisfitError as misfit:
            error = misfit
        else:
            return
    raise error
