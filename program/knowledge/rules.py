"""Standing rules: the rows that every query leaves out, and the queries that forget to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from sorgu.knowledge.entries import RuleEntry
from sorgu.knowledge.fragments import MisfitError, Place, resolve
from sorgu.knowledge.scopes import (
    Read,
    column_of,
    conditions,
    equalities,
    is_outer_joined,
    origin,
    reads,
    scopes,
)
from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog, Column, Kind, Table
from sorgu.retrievers.language.words import find_phrase
from sorgu.sql.lineage import conjuncts
from sorgu.sql.parse import write_query

# A column that stands in one of these is being told apart on purpose.
_DELIBERATE = (exp.Where, exp.Join, exp.Having, exp.Group, exp.Case, exp.If, exp.Predicate)
_CELLS_TO_TRUST = 50  # fewer may all differ by chance


@dataclass(frozen=True, kw_only=True)
class Rule:
    table: str
    sql: str  # true of the rows to keep, with columns as table.column
    line: str  # for a prompt
    tables: tuple[str, ...]  # `table`, and any other that the condition reads
    columns: tuple[Place, ...]
    description: str = ""
    unless: tuple[str, ...] = ()
    except_lookups: bool = False

    def lifted_by(self, question: str) -> bool:
        """Whether the question speaks of the rows that are left out."""
        return any(find_phrase(phrase, question) for phrase in self.unless)


def rules_of(entry: RuleEntry, table: Table, catalog: Catalog, dialect: str) -> list[Rule]:
    """One rule for each part that AND joins, since a question may lift one part alone."""
    rules = []
    for part in conjuncts(resolve(entry.keep, [table.name], catalog, dialect).tree):
        sql = write_query(part, dialect)
        fragment = resolve(sql, [table.name], catalog, dialect)
        if not fragment.columns:
            raise MisfitError(f"{sql} names no column")
        line = f"Unless asked otherwise, keep only {sql}"
        if fragment.tables != (table.name,):
            line += f" for rows of {table.name}"
        if entry.except_lookups:
            line += " when listing or counting this table"
        if entry.description:
            line += f" ({entry.description})"
        rules.append(
            Rule(
                table=table.name,
                sql=sql,
                line=line,
                tables=fragment.tables,
                columns=fragment.columns,
                description=entry.description,
                unless=tuple(entry.unless),
                except_lookups=entry.except_lookups,
            )
        )
    return rules


def missed_rules(query: exp.Query, rules: Iterable[Rule], catalog: Catalog) -> list[Rule]:
    """The rules of tables that `query` reads without testing the rule's column in any way."""
    all_scopes = scopes(query)
    tested = set(tested_columns(all_scopes, catalog))
    tested_places = {(read.table.name, column) for read, column in tested}

    def misses(read: Read, scope: Scope, rule: Rule) -> bool:
        if read.table.name != rule.table or _picks_one_row(read, scope, catalog):
            return False
        if rule.except_lookups and is_lookup(read, scope, catalog):
            return False
        return not any(
            (read, column) in tested if table == rule.table else (table, column) in tested_places
            for table, column in rule.columns
        )

    every_read = [(read, scope) for scope in all_scopes for read in reads(scope, catalog)]
    return [rule for rule in rules if any(misses(*pair, rule) for pair in every_read)]


def finding(rule: Rule) -> Message:
    why = f" ({rule.description})" if rule.description else ""
    return Message(
        f"The query lacks the standing rule {rule.sql}{why}.",
        f"Sorguda her zaman uygulanan {rule.sql} kuralı yok{why}.",
        "missing_rule",
    )


def is_lookup(read: Read, scope: Scope, catalog: Catalog) -> bool:
    """Whether the table only adds its columns to rows that refer to it by a key."""
    for one, other in equalities(scope, catalog):
        for (target, column), (referrer, _) in ((one, other), (other, one)):
            keys = [key for key in referrer.table.keys if key.target == read.table.name]
            refers = target == read and any(column in key.target_columns for key in keys)
            if refers and not is_outer_joined(referrer, scope):
                return True
    return False


def _picks_one_row(read: Read, scope: Scope, catalog: Catalog) -> bool:
    """Whoever asks for a record by its number wants it, cancelled or not."""
    for part in conditions(scope):
        if isinstance(part, exp.EQ) and isinstance(part.this, exp.Column):
            found = origin(part.this, scope, catalog)
            is_constant = isinstance(part.expression, exp.Literal)
            if found and found[0] == read and is_constant and _is_record_number(column_of(found)):
                return True
    return False


def _is_record_number(column: Column) -> bool:
    """A name is none: a deleted duplicate may share it."""
    cells = [str(cell) for cell in column.pool if cell is not None]
    are_codes = all(" " not in cell and any(map(str.isdigit, cell)) for cell in cells)
    are_distinct = len(set(cells)) == len(cells) >= _CELLS_TO_TRUST
    return column.primary or (column.profile.kind == Kind.TEXT and are_codes and are_distinct)


def tested_columns(all_scopes: list[Scope], catalog: Catalog) -> Iterator[tuple[Read, str]]:
    for scope in all_scopes:
        for column in scope.find_all(exp.Column):
            if isinstance(column.find_ancestor(*_DELIBERATE, exp.Select), _DELIBERATE):
                found = origin(column, scope, catalog)
                if found:
                    yield found
        group = scope.expression.args.get("group")
        for item in group.expressions if group else []:
            if item.is_int and int(item.name) <= len(scope.expression.expressions):
                selected = scope.expression.expressions[int(item.name) - 1]
                origins = [origin(c, scope, catalog) for c in selected.find_all(exp.Column)]
                yield from filter(None, origins)
