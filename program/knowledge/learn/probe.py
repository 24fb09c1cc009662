"""Ask the data what a proposal does: its total, its share of the rows, whether it is unique."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from sorgu.database import Database
from sorgu.errors import LimitError, QueryError
from sorgu.knowledge.entries import GlossaryFile, MetricEntry
from sorgu.knowledge.fragments import MisfitError, resolve
from sorgu.knowledge.glossary import Glossary
from sorgu.knowledge.learn.draft import Draft, Fields, nested
from sorgu.knowledge.terms import sql_term
from sorgu.retrievers.catalog import Catalog, Key, Table
from sorgu.retrievers.keys import KeyGraph
from sorgu.sql.names import identifier, table_identifier
from sorgu.sql.parse import write_query


class Probe:
    """Each query runs once. One that runs out of time gives no row: a large table is no mistake."""

    def __init__(self, database: Database, catalog: Catalog) -> None:
        self.catalog, self.dialect = catalog, database.dialect
        self._database = database
        self._conditions: dict[Key, str] = {}
        self._graph = KeyGraph(catalog)
        self.first_row = cache(self._run)
        self.compile_error = cache(database.compile_error)

    def adopt_joins(self, draft: Draft) -> None:
        """From now on, metrics may use the draft's joins."""
        joins = {path: fields for path, fields in draft.entries.items() if path[2:3] == ("joins",)}
        glossary = Glossary(GlossaryFile.model_validate(nested(joins)), self.catalog, self.dialect)
        self._conditions = {join.key: join.condition for join in glossary.joins}
        self.catalog = glossary.describe(self.catalog)
        self._graph = KeyGraph(self.catalog)

    def total(self, fields: Fields) -> object:
        """A metric's value over all rows."""
        term = sql_term("", MetricEntry(**fields), self.catalog, self.dialect)
        where = f" WHERE {term.where}" if term.where else ""
        row = self.first_row(f"SELECT {term.sql} FROM {self.joined(term.joined)}{where}")
        return row[0] if row else None

    def is_unique(self, table: Table, columns: Sequence[str], tests: Sequence[str]) -> bool:
        primary = {column.name for column in table.columns if column.primary}
        if primary and primary <= set(columns):
            return True
        names = [identifier(name, self.dialect) for name in columns]
        where = " AND ".join([*(f"{name} IS NOT NULL" for name in names), *tests])
        grouped = f"WHERE {where} GROUP BY {', '.join(names)} HAVING COUNT(*) > 1"
        return not self.first_row(f"SELECT 1 FROM {self.written(table.name)} {grouped}")

    def share_kept(self, table: Table, condition: str) -> float:
        """NaN, which equals nothing and passes no threshold, if the table is empty or too large."""
        kept = f"AVG(CASE WHEN {condition} THEN 1.0 ELSE 0.0 END)"
        row = self.first_row(f"SELECT {kept} FROM {self.written(table.name)}")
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
            f"{self.written(key.table)} JOIN {self.written(name)} ON {self._on(key)}"
            for key in keys
        ]
        return all(self.first_row(f"SELECT {left_out} FROM {join}") == (0,) for join in joins)

    def joined(self, names: Sequence[str]) -> str:
        """A FROM clause that joins the tables along their keys."""
        clause, joined = self.written(names[0]), [names[0]]
        for name in names[1:]:
            chain = self._graph.path(name, joined, among=names)
            if chain is None:
                raise MisfitError(f"no join leads from {joined[0]} to {name}")
            for known, new in pairwise(reversed(chain)):
                key = self._graph.between(known, new)[0]
                clause += f" JOIN {self.written(new)} ON {self._on(key)}"
                joined.append(new)
        return clause

    def written(self, table: str) -> str:
        return table_identifier(self.catalog[table], self.dialect)

    def _on(self, key: Key) -> str:
        tests = [
            f"{self._column(key.table, column)} = {self._column(key.target, other)}"
            for column, other in key.pairs
        ]
        return " AND ".join(filter(None, [*tests, self._conditions.get(key)]))

    def _column(self, table: str, column: str) -> str:
        return f"{self.written(table)}.{identifier(column, self.dialect)}"

    def _run(self, sql: str) -> tuple[Any, ...] | None:
        try:
            return next(iter(self._database.run(sql, max_rows=1).records), None)
        except LimitError:
            return None
        except QueryError as error:
            raise MisfitError(str(error)) from None
