"""Words for a subquery that is short enough to stand in a phrase."""

from sqlglot import exp

from sorgu.sql.explain.rows import row_conditions, word_presence, word_rows
from sorgu.sql.explain.wording import Wording
from sorgu.sql.lineage import origin, sources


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


def _is_correlated(select: exp.Select, words: Wording) -> bool:
    columns = [column for column in select.find_all(exp.Column) if column.parent_select is select]
    origins = [origin(column, words.catalog) for column in columns]
    return any(one and one.source and one.source.parent_select is not select for one in origins)
