"""Words for a column, a constant or a computed value."""

import re
from decimal import Decimal

from sqlglot import exp

from sorgu.retrievers.catalog import Column
from sorgu.sql.explain.arithmetic import word_arithmetic
from sorgu.sql.explain.days import is_now
from sorgu.sql.explain.joins import main_sources
from sorgu.sql.explain.names import alias_name, column_name, owned, table_name
from sorgu.sql.explain.times import word_time
from sorgu.sql.explain.wording import Forms, Wording
from sorgu.sql.lineage import origin, source_query, source_table, sources

_LONGEST_DEFINITION = 45  # characters; past this, a step's output goes by its name
_GROUPED_FROM = 10_000  # a smaller number may be a year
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
    if text := word_time(node, words) or word_arithmetic(node, words):
        return text
    if type(node) in _OF_ONE_VALUE:
        return words.say(*_OF_ONE_VALUE[type(node)]).format(words.operand(node.this))
    if isinstance(node, exp.Case | exp.If):
        return _choice(node, words)
    return _function(node, words) or words.unworded(node)


def word_constant(node: exp.Expr, column: Column | None, words: Wording) -> str:
    """A constant, with the meaning or the unit that it has in the column it is compared with."""
    if isinstance(node, exp.Null):
        return words.say("empty", "boş")
    if isinstance(node, exp.Boolean):
        return words.say("yes", "evet") if node.this else words.say("no", "hayır")
    if column and node.name in column.shown_labels:
        return f"“{column.shown_labels[node.name]}” ({node.name})"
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
    is_main = len(main) == 1 and main[0] is found.source
    if is_main or not source_table(found.source, words.catalog):
        return name
    return owned(source_name(found.source, words), name, words.turkish)


def _output(node: exp.Expr, definition: exp.Expr, source: exp.Expr | None, words: Wording) -> str:
    """An output of a step, or of the query itself."""
    if not source:
        return words.value(definition)
    query, select = source_query(source), node.parent_select
    text = "" if isinstance(query, exp.SetOperation) else words.value(definition)
    if not text or is_named_later(text):
        text = f"“{alias_name(node.name, words.turkish)}”"
    main = main_sources(select, words.catalog) if select else []
    if query and main != [source]:
        return f"{text} ({words.step(query)})"
    return text


def is_named_later(definition: str) -> bool:
    """Whether later steps call an output by its name instead of its definition."""
    return len(definition) > _LONGEST_DEFINITION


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
    if isinstance(node, exp.Coalesce):
        others = ", ".join(map(words.value, node.expressions))
        return f"{words.value(node.this)} ({words.say('if empty,', 'boşsa')} {others})"
    if isinstance(node, exp.DPipe | exp.Concat):
        shown = [part for part in parts if not part.is_string or part.name.strip(" ,-/()")]
        return " + ".join(map(words.value, shown))
    if isinstance(node, exp.JSONExtract | exp.JSONExtractScalar):
        keys = " ".join(key.name for key in node.expression.find_all(exp.JSONPathKey))
        return f"{alias_name(keys, words.turkish)} ({words.value(node.this)})" if keys else ""
    if isinstance(node, exp.Tuple):
        return words.listed([words.value(part) for part in parts])
    if isinstance(node, exp.Substring) and node.text("start") == "1" and node.text("length"):
        whole, length = words.value(node.this), node.text("length")
        return words.say(f"{whole} (its first {length} characters)", f"{whole} (ilk {length} hane)")
    return ""
