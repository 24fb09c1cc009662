"""Write a plan as SQL for the schema's engine."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

from sqlglot import exp

from sorgu.knowledge.fragments import as_of
from sorgu.plans.assemble import SHARES, TRENDS
from sorgu.plans.fields import Field, Role, column_sql
from sorgu.plans.plan import (
    Arithmetic,
    Filter,
    Function,
    Measure,
    Option,
    Part,
    Plan,
    Show,
    Test,
    tables_of,
)
from sorgu.plans.rows import Rows, condition, tested
from sorgu.plans.schema import Schema
from sorgu.retrievers.catalog import Kind
from sorgu.sql.names import identifier, table_identifier
from sorgu.sql.parse import parse_query, write_query
from sorgu.sql.stored_forms import time_bucket

_TURKISH = {
    "COUNT": "adet",
    "SUM": "toplam",
    "AVG": "ortalama",
    "MAX": "en_yüksek",
    "MIN": "en_düşük",
    "day": "gün",
    "week": "hafta",
    "month": "ay",
    "quarter": "çeyrek",
    "year": "yıl",
    "share": "oran",
    "percent": "yüzde",
    "difference": "fark",
    "growth": "değişim_yüzdesi",
    "ratio": "kat",
    "running": "kümülatif",
}
_ENGLISH = {
    "SUM": "total",
    "AVG": "average",
    "growth": "percent_change",
    "running": "running_total",
}
_WITHOUT_LIMIT = ("tsql", "oracle")


def write_plan(plan: Plan, schema: Schema, question: str, today: date, *, english: bool) -> str:
    """`question` may lift a standing rule, and says which language the headers are in."""
    sql = as_of(
        _Writer(plan, schema, Rows(plan, schema, question), english).query(), today, schema.dialect
    )
    if plan.limit and schema.dialect in _WITHOUT_LIMIT:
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
        columns = [self._named(self._shown(show), self._header(show)) for show in plan.shown]
        figures = self._figures()
        columns += [self._named(sql, header) for header, sql in figures.items()]
        if not columns:
            columns = [f"{table_identifier(self.schema.catalog[plan.root], self.dialect)}.*"]
        distinct = "DISTINCT " if Option.DISTINCT in plan.options else ""
        parts: list[Part | None] = [
            *plan.shown,
            *plan.aggregates,
            *plan.contrast,
            plan.order,
            plan.per,
        ]
        tables = [table for part in parts if part for table in tables_of(part)]
        tables += [field.table for field in plan.grouped_by]
        sql = (
            f"SELECT {distinct}{', '.join(columns)} {self.rows.clauses(tables, self._conditions())}"
        )
        if plan.aggregates and plan.shown:
            keys = [*(field.sql for field in plan.grouped_by), *map(self._shown, plan.shown)]
            sql += f" GROUP BY {', '.join(dict.fromkeys(keys))}"
        if plan.thresholds:
            tests = [
                tested(self._measure(t.measure), t.test, t.values, self.dialect)
                for t in plan.thresholds
            ]
            sql += f" HAVING {' AND '.join(tests)}"
        if plan.arithmetic in TRENDS:
            first, second, _ = figures.values()
            sql += f" HAVING {first} {TRENDS[plan.arithmetic]} {second}"
        sql += self._order(list(figures.values()))
        return f"{sql} LIMIT {plan.limit}" if plan.limit else sql

    def _conditions(self) -> list[str]:
        plan, conditions = self.plan, []
        if self.shared_where:
            conditions.append(
                f"({self.shared_where})" if " OR " in self.shared_where else self.shared_where
            )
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
        figures = dict(zip(map(_describe, plan.contrast), (first, second), strict=True))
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
        if only:
            sql = _restricted(sql, only, self.dialect)
        is_compound = self.plan.per or measure.function == Function.METRIC
        return f"({sql})" if is_compound and self.plan.arithmetic else sql

    def _measure(self, measure: Measure) -> str:
        field = measure.field
        if not field:
            if measure.table in ("", self.plan.root):
                return "COUNT(*)"
            field = (self.schema.identity(measure.table) or self.schema.label(measure.table))[0]
        if measure.function == Function.COUNT:
            return f"COUNT(DISTINCT {field.sql})"
        sql = f"{measure.function}({self._sortable(field)})"
        if measure.function == Function.METRIC:
            sql = field.sql
        elif measure.function == Function.AVG and self.dialect == "tsql":
            sql = f"AVG(1.0 * {field.sql})"  # whose average of whole numbers is whole
        has_own_rows = field.where and not self.shared_where
        return _restricted(sql, field.where, self.dialect) if has_own_rows else sql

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
        return "" if is_plain else _plain_name(show.field)

    def _title(self, measure: Measure) -> str:
        if measure.function == Function.METRIC and measure.field:
            return measure.field.name
        word = self._word(measure.function)
        if measure.field:
            return f"{word}_{_plain_name(measure.field)}"
        return (
            word if len(self.plan.measures) == 1 or not measure.table else f"{word}_{measure.table}"
        )

    def _word(self, word: str) -> str:
        return (_ENGLISH if self.english else _TURKISH).get(word, word.lower())

    def _named(self, sql: str, header: str) -> str:
        return f"{sql} AS {identifier(header, self.dialect)}" if header else sql


def _plain_name(field: Field) -> str:
    """Cents are shown as whole units, so the header must not say cents."""
    return re.sub("_?(cents?|kurus)$", "", field.name, flags=re.IGNORECASE) or field.name


def _describe(compared: Filter) -> str:
    """The header of one side of a comparison: its values, its month or year, or its days."""
    if compared.test != Test.DURING:
        return " ".join(map(str, compared.values))
    first, after = compared.values
    if isinstance(first, date) and isinstance(after, date) and first.day == after.day == 1:
        months = 12 * (after.year - first.year) + after.month - first.month
        if months == 1 or (months == 12 and first.month == 1):
            return first.strftime("%Y-%m" if months == 1 else "%Y")
    last = after - timedelta(days=1) if isinstance(after, date) else ""
    return f"{first or ''} - {last}".strip()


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
