"""Write a plan as SQL for the schema's engine."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from sqlglot import exp

from sorgu.knowledge.fragments import as_of
from sorgu.plans.conditions import condition, tested
from sorgu.plans.fields import Field, Role, column_sql
from sorgu.plans.headers import header_word, plain_name, side_name
from sorgu.plans.plan import (
    SHARES,
    TRENDS,
    Arithmetic,
    Filter,
    Function,
    Measure,
    Option,
    Part,
    Plan,
    Show,
    tables_of,
)
from sorgu.plans.rows import Rows
from sorgu.plans.schema import Schema
from sorgu.retrievers.catalog import Kind
from sorgu.sql.names import identifier, table_identifier
from sorgu.sql.parse import parse_query, write_query
from sorgu.sql.stored_forms import time_bucket

_WITHOUT_LIMIT = ("tsql", "oracle")


def write_plan(plan: Plan, schema: Schema, question: str, today: date, *, english: bool) -> str:
    """`question` may lift a standing rule, and says which language the headers are in."""
    sql = as_of(
        _Writer(plan, schema, Rows(plan, schema, question), english).query(), today, schema.dialect
    )
    if plan.limit and not plan.within and schema.dialect in _WITHOUT_LIMIT:
        sql = write_query(parse_query(sql, schema.dialect), schema.dialect)
    return sql


class _Writer:
    def __init__(self, plan: Plan, schema: Schema, rows: Rows, english: bool) -> None:
        self.plan, self.schema, self.rows, self.english = plan, schema, rows, english
        self.dialect = schema.dialect
        wheres = {measure.field.where if measure.field else "" for measure in plan.aggregates}
        self.shared_where = wheres.pop() if len(wheres) == 1 else ""

    def query(self) -> str:
        plan = self.plan
        figures = self._figures()
        columns = [(self._shown(show), self._header(show)) for show in plan.shown]
        columns += [(sql, header) for header, sql in figures.items()]
        rest = self._rows() + self._groups(list(figures.values()))
        if plan.counts_groups:
            count = self._named("COUNT(*)", self._word(Function.COUNT))
            return f"SELECT {count} FROM (SELECT COUNT(*) AS n {rest}) counted"
        order = self._order(list(figures.values()))
        if plan.within:
            return self._top_of_each_group(columns, rest, order)
        listed = ", ".join(self._named(sql, header) for sql, header in columns)
        listed = listed or f"{table_identifier(self.schema.catalog[plan.root], self.dialect)}.*"
        distinct = "DISTINCT " if Option.DISTINCT in plan.options else ""
        limit = f" LIMIT {plan.limit}" if plan.limit else ""
        return f"SELECT {distinct}{listed} {rest}{order}{limit}"

    def _rows(self) -> str:
        plan = self.plan
        parts: list[Part | None] = [*plan.shown, *plan.aggregates, plan.order, plan.per]
        parts += [*plan.thresholds, *plan.contrast, *plan.both]
        tables = [table for part in parts if part for table in tables_of(part)]
        tables += [field.table for field in plan.grouped_by]
        return self.rows.clauses(tables, self._conditions())

    def _groups(self, figures: Sequence[str]) -> str:
        plan = self.plan
        keys = [*(field.sql for field in plan.grouped_by), *map(self._shown, plan.shown)]
        if plan.counts_groups:
            keys = [self._counted(plan.measures[0]).sql]
        if not (plan.aggregates or plan.both) or not keys:
            return ""
        counts = (
            _restricted("COUNT(*)", condition(f, self.schema), self.dialect) for f in plan.both
        )
        tests = [f"{count} > 0" for count in counts]
        for threshold in plan.thresholds:
            measure, test = self._measure(threshold.measure), threshold.test
            if threshold.against:
                tests.append(f"{measure} {test} MAX({threshold.against.sql})")
            else:
                tests.append(tested(measure, test, threshold.values, self.dialect))
        if plan.arithmetic in TRENDS:
            tests.append(f"{figures[0]} {TRENDS[plan.arithmetic]} {figures[1]}")
        having = f" HAVING {' AND '.join(tests)}" if tests else ""
        return f" GROUP BY {', '.join(dict.fromkeys(keys))}{having}"

    def _top_of_each_group(self, columns: Sequence[tuple[str, str]], rest: str, order: str) -> str:
        """Rows that tie for a place all stay."""
        headers = [header for _, header in columns]
        for position, show in enumerate(self.plan.shown):
            is_shared = sum(other.field.name == show.field.name for other in self.plan.shown) > 1
            name = f"{show.field.table}_{show.field.name}" if is_shared else show.field.name
            headers[position] = headers[position] or name
        inner = [self._named(sql, name) for (sql, _), name in zip(columns, headers, strict=True)]
        labelled = {show.field.table for show in self.plan.within if show.field.role == Role.LABEL}
        keys = [field.sql for field in self.plan.grouped_by if field.table in labelled]
        groups = ", ".join([*keys, *map(self._shown, self.plan.within)])
        place = identifier(self._word("place"), self.dialect)
        inner.append(f"RANK() OVER (PARTITION BY {groups}{order}) AS {place}")
        outer = ", ".join(identifier(header, self.dialect) for header in headers)
        ranked = f"(SELECT {', '.join(inner)} {rest}) ranked"
        return f"SELECT {outer} FROM {ranked} WHERE {place} <= {self.plan.limit}"

    def _conditions(self) -> list[str]:
        plan, conditions = self.plan, []
        conditions += self.rows.still_wanted(self.shared_where)
        part = plan.portion.field if isinstance(plan.portion, Filter) else None
        if part and part.where and part.table == plan.root:  # only what arrived was late or not
            conditions.append(part.where)
        is_compared = isinstance(plan.portion, Filter) and isinstance(plan.portion.against, Field)
        if part and is_compared and part.has_nulls and part.table == plan.root:
            conditions.append(f"{part.sql} IS NOT NULL")
        if plan.contrast:
            conditions.append(
                f"({' OR '.join(condition(one, self.schema) for one in plan.contrast)})"
            )
        # Rows without the value would come first, or make a group that wins.
        needed = [
            show.field
            for show in plan.shown
            if show.grain or (plan.aggregates and plan.limit and show.field.role == Role.CATEGORY)
        ]
        key = plan.order.key if plan.order else None
        sorted_by = key.field if isinstance(key, Measure) else key
        if plan.limit and sorted_by and all(m.field is sorted_by for m in plan.aggregates):
            needed.append(sorted_by)
        tested_fields = {one.field for one in plan.filters}
        for field in dict.fromkeys(needed):
            if field.has_nulls and field not in tested_fields:
                conditions.append(f"{field.sql} IS NOT NULL")
        return conditions

    def _order(self, figures: Sequence[str]) -> str:
        plan = self.plan
        if not plan.order:
            times = [self._shown(show) for show in plan.shown if show.grain]
            return f" ORDER BY {times[0]}" if times else ""
        key = plan.order.key
        if isinstance(key, Field):
            sql = self._sortable(key)
        else:
            assert key
            sql = figures[-1] if (key,) == plan.measures else self._measure(key)
        return f" ORDER BY {sql} DESC" if plan.order.descending else f" ORDER BY {sql}"

    def _figures(self) -> dict[str, str]:
        """Each figure of the result, by its header."""
        plan = self.plan
        if not (plan.arithmetic or plan.contrast):
            return {self._title(measure): self._figure(measure) for measure in plan.measures}
        [measure] = plan.measures
        whole = self._figure(measure)
        header = self._word(plan.arithmetic or "")
        if plan.arithmetic == Arithmetic.RUNNING:
            [time] = [self._shown(show) for show in plan.shown if show.grain][:1]
            others = [self._shown(show) for show in plan.shown if not show.grain]
            within = f"PARTITION BY {', '.join(others)} " if others else ""
            return {header: f"SUM({whole}) OVER ({within}ORDER BY {time})"}
        if plan.arithmetic in SHARES:
            factor = "100.0" if plan.arithmetic == Arithmetic.PERCENT else "1.0"
            if not plan.portion:
                return {header: f"{factor} * {whole} / NULLIF(SUM({whole}) OVER (), 0)"}
            part = self._figure(measure, self.rows.portion())
            return {header: f"{factor} * {part} / NULLIF({whole}, 0)"}
        first, second = (
            self._figure(measure, condition(one, self.schema)) for one in plan.contrast
        )
        figures = dict(zip(map(side_name, plan.contrast), (first, second), strict=True))
        if plan.arithmetic in (Arithmetic.DIFFERENCE, *TRENDS):
            figures[self._word(Arithmetic.DIFFERENCE)] = f"{first} - {second}"
        elif plan.arithmetic == Arithmetic.GROWTH:
            figures[header] = f"100.0 * ({first} - {second}) / NULLIF({second}, 0)"
        elif plan.arithmetic == Arithmetic.RATIO:
            figures[header] = f"1.0 * {first} / NULLIF({second}, 0)"
        return figures

    def _figure(self, measure: Measure, only: str = "") -> str:
        sql = self._measure(measure)
        if self.plan.per:
            rows = self._measure(Measure(Function.COUNT, table=self.plan.per.table))
            sql = f"1.0 * {sql} / NULLIF({rows}, 0)"
        if self.plan.factor:
            sql = f"{self.plan.factor} * ({sql})"
        if only:
            sql = _restricted(sql, only, self.dialect)
        is_compound = self.plan.per or measure.function == Function.METRIC
        return f"({sql})" if is_compound and self.plan.arithmetic else sql

    def _counted(self, measure: Measure) -> Field:
        table = measure.table
        return measure.field or (self.schema.identity(table) or self.schema.label(table))[0]

    def _measure(self, measure: Measure) -> str:
        if not measure.field and measure.table in ("", self.plan.root):
            return "COUNT(*)"
        field = self._counted(measure)
        if measure.function == Function.COUNT:
            return f"COUNT(DISTINCT {field.sql})"
        sql = f"{measure.function}({self._sortable(field)})"
        if measure.function == Function.METRIC:
            sql = field.sql
        elif measure.function == Function.AVG and self.dialect == "tsql":
            sql = f"AVG(1.0 * {field.sql})"  # whose average of whole numbers is whole
        own_rows = [] if self.shared_where else self.rows.still_wanted(field.where)
        return _restricted(sql, " AND ".join(own_rows), self.dialect) if own_rows else sql

    def _sortable(self, field: Field) -> str:
        if field.role == Role.DATE and field.column and field.column.profile.format:
            return time_bucket(field.sql, field.column, "day", self.dialect)
        return field.sql

    def _shown(self, show: Show) -> str:
        if show.grain and show.field.column:
            return time_bucket(show.field.sql, show.field.column, show.grain, self.dialect)
        column = show.field.column
        if (
            column
            and column.profile.kind == Kind.NUMBER_AS_TEXT
            and not column.profile.format.count(",")
        ):
            return column_sql(self.schema.catalog[show.field.table], column.name, self.dialect)
        return show.field.sql

    def _header(self, show: Show) -> str:
        if show.grain:
            return self._word(show.grain)
        is_plain = self._shown(show).endswith(f".{identifier(show.field.name, self.dialect)}")
        return "" if is_plain else plain_name(show.field)

    def _title(self, measure: Measure) -> str:
        if measure.function == Function.METRIC and measure.field:
            return measure.field.name
        word = self._word(measure.function)
        if measure.field:
            return f"{word}_{plain_name(measure.field)}"
        return (
            word if len(self.plan.measures) == 1 or not measure.table else f"{word}_{measure.table}"
        )

    def _word(self, word: str) -> str:
        return header_word(word, english=self.english)

    def _named(self, sql: str, header: str) -> str:
        return f"{sql} AS {identifier(header, self.dialect)}" if header else sql


@lru_cache(maxsize=4096)
def _restricted(aggregate: str, only: str, dialect: str) -> str:
    """The aggregate over just the rows for which `only` holds. A sum of none is 0."""
    tree = exp.condition(f"({aggregate})", dialect)
    for function in list(tree.find_all(exp.AggFunc)):
        if function.find_ancestor(exp.Select):
            continue
        inner = function.this
        argument = inner.expressions[0] if isinstance(inner, exp.Distinct) else inner
        counted = exp.Literal.number(1) if isinstance(argument, exp.Star) else argument.copy()
        otherwise = exp.Literal.number(0) if isinstance(function, exp.Sum) else None
        argument.replace(
            exp.Case(ifs=[exp.If(this=exp.var(only), true=counted)], default=otherwise)
        )
    return tree.this.sql(dialect)
