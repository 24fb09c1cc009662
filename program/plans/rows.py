"""Write the rows that a plan reads: its joins, filters, subqueries and standing rules."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from sqlglot import exp

from sorgu.knowledge.fragments import conjuncts
from sorgu.plans.conditions import condition, table_source
from sorgu.plans.fields import Role, column_sql
from sorgu.plans.plan import Filter, Option, Plan, Related, Test, field_of, tables_of
from sorgu.plans.routes import Step
from sorgu.plans.schema import Schema
from sorgu.sql.parse import write_query


class Rows:
    def __init__(self, plan: Plan, schema: Schema, question: str) -> None:
        self.plan, self.schema, self.question = plan, schema, question
        self.paths = plan.routes.paths
        self._filters: dict[Step | None, list[Filter]] = defaultdict(list)
        for one in plan.filters:
            branches = map(plan.routes.branch, one.field.tables)
            self._filters[next(filter(None, branches), None)].append(one)
        self._related: dict[Step | None, list[Related]] = defaultdict(list)
        for related in plan.related:
            self._related[plan.routes.branch(related.table)].append(related)
        portion = plan.portion
        self._portion_branch = plan.routes.branch(tables_of(portion)[0]) if portion else None
        if self._portion_branch and isinstance(portion, Filter):
            self._filters[self._portion_branch].append(portion)

    def clauses(self, tables: Iterable[str], conditions: Sequence[str]) -> str:
        """FROM and WHERE, for a query that reads `tables` and also needs `conditions`."""
        plan, tables = self.plan, list(tables)
        tests = self._tests(self._filters[None])
        if plan.options & {Option.UNDER, Option.OVER}:
            tests = self._along_the_reporting_line()
        tables += [table for one in self._filters[None] for table in tables_of(one)]
        for branch in dict.fromkeys([*self._filters, *self._related]):
            if branch:
                tables.append(branch.origin)
                if branch != self._portion_branch:
                    tests += self._subqueries(branch)
        # A share's whole keeps the rows that lack the table which tells the part from the rest.
        is_joined = isinstance(plan.portion, Filter) and not self._portion_branch
        optional = tables_of(plan.portion) if plan.portion and is_joined else ()
        return self._scope(plan.root, tables, [*tests, *conditions], optional)

    def portion(self) -> str:
        """The condition on the rows whose share is asked."""
        if self._portion_branch:
            return " AND ".join(self._subqueries(self._portion_branch))
        assert isinstance(self.plan.portion, Filter)
        return condition(self.plan.portion, self.schema)

    def _tests(self, filters: Sequence[Filter]) -> list[str]:
        tests = [condition(one, self.schema) for one in filters]
        if Option.EITHER in self.plan.options and self.plan.filters[-1] in filters:
            tests[-2:] = [f"({' OR '.join(tests[-2:])})"]
        return tests

    def still_wanted(self, where: str) -> list[str]:
        """A metric's conditions, less those about what the question itself tests or includes."""
        plan = self.plan
        tests = [one for one in (*plan.filters, *plan.contrast) if one.test == Test.IN]
        chosen = {name for one in tests if not one.negated for _, name in one.field.reads}
        waived = {name for field in plan.waived for _, name in field.reads}
        wanted = []
        for sql, columns, leaves_out in _conjuncts(where, self.schema.dialect):
            spoken_of = chosen | waived if leaves_out else chosen
            if not columns or not columns <= spoken_of:
                wanted.append(sql)
        return wanted

    def _along_the_reporting_line(self) -> list[str]:
        root, filters = self.plan.root, self._filters[None]
        key = self.schema.key_to_itself(root)
        assert key
        naming = [one for one in filters if one.field in self.schema.label(root)]
        outer, inner = (self._column(root, name) for name in key.pairs[0])
        if Option.OVER in self.plan.options:
            outer, inner = inner, outer
        named = f"SELECT {inner} FROM {self._table(root)} WHERE {' AND '.join(self._tests(naming))}"
        return [f"{outer} IN ({named})", *self._tests([f for f in filters if f not in naming])]

    def _subqueries(self, branch: Step) -> list[str]:
        filters, related = self._filters[branch], self._related[branch]
        absent = any(one.absent for one in related)
        groups = [(filters, absent)]
        periods = [one for one in filters if one.test == Test.DURING]
        if Option.BOTH in self.plan.options and filters:
            groups = [([one], absent) for one in filters]
        elif absent and len(periods) == 2:  # "geçen yıl alıp bu yıl hiç almayanlar"
            others = [one for one in filters if one not in periods]
            groups = [([*others, periods[0]], False), ([*others, periods[1]], True)]
        subqueries = []
        for group, is_lacking in groups:
            tables = [one.table for one in related] + [t for one in group for t in tables_of(one)]
            subqueries.append(self._subquery(branch, tables, self._tests(group), absent=is_lacking))
        return subqueries

    def _subquery(self, branch: Step, tables: list[str], tests: list[str], *, absent: bool) -> str:
        negation, key = "NOT " if absent else "", branch.key
        # SQLite would scan the inner table once for each outer row of an EXISTS.
        if self.schema.dialect != "sqlite" or len(key.columns) > 1:
            rows = self._scope(branch.table, tables, [self._on(branch), *tests])
            return f"{negation}EXISTS (SELECT 1 {rows})"
        inner, outer = (
            self._column(key.table, key.columns[0]),
            self._column(key.target, key.target_columns[0]),
        )
        tests = [*self._join_conditions(branch), *tests]
        if absent:
            tests.append(f"{inner} IS NOT NULL")
        return f"{outer} {negation}IN (SELECT {inner} {self._scope(branch.table, tables, tests)})"

    def _scope(
        self, start: str, tables: list[str], tests: list[str], optional: Sequence[str] = ()
    ) -> str:
        tables = [start, *tables]
        header = self._header(start)
        rules = self._rules(start, [*self._steps(start, [*tables, *optional]), *header])
        tables += [table for _, read in rules for table in read]
        steps = self._steps(start, tables)
        sql = f"FROM {self._table(start)}"
        for step in self._steps(start, [*tables, *optional]):
            join = "JOIN" if step in steps else "LEFT JOIN"
            sql += f" {join} {self._table(step.table)} ON {self._on(step)}"
        tests = list(dict.fromkeys([*tests, *(rule for rule, _ in rules)]))
        return f"{sql} WHERE {' AND '.join(tests)}" if tests else sql

    def _steps(self, start: str, tables: Iterable[str]) -> list[Step]:
        depth = len(self.paths[start])
        return list(dict.fromkeys(step for table in tables for step in self.paths[table][depth:]))

    def _header(self, table: str) -> list[Step]:
        """The lines of a cancelled invoice are cancelled too. Lines have no date of their own."""
        header = self.schema.dated_table(table)
        return [step for step in self.paths.get(header, ())[-1:] if step.origin == table]

    def _rules(self, start: str, steps: Sequence[Step]) -> list[tuple[str, tuple[str, ...]]]:
        """The glossary's rules, less those about what the question itself tests or includes."""
        plan = self.plan
        parts = [
            *plan.filters,
            *plan.shown,
            *plan.contrast,
            *([plan.portion] if plan.portion else []),
        ]
        fields = [field for field in map(field_of, parts) if field and field.role != Role.CONDITION]
        spoken_of = {place for field in (*fields, *plan.waived) for place in field.reads}
        looked_up = {step.table for step in steps if not step.to_many}
        rules = []
        for rule in self.schema.glossary.rules_for({start, *(step.table for step in steps)}):
            if rule.except_lookups and rule.table in looked_up:
                continue
            in_reach = all(self._can_join(start, table) for table in rule.tables)
            if (
                in_reach
                and spoken_of.isdisjoint(rule.columns)
                and not rule.lifted_by(self.question)
            ):
                rules.append((f"({rule.sql})" if " OR " in rule.sql else rule.sql, rule.tables))
        return rules

    def _can_join(self, start: str, table: str) -> bool:
        """Whether `table` lies past `start`; and, in the outer query, repeats none of its rows."""
        if start == self.plan.root:
            return table in self.plan.routes.single
        return self.paths.get(table, ())[: len(self.paths[start])] == self.paths[start]

    def _on(self, step: Step) -> str:
        key = step.key
        pairs = [
            f"{self._column(key.table, a)} = {self._column(key.target, b)}" for a, b in key.pairs
        ]
        return " AND ".join([*pairs, *self._join_conditions(step)])

    def _join_conditions(self, step: Step) -> list[str]:
        joins = self.schema.glossary.joins
        return [join.condition for join in joins if join.condition and join.key == step.key]

    def _column(self, table: str, name: str) -> str:
        return column_sql(self.schema.catalog[table], name, self.schema.dialect)

    def _table(self, name: str) -> str:
        return table_source(name, self.schema)


@lru_cache(maxsize=1024)
def _conjuncts(where: str, dialect: str) -> list[tuple[str, set[str], bool]]:
    """Each condition that AND joins, its columns, and whether it only leaves some rows out."""
    found = []
    for part in conjuncts(exp.condition(where, dialect) if where else None):
        sql = write_query(part, dialect)
        leaves_out = isinstance(part, exp.NEQ | exp.Not | exp.Is) or sql.endswith("= 0")
        columns = {column.name for column in part.find_all(exp.Column)}
        found.append((f"({sql})" if isinstance(part, exp.Or) else sql, columns, leaves_out))
    return found
