"""Words for counts, sums and other aggregates."""

from sqlglot import exp

from sorgu.sql.explain.joins import adds_unmatched_rows, grouped_sources, identified, main_sources
from sorgu.sql.explain.names import column_name, table_name
from sorgu.sql.explain.order import kind_of
from sorgu.sql.explain.values import source_name
from sorgu.sql.explain.wording import Forms, Wording
from sorgu.sql.lineage import origin, source_table, sources, stored_column, traced

_AGGREGATES: Forms = {
    exp.Sum: ("the sum of {}", "toplam {}"),
    exp.Avg: ("the average {}", "ortalama {}"),
    exp.Max: ("the highest {}", "en yüksek {}"),
    exp.Min: ("the lowest {}", "en düşük {}"),
    exp.Median: ("the median {}", "ortanca {}"),
    **dict.fromkeys(
        (exp.Stddev, exp.StddevPop, exp.StddevSamp),
        ("the standard deviation of {}", "standart sapma ({})"),
    ),
    **dict.fromkeys((exp.Variance, exp.VariancePop), ("the variance of {}", "varyans ({})")),
}
_OF_DATES: Forms = {
    exp.Max: ("the latest {}", "en son {}"),
    exp.Min: ("the earliest {}", "en eski {}"),
}
_PERCENTILES = (exp.PercentileCont, exp.PercentileDisc)


def word_measure(node: exp.Expr, words: Wording) -> str:
    if isinstance(node, exp.Filter):
        return _only_where(words.value(node.this), node.expression, words)
    if isinstance(node, exp.WithinGroup) and isinstance(node.this, _PERCENTILES):
        ranked = node.expression.expressions[0]
        return _percentile(ranked, node.this.this, words) or words.unworded(node)
    if isinstance(node, _PERCENTILES) and node.expression:
        return _percentile(node.this, node.expression, words) or words.unworded(node)
    if isinstance(node, exp.GroupConcat):
        listed = node.this.this if isinstance(node.this, exp.Order) else node.this
        return words.say("the list of {}", "{} listesi").format(_argument(listed, words))
    if node.expressions or not isinstance(node, (exp.Count, *_AGGREGATES)):
        return words.unworded(node)
    test, value = _conditional(node, words)
    if not test:
        return _aggregate(node, value, words)
    if value and not (_is_one(value) and isinstance(node, exp.Sum | exp.Count | exp.Avg)):
        return _only_where(_aggregate(node, value, words), test, words)
    if isinstance(node, exp.Avg):
        return _only_where(words.say("the share of rows", "kayıtların oranı"), test, words)
    return _only_where(word_row_count(node.parent_select, words), test, words)


def _conditional(call: exp.Expr, words: Wording) -> tuple[exp.Expr | None, exp.Expr | None]:
    """The test and the value in `SUM(CASE WHEN test THEN value END)`, or in `SUM(test)`."""
    argument = words.plain(call.this) if call.this else None
    if isinstance(call, exp.Count) and isinstance(argument, exp.Distinct):
        argument = argument.expressions[0] if len(argument.expressions) == 1 else argument
    if isinstance(argument, exp.Predicate | exp.Connector) and isinstance(call, exp.Sum | exp.Avg):
        return argument, None
    if isinstance(argument, exp.Case) and len(argument.args["ifs"]) == 1 and not argument.this:
        branch, otherwise = argument.args["ifs"][0], argument.args.get("default")
    elif isinstance(argument, exp.If):
        branch, otherwise = argument, argument.args.get("false")
    else:
        return None, argument
    value = branch.args["true"]
    is_null = otherwise is None or isinstance(otherwise, exp.Null)
    is_zero = otherwise is not None and otherwise.is_number and otherwise.to_py() == 0
    if isinstance(call, exp.Sum):
        fits = is_null or is_zero
    elif isinstance(call, exp.Avg) and _is_one(value):
        fits = is_zero  # an average of ones and NULLs is no share
    else:
        fits = is_null  # zeros would be counted, or lower an average
    return (branch.this, value) if fits else (None, argument)


def _percentile(ranked: exp.Expr, fraction: exp.Expr, words: Wording) -> str:
    if not fraction.is_number or ranked.args.get("desc"):
        return ""
    name = words.value(ranked.this if isinstance(ranked, exp.Ordered) else ranked)
    percent = f"{float(fraction.to_py()) * 100:g}"
    return words.say(f"percentile {percent} of {name}", f"{name} için {percent}. yüzdelik değer")


def _is_one(node: exp.Expr) -> bool:
    return node.is_number and node.to_py() == 1


def _only_where(measure: str, test: exp.Expr, words: Wording) -> str:
    return f"{measure} ({words.say('where', 'koşul:')} {words.condition(test)})"


def _aggregate(call: exp.Expr, argument: exp.Expr | None, words: Wording) -> str:
    if argument is None or (isinstance(call, exp.Count) and _is_constant(argument)):
        return word_row_count(call.parent_select, words)
    if isinstance(call, exp.Count):
        return _count(argument, isinstance(call.this, exp.Distinct), words)
    forms = _AGGREGATES[type(call)]
    if kind_of(argument, words) == "date":
        forms = _OF_DATES.get(type(call), forms)
    column = stored_column(words.plain(argument), words.catalog)
    unit = f" ({column.unit})" if column and column.unit else ""
    if isinstance(call, exp.Sum) and isinstance(traced(argument, words.catalog), exp.Sum):
        return _argument(argument, words) + unit  # a total of totals
    text = _value_of_the_group(call, words) or words.say(*forms).format(_argument(argument, words))
    return text + unit


def _value_of_the_group(call: exp.Expr, words: Wording) -> str:
    """Grouped by customer, MAX(customer.credit_limit) has only one value to choose from."""
    select = call.parent_select
    if not select or not isinstance(call, exp.Max | exp.Min) or call.find_ancestor(exp.Window):
        return ""
    found = origin(words.plain(call.this), words.catalog)
    grouped = grouped_sources(select, words.catalog)
    if not found or not found.column or not any(found.source is source for source in grouped):
        return ""
    if len(grouped) > 1 or not call.find_ancestor(exp.Having):
        return words.value(call.this)
    return words.say("its {}", "kendi {}").format(column_name(found.column, words.turkish))


def _is_constant(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star | exp.Literal)


def _argument(node: exp.Expr, words: Wording) -> str:
    if isinstance(node, exp.Distinct):
        values = words.listed([words.operand(part) for part in node.expressions])
        return f"{values} ({words.say('each value once', 'her değer bir kez')})"
    return words.operand(node)


def _count(argument: exp.Expr, is_distinct: bool, words: Wording) -> str:
    counted = argument.expressions if isinstance(argument, exp.Distinct) else [argument]
    table = identified(counted[0], words.catalog) if len(counted) == 1 else None
    column = stored_column(counted[0], words.catalog)
    if table and (is_distinct or (column and column.primary)):
        name = table_name(table, words.turkish)
        english = f"{name} records"
    else:
        name = words.listed([words.operand(part) for part in counted])
        english = f"{name} values"
        if not is_distinct:
            return words.say(f"the number of {english}", f"{name} bilgisi olan kayıt sayısı")
    if is_distinct:
        return words.say(f"the number of different {english}", f"farklı {name} sayısı")
    return words.say(f"the number of {english}", f"{name} sayısı")


def word_row_count(select: exp.Select | None, words: Wording) -> str:
    if select and adds_unmatched_rows(select, words.catalog):
        names = words.listed([source_name(source, words) for source in sources(select)])
        english = f"the number of joined rows of {names}"
        return words.say(english, f"birleştirilmiş {names} satırlarının sayısı")
    main = main_sources(select, words.catalog) if select else []
    if len(main) != 1 or not source_table(main[0], words.catalog):
        return words.say("the number of rows", "satır sayısı")
    name = source_name(main[0], words)
    return words.say(f"the number of {name} records", f"{name} sayısı")
