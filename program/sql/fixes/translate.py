"""Write a query in another engine's dialect, or refuse where its meaning would change."""

from sqlglot import Dialect, exp
from sqlglot.errors import ErrorLevel

from sorgu.errors import QueryError
from sorgu.sql.fixes.sqlite_syntax import rewrite_for_sqlite
from sorgu.sql.parse import parse_query, write_query

_TAKES_MODIFIERS = ("date", "datetime", "time", "strftime", "julianday")


class UntranslatableError(QueryError):
    def __init__(self, part: str, sql: str) -> None:
        super().__init__(f"{part} has no translation for this database.", sql)


def translate(sql: str, source: str, target: str) -> str:
    """`sql`, read in the dialect `source`, as `target` writes it.

    Raises QueryError if something has no translation. sqlglot drops some arguments in silence.
    """
    tree = parse_query(sql, source)
    _check_meaning(tree, sql, source, target)
    if source == "sqlite" != target:
        _replace_now(tree)
    arguments = [node for node in tree.find_all(exp.Literal) if node.find_ancestor(exp.Func)]
    written = _write(tree, sql, target)
    for argument in arguments:
        if argument.sql(target) not in written and _is_lost(argument, tree, sql, target, written):
            raise UntranslatableError(argument.sql(source), sql)
    return written


def _write(original: exp.Query, sql: str, target: str) -> str:
    tree = original.copy()
    if target == "sqlite":
        rewrite_for_sqlite(tree)
    else:
        for call in list(tree.find_all(exp.Year, exp.Quarter, exp.Month, exp.Day)):
            call.replace(exp.Extract(this=exp.var(call.key.upper()), expression=call.this))
    if "NULLS " not in sql.upper():  # the author asked for no order of NULLs, so none is added
        ordering = Dialect.get_or_raise(target).NULL_ORDERING
        for key in tree.find_all(exp.Ordered):
            first_if = "nulls_are_large" if key.args.get("desc") else "nulls_are_small"
            key.set("nulls_first", ordering == first_if)
    return write_query(tree, target, unsupported_level=ErrorLevel.RAISE)


def _replace_now(tree: exp.Query) -> None:
    """Only SQLite reads 'now' as the time; MySQL makes it NULL."""
    for node in list(tree.find_all(exp.AtTimeZone, exp.Anonymous)):
        in_utc = isinstance(node.this, exp.CurrentTimestamp) and node.text("zone") == "UTC"
        as_text = node.name.lower() == "datetime" and [a.name for a in node.expressions] == ["now"]
        if in_utc or as_text:
            node.replace(exp.CurrentTimestamp())


def _check_meaning(tree: exp.Query, sql: str, source: str, target: str) -> None:
    """Refuse what would run after translation, but mean something else."""
    for call in tree.find_all(exp.Anonymous):
        has_modifiers = call.name.lower() in _TAKES_MODIFIERS and len(call.expressions) > 1
        if source == "sqlite" != target and has_modifiers:
            raise UntranslatableError(call.sql(source), sql)
    for addition in tree.find_all(exp.Add):
        if source == "tsql" != target and (addition.left.is_string or addition.right.is_string):
            raise UntranslatableError(addition.sql(source), sql)
    for cast in tree.find_all(exp.Cast):
        # SQLite would read the digits that a timestamp starts with as a number.
        if target == "sqlite" and cast.to.is_type("timestamp", "timestamptz", "datetime"):
            raise UntranslatableError(cast.sql(source), sql)


def _is_lost(argument: exp.Literal, tree: exp.Query, sql: str, target: str, written: str) -> bool:
    """Whether the translation is the same with another value in the argument's place."""
    value = argument.this
    argument.set("this", f"{value}7")
    try:
        return _write(tree, sql, target) == written
    except QueryError:
        return False
    finally:
        argument.set("this", value)
