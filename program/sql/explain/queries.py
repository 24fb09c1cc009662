"""Sentences for a whole SELECT: what it gives, from which rows, and in what order."""

from sqlglot import exp

from sorgu.sql.explain.joins import absence_test, identified, is_key_join, main_sources
from sorgu.sql.explain.measures import word_order
from sorgu.sql.explain.names import alias_name, table_name
from sorgu.sql.explain.values import is_named_later, source_name
from sorgu.sql.explain.wording import Wording
from sorgu.sql.lineage import (
    conjuncts,
    group_keys,
    origin,
    source_table,
    sources,
)

_WORDED_CLAUSES = frozenset(
    "with_ expressions distinct from_ joins where group having qualify order limit offset".split()
)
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
        sentences = [_main_sentence(query, words), *_filters(query, words)]
    elif isinstance(query, exp.SetOperation):
        parts = words.listed([words.step(part) for part in _branches(query)])
        sentences = [words.say(*_SET_OPERATIONS[type(query)]).format(parts)]
    elif isinstance(query, exp.Subquery):
        sentences = [word_query(query.this, words)]
    else:
        return words.unworded(query)
    sentences += _order_and_limit(query, words)
    return " ".join(_capitalised(sentence, words) for sentence in sentences)


def is_simple(query: exp.Expr) -> bool:
    """Whether a subquery fits in a phrase. Any other becomes a step of its own."""
    if not isinstance(query, exp.Select) or any(j.side for j in query.args.get("joins", [])):
        return False
    clauses = {name for name, clause in query.args.items() if clause}
    has_distinct_on = query.args.get("distinct") and query.args["distinct"].args.get("on")
    return clauses <= {"expressions", "distinct", "from_", "joins", "where"} and not has_distinct_on


def word_subquery(select: exp.Select, words: Wording) -> str:
    notes = []
    if sources(select):
        related = words.say("the related ", "ilgili ") if _is_correlated(select, words) else ""
        notes.append(related + words.say("{} records", "{} kayıtları").format(_rows(select, words)))
    if tests := _row_conditions(select, words):
        notes.append(words.say("where ", "koşul: ") + words.say(" and ", " ve ").join(tests))
    outputs = words.listed([words.value(output) for output in select.selects])
    return f"{outputs} ({'; '.join(notes)})" if notes else outputs


def word_existence(select: exp.Select, exists: bool, words: Wording) -> str:
    is_related = not isinstance(select.parent, exp.Exists) or _is_correlated(select, words)
    rows = (words.say("related ", "ilgili ") if is_related else "") + _rows(select, words)
    return _existence(rows, exists, _row_conditions(select, words), words)


def _existence(rows: str, exists: bool, tests: list[str], words: Wording) -> str:
    if exists:
        text = words.say(f"there is some {rows} record", f"{rows} kaydı var")
    else:
        text = words.say(f"there is no {rows} record", f"{rows} kaydı yok")
    sought = words.say(" and ", " ve ").join(tests)
    return f"{text} ({words.say('where', 'aranan:')} {sought})" if tests else text


def _main_sentence(select: exp.Select, words: Wording) -> str:
    """What is computed or listed, from which rows, and for each of what."""
    keys = group_keys(select)
    groups = _group_names(keys, words)
    shown = [
        output for output in select.selects if not _is_id_or_group(output, keys, groups, words)
    ]
    measures = [output for output in shown if _is_computed(output)]
    if groups and not measures and select.args.get("order"):
        sort_keys = [key.this for key in select.args["order"].expressions]
        measures = [key for key in sort_keys if _is_computed(key)]
    outputs = [_output(output, words) for output in select.selects]
    each = ""
    if groups and measures:
        labels = [_output(output, words) for output in shown if output not in measures]
        each = words.listed(groups) + (f" ({', '.join(labels)})" if labels else "")
        outputs = [_output(measure, words) for measure in measures]
    elif groups != outputs:
        each = words.listed(groups)
    is_distinct = select.args.get("distinct") or (groups and not each)
    rows = _origin_of_rows(select, outputs, words)
    if words.turkish:
        parts = [rows, each and f"her {each} için", words.listed(outputs)]
        parts += ["tekrarsız" if is_distinct else "", "hesaplandı." if measures else "listelendi."]
        return " ".join(part for part in parts if part)
    start = " ".join(["Computes" if measures else "Lists", words.listed(outputs), rows]).strip()
    parts = [start, each and f"for each {each}", "without repeats" if is_distinct else ""]
    return ", ".join(part for part in parts if part) + "."


def _is_id_or_group(
    output: exp.Expr, keys: list[exp.Expr], groups: list[str], words: Wording
) -> bool:
    """Whether "for each…" already names an output."""
    return words.value(output) in groups or (
        output in keys and bool(identified(output, words.catalog))
    )


def _is_computed(output: exp.Expr) -> bool:
    return output.find(exp.AggFunc, exp.Add, exp.Sub, exp.Mul, exp.Div) is not None


def _origin_of_rows(select: exp.Select, outputs: list[str], words: Wording) -> str:
    """Left out where a plain count has already named the rows."""
    main, rows = main_sources(select, words.catalog), _rows(select, words)
    if not main or outputs == [words.say(f"the number of {rows} records", f"{rows} sayısı")]:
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


def _group_names(keys: list[exp.Expr], words: Wording) -> list[str]:
    """Grouping by a table's key is grouping by its rows, whatever other columns of it follow."""
    things = {id(key): identified(key, words.catalog) for key in keys}
    whole_rows = [
        found.source
        for key in keys
        if things[id(key)] and (found := origin(key, words.catalog))
        if found.column and found.column.primary
    ]
    names = []
    for key in keys:
        found = origin(key, words.catalog)
        if thing := things[id(key)]:
            names.append(table_name(thing, words.turkish))
        elif not found or not any(found.source is source for source in whole_rows):
            names.append(words.value(key))
    return list(dict.fromkeys(names))


def _rows(select: exp.Select, words: Wording) -> str:
    return words.listed([source_name(part, words) for part in main_sources(select, words.catalog)])


def _filters(select: exp.Select, words: Wording) -> list[str]:
    sentences = []
    if tests := _row_conditions(select, words):
        label = (
            words.say("Condition", "Koşul")
            if len(tests) == 1
            else words.say("Conditions", "Koşullar")
        )
        sentences.append(f"{label}: {'; '.join(tests)}.")
    for join in select.args.get("joins", []):
        if join.side and not absence_test(join, words.catalog):
            sentences += _outer_join(join, select, words)
    later = [test for name in ("having", "qualify") for test in conjuncts(select.args.get(name))]
    if later:
        label = words.say("Only results where", "Sonuçlarda aranan koşul:")
        sentences.append(f"{label} {'; '.join(words.conditions(later))}.")
    if (distinct := select.args.get("distinct")) and distinct.args.get("on"):
        each = words.value(distinct.args["on"])
        sentences.append(
            words.say(f"One row is kept for each {each}.", f"Her {each} için ilk satır alındı.")
        )
    if (group := select.args.get("group")) and group.find(exp.Rollup):
        sentences.append(words.say("Subtotals are added.", "Ara toplamlar eklendi."))
    return sentences + [f"{words.unworded(clause)}." for clause in _other_clauses(select)]


def _row_conditions(select: exp.Select, words: Wording) -> list[str]:
    """The tests of WHERE and of inner joins, other than keys."""
    tests, phrases = conjuncts(select.args.get("where")), []
    for join in select.args.get("joins", []):
        if not join.side:
            tests += conjuncts(join.args.get("on"))
        elif absence := absence_test(join, words.catalog):
            tests = [test for test in tests if test is not absence]
            rows = words.say("related ", "ilgili ") + source_name(join.this, words)
            phrases.append(_existence(rows, False, _join_conditions(join, words), words))
        phrases += _shared_columns(join, words)
    return _without_keys(tests, words) + phrases


def _without_keys(tests: list[exp.Expr], words: Wording) -> list[str]:
    said = [test for test in tests if test != exp.true() and not is_key_join(test, words.catalog)]
    return words.conditions(said)


def _join_conditions(join: exp.Join, words: Wording) -> list[str]:
    return _without_keys(conjuncts(join.args.get("on")), words)


def _shared_columns(join: exp.Join, words: Wording) -> list[str]:
    """The columns of USING, other than keys."""
    table, phrases = source_table(join.this, words.catalog), []
    for shared in join.args.get("using") or ():
        column = table.column(shared.name) if table else None
        cites = table and column and any(column.name in key.columns for key in table.keys)
        if not cites and not (column and column.primary):
            name = alias_name(shared.name, words.turkish)
            phrases.append(words.say(f"{name} is the same in both", f"{name} ikisinde de aynı"))
    return phrases


def _outer_join(join: exp.Join, select: exp.Select, words: Wording) -> list[str]:
    name, sentences = source_name(join.this, words), []
    if tests := _join_conditions(join, words):
        label = words.say(f"Matched with {name} where", f"Eşleştirme koşulu ({name}):")
        sentences.append(f"{label} {'; '.join(tests)}.")
    if join.side != "LEFT":
        sentences.append(words.say("Unmatched rows are kept too.", "Eşleşmeyen kayıtlar da dahil."))
    elif any(join.this is source for source in main_sources(select, words.catalog)):
        english = f"Rows with no match in {name} are kept."
        sentences.append(words.say(english, f"Eşleşen {name} kaydı olmayanlar da dahil."))
    return sentences


def _other_clauses(select: exp.Select) -> list[exp.Expr]:
    """What has no wording, but may change the result: sampling, pivots, cubes."""
    clauses = [part for part in select.iter_expressions() if part.arg_key not in _WORDED_CLAUSES]
    for source in sources(select):
        clauses += [
            part for part in source.iter_expressions() if part.arg_key in ("sample", "pivots")
        ]
    group = select.args.get("group")
    if group and (group.args.get("cube") or group.args.get("grouping_sets")):
        clauses.append(group)
    return clauses


def _order_and_limit(query: exp.Query, words: Wording) -> list[str]:
    sentences = []
    if order := query.args.get("order"):
        sentences.append(
            f"{words.say('Sorted by', 'Sıralama:')} {word_order(order, query, words)}."
        )
    if offset := query.args.get("offset"):
        count = words.value(offset.expression)
        sentences.append(
            words.say(f"Rows skipped at the start: {count}.", f"İlk {count} satır atlandı.")
        )
    if limit := query.args.get("limit"):
        count = words.value(limit.expression or limit.args.get("count") or exp.Literal.number(1))
        options = limit.args.get("limit_options")
        if options and options.args.get("percent"):
            return [*sentences, f"{words.unworded(limit)}."]
        ties = (
            words.say(", with ties", " (eşitlerle birlikte)")
            if options and options.args.get("with_ties")
            else ""
        )
        if offset:
            sentences.append(
                words.say(
                    f"Rows kept after those: {count}{ties}.", f"Sonraki {count} satır alındı{ties}."
                )
            )
        elif count == "1":
            sentences.append(
                words.say(f"Only the first row is kept{ties}.", f"Yalnızca ilk satır alındı{ties}.")
            )
        else:
            sentences.append(
                words.say(
                    f"The first {count} rows are kept{ties}.", f"İlk {count} satır alındı{ties}."
                )
            )
    return sentences


def _is_correlated(select: exp.Select, words: Wording) -> bool:
    columns = [column for column in select.find_all(exp.Column) if column.parent_select is select]
    origins = [origin(column, words.catalog) for column in columns]
    return any(one and one.source and one.source.parent_select is not select for one in origins)


def _branches(query: exp.SetOperation) -> list[exp.Expr]:
    """The queries of a chain of unions, or the two sides of anything else."""
    if isinstance(query, exp.Union) and isinstance(query.left, exp.Union):
        return [*_branches(query.left), query.right]
    return [query.left, query.right]


def _capitalised(sentence: str, words: Wording) -> str:
    first = "İ" if words.turkish and sentence[0] == "i" else sentence[0].upper()
    return first + sentence[1:]
