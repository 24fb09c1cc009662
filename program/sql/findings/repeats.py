"""A join that repeats the rows that are summed, averaged or counted."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from sorgu.message import Message
from sorgu.sql.findings.joined import Joined
from sorgu.sql.findings.query import Examined, rows_of
from sorgu.sql.lineage import group_keys, origin, source_table
from sorgu.sql.names import identifier_node


@dataclass(frozen=True, kw_only=True)
class _Cause:
    measured: set[str]  # the aliases of the sources whose rows are repeated
    repeating: str  # the alias of one that has several rows for each of those


def repeated_rows(query: Examined) -> Iterator[Message]:
    for select in query.tree.find_all(exp.Select):
        if not select.args.get("joins"):
            continue
        joined = Joined(select, query.catalog)
        for call in select.find_all(exp.Sum, exp.Avg, exp.Count, bfs=False):
            if call.parent_select is not select or isinstance(call.parent, exp.Window):
                continue
            cause = None if call.find(exp.Distinct, exp.Select) else _cause(call, joined)
            if cause and not _is_ruled_out(cause, joined, query):
                yield _message(query.text(call), cause, joined)


def _cause(call: exp.Expr, joined: Joined) -> _Cause | None:
    """Why `call` takes some row more than once within a group, if it can."""
    measured = joined.aliases(*_values(call.this))
    if not measured:
        return _crossed(joined) if isinstance(call, exp.Count) else None
    one_per_group, _ = joined.determined(set())
    if measured <= one_per_group and not isinstance(call, exp.Sum):
        return None  # the average is unchanged, and the count is that of the joined rows
    if isinstance(call, exp.Count) and not _counts_things(call.this, joined):
        return None
    for alias in joined.many_for_each(measured):
        # Hours from one table times a rate from another belong to the rows that cite both.
        is_grain = len(measured) > 1 and all(joined.are_linked(alias, one) for one in measured)
        if not is_grain:
            return _Cause(measured=measured, repeating=alias)
    return None


def _crossed(joined: Joined) -> _Cause | None:
    """COUNT(*) counts no table's rows if two tables each have several for the same row."""
    many = {alias: joined.many_for_each({alias}) for alias in joined.sources}
    if not all(many.values()):
        return None
    for alias, others in many.items():
        for other in others:
            # Two tables that are joined to each other make pairs on purpose.
            if alias in many[other] and not joined.are_linked(alias, other):
                return _Cause(measured={alias}, repeating=other)
    return None


def _counts_things(argument: exp.Expr, joined: Joined) -> bool:
    """COUNT(o.id) claims to count orders; COUNT(c.name) is a common way to count any rows."""
    found = [origin(value, joined.catalog) for value in _values(argument)]
    return any(one and one.column and one.column.primary for one in found)


def _values(argument: exp.Expr | None) -> list[exp.Expr]:
    """What an aggregate takes its values from; the conditions of a CASE only choose among them."""
    if argument is None or argument.find(exp.AggFunc):
        return []
    if isinstance(argument, exp.Case):
        branches = [*argument.args["ifs"], argument.args.get("default")]
        return [value for branch in branches for value in _values(branch)]
    if isinstance(argument, exp.If):
        return _values(argument.args.get("true")) + _values(argument.args.get("false"))
    return [] if isinstance(argument, exp.Predicate) else [argument]


def _is_ruled_out(cause: _Cause, joined: Joined, query: Examined) -> bool:
    """Whether, in the data as it is, no measured row comes twice in a group."""
    keys = [key.copy() for key in group_keys(joined.select)]
    for alias in sorted(cause.measured):
        source = joined.sources[alias]
        table = source_table(source, query.catalog)
        if not table:
            return False
        qualifier = source.args["alias"].this if source.alias else source.this
        telling = [column for column in table.columns if column.primary] or table.columns
        keys += [exp.column(identifier_node(c.name, query.dialect), qualifier) for c in telling]
    return query.data_rules_out(rows_of(joined.select).group_by(*keys).having("COUNT(*) > 1"))


def _message(call: str, cause: _Cause, joined: Joined) -> Message:
    measured, repeating = joined.name(min(cause.measured)), joined.name(cause.repeating)
    return Message(
        f"{call} takes a row of {measured} once for each row of {repeating} that is "
        "joined to it, so the join can repeat rows in this figure.",
        f"{measured} tablosunun her kaydı, {repeating} tablosunda eşleştiği kayıt "
        "sayısı kadar hesaba giriyor; bu yüzden sonuç aynı kaydı birden çok kez içerebilir.",
        "repeated_rows",
    )
