"""Words for ranks, running totals and other values over a window of rows."""

from sqlglot import exp

from sorgu.sql.explain.order import word_order
from sorgu.sql.explain.wording import Wording

_OF_NEIGHBOURS = {
    exp.Lag: ("the previous row's {}", "önceki satırdaki {}"),
    exp.Lead: ("the next row's {}", "sonraki satırdaki {}"),
    exp.FirstValue: ("the first row's {}", "ilk satırdaki {}"),
}
_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)


def word_window(window: exp.Window, words: Wording) -> str:
    call, order = window.this, window.args.get("order")
    if window.alias or (isinstance(call, exp.Lag | exp.Lead) and call.args.get("offset")):
        return words.unworded(window)
    notes = []
    if isinstance(call, _RANKS):
        text = words.say("the rank", "sıra numarası")
    elif isinstance(call, exp.Ntile):
        text = words.say(f"the band, of {call.name} equal ones", f"dilim ({call.name} eşit dilim)")
    elif type(call) in _OF_NEIGHBOURS:
        text = words.say(*_OF_NEIGHBOURS[type(call)]).format(words.operand(call.this))
    else:
        sums_totals = isinstance(call, exp.Sum) and isinstance(call.this, exp.Sum | exp.Count)
        text = words.value(call.this if sums_totals else call)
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
