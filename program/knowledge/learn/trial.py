"""Run each proposed join, rule, filter and metric before it is kept."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import pydantic
from sqlglot import exp

from sorgu.database import Database
from sorgu.database.secrets import screened_text
from sorgu.errors import LimitError, QueryError
from sorgu.knowledge.checking import Checker
from sorgu.knowledge.entries import FilterEntry, GlossaryFile, MetricEntry, RuleEntry
from sorgu.knowledge.fragments import (
    Join,
    MisfitError,
    conjuncts,
    find_column,
    find_table,
    join_text,
    outer_columns,
    parse_fragment,
    resolve,
    resolve_join,
)
from sorgu.knowledge.glossary import Glossary
from sorgu.knowledge.learn.draft import IDENTITY, Draft, EntryPath, Fields, flattened, nested
from sorgu.knowledge.rules import rules_of
from sorgu.knowledge.terms import sql_term
from sorgu.retrievers.catalog import Catalog, Key, Table
from sorgu.retrievers.keys import KeyGraph, is_numeric
from sorgu.sql.names import identifier, table_identifier
from sorgu.sql.parse import parse_query, write_query

ROWS_TRIED = 1000
MIN_MATCHED = 0.5  # of the rows that a join should find a partner for


class Trial:
    """A query that only runs out of time counts as passed: a large table is not a mistake."""

    def __init__(self, database: Database, catalog: Catalog) -> None:
        self.catalog, self.dialect = catalog, database.dialect
        self._database = database
        self._conditions: dict[Key, str] = {}
        self._graph = KeyGraph(catalog)
        self._first_row = cache(self._run)
        self._compile_error = cache(database.compile_error)

    def adopt_joins(self, draft: Draft) -> None:
        """From now on, metrics may use the draft's joins."""
        joins = {path: fields for path, fields in draft.entries.items() if path[2:3] == ("joins",)}
        glossary = Glossary(GlossaryFile.model_validate(nested(joins)), self.catalog, self.dialect)
        self._conditions = {join.key: join.condition for join in glossary.joins}
        self.catalog = glossary.describe(self.catalog)
        self._graph = KeyGraph(self.catalog)

    def fits(self, path: EntryPath, fields: Fields) -> bool:
        """Whether a glossary with this entry would load."""
        try:
            self._checked(path, fields)
        except MisfitError:
            return False
        return True

    def verified(self, path: EntryPath, fields: Fields) -> tuple[EntryPath, Fields]:
        """The entry in standard spelling, if it fits the database and runs."""
        fields = self._checked(path, fields)
        sql = [fields[name] for name in ("sql", "where", "keep", "on") if name in fields]
        if any(screened_text(text) != text for text in sql):
            raise MisfitError("its SQL holds a secret")
        section = path[-2]
        if section == "metrics":
            self.total(fields)
        elif section == "filters":
            term = sql_term("", FilterEntry(**fields), self.catalog, self.dialect)
            self._first_row(f"SELECT 1 FROM {self._joined(term.joined)} WHERE {term.sql}")
        elif path[0] == "tables":
            return self._verified_in_table(path, fields)
        return path, fields

    def total(self, fields: Fields) -> object:
        """A metric's value over all rows."""
        term = sql_term("", MetricEntry(**fields), self.catalog, self.dialect)
        where = f" WHERE {term.where}" if term.where else ""
        row = self._first_row(f"SELECT {term.sql} FROM {self._joined(term.joined)}{where}")
        return row[0] if row else None

    def is_unique(self, table: Table, columns: Sequence[str], tests: Sequence[str]) -> bool:
        primary = {column.name for column in table.columns if column.primary}
        if primary and primary <= set(columns):
            return True
        names = [identifier(name, self.dialect) for name in columns]
        where = " AND ".join([*(f"{name} IS NOT NULL" for name in names), *tests])
        grouped = f"WHERE {where} GROUP BY {', '.join(names)} HAVING COUNT(*) > 1"
        return not self._first_row(f"SELECT 1 FROM {self._name(table.name)} {grouped}")

    def share_kept(self, table: Table, condition: str) -> float:
        """NaN, which equals nothing and passes no threshold, if the table is empty or too large."""
        kept = f"AVG(CASE WHEN {condition} THEN 1.0 ELSE 0.0 END)"
        row = self._first_row(f"SELECT {kept} FROM {self._name(table.name)}")
        return float(row[0]) if row and row[0] is not None else math.nan

    def is_dead_end(self, name: str, keep: str) -> bool:
        """Whether a rule leaves out some rows, and no other table's row refers to any of them."""
        table = self.catalog[name]
        referrers = [t for t in self.catalog.tables if t is not table and not t.copy_of]
        keys = [key for referrer in referrers for key in referrer.keys if key.target == name]
        rule = resolve(keep, [name], self.catalog, self.dialect)
        if not keys or rule.tables != (name,) or not self.share_kept(table, keep) < 1:
            return False
        kept = write_query(rule.tree, self.dialect)
        if any(kept in self._conditions.get(key, "") for key in keys):
            return False  # only the rule itself keeps that join away from them
        left_out = f"COUNT(*) - COUNT(CASE WHEN {kept} THEN 1 END)"
        joins = [
            f"{self._name(key.table)} JOIN {self._name(name)} ON {self._on(key)}" for key in keys
        ]
        return all(self._first_row(f"SELECT {left_out} FROM {join}") == (0,) for join in joins)

    def _checked(self, path: EntryPath, fields: Fields) -> Fields:
        try:
            entries = GlossaryFile.model_validate(nested({path: fields}))
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            raise MisfitError(f"{fault['loc'][-1]}: {fault['msg']}") from None
        checker = Checker(self.catalog, self.dialect, self._compile_error)
        for _, cause in checker.faults(entries):
            raise MisfitError(cause)
        return dict(flattened(entries.model_dump(exclude_defaults=True))).get(path, {})

    def _verified_in_table(self, path: EntryPath, fields: Fields) -> tuple[EntryPath, Fields]:
        """One spelling for each entry lets two sources that say the same share it."""
        table = find_table(path[1], self.catalog)
        if len(path) == 2:
            return ("tables", table.name), fields
        section, name = path[2:]
        if section == "joins":
            join = resolve_join(name, table, self.catalog, self.dialect)
            self._verify_join(join)
            near, far = self._tests_by_side(join)
            name = join_text(join.key, self.catalog, self.dialect, near, far)
        elif section == "rules":
            self._verify_rule(RuleEntry(**fields), table)
            name = write_query(parse_fragment(name, self.dialect), self.dialect)
        else:
            name = find_column(table, name)
            if any(column.secret for column in table.columns if column.name == name):
                fields.pop("labels", None)
        fields.pop(IDENTITY.get(section, ""), None)
        return ("tables", table.name, section, name), fields

    def _verify_rule(self, entry: RuleEntry, table: Table) -> None:
        for rule in rules_of(entry, table, self.catalog, self.dialect):
            kept = f"COUNT(CASE WHEN {rule.sql} THEN 1 END)"
            row = self._first_row(f"SELECT COUNT(*), {kept} FROM {self._joined(rule.tables)}")
            if row and row[0] and not row[1]:
                raise MisfitError("it leaves out every row")

    def _verify_join(self, join: Join) -> None:
        key, table, target = join.key, self.catalog[join.key.table], self.catalog[join.key.target]
        near_tests, far_tests = self._tests_by_side(join)
        if not self.is_unique(target, key.target_columns, far_tests):
            raise MisfitError(f"several rows of {key.target} have one value, so it repeats rows")
        near = [identifier(name, self.dialect) for name in key.columns]
        far = [identifier(name, self.dialect) for name in key.target_columns]
        near_tests.append(f"{near[0]} IS NOT NULL")
        first = table.column(key.columns[0])
        if first and is_numeric(first):
            near_tests.append(f"{near[0]} <> 0")  # older systems write 0 for "none"
        where = " AND ".join(near_tests)
        rows = f"SELECT {', '.join(near)} FROM {self._name(key.table)} WHERE {where}"
        sample = write_query(parse_query(rows, self.dialect).limit(ROWS_TRIED), self.dialect)
        where = " AND ".join(far_tests) or "1 = 1"
        partners = f"SELECT {', '.join(far)} FROM {self._name(key.target)} WHERE {where}"
        on = " AND ".join(f"a.{one} = b.{other}" for one, other in zip(near, far, strict=True))
        row = self._first_row(
            f"SELECT COUNT(*), COUNT(b.{far[0]}) FROM ({sample}) a LEFT JOIN ({partners}) b ON {on}"
        )
        if row and row[1] < MIN_MATCHED * row[0]:
            raise MisfitError(f"only {row[1]} of {row[0]} rows find a partner in {key.target}")

    def _tests_by_side(self, join: Join) -> tuple[list[str], list[str]]:
        near: list[str] = []
        far: list[str] = []
        condition = parse_fragment(join.condition, self.dialect) if join.condition else None
        for part in conjuncts(condition):
            tables = {column.table for column in outer_columns(part)}
            side = near if self.catalog[join.key.table].local in tables else far
            for column in outer_columns(part):
                column.set("table", None)
                column.set("db", None)
            is_either = isinstance(part, exp.Or)
            side.append(write_query(exp.paren(part) if is_either else part, self.dialect))
        return near, far

    def _joined(self, names: Sequence[str]) -> str:
        """A FROM clause that joins the tables along their keys."""
        clause, joined = self._name(names[0]), [names[0]]
        for name in names[1:]:
            chain = self._graph.path(name, joined, among=names)
            if chain is None:
                raise MisfitError(f"no join leads from {joined[0]} to {name}")
            for known, new in pairwise(reversed(chain)):
                key = self._graph.between(known, new)[0]
                clause += f" JOIN {self._name(new)} ON {self._on(key)}"
                joined.append(new)
        return clause

    def _on(self, key: Key) -> str:
        tests = [
            f"{self._column(key.table, column)} = {self._column(key.target, other)}"
            for column, other in key.pairs
        ]
        return " AND ".join(filter(None, [*tests, self._conditions.get(key)]))

    def _name(self, table: str) -> str:
        return table_identifier(self.catalog[table], self.dialect)

    def _column(self, table: str, column: str) -> str:
        return f"{self._name(table)}.{identifier(column, self.dialect)}"

    def _run(self, sql: str) -> tuple[Any, ...] | None:
        try:
            return next(iter(self._database.run(sql, max_rows=1).records), None)
        except LimitError:
            return None
        except QueryError as error:
            raise MisfitError(str(error)) from None
