"""What a query says about each column of its result."""

from dataclasses import dataclass, replace

from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.sql import lineage
from sorgu.sql.names import physical_tables, stored
from sorgu.sql.parse import parse_query

_WRAPPERS = (exp.Alias, exp.Paren, exp.Round, exp.Cast, exp.Coalesce)
_KEEP_THE_UNIT = (*_WRAPPERS, exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Abs)
_MAX_SUBQUERIES = 8
_DATE_PARTS = {"%Y": "year", "%m": "month", "%Y-%m": "period", "YEAR": "year", "MONTH": "month"}


@dataclass(frozen=True, kw_only=True)
class Origin:
    expression: exp.Expr | None = None  # without its alias, rounding and casts
    is_named: bool = True  # by an alias or as a column, and not by the engine
    is_aliased: bool = False
    source: Column | None = None  # the stored column whose unit it has
    is_unchanged: bool = False  # its cells are those of `source`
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
    tables = tables_read(sql, catalog, dialect)
    blank = Origin(
        query_has_hundred=_multiplies_by_hundred(query),
        query_is_limited=bool(query.args.get("limit")),
    )
    projections = list(query.selects)
    if len(projections) == 1 and projections[0].is_star and len(tables) == 1:
        columns = [exp.column(name) for name in tables[0].column_names]
        projections = list(query.select(*columns, append=False).selects)
    if len(projections) != count or any(projection.is_star for projection in projections):
        return [blank] * count
    if len(tables) > 1 and query.find(exp.Union):
        catalog = Catalog(())  # a column's cells may come from any of them
    return [_origin(projection, catalog, blank) for projection in projections]


def tables_read(sql: str, catalog: Catalog, dialect: str) -> list[Table]:
    """The database's tables that `sql` reads, each once; none if it does not parse."""
    try:
        nodes = physical_tables(parse_query(sql, dialect))
    except QueryError:
        return []
    tables = filter(None, (stored(node, catalog) for node in nodes))
    return list({table.name: table for table in tables}.values())


def _origin(projection: exp.Expr, catalog: Catalog, blank: Origin) -> Origin:
    expression = _inside(projection, _WRAPPERS)
    cell = _stored(expression, _WRAPPERS, catalog)
    keyed = [name for key in cell.table.keys for name in key.columns] if cell.table else []
    return replace(
        blank,
        expression=expression,
        is_named=isinstance(projection, exp.Alias | exp.Column),
        is_aliased=isinstance(projection, exp.Alias),
        source=_stored(expression, _KEEP_THE_UNIT, catalog).column,
        is_unchanged=cell.column is not None,
        is_key=cell.column is not None and (cell.column.primary or cell.column.name in keyed),
    )


def _stored(
    node: exp.Expr, wrappers: tuple[type[exp.Expr], ...], catalog: Catalog
) -> lineage.Origin:
    """The stored column inside `wrappers`, followed through subqueries."""
    for _ in range(_MAX_SUBQUERIES):
        found = lineage.origin(_inside(node, wrappers), catalog) or lineage.Origin()
        if not found.definition:
            return found
        node = found.definition
    return lineage.Origin()


def _inside(node: exp.Expr, wrappers: tuple[type[exp.Expr], ...]) -> exp.Expr:
    while isinstance(node, wrappers):
        node = node.this
    return node


def _multiplies_by_hundred(node: exp.Expr) -> bool:
    factors = [
        _inside(factor, _WRAPPERS)
        for product in node.find_all(exp.Mul)
        for factor in (product.this, product.expression)
    ]
    return any(factor.is_number and factor.to_py() == 100 for factor in factors)
