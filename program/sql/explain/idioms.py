"""See through what only changes a value's form, and recognise the parts of a date."""

import sqlglot
from sqlglot import exp

from sorgu.retrievers.catalog import Catalog, Kind
from sorgu.sql.lineage import stored_column
from sorgu.sql.stored_forms import DATE_KINDS, Grain, as_date, time_bucket

_SAME_VALUE = (
    *(exp.Paren, exp.Alias, exp.Cast, exp.Lower, exp.Upper, exp.Trim, exp.Collate),
    *(exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.StrToDate, exp.StrToTime, exp.UnixToTime),
    exp.TimeStrToTime,
)
_DATE_READERS = ("date", "datetime", "julianday")
_LONGEST_MARK = 3  # characters of a separator, a currency or a letter that REPLACE swaps
_PARTS_BY_FORMAT = {
    "%Y": "year",
    "%Y-%m": "month",
    "%Y%m": "month",
    "%Y-%m-01": "month",
    "%Y-%m-%d": "day",
    "%Y-%W": "week of year",
    "%m": "month of year",
    "%B": "month of year",
    "%B %Y": "month",
    "%m.%Y": "month",
    "%d.%m.%Y": "day",
    "%d": "day of month",
    "%w": "weekday",
    "%A": "weekday",
    "%W": "week of year",
    "%H": "hour",
}
_PARTS_BY_NAME = {
    "year": "year",
    "quarter": "quarter of year",
    "month": "month of year",
    "monthname": "month of year",
    "week": "week of year",
    "day": "day of month",
    "hour": "hour",
    **dict.fromkeys(
        ("dow", "isodow", "dayofweek", "dayofweekiso", "dayname", "weekday"), "weekday"
    ),
}
_PARTS_BY_SLICE = {("1", "4"): "year", ("1", "7"): "month", ("1", "10"): "day"}
_TO_MONDAY = ["weekday 0", "-6 days"]
_GRAINS: tuple[Grain, ...] = ("week", "month", "quarter", "year")


def plain(node: exp.Expr, catalog: Catalog, dialect: str) -> exp.Expr:
    """`node` without casts, changes of case, and the steps that read a stored form."""
    while inner := _inside(node) or _stored_date(node, catalog, dialect):
        node = inner
    return node


def date_part(node: exp.Expr, catalog: Catalog, dialect: str) -> tuple[str, exp.Expr] | None:
    """Which part of which date `node` is: ("month", column) for 2026-03."""
    if isinstance(node, exp.TimeToStr) and node.text("format") in _PARTS_BY_FORMAT:
        return _PARTS_BY_FORMAT[node.text("format")], node.this
    if isinstance(node, exp.Anonymous) and node.name.lower() == "strftime":
        form, *arguments = node.expressions  # with modifiers, which DATE takes too
        part = _PARTS_BY_FORMAT.get(form.name)
        return (part, _with_modifiers(node, arguments)) if part and arguments else None
    if isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
        grain = node.text("unit").lower()
        return (grain, node.this) if grain in ("day", *_GRAINS) else None
    if isinstance(node, exp.Extract) and node.name.lower() in _PARTS_BY_NAME:
        return _PARTS_BY_NAME[node.name.lower()], node.expression
    name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
    if isinstance(node, exp.Func) and name in _PARTS_BY_NAME:
        return _PARTS_BY_NAME[name], next(node.iter_expressions())
    if isinstance(node, exp.Div) and node.right.name == "3":
        shifted = node.left.unnest()
        if isinstance(shifted, exp.Add) and shifted.right.name == "2":
            month = date_part(plain(shifted.left, catalog, dialect), catalog, dialect)
            return ("quarter of year", month[1]) if month and month[0] == "month of year" else None
    modifiers = [argument.name for argument in node.expressions[1:]]
    if isinstance(node, exp.Anonymous) and modifiers == _TO_MONDAY:
        return "week", node.expressions[0]
    return _part_of_stored_date(node, catalog, dialect)


def _part_of_stored_date(
    node: exp.Expr, catalog: Catalog, dialect: str
) -> tuple[str, exp.Expr] | None:
    column = _only_column(node)
    stored = stored_column(column, catalog) if column else None
    if not column or not stored or stored.profile.kind not in DATE_KINDS:
        return None
    if isinstance(node, exp.Substring) and stored.profile.kind in (Kind.DATE, Kind.TIMESTAMP):
        part = _PARTS_BY_SLICE.get((node.text("start"), node.text("length")))
        return (part, node.this) if part else None
    for grain in _GRAINS:
        if _is_written(node, time_bucket(column.sql(dialect), stored, grain, dialect), dialect):
            return grain, column
    return None


def _with_modifiers(call: exp.Expr, arguments: list[exp.Expr]) -> exp.Expr:
    """A call of DATE that stands where `call` does, so that its columns are found."""
    day = exp.Anonymous(this="DATE", expressions=[argument.copy() for argument in arguments])
    day.parent = call
    return day


def _inside(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, _SAME_VALUE):
        return node.this
    if isinstance(node, exp.NumberToStr | exp.ToChar) and isinstance(node.this, exp.AggFunc):
        return node.this
    if isinstance(node, exp.Anonymous) and node.name.lower() == "json_unquote":
        return node.expressions[0]
    if isinstance(node, exp.Date) and not node.args.get("zone"):
        return node.this
    if isinstance(node, exp.Round) and node.text("decimals") not in ("", "0"):
        keeps_decimals = node.args["decimals"].is_int and node.text("decimals").isdigit()
        return node.this if keeps_decimals else None
    if isinstance(node, exp.Nullif) and isinstance(node.expression, exp.Literal):
        return node.this if node.expression.name in ("", "0") else None
    if isinstance(node, exp.Replace):
        swapped = list(node.iter_expressions())[1:]
        are_marks = all(part.is_string and len(part.name) <= _LONGEST_MARK for part in swapped)
        return node.this if are_marks else None
    if isinstance(node, exp.Mul):
        for factor, other in ((node.left, node.right), (node.right, node.left)):
            if factor.is_number and factor.to_py() == 1:
                return other
    if isinstance(node, exp.Coalesce) and isinstance(node.this, exp.Sum):
        return node.this if [part.name for part in node.expressions] == ["0"] else None
    if isinstance(node, exp.Anonymous) and node.name.lower() in _DATE_READERS and node.expressions:
        first, *modifiers = node.expressions
        return first if all(modifier.name == "unixepoch" for modifier in modifiers) else None
    return None


def _stored_date(node: exp.Expr, catalog: Catalog, dialect: str) -> exp.Expr | None:
    """The column, if `node` only reads it as the date that it holds."""
    column = _only_column(node)
    stored = stored_column(column, catalog) if column else None
    if not column or not stored or stored.profile.kind not in DATE_KINDS:
        return None
    if isinstance(node, exp.DPipe | exp.Concat) and len(list(node.find_all(exp.Substring))) == 3:
        return column
    if isinstance(node, exp.Div) and stored.profile.kind == Kind.EPOCH_MILLISECONDS:
        return column if node.right.name == "1000" else None
    written = as_date(column.sql(dialect), stored, dialect)
    return column if _is_written(node, written, dialect) else None


def _is_written(node: exp.Expr, sql: str, dialect: str) -> bool:
    """Whether `node` is that SQL, whatever casts surround it."""
    written = sqlglot.parse_one(sql, dialect)
    while inner := _inside(written):
        written = inner
    return node == written


def _only_column(node: exp.Expr) -> exp.Column | None:
    if isinstance(node, exp.Column | exp.Predicate) or node.find(exp.AggFunc, exp.Select):
        return None
    columns = list(node.find_all(exp.Column))
    return columns[0] if len(set(columns)) == 1 else None
