"""Words for counts, sums and other aggregates, and for the order of rows."""

import re

from sqlglot import exp

from sorgu.retrievers.catalog import Kind
from sorgu.sql.explain.idioms import date_part
from sorgu.sql.explain.joins import adds_unmatched_rows, identified, main_sources
from sorgu.sql.explain.names import table_name
from sorgu.sql.explain.values import operand, source_name
from sorgu.sql.explain.wording import Forms, Wording
from sorgu.sql.lineage import by_position, source_table, sources, stored_column, traced
from sorgu.sql.stored_forms import DATE_KINDS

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
_OF_NEIGHBOURS = {
    exp.Lag: ("the previous row's {}", "önceki satırdaki {}"),
    exp.Lead: ("the next row's {}", "sonraki satırdaki {}"),
    exp.FirstValue: ("the first row's {}", "ilk satırdaki {}"),
}
_PERCENTILES = (exp.PercentileCont, exp.PercentileDisc)
_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)
# For each kind of value: ascending, then descending; in English, then in Turkish.
_DIRECTIONS = {
    "date": (("oldest first", "eskiden yeniye"), ("newest first", "yeniden eskiye")),
    "text": (("A to Z", "A'dan Z'ye"), ("Z to A", "Z'den A'ya")),
    "number": (("lowest first", "küçükten büyüğe"), ("highest first", "büyükten küçüğe")),
}


def word_measure(node: exp.Expr, words: Wording) -> str:
    if isinstance(node, exp.Window):
        return _window(node, words)
    if isinstance(node, exp.Filter):
        return _only_where(words.value(node.this), node.expression, words)
    if isinstance(node, exp.WithinGroup) and isinstance(node.this, _PERCENTILES):
        return _percentile(node.expression.expressions[0], node.this.this, words) or words.unworded(
            node
        )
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


def word_order(order: exp.Order, query: exp.Query | None, words: Wording) -> str:
    keys = []
    for key in order.expressions:
        node = by_position(key.this, query) if query else key.this
        direction = _DIRECTIONS[kind_of(node, words)][bool(key.args.get("desc"))]
        keys.append(f"{words.value(node)}, {words.say(*direction)}")
    return words.say("; then ", "; sonra ").join(keys)


def kind_of(node: exp.Expr, words: Wording) -> str:
    """Whether a value is a "date", a "text" or a "number"."""
    node = words.plain(traced(node, words.catalog))
    if isinstance(node, exp.Max | exp.Min):
        return kind_of(node.this, words)
    if date_part(node, words.catalog, words.dialect):
        return "date"
    column = stored_column(node, words.catalog)
    if column and (
        column.profile.kind in DATE_KINDS or re.match("(?i)date|timestamp", column.type)
    ):
        return "date"
    return "text" if column and column.profile.kind == Kind.TEXT else "number"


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
    is_total_of_totals = isinstance(call, exp.Sum) and isinstance(
        traced(argument, words.catalog), exp.Sum
    )
    form = "{}" if is_total_of_totals else words.say(*forms)
    return form.format(_argument(argument, words)) + unit


def _is_constant(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star | exp.Literal)


def _argument(node: exp.Expr, words: Wording) -> str:
    if isinstance(node, exp.Distinct):
        values = words.listed([operand(part, words) for part in node.expressions])
        return f"{values} ({words.say('each value once', 'her değer bir kez')})"
    return operand(node, words)


def _count(argument: exp.Expr, is_distinct: bool, words: Wording) -> str:
    counted = argument.expressions if isinstance(argument, exp.Distinct) else [argument]
    table = identified(counted[0], words.catalog) if len(counted) == 1 else None
    column = stored_column(counted[0], words.catalog)
    if table and (is_distinct or (column and column.primary)):
        name = table_name(table, words.turkish)
        english = f"{name} records"
    else:
        name = words.listed([operand(part, words) for part in counted])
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


def _window(window: exp.Window, words: Wording) -> str:
    call, order = window.this, window.args.get("order")
    if window.alias or (isinstance(call, exp.Lag | exp.Lead) and call.args.get("offset")):
        return words.unworded(window)
    notes = []
    if isinstance(call, _RANKS):
        text = words.say("the rank", "sıra numarası")
    elif isinstance(call, exp.Ntile):
        text = words.say(f"the band, of {call.name} equal ones", f"dilim ({call.name} eşit dilim)")
    elif type(call) in _OF_NEIGHBOURS:
        text = words.say(*_OF_NEIGHBOURS[type(call)]).format(operand(call.this, words))
    else:
        is_total_of_totals = isinstance(call, exp.Sum) and isinstance(
            call.this, exp.Sum | exp.Count
        )
        text = words.value(call.this if is_total_of_totals else call)
        if order or window.args.get("spec"):
            notes.append(_frame(window, words))
        elif not window.args.get("partition_by"):
            notes.append(words.say("over all rows", "tüm satırlar üzerinden"))
    if keys := [words.value(key) for key in window.args.get("partition_by") or ()]:
        notes.append(words.say("within each {}", "her {} için ayrı").format(words.listed(keys)))
    if order:
        notes.append(words.say("by ", "sıralama: ") + word_order(order, None, words))
    return f"{text} ({'; '.join(notes)})" if notes else text


def _frame(window: exp.Window, words: Wording) -> str:
    """Which rows an aggregate over a window takes."""
    frame = window.args.get("spec")
    if not frame:
        return words.say("running", "birikimli")
    start = frame.text("start").upper()
    counts_rows_back = (
        frame.text("kind").upper() == "ROWS" and frame.text("start_side").upper() == "PRECEDING"
    )
    if not counts_rows_back or frame.args.get("end") not in (None, "CURRENT ROW"):
        return words.unworded(frame)
    if not start.isdigit():
        return words.say("running", "birikimli")
    rows = int(start) + 1
    return words.say(f"over the last {rows} rows", f"son {rows} satır üzerinden")
