"""Sentences for a whole SELECT: what it gives, from which rows, and in what order."""

from sqlglot import exp

from sorgu.sql.explain.joins import adds_unmatched_rows, grouped_sources, identified, main_sources
from sorgu.sql.explain.measures import word_row_count
from sorgu.sql.explain.names import alias_name, table_name
from sorgu.sql.explain.nestings import TopRows, counted_groups, top_rows
from sorgu.sql.explain.order import word_kept, word_order, word_order_and_limit
from sorgu.sql.explain.rows import word_filters, word_rows
from sorgu.sql.explain.values import is_named_later
from sorgu.sql.explain.wording import Wording
from sorgu.sql.lineage import group_keys, origin, source_table

_SET_OPERATIONS = {
    exp.Union: ("The rows of {} are put together.", "Şunlar birleştirildi: {}."),
    exp.Intersect: ("Only rows in both {} are kept.", "Şunların ortak satırları alındı: {}."),
    exp.Except: (
        "Of {}, the rows that only the first has are kept.",
        "Şunlardan yalnızca ilkinde bulunan satırlar alındı: {}.",
    ),
}


def word_query(query: exp.Expr, words: Wording) -> str:
    if isinstance(query, exp.Select):
        sentences = _select(query, words)
    elif isinstance(query, exp.SetOperation):
        parts = words.listed([words.step(part) for part in _branches(query)])
        sentences = [words.say(*_SET_OPERATIONS[type(query)]).format(parts)]
    elif isinstance(query, exp.Subquery):
        sentences = [word_query(query.this, words)]
    else:
        return words.unworded(query)
    sentences += word_order_and_limit(query, words)
    return " ".join(_capitalised(sentence, words) for sentence in sentences)


def _select(select: exp.Select, words: Wording) -> list[str]:
    if top := top_rows(select, words.catalog):
        sentence = _main_sentence(top.ranked, top.outputs, top.rank.args["order"], words)
        return [sentence, *word_filters(top.ranked, words), _top_sentence(top, words)]
    if grouped := counted_groups(select):
        return _count_of_groups(grouped, words)
    sentence = _main_sentence(select, select.selects, select.args.get("order"), words)
    return [sentence, *word_filters(select, words)]


def _top_sentence(top: TopRows, words: Wording) -> str:
    groups = words.listed(_key_names(top.rank.args["partition_by"], [], words))
    order = word_order(top.rank.args["order"], None, words)
    kept = word_kept(words.value(top.places), words, with_ties=isinstance(top.rank.this, exp.Rank))
    return words.say(
        f"Within each {groups}, {kept} (sorted by {order}).",
        f"Her {groups} için {kept} (sıralama: {order}).",
    )


def _count_of_groups(grouped: exp.Select, words: Wording) -> list[str]:
    names = _group_names(grouped, words)
    groups = words.listed(names)
    if len(names) > 1:
        groups = words.say(f"combination of {groups}", f"{groups} birleşimi")
    rows = _origin_of_rows(grouped, [], words)
    sentence = words.say(
        f"Counts each {groups} once, {rows}.", f"{rows} farklı {groups} sayısı hesaplandı."
    )
    return [sentence.strip(), *word_filters(grouped, words, counted=groups)]


def _main_sentence(
    select: exp.Select, selects: list[exp.Expr], order: exp.Order | None, words: Wording
) -> str:
    """What is computed or listed, from which rows, and for each of what."""
    groups = _group_names(select, words)
    ids = [key for key in group_keys(select) if identified(key, words.catalog)]
    shown = [output for output in selects if output not in ids]
    shown = [output for output in shown if words.value(output) not in groups]
    measures = [output for output in shown if _is_computed(output)]
    if groups and not measures and order:
        sort_keys = [key.this for key in order.expressions]
        measures = [key for key in sort_keys if _is_computed(key)]
    outputs = [_output(output, words) for output in selects]
    grouping = ""
    if groups and measures:
        labels = [_output(output, words) for output in shown if output not in measures]
        grouping = words.listed(groups) + (f" ({', '.join(labels)})" if labels else "")
        outputs = [_output(measure, words) for measure in measures]
    elif groups != outputs:
        grouping = words.listed(groups)
    is_distinct = select.args.get("distinct") or (groups and not grouping)
    rows = _origin_of_rows(select, outputs, words)
    if words.turkish:
        parts = [rows, grouping and f"her {grouping} için", words.listed(outputs)]
        parts += ["tekrarsız" if is_distinct else "", "hesaplandı." if measures else "listelendi."]
        return " ".join(part for part in parts if part)
    start = " ".join(["Computes" if measures else "Lists", words.listed(outputs), rows]).strip()
    parts = [start, grouping and f"for each {grouping}", "without repeats" if is_distinct else ""]
    return ", ".join(part for part in parts if part) + "."


def _is_computed(output: exp.Expr) -> bool:
    return output.find(exp.AggFunc, exp.Add, exp.Sub, exp.Mul, exp.Div) is not None


def _origin_of_rows(select: exp.Select, outputs: list[str], words: Wording) -> str:
    """Left out where a plain count has already named the rows."""
    main, rows = main_sources(select, words.catalog), word_rows(select, words)
    if not main or outputs == [words.say(f"the number of {rows} records", f"{rows} sayısı")]:
        return ""
    if adds_unmatched_rows(select, words.catalog) and outputs == [word_row_count(select, words)]:
        return ""
    if not all(source_table(source, words.catalog) for source in main):
        return words.say(f"from {rows}", f"{rows} üzerinden")
    turkish = "kayıtlardan" if rows == "kayıt" else f"{rows} kayıtlarından"
    return words.say(f"from the {rows} records", turkish)


def _output(output: exp.Expr, words: Wording) -> str:
    text = words.value(output)
    is_step = output.find_ancestor(exp.CTE, exp.From, exp.Join) is not None
    if is_step and output.alias and is_named_later(text):
        return f"“{alias_name(output.alias, words.turkish)}” = {text}"
    return text


def _group_names(select: exp.Select, words: Wording) -> list[str]:
    """Grouping by a table's key is grouping by its rows, whatever other columns of it follow."""
    return _key_names(group_keys(select), grouped_sources(select, words.catalog), words)


def _key_names(keys: list[exp.Expr], implied: list[exp.Expr], words: Wording) -> list[str]:
    names = []
    for key in keys:
        found = origin(key, words.catalog)
        if table := identified(key, words.catalog):
            names.append(table_name(table, words.turkish))
        elif not found or not any(found.source is source for source in implied):
            names.append(words.value(key))
    return list(dict.fromkeys(names))


def _branches(query: exp.SetOperation) -> list[exp.Expr]:
    """The queries of a chain of unions, or the two sides of anything else."""
    if isinstance(query, exp.Union) and isinstance(query.left, exp.Union):
        return [*_branches(query.left), query.right]
    return [query.left, query.right]


def _capitalised(sentence: str, words: Wording) -> str:
    first = "İ" if words.turkish and sentence[0] == "i" else sentence[0].upper()
    return first + sentence[1:]
