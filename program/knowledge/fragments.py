"""The pieces of SQL in a glossary: conditions and aggregates, tied to a catalog's names."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from sqlglot import exp

from sorgu.errors import InputError, QueryError
from sorgu.retrievers.catalog import Catalog, Key, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.lineage import conjuncts
from sorgu.sql.names import identifier, identifier_node, physical_tables, table_node
from sorgu.sql.parse import parse_query, write_query

Place = tuple[str, str]  # a table and one of its columns

_TODAY = re.compile(r"\bCURRENT_DATE\b(\(\))?|\bCURDATE\(\)|(?<!DATETIME\()'now'", re.IGNORECASE)
_NOW = re.compile(r"\bCURRENT_TIMESTAMP\b(\(\))?|\b(NOW|GETDATE)\(\)", re.IGNORECASE)
_SQLITE_NOW = re.compile(r"(?<=DATETIME\()'now'", re.IGNORECASE)


class MisfitError(InputError):
    """An entry does not fit the database. The message is a clause, to follow the entry's name."""


@dataclass(frozen=True)
class Fragment:
    tree: exp.Expr  # each column outside a subquery is written as table.column
    tables: tuple[str, ...]  # those that a query must join to use it
    nested_tables: tuple[str, ...]  # those that its subqueries read
    columns: tuple[Place, ...]


@dataclass(frozen=True)
class Join:
    key: Key
    condition: str = ""  # what else the join needs, such as line.kind = 1


def parse_fragment(text: str, dialect: str) -> exp.Expr:
    try:
        query = parse_query(f"SELECT {text}", dialect)
    except QueryError as error:
        raise MisfitError(str(error).rstrip(".")) from None
    clauses = [name for name, clause in query.args.items() if clause]
    if clauses != ["expressions"] or len(query.expressions) != 1:
        raise MisfitError(f"{text!r} is not one SQL expression")
    return query.expressions[0].unalias()


def resolve(text: str, homes: Sequence[str], catalog: Catalog, dialect: str) -> Fragment:
    """Read `text`, whose bare columns belong to the tables `homes`."""
    tree = exp.Paren(this=parse_fragment(text, dialect))  # a lone column needs a parent
    home_tables = [find_table(name, catalog) for name in homes]
    nested = [find_table(_written(node), catalog) for node in physical_tables(tree)]
    places = []
    for column in list(tree.find_all(exp.Column, bfs=False)):
        if column.find_ancestor(exp.Select):
            places += _nested_places(column, tree, [*nested, *home_tables])
            continue
        table = _table_of(column, home_tables, catalog)
        name = find_column(table, column.name)
        column.replace(column_node(table, name, dialect))
        places.append((table.name, name))
    outer = [_written_table(c) for c in outer_columns(tree)]
    joined = [*(table.name for table in home_tables), *(catalog[name].name for name in outer)]
    return Fragment(
        tree=tree.this.pop(),
        tables=tuple(dict.fromkeys(joined)),
        nested_tables=tuple(dict.fromkeys(table.name for table in nested)),
        columns=tuple(dict.fromkeys(places)),
    )


def resolve_join(text: str, table: Table, catalog: Catalog, dialect: str) -> Join:
    """Read a join's condition. Its bare columns are `table`'s, so it may join a table to itself."""
    pairs, others, targets = [], [], set()
    for part in conjuncts(parse_fragment(text, dialect)):
        sides = [part.this, part.expression] if isinstance(part, exp.EQ) else []
        if not sides or not all(isinstance(side, exp.Column) for side in sides):
            others.append(resolve(write_query(part, dialect), [table.name], catalog, dialect).tree)
            continue
        near, far = sorted(
            sides, key=lambda side: (_table_of(side, [table], catalog) is not table, side.table)
        )
        target = _table_of(far, [], catalog)
        targets.add(target.name)
        pairs.append((find_column(table, near.name), find_column(target, far.name)))
    if len(targets) != 1:
        raise MisfitError("a join is written as column = other_table.column")
    columns, target_columns = zip(*pairs, strict=True)
    key = Key(table.name, columns, targets.pop(), target_columns)
    return Join(key, write_query(exp.and_(*others), dialect) if others else "")


def join_text(
    key: Key,
    catalog: Catalog,
    dialect: str,
    tests: Sequence[str] = (),
    target_tests: Sequence[str] = (),
) -> str:
    """A key as the glossary writes it. The tests come with bare columns."""
    target = catalog[key.target]

    def qualified(node: exp.Expr) -> exp.Expr:
        return column_node(target, node.name, dialect) if isinstance(node, exp.Column) else node

    parts = []
    for column, other in key.pairs:
        far = write_query(column_node(target, other, dialect), dialect)
        parts.append(f"{identifier(column, dialect)} = {far}")
    for test in target_tests:
        parts.append(write_query(parse_fragment(test, dialect).transform(qualified), dialect))
    return " AND ".join([*parts, *tests])


def find_table(name: str, catalog: Catalog) -> Table:
    schema, _, local = name.rpartition(".")
    table = catalog.table(name) or catalog.table(local, schema)
    if not table:
        raise MisfitError(f"{name!r} is not a table here")
    return table


def find_column(table: Table, name: str) -> str:
    column = table.column(name)
    if not column:
        raise MisfitError(f"{table.name}.{name} is no column")
    return column.name


def column_node(table: Table, name: str, dialect: str) -> exp.Column:
    node = table_node(table, dialect)
    return exp.Column(this=identifier_node(name, dialect), table=node.this, db=node.args.get("db"))


def outer_columns(fragment: exp.Expr) -> list[exp.Column]:
    walk = fragment.walk(bfs=False, prune=lambda node: isinstance(node, exp.Select))
    return [node for node in walk if isinstance(node, exp.Column)]


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    """The names that `pattern` stands for, where * is any text and letter case does not count."""
    expression = re.compile(".*".join(map(re.escape, fold(pattern).split("*"))))
    return [name for name in names if expression.fullmatch(fold(name))]


def as_of(text: str, today: date | None, dialect: str) -> str:
    """Write out the day for which SQL asks the clock: a question may be asked as of another."""
    if today is None:
        return text
    day = f"'{today}'"
    typed = day if dialect == "sqlite" else f"CAST({day} AS DATE)"
    if today != date.today():  # only the real day has a time
        text = _SQLITE_NOW.sub(day, _NOW.sub(typed, text))
    return _TODAY.sub(lambda found: day if found[0].startswith("'") else typed, text)


def _table_of(column: exp.Column, homes: Sequence[Table], catalog: Catalog) -> Table:
    if column.table:
        return find_table(_written_table(column), catalog)
    if not homes:
        raise MisfitError(f"the column {column.name} needs its table, as in table.{column.name}")
    holders = [table for table in homes if table.column(column.name)]
    if len(holders) > 1:
        raise MisfitError(f"{column.name} is in both {holders[0].name} and {holders[1].name}")
    return holders[0] if holders else homes[0]


def _nested_places(column: exp.Column, tree: exp.Expr, tables: Sequence[Table]) -> list[Place]:
    """Inside a subquery it is enough that the name is visible. The engine checks the rest."""
    places = [(t.name, find_column(t, column.name)) for t in tables if t.column(column.name)]
    aliases = {fold(alias.alias) for alias in tree.find_all(exp.Alias)}
    if not places and not column.is_star and fold(column.name) not in aliases:
        raise MisfitError(f"{column.name} is no column")
    return places


def _written(table: exp.Table) -> str:
    return f"{table.db}.{table.name}" if table.db else table.name


def _written_table(column: exp.Column) -> str:
    return f"{column.db}.{column.table}" if column.db else column.table
