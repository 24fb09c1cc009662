"""Words for the order of rows, and for how many of them are kept."""

import re

from sqlglot import exp

from sorgu.retrievers.catalog import Kind
from sorgu.sql.explain.idioms import date_part
from sorgu.sql.explain.wording import Wording
from sorgu.sql.lineage import by_position, stored_column, traced
from sorgu.sql.stored_forms import DATE_KINDS

# For each kind of value: ascending, then descending; in English, then in Turkish.
_DIRECTIONS = {
    "date": (("oldest first", "eskiden yeniye"), ("newest first", "yeniden eskiye")),
    "text": (("A to Z", "A'dan Z'ye"), ("Z to A", "Z'den A'ya")),
    "number": (("lowest first", "küçükten büyüğe"), ("highest first", "büyükten küçüğe")),
}


def word_order_and_limit(query: exp.Query, words: Wording) -> list[str]:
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
        sentences.append(_limit(limit, bool(offset), words))
    return sentences


def _limit(limit: exp.Expr, after_offset: bool, words: Wording) -> str:
    options = limit.args.get("limit_options") or exp.LimitOptions()
    if options.args.get("percent"):
        return f"{words.unworded(limit)}."
    count = words.value(limit.expression or limit.args.get("count") or exp.Literal.number(1))
    with_ties = bool(options.args.get("with_ties"))
    return f"{word_kept(count, words, with_ties=with_ties, after_offset=after_offset)}."


def word_kept(count: str, words: Wording, *, with_ties: bool, after_offset: bool = False) -> str:
    if after_offset:
        text = words.say(f"rows kept after those: {count}", f"sonraki {count} satır alındı")
    elif count == "1":
        text = words.say("only the first row is kept", "yalnızca ilk satır alındı")
    else:
        text = words.say(f"the first {count} rows are kept", f"ilk {count} satır alındı")
    if with_ties:
        text += words.say(", with any that tie", ", eşit olanlarla birlikte")
    return text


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
    if not column:
        return "number"
    if column.profile.kind in DATE_KINDS or re.match("(?i)date|timestamp", column.type):
        return "date"
    return "text" if column.profile.kind == Kind.TEXT else "number"
