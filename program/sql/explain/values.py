"""Words for a column, a constant or a computed value."""

import re
from decimal import Decimal

from sqlglot import exp

from sorgu.retrievers.catalog import Column
from sorgu.sql.explain.days import is_now
from sorgu.sql.explain.idioms import date_part
from sorgu.sql.explain.joins import main_sources
from sorgu.sql.explain.names import alias_name, column_name, owned, table_name
from sorgu.sql.explain.wording import Forms, Wording
from sorgu.sql.lineage import origin, source_query, source_table, sources

_LONGEST_DEFINITION = 45  # characters; past this, a step's output goes by its name
_GROUPED_FROM = 10_000  # a smaller number may be a year
_SIGNS: dict[type[exp.Expr], str] = {exp.Add: "+", exp.Sub: "−", exp.Mul: "×", exp.Div: "÷"}
_DATE_PARTS = {
    "year": ("year", "yıl"),
    "quarter": ("quarter", "çeyrek"),
    "month": ("month", "ay"),
    "week": ("week", "hafta"),
    "day": ("day", "gün"),
    "hour": ("hour", "saat"),
    "minute": ("minute", "dakika"),
    "second": ("second", "saniye"),
    "quarter of year": ("quarter of the year", "yılın çeyreği"),
    "month of year": ("month of the year", "yılın ayı"),
    "week of year": ("week of the year", "yılın haftası"),
    "day of month": ("day of the month", "ayın günü"),
    "weekday": ("day of the week", "haftanın günü"),
}
_OF_ONE_VALUE: Forms = {
    exp.Abs: ("{} without its sign", "{} (işaretsiz)"),
    exp.Round: ("{} (rounded)", "{} (yuvarlanmış)"),
    exp.Floor: ("{} (rounded down)", "{} (aşağı yuvarlanmış)"),
    exp.Ceil: ("{} (rounded up)", "{} (yukarı yuvarlanmış)"),
    exp.Length: ("the length of {}", "{} uzunluğu"),
    exp.Neg: ("−{}", "−{}"),
}


def word_value(node: exp.Expr, words: Wording) -> str:
    """Anything but an aggregate, a condition or a subquery."""
    if isinstance(node, exp.Column | exp.Star):
        return _column(node, words)
    if is_now(node) and not (node.is_string and isinstance(node.parent, exp.Predicate)):
        return words.say("now", "şu an")
    if isinstance(node, exp.Literal | exp.National | exp.Boolean | exp.Null):
        return word_constant(node, None, words)
    if part := date_part(node, words.catalog, words.dialect):
        name, dated = words.say(*_DATE_PARTS[part[0]]), words.value(part[1])
        return words.say(f"{name} of {dated}", f"{name} ({dated})")
    if type(node) in _SIGNS:
        return _arithmetic(node, words)
    if type(node) in _OF_ONE_VALUE:
        return words.say(*_OF_ONE_VALUE[type(node)]).format(operand(node.this, words))
    if isinstance(node, exp.Case | exp.If):
        return _choice(node, words)
    return _function(node, words) or words.unworded(node)


def word_constant(node: exp.Expr, column: Column | None, words: Wording) -> str:
    """A constant, with the meaning or the unit that it has in the column it is compared with."""
    if isinstance(node, exp.Null):
        return words.say("empty", "boş")
    if isinstance(node, exp.Boolean):
        return words.say("yes", "evet") if node.this else words.say("no", "hayır")
    for code, label in column.labels if column else ():
        if str(code) == node.name:
            return f"“{label}” ({code})"
    if not node.is_number:
        return f"“{node.name}”"
    number = Decimal(node.name)
    is_code = column and (column.primary or re.search("(?i)(id|no|code|kodu?)$", column.name))
    grouping = "," if number >= _GROUPED_FROM and not is_code else ""
    text = format(number, f"{grouping}f")
    text = text.rstrip("0").rstrip(".") if "." in text else text
    if words.turkish:
        text = text.translate(str.maketrans(",.", ".,"))
    return f"{text} {column.unit}" if column and column.unit else text


def operand(node: exp.Expr, words: Wording) -> str:
    """A value within a longer phrase: in brackets, if it is itself computed."""
    text = words.value(node)
    return f"({text})" if isinstance(words.plain(node), (*_SIGNS, exp.Case, exp.If)) else text


def source_name(source: exp.Expr, words: Wording) -> str:
    """What one row of a table is. The alias tells apart two uses of one table."""
    table = source_table(source, words.catalog)
    if not table:
        if isinstance(series := source.this, exp.GenerateSeries):
            first, last = words.value(series.args["start"]), words.value(series.args["end"])
            return words.say(f"the series from {first} to {last}", f"{first} – {last} dizisi")
        query = source_query(source)
        return words.step(query) if query else words.unworded(source)
    select = source.parent_select
    uses = [other for other in sources(select) if other.name == source.name] if select else []
    name = table_name(table, words.turkish)
    return f"{name} {source.alias}" if len(uses) > 1 and source.alias else name


def _column(node: exp.Expr, words: Wording) -> str:
    if node.is_star:
        return words.say("all details", "tüm bilgiler")
    found = origin(node, words.catalog)
    if not found:  # SQLite reads "Ankara" as text
        return f"“{node.name}”"
    if found.definition:
        return _output(node, found.definition, found.source, words)
    assert found.source and found.column
    name = column_name(found.column, words.turkish)
    select = node.parent_select
    main = main_sources(select, words.catalog) if select else []
    if (len(main) == 1 and main[0] is found.source) or not source_table(
        found.source, words.catalog
    ):
        return name
    return owned(source_name(found.source, words), name, words.turkish)


def _output(node: exp.Expr, definition: exp.Expr, source: exp.Expr | None, words: Wording) -> str:
    """An output of a step, or of the query itself."""
    if not source:
        return words.value(definition)
    query, select = source_query(source), node.parent_select
    text = "" if isinstance(query, exp.SetOperation) else words.value(definition)
    if not text or len(text) > _LONGEST_DEFINITION:
        text = f"“{alias_name(node.name, words.turkish)}”"
    main = main_sources(select, words.catalog) if select else []
    if query and main != [source]:
        return f"{text} ({words.step(query)})"
    return text


def is_named_later(definition: str) -> bool:
    """Whether later steps call an output by its name instead of its definition."""
    return len(definition) > _LONGEST_DEFINITION


def _arithmetic(node: exp.Expr, words: Wording) -> str:
    left, right = words.plain(node.this), words.plain(node.expression)
    if isinstance(node, exp.Sub) and all(map(_is_day_number, node.iter_expressions())):
        return _between("day", node.expression, node.this, words)
    if ratio := _percentage(node, left, right, words):
        return words.say(f"in percent {ratio}", f"yüzde olarak {ratio}")
    is_sum = isinstance(node, exp.Add | exp.Sub)
    reads_in_order = is_sum or isinstance(left, exp.Mul | exp.Div)
    first = words.value(left) if reads_in_order else operand(left, words)
    binds_tighter = is_sum and isinstance(right, exp.Mul | exp.Div)
    second = words.value(right) if binds_tighter else operand(right, words)
    return f"{first} {_SIGNS[type(node)]} {second}"


def _percentage(node: exp.Expr, left: exp.Expr, right: exp.Expr, words: Wording) -> str:
    """The ratio in `100 * a / b` or `a / b * 100`."""
    product = left if isinstance(node, exp.Div) else node
    if not isinstance(product, exp.Mul):
        return ""
    for factor, other in ((product.left, product.right), (product.right, product.left)):
        if factor.is_number and factor.to_py() == 100:
            if isinstance(node, exp.Div):
                return f"{operand(other, words)} ÷ {operand(right, words)}"
            if isinstance(words.plain(other), exp.Div):
                return words.value(other)
    return ""


def _is_day_number(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == "julianday"


def _between(unit: str, start: exp.Expr, end: exp.Expr, words: Wording) -> str:
    english, turkish = _DATE_PARTS[unit]
    first, last = words.value(start), words.value(end)
    return words.say(
        f"{english}s from {first} to {last}", f"{first} ile {last} arasındaki {turkish} sayısı"
    )


def _choice(node: exp.Case | exp.If, words: Wording) -> str:
    is_case = isinstance(node, exp.Case)
    parts = []
    for branch in node.args["ifs"] if is_case else [node]:
        if is_case and node.this:
            test = f"{words.value(node.this)} {words.say('is ', '')}{words.value(branch.this)}"
        else:
            test = words.condition(branch.this)
        result = words.value(branch.args["true"])
        parts.append(words.say(f"{result} if {test}", f"{test} ise {result}"))
    if otherwise := node.args.get("default" if is_case else "false"):
        parts.append(words.say("otherwise ", "aksi halde ") + words.value(otherwise))
    return ", ".join(parts)


def _function(node: exp.Expr, words: Wording) -> str:
    parts = list(node.iter_expressions())
    unit = (node.text("unit") or "day").lower().removesuffix("s")
    if isinstance(node, exp.Coalesce):
        others = ", ".join(map(words.value, node.expressions))
        return f"{words.value(node.this)} ({words.say('if empty,', 'boşsa')} {others})"
    if isinstance(node, exp.DPipe | exp.Concat):
        shown = [part for part in parts if not part.is_string or part.name.strip(" ,-/()")]
        return " + ".join(map(words.value, shown))
    if isinstance(node, exp.JSONExtract | exp.JSONExtractScalar):
        keys = " ".join(key.name for key in node.expression.find_all(exp.JSONPathKey))
        return f"{alias_name(keys, words.turkish)} ({words.value(node.this)})" if keys else ""
    if isinstance(node, exp.Extract) and node.name.lower() == "epoch":
        gap = node.expression.unnest()
        return _between("second", gap.right, gap.left, words) if isinstance(gap, exp.Sub) else ""
    if isinstance(node, exp.Tuple):
        return words.listed([words.value(part) for part in parts])
    if isinstance(node, exp.Substring) and node.text("start") == "1" and node.text("length"):
        whole, length = words.value(node.this), node.text("length")
        return words.say(f"{whole} (its first {length} characters)", f"{whole} (ilk {length} hane)")
    if isinstance(node, exp.Anonymous) and node.name.lower() in ("date", "datetime") and parts:
        shifts = [_shift(modifier.name, words) for modifier in parts[1:]]
        return " ".join([words.value(parts[0]), *shifts]) if all(shifts) else ""
    if unit not in _DATE_PARTS:
        return ""
    if isinstance(node, exp.DateDiff | exp.TimestampDiff):
        return _between(unit, node.expression, node.this, words)
    if isinstance(node, exp.Interval) and isinstance(node.this, exp.Literal) and node.unit:
        return _duration(node.name, unit, words)
    if isinstance(node, exp.DateAdd | exp.DateSub) and isinstance(node.expression, exp.Literal):
        sign = "+" if isinstance(node, exp.DateAdd) else "−"
        return f"{words.value(node.this)} {sign} {_duration(node.expression.name, unit, words)}"
    return ""


def _shift(modifier: str, words: Wording) -> str:
    """SQLite's '-3 days'."""
    shift = re.fullmatch(r"([+-]?)(\d+) (\w+?)s?", modifier)
    if not shift or shift[3] not in _DATE_PARTS:
        return ""
    return f"{'−' if shift[1] == '-' else '+'} {_duration(shift[2], shift[3], words)}"


def _duration(amount: str, unit: str, words: Wording) -> str:
    english, turkish = _DATE_PARTS[unit]
    return f"{amount} {words.say(english if amount == '1' else english + 's', turkish)}"
