"""What a query says about each column of its result."""

from dataclasses import dataclass, replace

from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.sql.names import physical_tables, stored
from sorgu.sql.parse import parse_query

_WRAPPERS = (exp.Alias, exp.Paren, exp.Round, exp.Cast, exp.Coalesce)
_KEEP_THE_UNIT = (*_WRAPPERS, exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Abs)
_DATE_PARTS = {"%Y": "year", "%m": "month", "%Y-%m": "period", "YEAR": "year", "MONTH": "month"}


@dataclass(frozen=True, kw_only=True)
class Origin:
    expression: exp.Expr | None = None  # without its alias, rounding and casts
    is_named: bool = True  # by an alias or as a column, and not by the engine
    is_aliased: bool = False
    source: Column | None = None  # the stored column whose unit it has
    is_key: bool = False
    query_has_hundred: bool = False
    query_is_limited: bool = False

    @property
    def is_aggregate(self) -> bool:
        return self._has(exp.AggFunc)

    @property
    def is_quotient(self) -> bool:
        return self._has(exp.Div)

    @property
    def is_additive(self) -> bool:
        return not self._has(exp.Div, exp.Avg, exp.Min, exp.Max, exp.Window, exp.Distinct)

    @property
    def has_hundred(self) -> bool:
        return self.expression is not None and _multiplies_by_hundred(self.expression)

    @property
    def date_part(self) -> str:
        """The part of a date that it takes, if any: year, month or period."""
        node = self.expression
        if isinstance(node, exp.Year | exp.Month):
            return node.key
        if isinstance(node, exp.Extract):
            return _DATE_PARTS.get(node.name.upper(), "")
        if isinstance(node, exp.TimeToStr):
            return _DATE_PARTS.get(node.text("format"), "")
        return ""

    def _has(self, *kinds: type[exp.Expr]) -> bool:
        return self.expression is not None and self.expression.find(*kinds) is not None


def origins(count: int, sql: str, catalog: Catalog, dialect: str) -> list[Origin]:
    """One for each of the result's `count` columns; blank where the query does not tell."""
    try:
        query = parse_query(sql, dialect)
    except QueryError:
        return [Origin()] * count
    tables = _tables_by_alias(query, catalog)
    blank = Origin(
        query_has_hundred=_multiplies_by_hundred(query),
        query_is_limited=bool(query.args.get("limit")),
    )
    projections = list(query.selects)
    if len(projections) == 1 and projections[0].is_star and len(tables) == 1:
        (table,) = tables.values()
        projections = [exp.column(name) for name in table.column_names]
    if len(projections) != count or any(projection.is_star for projection in projections):
        return [blank] * count
    return [_origin(projection, tables, blank) for projection in projections]


def tables_read(sql: str, catalog: Catalog, dialect: str) -> list[Table]:
    tables = _tables_by_alias(parse_query(sql, dialect), catalog).values()
    return list({table.name: table for table in tables}.values())


def _origin(projection: exp.Expr, tables: dict[str, Table], blank: Origin) -> Origin:
    expression = _inside(projection, _WRAPPERS)
    table, source = _stored_column(_inside(expression, _KEEP_THE_UNIT), tables)
    is_key = False
    if table and source and isinstance(expression, exp.Column):
        is_key = source.primary or any(source.name in key.columns for key in table.keys)
    return replace(
        blank,
        expression=expression,
        is_named=isinstance(projection, exp.Alias | exp.Column),
        is_aliased=isinstance(projection, exp.Alias),
        source=source,
        is_key=is_key,
    )


def _inside(node: exp.Expr, wrappers: tuple[type[exp.Expr], ...]) -> exp.Expr:
    while isinstance(node, wrappers):
        node = node.this
    return node


def _stored_column(node: exp.Expr, tables: dict[str, Table]) -> tuple[Table | None, Column | None]:
    if not isinstance(node, exp.Column):
        return None, None
    holders = [
        table
        for alias, table in tables.items()
        if node.table.lower() in ("", alias) and table.column(node.name)
    ]
    return (holders[0], holders[0].column(node.name)) if len(holders) == 1 else (None, None)


def _tables_by_alias(query: exp.Expr, catalog: Catalog) -> dict[str, Table]:
    found = {node.alias_or_name.lower(): stored(node, catalog) for node in physical_tables(query)}
    return {alias: table for alias, table in found.items() if table}


def _multiplies_by_hundred(node: exp.Expr) -> bool:
    factors = [
        _inside(factor, _WRAPPERS)
        for product in node.find_all(exp.Mul)
        for factor in (product.this, product.expression)
    ]
    return any(factor.is_number and factor.to_py() == 100 for factor in factors)
