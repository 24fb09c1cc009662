"""Words for a subquery that is short enough to stand in a phrase."""

from sqlglot import exp

from sorgu.sql.explain.joins import cites_in_a_role, main_sources
from sorgu.sql.explain.names import role_name
from sorgu.sql.explain.nestings import clauses
from sorgu.sql.explain.rows import row_conditions, with_sought, word_presence, word_rows
from sorgu.sql.explain.wording import Wording
from sorgu.sql.lineage import origin, sources

_SIMPLE_CLAUSES = {"expressions", "distinct", "from_", "joins", "where"}
_HAS_THE_ROLE = {
    True: ("it is the {role} of some {rows} record", "bir {rows} kaydında {role} olarak geçiyor"),
    False: (
        "it is the {role} of no {rows} record",
        "hiçbir {rows} kaydında {role} olarak geçmiyor",
    ),
}
_NAMES_IN_THE_ROLE = {
    True: ("its {role} is among the {rows} records", "{role}, {rows} kayıtlarından biri"),
    False: (
        "its {role} is not among the {rows} records",
        "{role}, {rows} kayıtlarından biri değil",
    ),
}


def is_simple(query: exp.Expr) -> bool:
    """Whether a subquery fits in a phrase. Any other becomes a step of its own."""
    if not isinstance(query, exp.Select) or any(j.side for j in query.args.get("joins", [])):
        return False
    has_distinct_on = query.args.get("distinct") and query.args["distinct"].args.get("on")
    return clauses(query) <= _SIMPLE_CLAUSES and not has_distinct_on


def word_subquery(select: exp.Select, words: Wording) -> str:
    notes = []
    if sources(select):
        related = words.say("the related ", "ilgili ") if _is_correlated(select, words) else ""
        notes.append(
            related + words.say("{} records", "{} kayıtları").format(word_rows(select, words))
        )
    if tests := row_conditions(select, words):
        notes.append(words.say("where ", "koşul: ") + words.say(" and ", " ve ").join(tests))
    outputs = words.listed([words.value(output) for output in select.selects])
    return f"{outputs} ({'; '.join(notes)})" if notes else outputs


def word_existence(select: exp.Select, exists: bool, words: Wording) -> str:
    is_related = not isinstance(select.parent, exp.Exists) or _is_correlated(select, words)
    rows = (words.say("related ", "ilgili ") if is_related else "") + word_rows(select, words)
    return word_presence(rows, exists, row_conditions(select, words), words)


def word_role(tested: exp.Expr, query: exp.Expr, holds: bool, words: Wording) -> str:
    """For `id IN (SELECT manager_id …)` and `manager_id IN (SELECT id …)`; else empty."""
    if not isinstance(query, exp.Select) or not is_simple(query):
        return ""
    listed = query.selects[0].unalias()
    if not _is_of_main_rows(tested, words) or not _is_of_main_rows(listed, words):
        return ""
    if column := cites_in_a_role(listed, tested, words.catalog):
        forms = _HAS_THE_ROLE[holds]
    elif column := cites_in_a_role(tested, listed, words.catalog):
        forms = _NAMES_IN_THE_ROLE[holds]
    else:
        return ""
    role, rows = role_name(column, words.turkish), word_rows(query, words)
    text = words.say(*forms).format(role=role, rows=rows)
    return with_sought(text, row_conditions(query, words), words)


def _is_of_main_rows(column: exp.Expr, words: Wording) -> bool:
    found, select = origin(column, words.catalog), column.parent_select
    return bool(found and select and main_sources(select, words.catalog) == [found.source])


def _is_correlated(select: exp.Select, words: Wording) -> bool:
    columns = [column for column in select.find_all(exp.Column) if column.parent_select is select]
    origins = [origin(column, words.catalog) for column in columns]
    return any(one and one.source and one.source.parent_select is not select for one in origins)
