"""Arithmetic that does not do what it seems to."""

import re
from collections.abc import Iterator

from sqlglot import exp

from sorgu.message import Message
from sorgu.retrievers.catalog import Column, Kind
from sorgu.sql.dialects import engine
from sorgu.sql.findings.query import Examined, compared_with, is_ordered
from sorgu.sql.lineage import source_table, sources, traced
from sorgu.sql.names import identifier
from sorgu.sql.stored_forms import as_number, number_replacements

_WHOLE_TYPE = re.compile(r"(tiny|small|medium|big)?(int|integer|serial)\d?\b", re.IGNORECASE)
_KEEP_WHOLENESS = (exp.Add, exp.Sub, exp.Mul, exp.Neg, exp.Abs, exp.Min, exp.Max, exp.Coalesce)
_PASS_ON_FIRST = (exp.Nullif, exp.Window, exp.Filter, exp.Lag, exp.Lead, exp.Alias)
_ARITHMETIC = (exp.Sum, exp.Avg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Round, exp.Abs)
_MAX_DEPTH = 16  # each output of a CTE may use the last one's twice, which doubles the work


def whole_division(query: Examined) -> Iterator[Message]:
    if not engine(query.dialect).truncates_division:
        return
    for division in query.tree.find_all(exp.Div):
        is_whole = all(_is_whole(side, query, _MAX_DEPTH) for side in division.iter_expressions())
        if is_whole and not _drops_fraction_on_purpose(division):
            text = query.text(division)
            yield Message(
                f"{text} divides whole numbers, so the fraction is dropped (1 / 2 gives 0). "
                "Multiplying by 1.0 first keeps it.",
                "Tam sayılar bölündüğü için küsurat atılıyor; örneğin 0,5 yerine 0 çıkar.",
                "whole_division",
            )


def number_for_column(query: Examined) -> Iterator[Message]:
    """`SUM(2024)`, on a sheet with a column for each year."""
    for number in query.tree.find_all(exp.Literal):
        select = number.parent_select
        is_year_like = number.is_int and len(number.name) > 1  # SUM(1) is a way to count
        is_shown = isinstance(number.parent, exp.AggFunc | exp.Select | exp.Add | exp.Sub)
        if not select or not is_year_like or not is_shown:
            continue
        tables = [source_table(source, query.catalog) for source in sources(select)]
        if any(table and table.column(number.name) for table in tables):
            column = identifier(number.name, query.dialect)
            yield Message(
                f"{number.name} is read as a number, not as the column, which is written {column}.",
                f"{number.name}, aynı addaki sütun olarak değil, sayı olarak okunuyor.",
                "number_for_column",
            )


def text_as_number(query: Examined) -> Iterator[Message]:
    for node, column in query.stored_columns():
        if column.profile.kind != Kind.NUMBER_AS_TEXT:
            continue
        parent = _user(node)
        is_cast = isinstance(parent, exp.Cast) and parent.to.is_type(*exp.DataType.NUMERIC_TYPES)
        is_computed = is_cast or isinstance(parent, _ARITHMETIC)
        misread = is_computed and bool(number_replacements(column))
        if misread or (is_ordered(node) and _misordered(node, column, query.dialect)):
            right = as_number(query.text(node), column, query.dialect)
            form = column.profile.format or "1234.5"
            yield Message(
                f"{column.name} holds numbers as text, written like '{form}', so it is not summed, "
                f"sorted or compared by its value. {right} reads it as a number.",
                f"{column.name} sütununda sayılar metin olarak ({form} biçiminde) tutuluyor; "
                "toplama, sıralama ve karşılaştırma yanlış sonuç verebilir.",
                "text_as_number",
            )


def _user(node: exp.Expr) -> exp.Expr | None:
    """The operation that takes the cells of `node`, past any that hand them on as they are."""
    parent = node.parent
    while isinstance(parent, exp.Paren | exp.Coalesce | exp.Nullif | exp.Trim | exp.If | exp.Case):
        parent = parent.parent
    return parent


def _misordered(node: exp.Column, column: Column, dialect: str) -> bool:
    """Texts of one length, such as years, sort as their numbers do."""
    numbers = [side for side in compared_with(node) if side.is_number]
    if number_replacements(column):
        return True
    if numbers and dialect != "sqlite":  # other engines convert the text, or refuse
        return False
    texts = [str(cell) for cell in column.pool if cell not in (None, "")]
    texts += [side.name for side in compared_with(node) if isinstance(side, exp.Literal)]
    shapes = {len(text.partition(".")[0]) for text in texts}
    return len(shapes) > 1 or any(text.startswith("-") for text in texts)


def _drops_fraction_on_purpose(division: exp.Div) -> bool:
    """As in `FLOOR(age / 10)`, and in `age / 10 * 10`, which make bands."""
    parent = division.parent
    while isinstance(parent, exp.Paren):
        parent = parent.parent
    if isinstance(parent, exp.Cast):
        return parent.to.is_type(*exp.DataType.INTEGER_TYPES)
    if isinstance(parent, exp.Mul) and division.right in (parent.left, parent.right):
        return True
    if division.left.is_int and division.right.is_int:
        return int(division.left.to_py()) % (int(division.right.to_py()) or 1) == 0
    select = division.parent_select
    takes_remainder = select and any(
        remainder.left == division.left for remainder in select.find_all(exp.Mod)
    )
    in_date = division.find_ancestor(exp.Date, exp.TimeToStr, exp.UnixToTime, exp.Anonymous)
    return isinstance(parent, exp.Floor | exp.Group) or bool(takes_remainder or in_date)


def _is_whole(node: exp.Expr, query: Examined, depth: int) -> bool:
    """Whether the engine surely takes `node` for a whole number."""
    node = traced(node, query.catalog)
    if isinstance(node, exp.Count | exp.Predicate | exp.Null) or node.is_int:
        return True
    if column := query.column(node):
        return _holds_whole_numbers(column, query.dialect)
    operands = _deciding_operands(node, query)
    return bool(operands and depth) and all(_is_whole(part, query, depth - 1) for part in operands)


def _deciding_operands(node: exp.Expr, query: Examined) -> list[exp.Expr]:
    """The operands that make `node` whole if they all are; none if nothing does."""
    if isinstance(node, exp.Sum):
        return [] if _sum_is_decimal(node, query) else [node.this]
    if isinstance(node, _PASS_ON_FIRST):
        return [node.this]
    if isinstance(node, _KEEP_WHOLENESS):
        return list(node.iter_expressions())
    if isinstance(node, exp.Case):
        branches = [*node.args["ifs"], node.args.get("default")]
        return [branch for branch in branches if branch]
    if isinstance(node, exp.If):
        return [node.args[name] for name in ("true", "false") if node.args.get(name)]
    if isinstance(node, exp.Subquery | exp.Select):
        return node.selects[:1]
    return []


def _sum_is_decimal(total: exp.Sum, query: Examined) -> bool:
    if not engine(query.dialect).widens_sums:
        return False
    for node in total.this.find_all(exp.Column, exp.AggFunc):
        column = query.column(node)
        if not column or re.search("big|int8", column.type, re.IGNORECASE):
            return True
    return False


def _holds_whole_numbers(column: Column, dialect: str) -> bool:
    cells = [cell for cell in column.pool if cell is not None]
    if dialect == "sqlite" and cells:  # there a cell has a type, and a column has none
        return all(isinstance(cell, int) for cell in cells)
    return bool(_WHOLE_TYPE.match(column.type)) and column.profile.kind != Kind.NUMBER
