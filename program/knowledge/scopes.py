"""Trace a query's columns back to the stored tables that they come from."""

from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.lineage import conjuncts
from sorgu.sql.names import stored


@dataclass(frozen=True)
class Read:
    """One mention of a stored table in a FROM clause. A self-join has two."""

    identity: int  # sqlglot's nodes are equal when they merely look the same
    node: exp.Table = field(compare=False)
    table: Table = field(compare=False)


Origin = tuple[Read, str]  # and the column's name, as the catalog spells it


def scopes(query: exp.Expr) -> list[Scope]:
    """Each SELECT of the query, innermost first."""
    try:
        return [scope for scope in traverse_scope(query) if _is_readable(scope)]
    except SqlglotError:  # such as an alias that is used twice
        return []


def reads(scope: Scope, catalog: Catalog) -> list[Read]:
    found = [_read(source, catalog) for source in sources(scope).values()]
    return [read for read in found if read]


def sources(scope: Scope) -> dict[str, exp.Expr | Scope]:
    return {fold(alias): source for alias, (_, source) in scope.selected_sources.items()}


def origin(column: exp.Column, scope: Scope, catalog: Catalog) -> Origin | None:
    """The stored column that `column` is, through any subqueries that pass it on unchanged."""
    return _origin(column.table, column.name, scope, catalog)


def column_of(found: Origin) -> Column:
    read, name = found
    return read.table.columns[read.table.column_names.index(name)]


def stored_columns(query: exp.Expr, catalog: Catalog) -> list[Origin]:
    columns = [(column, scope) for scope in scopes(query) for column in scope.find_all(exp.Column)]
    return [found for column, scope in columns if (found := origin(column, scope, catalog))]


def projection(source: Scope, name: str) -> exp.Expr | None:
    """What a subquery gives out under `name`."""
    for selected in source.expression.expressions:
        if fold(selected.alias_or_name) == fold(name):
            return selected.unalias()
    return None


def conditions(scope: Scope) -> list[exp.Expr]:
    """The parts of a SELECT's WHERE and ON clauses."""
    joins = scope.expression.args.get("joins") or []
    clauses = [*(join.args.get("on") for join in joins), scope.expression.args.get("where")]
    return [part for clause in clauses for part in conjuncts(clause)]


def equalities(scope: Scope, catalog: Catalog) -> list[tuple[Origin, Origin]]:
    """The pairs of stored columns on which a SELECT joins."""
    pairs = []
    for part in conditions(scope):
        sides = [part.this, part.expression] if isinstance(part, exp.EQ) else []
        origins = [origin(side, scope, catalog) for side in sides if isinstance(side, exp.Column)]
        pairs.append([found for found in origins if found])
    for join in scope.expression.args.get("joins") or []:
        for name in join.args.get("using") or []:
            origins = [_origin(alias, name.name, scope, catalog) for alias in sources(scope)]
            pairs.append([found for found in origins if found][:2])
    return [(pair[0], pair[1]) for pair in pairs if len(pair) == 2 and pair[0][0] != pair[1][0]]


def is_outer_joined(read: Read, scope: Scope) -> bool:
    """Whether this SELECT keeps the rows that have no match in the table."""
    joins = scope.expression.args.get("joins") or []
    tables = [table for join in joins if join.side for table in join.this.find_all(exp.Table)]
    return any(table is read.node for table in tables)


def _origin(qualifier: str, name: str, scope: Scope, catalog: Catalog) -> Origin | None:
    for alias, source in sources(scope).items():
        if qualifier and alias != fold(qualifier):
            continue
        if isinstance(source, Scope):
            found = _passed_on(source, name, catalog)
        else:
            read = _read(source, catalog)
            column = read.table.column(name) if read else None
            found = (read, column.name) if read and column else None
        if found or qualifier:
            return found
    if scope.is_subquery and scope.parent:
        return _origin(qualifier, name, scope.parent, catalog)
    return None


def _passed_on(source: Scope, name: str, catalog: Catalog) -> Origin | None:
    if not isinstance(source.expression, exp.Select):
        return None
    selected = projection(source, name)
    if isinstance(selected, exp.Column):
        return origin(selected, source, catalog)
    if selected is None and source.expression.is_star:
        return _origin("", name, source, catalog)
    return None


def _read(source: exp.Expr | Scope, catalog: Catalog) -> Read | None:
    if not isinstance(source, exp.Table):
        return None
    table = stored(source, catalog)
    return Read(id(source), source, table) if table else None


def _is_readable(scope: Scope) -> bool:
    # Reading the sources here makes a faulty scope raise now, inside `scopes`.
    return isinstance(scope.expression, exp.Select) and sources(scope) is not None
